// Every item of a scope that holds a text.

import { handleOf } from "../../model/fields.js";
import type { Copy } from "../../model/forget.js";
import { statesOf } from "../../store/erase.js";
import { conversationOf, HIDEABLE, type Hideable, type Holder, rowsLike, statesLike } from "../../store/hiding.js";
import { rowsById } from "../../store/rows.js";
import type { SourceRow } from "../../store/sources.js";
import { type Db, publicId, type Store } from "../../store/store.js";
import { oneLine } from "../../text/clip.js";
import { sharedBy, subjectOf } from "../episodes/subject.js";
import { literal, type Subject, secretsIn } from "./subject.js";

const SHOWN_BYTES = 160;
const MAX_SECRETS = 4;
/** A word that more items hold is a name of the project, such as `sqlite3`. */
const MAX_SECRET_HOLDERS = 8;
const SHORT_TURN = 400;
/** The fields of a stored state that hold names and ids, not what someone wrote. */
const NOT_PROSE = /^(?:kind|type|origin|host|owner|task|continues|supersedes|evidence|basis|result|anchor|\w+_source)$/;

/** `passage` is the part that matched. */
export type Held = Holder & { passage?: string };

function proseOf(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return Object.entries(value ?? {}).flatMap(([name, inner]) => (NOT_PROSE.test(name) ? [] : proseOf(inner)));
}

const textOfState = (state: string): string => proseOf(JSON.parse(state)).join("\n\n");

function textOf({ table, row }: Holder): string {
  if (table === "records") return textOfState(row.state);
  if (table === "sources") return row.content;
  const titled = row.content.startsWith(row.title.replace(/…$/, "")) ? row.content : `${row.title}\n${row.content}`;
  return [titled, ...JSON.parse(row.tags)].join("\n\n");
}

export const keyOf = ({ table, row }: Holder): string => `${table} ${row.id}`;
export const isRule = ({ table, row }: Holder): boolean => table === "records" && row.kind === "rule";

function kindOf({ table, row }: Holder): Copy["kind"] {
  if (table === "memories") return "memory";
  if (table === "records")
    return row.kind === "rule" ? "rule" : /^(?:handoff|checkpoint)$/.test(row.kind) ? "handoff" : "candidate";
  return row.action ? "action" : row.author === "user" ? "prompt" : row.author === "assistant" ? "reply" : "source";
}

export function toCopy(store: Store, held: Held): Copy {
  const [kind, id] = [kindOf(held), publicId(store, held.row)];
  const record = `${kind === "handoff" ? "h" : "c"}${id}`;
  return {
    handle: held.table === "records" ? record : handleOf(held.table === "sources" ? "source" : "memory", id),
    kind,
    time: held.table === "sources" ? held.row.occurred_at : held.row.updated_at,
    text: oneLine(held.passage ?? textOf(held), SHOWN_BYTES),
    ...(held.row.hidden_at && { hidden_at: held.row.hidden_at }),
  };
}

/** With `past`, also the rows of which only an earlier revision holds it. `among` names the only rows of a table to read. */
export async function holding(
  db: Db,
  scopeKey: number,
  { patterns, find }: Subject,
  past: boolean,
  among: Partial<Record<Hideable, number[]>> = {},
): Promise<Held[]> {
  const found: Held[] = [];
  for (const table of HIDEABLE) {
    for await (const holder of rowsLike(db, table, scopeKey, patterns, among[table])) {
      const passage = find(textOf(holder));
      if (passage) found.push({ ...holder, passage });
    }
    if (!past || table === "sources") continue;
    const ids = among[table];
    for (const { owner, state } of await (ids ? statesOf(db, table, ids) : statesLike(db, table, scopeKey, patterns))) {
      const passage = find(textOfState(state));
      const [row] = passage ? await rowsById(db, table, [owner]) : [];
      if (row) found.push({ table, row, passage: `(an earlier revision) ${passage}` } as Held);
    }
  }
  return distinct(found);
}

export function distinct(all: readonly Held[]): Held[] {
  const seen = new Set<string>();
  return all.filter((held) => !seen.has(keyOf(held)) && seen.add(keyOf(held)));
}

/** The replies to these prompts that take up a word of the passage, or that were hidden with their prompt. */
export async function echoesOf(db: Db, scopeKey: number, found: readonly Held[]): Promise<Held[]> {
  const sessions = new Map<string, SourceRow[]>();
  const echoes: Held[] = [];
  for (const { table, row: prompt, passage } of found) {
    if (table !== "sources" || prompt.author !== "user" || !prompt.session_id) continue;
    const turns = sessions.get(prompt.session_id) ?? (await conversationOf(db, scopeKey, prompt.session_id));
    sessions.set(prompt.session_id, turns);
    const said = subjectOf(passage ?? prompt.content);
    for (const row of turns.filter(({ position }) => position > prompt.position)) {
      if (row.author === "user") break;
      // Where the task or the report is long, any reply shares a word or two with its prompt.
      const needed =
        Math.max(row.content.length, prompt.content.length) < SHORT_TURN ? 1 : Math.max(2, 0.75 * said.size);
      const wentAlong = row.hidden_at !== null && row.hidden_at === prompt.hidden_at;
      if (wentAlong || sharedBy(said, subjectOf(row.content)) >= needed) echoes.push({ table, row });
    }
  }
  return echoes;
}

/** The items that name the subject, those that hold a secret which was given with it, and the replies that echo them. */
export async function copiesOf(db: Db, scopeKey: number, subject: Subject, past: boolean): Promise<Held[]> {
  const found = await holding(db, scopeKey, subject, past);
  const told = found.filter(({ table, row }) => table !== "sources" || !row.action);
  const secrets = [...new Set(told.flatMap(({ passage = "" }) => secretsIn(passage)))];
  for (const secret of secrets.slice(0, MAX_SECRETS)) {
    const holders = await holding(db, scopeKey, literal(secret), past);
    if (holders.length <= MAX_SECRET_HOLDERS) found.push(...holders);
  }
  return distinct([...found, ...(await echoesOf(db, scopeKey, found))]);
}
