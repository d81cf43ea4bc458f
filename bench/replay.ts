// Sends the tool calls of Claude Code transcripts through the hooks, under each profile, and counts what Cortex would
// have done to those sessions. Nothing is executed: each file is put on disk as the transcript shows it.
// Usage: npx tsx bench/replay.ts FOLDER_OF_TRANSCRIPTS [PROFILES=standard,strict]

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { BUILT_IN_HOOKS } from "../src/features/registry.js";
import { claudeCodeProfile as host } from "../src/hosts/claude-code/profile.js";
import { claudeCodeTools } from "../src/hosts/claude-code/tools.js";
import { dispatch } from "../src/hosts/hook-protocol/dispatch.js";
import { payloadSchema, sessionOf } from "../src/hosts/hook-protocol/payload.js";
import type { Effect } from "../src/pipeline/effects.js";
import { HookEngine } from "../src/pipeline/engine.js";
import { openCortex } from "../src/runtime/cortex.js";
import { contains } from "../src/system/real-path.js";

interface Block {
  type: string;
  id?: string;
  tool_use_id?: string;
  text?: string;
  name?: string;
  input?: Record<string, string>;
  content?: unknown;
  is_error?: boolean;
}

interface Entry {
  type: string;
  cwd?: string;
  isMeta?: boolean;
  message?: { content: string | Block[] };
  toolUseResult?: { originalFile?: string | null; file?: { content?: string } };
}

const [folder, profiles = "standard,strict"] = process.argv.slice(2);
if (!folder) throw new Error("Name a folder of Claude Code transcripts.");
const transcripts = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) =>
  name.endsWith(".jsonl"),
);

/** The entries, with the folder in which the session began moved to `root`. */
function entriesOf(file: string, root: string): Entry[] {
  const text = readFileSync(file, "utf8");
  const start = /"cwd": ?"([^"]+)"/.exec(text)?.[1];
  const lines = (start ? text.replaceAll(start, root) : text).split("\n");
  return lines.filter((line) => line.startsWith("{")).map((line) => JSON.parse(line));
}

/** The hook payloads of a session. Between them the files change as they did then. */
async function* payloadsOf(entries: Entry[], root: string): AsyncGenerator<object> {
  const calls = new Map<string | undefined, Block>();
  const known = new Map<string, string>();
  const put = (path: string | undefined, text: string | null | undefined): void => {
    if (!path || typeof text !== "string" || !contains(root, path) || known.get(path) === text) return;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
    known.set(path, text);
  };
  let reply: string | undefined;
  const stop = (): object[] =>
    reply === undefined ? [] : [{ hook_event_name: "Stop", last_assistant_message: reply }];
  // A read may show only a part of a file. The first edit's record has all of it.
  const inputs = new Map(entries.flatMap(blocksOf).map(({ id, input }) => [id, input]));
  const whole = new Map<string | undefined, string | null | undefined>();
  for (const entry of entries.toReversed()) {
    const original = entry.toolUseResult?.originalFile;
    if (original !== undefined) whole.set(inputs.get(blocksOf(entry)[0]?.tool_use_id)?.file_path, original);
  }

  const makers = makersOf(entries);

  yield { hook_event_name: "SessionStart", source: "startup" };
  for (const entry of entries) {
    for (const block of blocksOf(entry)) {
      if (block.type === "tool_use") {
        calls.set(block.id, block);
        reply = undefined;
      } else if (block.type === "text" && entry.type === "assistant") reply = block.text;
      else if (block.type === "text" && !entry.isMeta) {
        yield* stop();
        reply = undefined;
        yield { hook_event_name: "UserPromptSubmit", prompt: block.text };
      }
      const { name, input = {}, id } = (block.type === "tool_result" && calls.get(block.tool_use_id)) || {};
      // The host refuses a call that fails its own validation before any hook hears of it.
      if (!name || String(block.content).startsWith("<tool_use_error>")) continue;
      const { file_path: path = "", old_string = "", new_string = "" } = input;
      const result = entry.toolUseResult;
      const call = { cwd: entry.cwd, tool_name: name, tool_input: input, tool_use_id: id };
      put(path, result?.originalFile ?? known.get(path) ?? whole.get(path) ?? result?.file?.content);
      yield { ...call, hook_event_name: "PreToolUse" };
      for (const made of makers.get(id) ?? []) {
        // A file's time comes from a coarse clock, and a real command takes longer than its tick to start.
        await sleep(15);
        put(made, whole.get(made));
      }
      if (block.is_error) {
        yield { ...call, hook_event_name: "PostToolUseFailure", error: String(block.content) };
        continue;
      }
      if (name === "Write") put(path, input.content);
      const replace = input.replace_all ? "replaceAll" : "replace";
      if (name === "Edit")
        put(
          path,
          known.get(path)?.[replace](old_string, () => new_string),
        );
      yield { ...call, hook_event_name: "PostToolUse", tool_response: result };
    }
  }
  yield* stop();
}

/**
 * By call id, the files that a command made. A transcript does not say, so a file that first appears when it is written
 * is taken to come from the first earlier command that names it, or else its folder.
 */
function makersOf(entries: Entry[]): Map<string | undefined, string[]> {
  const calls = entries.flatMap(blocksOf).filter(({ type }) => type === "tool_use");
  const makers = new Map<string | undefined, string[]>();
  for (const [index, { name, input }] of calls.entries()) {
    const [path, earlier] = [input?.file_path, calls.slice(0, index)];
    if (name !== "Write" || !path || earlier.some((call) => call.input?.file_path === path)) continue;
    const naming = (part: string): Block | undefined =>
      earlier.find((call) => call.input?.command?.includes(basename(part)));
    const maker = naming(path) ?? naming(dirname(path));
    if (maker) makers.set(maker.id, [...(makers.get(maker.id) ?? []), path]);
  }
  return makers;
}

function blocksOf({ message }: Entry): Block[] {
  return typeof message?.content === "string" ? [{ type: "text", text: message.content }] : (message?.content ?? []);
}

async function replay(profile: string): Promise<Record<string, number>> {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "cortex-bench-")));
  const env = { PATH: process.env.PATH, HOME: home, CORTEX_HOME: join(home, "cortex"), CORTEX_PROFILE: profile };
  const cortex = await openCortex(env);
  const engine = new HookEngine(cortex, BUILT_IN_HOOKS);
  const total = { calls: 0, blocks: 0, "forced turns": 0, "rewritten calls": 0, bytes: 0 };
  const kinds = new Map<string, number>();
  const count = (effect: Effect, output = ""): void => {
    if (effect.type === "block") total.blocks++;
    if (effect.type === "continue") total["forced turns"]++;
    if (effect.type === "rewriteInput") total["rewritten calls"]++;
    const advice =
      effect.type === "inject" ? effect.text : effect.type === "replaceOutput" ? effect.output.replace(output, "") : "";
    total.bytes += Buffer.byteLength(advice);
    const kind = `${effect.type}: ${(advice || (effect.type === "block" ? effect.reason : "")).replace(/\/\S+/g, "PATH").slice(0, 60)}`;
    kinds.set(kind, (kinds.get(kind) ?? 0) + 1);
  };
  for (const [index, name] of transcripts.entries()) {
    // A repository of its own, so that no session recalls another: recall has its own benchmark.
    const root = join(home, `repo${index}`);
    execFileSync("git", ["init", "-q", root], { env });
    for await (const fields of payloadsOf(entriesOf(join(folder as string, name), root), root)) {
      const payload = payloadSchema.parse({ session_id: `s${index}`, cwd: root, ...fields });
      if (payload.hook_event_name === "PreToolUse") total.calls++;
      await dispatch(payload, sessionOf(host.name, payload), claudeCodeTools, async (event) => {
        const effects = await engine.run(event, { host });
        for (const effect of effects) count(effect, "output" in event ? event.output : "");
        return effects;
      });
    }
  }
  await engine.flush();
  await cortex.close();
  rmSync(home, { recursive: true, force: true });
  console.error(profile, Object.fromEntries([...kinds].sort((a, b) => b[1] - a[1]).slice(0, 12)));
  const { bytes, ...counts } = total;
  return {
    sessions: transcripts.length,
    ...counts,
    "bytes of advice a session": Math.round(bytes / transcripts.length),
  };
}

const rows: Record<string, object> = {};
for (const profile of profiles.split(",")) rows[profile] = await replay(profile);
console.table(rows);
