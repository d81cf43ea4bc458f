import { actionOf } from "../../memory/actions.js";
import type { Recallable } from "../../memory/projection.js";
import type { SourceRow } from "../../store/sources.js";
import { tellsTime } from "../text/dates.js";
import { acknowledges, statementsIn } from "../text/statements.js";
import { eachTerm, hash, plainForm } from "../text/terms.js";
import { type Blocks, BlockWriter, type Postings, TermCursor } from "./postings.js";

/** Where each fact stands among a document's `FACTS` integers. Names are hashed; 0 is "none". */
export const Fact = {
  /** The entry's id, counted from the segment's `firstEntry`. */
  entry: 0,
  /** In words. */
  length: 1,
  session: 2,
  /** The first name of a source's author, a memory's type, or the file that an action changed. */
  label: 3,
  /** Minutes since 1970. */
  time: 4,
  flags: 5,
} as const;
export const FACTS = 6;

export const Flag = {
  memory: 1,
  personal: 2,
  question: 4,
  tellsTime: 8,
  action: 16,
  /** The two sides of a session with an agent. */
  prompt: 32,
  reply: 64,
  /** A prompt that states a fact or a decision. */
  states: 128,
  /** A prompt or reply that was said in a checkout, or that talks of code. */
  coding: 256,
  /** A reply such as "Noted.". A view passes the flag on to the prompt just before it, which then `states` too. */
  noted: 512,
} as const;

/** Code as people write it in a sentence, or a word that hardly comes up elsewhere. */
const CODE =
  /`|\w\(\)|[a-z]_[a-z]|\s--[a-z]|\w\/[\w-]+\.[a-z]{1,4}\b|\b(?:commit|rebase|refactor|lint|bug|repo|codebase|endpoint|(?:the|failing|unit|all) tests?)\b/i;

/** Commands, errors and paths are a field of their own, so that they do not change how rare a word of prose is. */
export const toolTerm = (term: number): number => term ^ 0x5bd1e995;

export const isAction = ({ kind, row }: Recallable): boolean => kind === "source" && row.action !== null;

export interface Segment extends Blocks {
  firstEntry: number;
  facts: Int32Array;
}

export const labelOf = (name: string | null): number => (name ? hash(plainForm(name)) : 0);
/** People are asked about by their first name. */
const firstName = (author: string | null): string | null => author?.match(/[\p{L}\p{M}]+/u)?.[0] ?? null;
export const minuteOf = (time: string): number => Math.min(Math.floor(Date.parse(time) / 60_000), 2 ** 31 - 1);
export const timeOf = ({ kind, row }: Recallable): string => (kind === "source" ? row.occurred_at : row.updated_at);

/** The text by which an item is found. */
export function searchText({ kind, row }: Recallable): string {
  if (kind === "source") return row.content;
  const paths = (JSON.parse(row.citations) as { path: string }[]).map(({ path }) => path);
  const labels = [...JSON.parse(row.tags), row.topic_key, ...paths].join(" ");
  return `${row.title}\n${row.content}\n${labels}`.trimEnd();
}

function nameOf({ kind, row }: Recallable): string | null {
  if (kind === "memory") return row.type;
  const action = actionOf(row);
  if (!action) return firstName(row.author);
  // The end of the path, which is the same in every copy of the repository.
  return action.kind === "edit" && action.op === "modify" ? action.path.split("/").slice(-2).join("/") : null;
}

function dialogueFlags({ author, session_id, branch, content }: SourceRow): number {
  if (session_id === null || (author !== "user" && author !== "assistant")) return 0;
  const coding = branch !== null || CODE.test(content.slice(0, 2000)) ? Flag.coding : 0;
  if (author === "assistant") return coding | Flag.reply | (acknowledges(content) ? Flag.noted : 0);
  return coding | Flag.prompt | (statementsIn(content).length > 0 ? Flag.states : 0);
}

function flagsOf({ kind, row }: Recallable): number {
  if (kind === "source" && row.action !== null) return Flag.action;
  const time = tellsTime(row.content.slice(0, 2000)) ? Flag.tellsTime : 0;
  if (kind === "memory") return time | Flag.memory | (row.personal ? Flag.personal : 0);
  return time | dialogueFlags(row) | (/[?？؟]/.test(row.content.slice(-200)) ? Flag.question : 0);
}

/** `entries` are the items' entry ids, rising. */
export function buildSegment(items: readonly Recallable[], entries: readonly number[]): Segment {
  const firstEntry = entries[0] as number;
  const facts = new Int32Array(items.length * FACTS);
  const lists = new Map<number, Postings>();
  items.forEach((item, doc) => {
    const post = (term: number): void => {
      const list = lists.get(term);
      if (!list) lists.set(term, [doc, 1]);
      else if (list[list.length - 2] === doc) (list[list.length - 1] as number)++;
      else list.push(doc, 1);
    };
    const at = doc * FACTS;
    facts[at + Fact.entry] = (entries[doc] as number) - firstEntry;
    facts[at + Fact.length] = eachTerm(searchText(item), isAction(item) ? (term) => post(toolTerm(term)) : post);
    facts[at + Fact.session] = item.row.session_id ? hash(item.row.session_id) : 0;
    facts[at + Fact.label] = labelOf(nameOf(item));
    facts[at + Fact.time] = minuteOf(timeOf(item));
    facts[at + Fact.flags] = flagsOf(item);
  });
  const writer = new BlockWriter();
  for (const term of Int32Array.from(lists.keys()).sort()) writer.add(term, lists.get(term) as Postings);
  return { firstEntry, facts, ...writer.finish() };
}

/** Joins consecutive segments into one that holds nothing of the `removed` entries. */
export function mergeSegments(segments: readonly Segment[], removed: ReadonlySet<number>): Segment {
  const firstEntry = (segments[0] as Segment).firstEntry;
  const facts = new Int32Array(segments.reduce((sum, segment) => sum + segment.facts.length, 0));
  let kept = 0;
  let merged: Postings = [];
  const parts = segments.map((segment) => {
    const places = new Int32Array(segment.facts.length / FACTS).map((_, doc) => {
      const entry = segment.firstEntry + (segment.facts[doc * FACTS + Fact.entry] as number);
      if (removed.has(entry)) return -1;
      facts.set(segment.facts.subarray(doc * FACTS, (doc + 1) * FACTS), kept * FACTS);
      facts[kept * FACTS + Fact.entry] = entry - firstEntry;
      return kept++;
    });
    const copy = (doc: number, count: number): void => {
      const place = places[doc] as number;
      if (place >= 0) merged.push(place, count);
    };
    return { cursor: new TermCursor(segment.blocks), copy };
  });

  const writer = new BlockWriter();
  for (;;) {
    let term = Number.POSITIVE_INFINITY;
    for (const { cursor } of parts) if (cursor.term < term) term = cursor.term;
    if (term === Number.POSITIVE_INFINITY) break;
    merged = [];
    for (const { cursor, copy } of parts) {
      if (cursor.term !== term) continue;
      cursor.read(copy);
      cursor.next();
    }
    if (merged.length > 0) writer.add(term, merged);
  }
  return { firstEntry, facts: facts.subarray(0, kept * FACTS), ...writer.finish() };
}

export const toBytes = (values: Int32Array): Buffer => Buffer.from(values.buffer, values.byteOffset, values.byteLength);

/** Copies, since a driver's buffer need not be aligned. */
export const toIntegers = (bytes: Buffer): Int32Array => new Int32Array(new Uint8Array(bytes).buffer);
