// Takes the place of a runtime that is hung, dead or busy, so that approved rules hold and no prompt is lost.
// The host's own adapter and the same hooks do the work. Rules only read the database, which no writer can hold up.
import { encodeRun } from "../config/run.js";
import { capture } from "../features/memory/capture.js";
import { ruleHooks } from "../features/rules/index.js";
import type { RunHooks } from "../hosts/host.js";
import { HOST_PROFILES, HOSTS } from "../hosts/registry.js";
import type { Effect } from "../pipeline/effects.js";
import { HookEngine } from "../pipeline/engine.js";
import type { Hook } from "../pipeline/hook.js";
import { CortexError, messageOf } from "../system/errors.js";
import { unknownName } from "../system/validate.js";
import type { Cortex } from "./cortex.js";
import { reportOutage, type Sender } from "./forward-hook.js";

async function standingIn(cortex: Cortex, name: string, builtIn: readonly Hook[]) {
  const owner = HOSTS.find(({ profiles }) => profiles.some((profile) => profile.name === name));
  const host = (await owner?.adapters())?.find((adapter) => adapter.name === name);
  if (!host) throw new CortexError("not_found", unknownName("host", name, HOST_PROFILES));
  const hooks = new HookEngine(cortex, builtIn);
  const choice = { explicitScope: cortex.env.CORTEX_SCOPE_ID, runSettings: encodeRun(cortex.env) };
  const handle = (payload: unknown, run: RunHooks): Promise<object> =>
    host.handle(payload, run, { cortex, hooks, ...choice, signal: new AbortController().signal });
  return { hooks, caller: { host, ...choice }, handle };
}

/** Captures what the payload says, in a process that was started for it when the runtime failed. */
export async function keepMissed(cortex: Cortex, hostName: string, payload: unknown): Promise<void> {
  const { hooks, caller, handle } = await standingIn(cortex, hostName, [capture]);
  // A plugin that stores prompts itself needs the runtime for that.
  const host = { ...caller.host, traits: { ...caller.host.traits, pluginStoresPrompts: false } };
  const time = new Date(performance.timeOrigin).toISOString();
  await handle(payload, async (event, chosen) => {
    await hooks.check(event, { ...caller, ...chosen, host, time });
    return [];
  });
}

/**
 * The host's reply to the payload of a tool call that is about to run. With a `cause`, the reply also tells the user of
 * the outage and follows `guards.on_failure`; a plugin that does both itself gives none.
 */
export async function standIn(cortex: Cortex, sender: Sender, payload: unknown, cause?: unknown): Promise<object> {
  const { hooks, caller, handle } = await standingIn(cortex, sender.host, ruleHooks);
  const run: RunHooks = async (event, chosen) => {
    if (event.type !== "PreToolUse") return [];
    const { effects, config } = await hooks.check(event, { ...caller, ...chosen });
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
  return handle(payload, run);
}
