// Carries a host's hook event to the runtime from another process. The hook scripts do the same in sh.
import { appendFileSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Paths, resolvePaths } from "../config/paths.js";
import type { Reply } from "../hosts/hook-protocol/reply.js";
import type { RunningRuntime } from "../plugin-kit/connect.js";
import { senderHeaders, whileAlive } from "../plugin-kit/hook-call.js";
import { type RuntimeRecord, textAt } from "../plugin-kit/record.js";
import type { Environment } from "../system/environment.js";
import { messageOf } from "../system/errors.js";
import { fileLog } from "../system/log.js";
import { shortened } from "./shorten.js";

export interface Sender {
  host: string;
  /** The host's process. */
  pid: number;
  env: Environment;
}

const PATIENCE_MS = 3000;
/** Just under the time that hosts give a hook. */
const MAX_WAIT_MS = 590_000;

/** Lists the host processes whose user knows of the present outage. */
const outageFile = (paths: Paths): string => join(paths.stateDir, "outage");

/** Resolves with the runtime's reply to the event, which also ends an outage. */
export async function forwardHook(runtime: RunningRuntime, { host, pid, env }: Sender, event: unknown): Promise<Reply> {
  const body = shortened(event);
  const paths = resolvePaths(env);
  const headers = senderHeaders(env, pid);
  const post = (signal: AbortSignal) => runtime.call<Reply>("POST", `/api/hooks/${host}`, { body, headers, signal });
  const reply = await whileAlive(paths, PATIENCE_MS, post, AbortSignal.timeout(MAX_WAIT_MS));
  rmSync(outageFile(paths), { force: true });
  // Arguments or a result that were made from a shortened event would lose what was cut.
  if (body !== event && reply.hookSpecificOutput) {
    const { hookEventName, additionalContext, permissionDecision, permissionDecisionReason } = reply.hookSpecificOutput;
    reply.hookSpecificOutput = { hookEventName, additionalContext, permissionDecision, permissionDecisionReason };
  }
  return reply;
}

const RESTARTED = "Cortex: its runtime had stopped, so its guards were off. It is running again.";

/** `former` is the record from before `runtime` was reached. Only a runtime that was killed leaves one behind. */
export function withRestartNotice(
  reply: Reply,
  event: { hook_event_name?: string },
  former: RuntimeRecord | undefined,
  runtime: RunningRuntime,
): Reply {
  if (!former || former.pid === runtime.record.pid || event.hook_event_name === "SessionStart") return reply;
  return { ...reply, systemMessage: [RESTARTED, reply.systemMessage].filter(Boolean).join("\n") };
}

export const knowsOfOutage = ({ pid, env }: Sender): boolean =>
  textAt(outageFile(resolvePaths(env)))
    .split("\n")
    .includes(String(pid));

/** Logs a failure and returns what to tell the user, once for each host process and outage. */
export function reportOutage(
  { host, pid, env }: Sender,
  error: unknown,
  consequence = "memory and guards are off",
): string | undefined {
  const paths = resolvePaths(env);
  try {
    if (knowsOfOutage({ host, pid, env })) return undefined;
    mkdirSync(paths.stateDir, { recursive: true, mode: 0o700 });
    appendFileSync(outageFile(paths), `${pid}\n`);
  } catch {
    // Without the list, the user hears it again.
  }
  fileLog(paths.log).failure(`${host} plugin`, error);
  return `Cortex: ${consequence}, because ${messageOf(error)}. Run "cortex doctor".`;
}
