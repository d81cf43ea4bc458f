import { LRUCache } from "lru-cache";
import type { PublicId } from "../../memory/ledger.js";
import type { Citation } from "../../model/citation.js";
import { handleOf } from "../../model/fields.js";
import { filesReadBy, tookEffect } from "../../pipeline/call-files.js";
import type { Effect } from "../../pipeline/effects.js";
import type { Session, ToolCall } from "../../pipeline/events.js";
import { type MemoryContext, memoryHook } from "../../pipeline/hook.js";
import { checkCitations } from "../../recall/citations/check.js";
import { type CitingMemory, memoriesCitingFile, orphanedCitations } from "../../recall/citations/citing.js";
import { citedPathOf } from "../../recall/citations/files.js";
import type { Freshness } from "../../recall/types.js";
import { clipBytes } from "../../text/clip.js";
import { defuse, frame, frameBytes } from "../../text/frame.js";
import { alreadyGiven, GIVEN, giving } from "./given-items.js";

/** For one read. What does not fit comes with the next read of the file. */
const MAX_MEMORIES = 5;
const MAX_BYTES = 2500;
const MAX_ENTRY_BYTES = 700;
const MAX_FILES = 8;
const HEADING = "Memories that cite the code just read";

const MAY_MOVE_FILES = /\b(mv|move|rename|git (checkout|switch|pull|merge|rebase|reset|stash|apply))\b/i;

const WARNINGS: Record<Freshness, string> = {
  fresh: "",
  stale: ", STALE: the cited code has changed since",
  missing: ", MISSING: the cited code is gone",
};

/** Each session's citations of files that no longer exist. Dropped when a file may have been renamed. */
const orphans = new LRUCache<string, Citation[]>({ max: 32 });

function mayMoveFiles(call: ToolCall): boolean {
  if (call.kind === "shell") return MAY_MOVE_FILES.test(call.command);
  return call.kind === "change" && call.changes.some(({ op, movedTo }) => op === "delete" || movedTo !== undefined);
}

async function unsaidAbout(
  paths: readonly string[],
  session: Session,
  context: MemoryContext,
): Promise<CitingMemory[]> {
  const { ledger, scopeId, root, state } = context;
  const lost = orphans.get(session.id) ?? (await orphanedCitations(ledger, scopeId, root));
  orphans.set(session.id, lost);
  const found = new Map<PublicId, CitingMemory>();
  for (const path of paths) {
    for (const each of await memoriesCitingFile(ledger, scopeId, { root, path }, lost)) found.set(each.memory.id, each);
  }
  for (const { kind, id } of alreadyGiven(state)) if (kind === "memory") found.delete(id);
  return [...found.values()];
}

function entryOf({ memory, citations }: CitingMemory, freshness: Freshness, maxBytes: number): string {
  const places = citations.map(({ path, from, to }) => `${path}:${from === to ? from : `${from}-${to}`}`).join(" ");
  const label = `${handleOf("memory", memory.id)}, ${memory.type}, ${memory.updated_at.slice(0, 10)}${WARNINGS[freshness]}`;
  const entry = defuse(`- [${label}, cited ${clipBytes(places, 200)}] ${memory.title}: ${memory.content}`);
  const line = entry.replace(/\s+/g, " ");
  return Buffer.byteLength(line) <= maxBytes ? line : `${clipBytes(line, maxBytes - Buffer.byteLength("…"))}…`;
}

/** Fresh memories first, within the budget. */
async function textOf(
  found: readonly CitingMemory[],
  { root, config }: MemoryContext,
): Promise<Effect<"inject"> | undefined> {
  const checked = await Promise.all(
    found.map(async (each) => ({ ...each, freshness: await checkCitations(root, each.memory.citations) })),
  );
  checked.sort((a, b) => Number(a.freshness !== "fresh") - Number(b.freshness !== "fresh"));

  const room = Math.min(MAX_BYTES, config.recall.max_bytes, config.injection.max_bytes) - frameBytes(HEADING);
  const entries = new Map<PublicId, string>();
  let left = room;
  for (const each of checked) {
    const entry = entryOf(each, each.freshness, Math.min(MAX_ENTRY_BYTES, room));
    if (Buffer.byteLength(entry) > left) continue;
    left -= Buffer.byteLength(entry) + 1;
    if (entries.set(each.memory.id, entry).size === MAX_MEMORIES) break;
  }
  if (entries.size === 0) return undefined;
  const receipt = giving([...entries.keys()].map((id) => ({ kind: "memory", id })));
  return { type: "inject", text: frame([...entries.values()].join("\n"), HEADING), receipt };
}

export const citedMemories = memoryHook({
  name: "cited-memories",
  tier: "memory",
  summary:
    "When a file is read, adds the memories that cite it, each once until a compaction, and marks those whose code has changed.",
  needs: ["PostToolUse"],
  on: {
    async PostToolUse(event, context) {
      const { call, session } = event;
      if (mayMoveFiles(call)) orphans.delete(session.id);
      const named = tookEffect(event) ? filesReadBy(call, session).slice(0, MAX_FILES) : [];
      const paths = named.flatMap((path) => citedPathOf(context.root, path) ?? []);
      if (paths.length === 0) return undefined;
      return textOf(await unsaidAbout(paths, session, context), context);
    },
    // Between two prompts the user may have renamed anything.
    Message: ({ session }) => void orphans.delete(session.id),
    PostCompact: (_event, { state }) => state.set(GIVEN, []),
  },
});
