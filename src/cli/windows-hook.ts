// Does on Windows what the hook scripts do elsewhere: `windows-hook.js HOST SCRIPT [end]`, with the event on stdin.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { json } from "node:stream/consumers";
import { ENTRY, VERSION } from "../config/package.js";
import { resolvePaths } from "../config/paths.js";
import { isDisabled } from "../config/run.js";
import type { HookScript } from "../hosts/hook-protocol/command.js";
import type { Reply } from "../hosts/hook-protocol/reply.js";
import { connect, type RunningRuntime } from "../plugin-kit/connect.js";
import { leaveOut } from "../plugin-kit/disabled.js";
import { NO_ANSWER } from "../plugin-kit/hook-call.js";
import { Launcher } from "../plugin-kit/launcher.js";
import { readRuntimeRecord } from "../plugin-kit/record.js";
import { forwardHook, knowsOfOutage, reportOutage, type Sender, withRestartNotice } from "../runtime/forward-hook.js";
import { attempt, messageOf } from "../system/errors.js";
import { within } from "../system/time.js";

type Event = { hook_event_name?: string; session_id?: string; sessionId?: string };
/** `ask` is a question of Claude Code's mod. */
type Occasion = HookScript | "end" | "ask";

/** How long a runtime that is not running gets to come up, and how long the whole event may take. */
const LIMITS_MS: Record<Occasion, [start: number, whole: number]> = {
  "session-start": [10_000, 12_000],
  "post-compaction": [8000, 10_000],
  "user-prompt-submit": [4000, 5000],
  "pre-tool-use": [8000, 30_000],
  "post-tool-use": [8000, 590_000],
  "subagent-stop": [8000, 590_000],
  "session-stop": [8000, 590_000],
  end: [0, 1500],
  ask: [0, 1500],
};
const HANDSHAKE_MS = 1400;

const [host = "", script, end] = process.argv.slice(2);
const occasion = (end ?? script) as Occasion;
const paths = resolvePaths(process.env);

/**
 * This process's parent is a shell that ends with it, and the host's own id is not known. A negative number names no
 * process to the runtime, and still tells one session from another in the list of those who know of an outage.
 */
const standInPid = (session: string): number => -createHash("sha256").update(session).digest().readUInt32BE();

async function reach(startMs: number): Promise<RunningRuntime | undefined> {
  const running = await connect(paths, HANDSHAKE_MS);
  if (startMs === 0 || running?.record.version === VERSION) return running;
  const { ensureRuntime } = await import("../runtime/control.js");
  return within(startMs, ensureRuntime(process.env), "its runtime did not start in time");
}

async function deliver(sender: Sender, event: Event, startMs: number): Promise<Reply> {
  const former = readRuntimeRecord(paths);
  const runtime = await reach(startMs);
  return runtime ? withRestartNotice(await forwardHook(runtime, sender, event), event, former, runtime) : {};
}

/** Keeps a prompt or a reply, has a hung runtime replaced, and checks a tool call against the approved rules. */
function giveUp(sender: Sender, event: Event, error: unknown): Reply {
  new Launcher([process.execPath, ENTRY]).recover({ host, payload: event });
  const check = (): Reply => {
    const args = [ENTRY, "check-rules", "--", host, String(sender.pid), messageOf(error)];
    const options = { input: JSON.stringify(event), stdio: "pipe", windowsHide: true } as const;
    return JSON.parse(execFileSync(process.execPath, args, options).toString());
  };
  return (occasion === "pre-tool-use" && attempt(check)) || { systemMessage: reportOutage(sender, error) };
}

async function answer(): Promise<Reply> {
  const event = (await json(process.stdin)) as Event;
  const sessionID = event.session_id ?? event.sessionId ?? "";
  if (isDisabled(process.env)) return leaveOut({ sessionID }).then(() => ({}));
  const sender = { host, pid: standInPid(sessionID), env: process.env };
  if (occasion === "ask" && knowsOfOutage(sender)) return {};
  const [startMs, wholeMs] = LIMITS_MS[occasion];
  return within(wholeMs, deliver(sender, event, startMs), NO_ANSWER).catch((error) => giveUp(sender, event, error));
}

/** A shell between this process and the host may read the reply in its own code page, and ASCII is the same in all. */
const asciiJson = (reply: Reply): string =>
  JSON.stringify(reply).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

void answer()
  .catch((error): Reply => ({ systemMessage: `Cortex could not read an event: ${messageOf(error)}` }))
  .then((reply) => process.stdout.write(`${asciiJson(reply)}\n`, () => process.exit(0)));
