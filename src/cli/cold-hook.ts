// Run by a hook script that found no runtime: `cold-hook.js HOST HOST_PID START_MS LIMIT_MS`, with the event on stdin.
// It is an entry of its own because a prompt waits for it, and the limits count from the start of the process.
import { json } from "node:stream/consumers";
import { resolvePaths } from "../config/paths.js";
import type { Reply } from "../hosts/hook-protocol/reply.js";
import { readRuntimeRecord } from "../plugin-kit/record.js";
import { ensureRuntime } from "../runtime/control.js";
import { forwardHook, type Sender, withRestartNotice } from "../runtime/forward-hook.js";
import { messageOf } from "../system/errors.js";
import { within } from "../system/time.js";

const [host = "", pid, startMs, limitMs] = process.argv.slice(2);
const sender: Sender = { host, pid: Number(pid), env: process.env };
const left = (ms: string | undefined): number => Number(ms) - performance.now();

async function answer(): Promise<Reply> {
  const former = readRuntimeRecord(resolvePaths(process.env));
  const runtime = await within(left(startMs), ensureRuntime(process.env), "its runtime did not start in time");
  const payload = (await json(process.stdin)) as { hook_event_name?: string };
  return withRestartNotice(await forwardHook(runtime, sender, payload), payload, former, runtime);
}

const finish = (text: string, code: number): void => void process.stdout.write(`${text}\n`, () => process.exit(code));

within(left(limitMs), answer(), "its runtime did not answer in time").then(
  (reply) => finish(JSON.stringify(reply), 0),
  // The script goes on without the runtime. It needs the cause, as text that can stand in JSON.
  (error) => finish(messageOf(error).replace(/["\\\p{Cc}]/gu, "'"), 1),
);
