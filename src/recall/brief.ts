import type { Ledger } from "../memory/ledger.js";
import { stateOf } from "../memory/memory.js";
import { isStated } from "../memory/stated.js";
import { asUser } from "../memory/user-scope.js";
import { USER_SCOPE } from "../scope/id.js";
import { type MemoryRow, memoriesIn } from "../store/memories.js";
import { frame } from "../text/frame.js";
import { caveatsOf } from "./caveats.js";
import { freshnessOf } from "./freshness.js";
import { entryOf, toHit } from "./hit.js";
import { fitted } from "./pack.js";
import type { Hit } from "./types.js";

/** The types of memory that apply to any task, the most binding first. */
const STANDING_TYPES = ["constraint", "decision", "preference"];
const MAX_ENTRY_BYTES = 320;
const PER_TYPE = 16;
const MAX_PREFERENCES = 500;
/** What the user's preferences may take of the brief when the project needs the rest. */
const PREFERENCES_SHARE = 0.65;

const framePreferences = (body: string): string =>
  frame(
    body,
    "This user's stated preferences, dated, newest first",
    "A later one wins, and so does the current prompt",
  );
const frameProject = (body: string): string => frame(body, "This project's standing constraints and decisions");

export interface BriefRequest {
  maxBytes: number;
  directory?: string;
  /** Also reads the user's own scope. */
  global?: boolean;
  /** What the host already has. */
  exclude?: readonly Pick<Hit, "kind" | "id">[];
}

export interface Brief {
  /** Framed, or empty when the scope has nothing standing. */
  content: string;
  /** The memories that it holds in full. */
  whole: Hit[];
  /** Those and the ones that it cuts short. */
  items: Hit[];
  /** The user's preferences that it has no room for. */
  leftOut: Hit[];
}

const standingIn = (ledger: Ledger, scopeId: string, types: string[], limit: number, personal?: boolean) =>
  ledger.read(scopeId, (db, scope) =>
    memoriesIn(db, scope ? [scope.id] : [], { types, state: "recallable", limit, personal }),
  );

/** Newest first. What the user typed or saved comes before what was imported from their files. */
async function preferencesOf(ledger: Ledger, scopeId: string, global?: boolean): Promise<MemoryRow[]> {
  const here = await standingIn(ledger, scopeId, STANDING_TYPES, MAX_PREFERENCES, true);
  const everywhere = global ? await standingIn(asUser(ledger), USER_SCOPE, STANDING_TYPES, MAX_PREFERENCES) : [];
  const imported = ({ origin }: MemoryRow): number => Number(origin === "import");
  return [...here.filter((row) => isStated(stateOf(row))), ...everywhere].sort(
    (a, b) => imported(a) - imported(b) || b.updated_at.localeCompare(a.updated_at) || a.id - b.id,
  );
}

async function projectRowsOf(ledger: Ledger, scopeId: string, others: number): Promise<MemoryRow[]> {
  const placed: { row: MemoryRow; place: number }[] = [];
  for (const [index, type] of STANDING_TYPES.entries()) {
    const newest = (await standingIn(ledger, scopeId, [type], PER_TYPE + others)).filter(
      (row) => !isStated(stateOf(row)),
    );
    // The types take turns, so that many of one do not crowd out the others; constraints get the most.
    placed.push(...newest.slice(0, PER_TYPE).map((row, age) => ({ row, place: (age + 1) * (index + 2) })));
  }
  return placed.sort((a, b) => a.place - b.place).map(({ row }) => row);
}

function section(hits: readonly Hit[], framed: (body: string) => string, maxBytes: number): Brief {
  const entries: string[] = [];
  const [whole, leftOut]: [Hit[], Hit[]] = [[], []];
  let room = maxBytes - Buffer.byteLength(framed(""));
  for (const hit of hits) {
    const beside = Buffer.byteLength((hit.title ?? "") + (hit.later ? JSON.stringify(hit.later) : ""));
    const shown = fitted(hit, () => 0, Math.min(room, MAX_ENTRY_BYTES + beside));
    // Half an instruction may say the opposite of the whole, so it is cut only for its own length, never to fill a gap.
    if (!shown || (framed === framePreferences && shown !== hit && room < MAX_ENTRY_BYTES)) {
      leftOut.push(hit);
      continue;
    }
    entries.push(entryOf(shown));
    room -= Buffer.byteLength(entryOf(shown)) + 1;
    if (shown === hit) whole.push(hit);
  }
  return {
    content: entries.length > 0 ? framed(entries.join("\n")) : "",
    whole,
    items: hits.filter((hit) => !leftOut.includes(hit)),
    leftOut,
  };
}

/** What a session should know before its first prompt, within `maxBytes`. */
export async function briefOf(ledger: Ledger, scopeId: string, request: BriefRequest): Promise<Brief> {
  const { maxBytes, directory, global, exclude = [] } = request;
  const stated = await preferencesOf(ledger, scopeId, global);
  const rows = await projectRowsOf(ledger, scopeId, stated.length);
  const states = await freshnessOf(ledger.store, rows, directory);
  const items = new Map([...stated, ...rows].map((row) => [row, { kind: "memory", row } as const]));
  const caveats = await caveatsOf(ledger, { scope_id: scopeId, directory }, [...items.values()]);
  const hitsOf = (memories: readonly MemoryRow[]): Hit[] =>
    memories
      .flatMap((row) => items.get(row) ?? [])
      .map((item) =>
        toHit(ledger.store, { item, score: 0, freshness: states.get(item.row.id), caveats: caveats(item) }),
      )
      .filter((hit) => !exclude.some(({ kind, id }) => kind === hit.kind && id === hit.id));
  const doubtful = ({ freshness = "fresh", unmerged_branch }: Hit): number =>
    Number(freshness !== "fresh" || !!unmerged_branch);
  const project = hitsOf(rows).sort((a, b) => doubtful(a) - doubtful(b));
  const preferences = hitsOf(stated)
    .filter((hit, index, all) => all.findIndex(({ content }) => content === hit.content) === index)
    // A title that is only the start of the text would say it twice.
    .map((hit) => (hit.title?.endsWith("…") ? { ...hit, title: undefined } : hit));

  const needed = Buffer.byteLength(section(project, frameProject, maxBytes).content);
  const first = section(preferences, framePreferences, Math.max(maxBytes * PREFERENCES_SHARE, maxBytes - needed - 1));
  const second = section(project, frameProject, maxBytes - (first.content ? Buffer.byteLength(first.content) + 1 : 0));
  const content = [first.content, second.content].filter(Boolean).join("\n");
  return {
    content,
    whole: [...first.whole, ...second.whole],
    items: [...first.items, ...second.items],
    leftOut: first.leftOut,
  };
}
