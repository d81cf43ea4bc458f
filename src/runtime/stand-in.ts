// Answers a tool call in the place of a runtime that is hung, dead or busy, so that approved rules still hold.
// The host's own adapter and the same hooks do the work. They only read the database, which no writer can hold up.
import { encodeRun } from "../config/run.js";
import { ruleHooks } from "../features/rules/index.js";
import type { RunHooks } from "../hosts/host.js";
import { HOST_PROFILES, HOSTS } from "../hosts/registry.js";
import type { Effect } from "../pipeline/effects.js";
import { HookEngine } from "../pipeline/engine.js";
import { CortexError, messageOf } from "../system/errors.js";
import { unknownName } from "../system/validate.js";
import type { Cortex } from "./cortex.js";
import { reportOutage, type Sender } from "./forward-hook.js";

/**
 * The host's reply to the payload of a tool call that is about to run. With a `cause`, the reply also tells the user of
 * the outage and follows `guards.on_failure`; a plugin that does both itself gives none.
 */
export async function standIn(cortex: Cortex, sender: Sender, payload: unknown, cause?: unknown): Promise<object> {
  const owner = HOSTS.find(({ profiles }) => profiles.some(({ name }) => name === sender.host));
  const host = (await owner?.adapters())?.find(({ name }) => name === sender.host);
  if (!host) throw new CortexError("not_found", unknownName("host", sender.host, HOST_PROFILES));
  const hooks = new HookEngine(cortex, ruleHooks);
  const choice = { explicitScope: sender.env.CORTEX_SCOPE_ID, runSettings: encodeRun(sender.env) };

  const run: RunHooks = async (event, chosen) => {
    if (event.type !== "PreToolUse") return [];
    const { effects, config } = await hooks.check(event, { host, ...choice, ...chosen });
    if (cause === undefined) return effects;
    const closed = config.guards.on_failure === "block";
    const message = reportOutage(
      sender,
      cause,
      closed ? "tool calls are refused" : "memory and guards are off, apart from approved rules",
    );
    const reason = `Cortex cannot check this call, because ${messageOf(cause)}, and guards.on_failure is "block".`;
    const told: Effect[] = message ? [{ type: "notify", message }] : [];
    return [...effects, ...told, ...(closed ? [{ type: "block", reason } as const] : [])];
  };
  return host.handle(payload, run, { cortex, hooks, ...choice, signal: new AbortController().signal });
}
