import { resolve } from "node:path";
import { LRUCache } from "lru-cache";
import { handleOf } from "../../memory/ids.js";
import type { Citation } from "../../model/citation.js";
import type { Session, ToolCall } from "../../pipeline/events.js";
import type { Hook, HookContext } from "../../pipeline/hook.js";
import { checkCitations } from "../../recall/citations/check.js";
import { type CitingMemory, memoriesCitingFile, orphanedCitations } from "../../recall/citations/citing.js";
import { citedPathOf } from "../../recall/citations/files.js";
import type { Freshness } from "../../recall/types.js";
import type { PublicId } from "../../store/store.js";
import { clipBytes } from "../../text/clip.js";
import { defuse, frame, frameBytes } from "../../text/frame.js";
import { GIVEN, markGiven, wasGiven } from "./given-items.js";

/** For one read. What does not fit comes with the next read of the file. */
const MAX_MEMORIES = 5;
const MAX_BYTES = 2500;
const MAX_ENTRY_BYTES = 700;
const MAX_FILES = 8;
const HEADING = "Memories that cite the code just read";

const PRINTS_FILES = /^(cat|head|tail|sed|nl|bat|less)$/;
const MAY_MOVE_FILES = /\b(mv|move|rename|git (checkout|switch|pull|merge|rebase|reset|stash|apply))\b/i;

const WARNINGS: Record<Freshness, string> = {
  fresh: "",
  stale: ", STALE: the cited code has changed since",
  missing: ", MISSING: the cited code is gone",
};

/** By session, until something happens that may have renamed a file. */
const orphans = new LRUCache<string, Citation[]>({ max: 32 });

/** Some hosts have no tool for reading, so a plain `cat` or `sed -n` counts too. May name words that are not files. */
function pathsReadBy(call: ToolCall, cwd: string): string[] {
  if (call.kind === "read") return [resolve(cwd, call.path)];
  if (call.kind !== "shell") return [];
  return call.command.split(/[|;&\n]/, MAX_FILES).flatMap((command) => {
    const [program = "", ...words] = command.match(/"[^"]*"|'[^']*'|\S+/g) ?? [];
    if (!PRINTS_FILES.test(program) || /[<>]/.test(command)) return [];
    return words.map((word) => resolve(call.cwd ?? cwd, word.replace(/^["']|["']$/g, "")));
  });
}

function mayMoveFiles(call: ToolCall): boolean {
  if (call.kind === "shell") return MAY_MOVE_FILES.test(call.command);
  return call.kind === "change" && call.changes.some(({ op, movedTo }) => op === "delete" || movedTo !== undefined);
}

async function unsaidAbout(paths: readonly string[], session: Session, context: HookContext): Promise<CitingMemory[]> {
  const { ledger, scopeId, root, state } = context;
  const lost = orphans.get(session.id) ?? (await orphanedCitations(ledger, scopeId, root));
  orphans.set(session.id, lost);
  const found = new Map<PublicId, CitingMemory>();
  for (const path of paths) {
    for (const each of await memoriesCitingFile(ledger, scopeId, { root, path }, lost)) found.set(each.memory.id, each);
  }
  return [...found.values()].filter(({ memory }) => !wasGiven(state, { kind: "memory", id: memory.id }));
}

function entryOf({ memory, citations }: CitingMemory, freshness: Freshness, maxBytes: number): string {
  const places = citations.map(({ path, from, to }) => `${path}:${from === to ? from : `${from}-${to}`}`).join(" ");
  const label = `${handleOf("memory", memory.id)}, ${memory.type}, ${memory.updated_at.slice(0, 10)}${WARNINGS[freshness]}`;
  const entry = defuse(`- [${label}, cited ${clipBytes(places, 200)}] ${memory.title}: ${memory.content}`);
  const line = entry.replace(/\s+/g, " ");
  return Buffer.byteLength(line) <= maxBytes ? line : `${clipBytes(line, maxBytes - Buffer.byteLength("…"))}…`;
}

/** Fresh memories first, within the budget. Marks those that it includes as given. */
async function textOf(found: readonly CitingMemory[], { root, state, config }: HookContext): Promise<string> {
  const checked = await Promise.all(
    found.map(async (each) => ({ ...each, freshness: await checkCitations(root, each.memory.citations) })),
  );
  checked.sort((a, b) => Number(a.freshness !== "fresh") - Number(b.freshness !== "fresh"));

  const room = Math.min(MAX_BYTES, config.recall.max_bytes, config.injection.max_bytes) - frameBytes(HEADING);
  const entries = new Map<PublicId, string>();
  let left = room;
  for (const each of checked) {
    const entry = entryOf(each, each.freshness, Math.min(MAX_ENTRY_BYTES, room));
    // A parallel read may have given it during the check.
    if (Buffer.byteLength(entry) > left || wasGiven(state, { kind: "memory", id: each.memory.id })) continue;
    left -= Buffer.byteLength(entry) + 1;
    if (entries.set(each.memory.id, entry).size === MAX_MEMORIES) break;
  }
  if (entries.size === 0) return "";
  markGiven(
    state,
    [...entries.keys()].map((id) => ({ kind: "memory", id })),
  );
  return frame([...entries.values()].join("\n"), HEADING);
}

export const citedMemories: Hook = {
  name: "cited-memories",
  tier: "memory",
  summary:
    "When a file is read, adds the memories that cite it, each once until a compaction, and marks those whose code has changed.",
  needs: ["PostToolUse"],
  on: {
    async PostToolUse({ call, failed, session }, context) {
      if (mayMoveFiles(call)) orphans.delete(session.id);
      const named = failed ? [] : pathsReadBy(call, session.cwd).slice(0, MAX_FILES);
      const paths = named.flatMap((path) => citedPathOf(context.root, path) ?? []);
      if (paths.length === 0) return undefined;
      const text = await textOf(await unsaidAbout(paths, session, context), context);
      return text ? { type: "inject", text } : undefined;
    },
    // Between two prompts the user may have renamed anything.
    Message: ({ session }) => void orphans.delete(session.id),
    PostCompact: (_event, { state }) => state.set(GIVEN, []),
  },
};
