// The items that still hold a purged text. The index narrows them down, so a purge does not read the whole scope.
import { unindexedIn } from "../../store/hiding.js";
import { recallablesOf } from "../../store/search-entries.js";
import type { Db } from "../../store/store.js";
import { type IndexView, ViewCache } from "../index/view.js";
import { eachToken, sentencesOf } from "../text/terms.js";
import { distinct, type Held, holding } from "./copies.js";
import { literal, secretsIn } from "./subject.js";

/** Of a purged text, this many sentences are looked for elsewhere. A shorter one may be anybody's. */
const SENTENCES = { most: 5, shortest: 16, longest: 2000 };
const MAX_TERMS = 16;
const MAX_CANDIDATES = 200;

/** The newest entries that have every word of `text` which the index knows. */
async function entriesWith(db: Db, view: IndexView, text: string): Promise<number[]> {
  const terms = new Set<number>();
  eachToken(text, ({ words }) => {
    for (const { term } of words) if (terms.size < MAX_TERMS) terms.add(term);
  });
  const lists = [...(await view.lists(db, [...terms])).values()].filter(({ docs }) => docs.length > 0);
  const hits = new Uint8Array(view.size);
  for (const { docs } of lists) for (const doc of docs) (hits[doc] as number)++;
  const docs = lists[0]?.docs.filter((doc) => hits[doc] === lists.length) ?? [];
  return Array.from(docs.slice(-MAX_CANDIDATES), (doc) => view.entries[doc] as number);
}

/** The items of the scope that hold one of the sentences or secrets of `content`. */
export async function alsoHolding(db: Db, scopeKey: number, content: string): Promise<Held[]> {
  const sentences = sentencesOf(content).map((sentence) => sentence.trim().replace(/[.!?。！？]+$/, ""));
  const telling = sentences.filter(({ length }) => length >= SENTENCES.shortest || sentences.length === 1);
  // "Remember that X" is kept as a memory that says X.
  const all = [
    ...sentences.flatMap(secretsIn),
    ...telling.map((each) => each.replace(/^\/?remember(?: that|:)? /i, "")),
  ];
  const parts = [...new Set(all)].filter((each) => each && each.length <= SENTENCES.longest).slice(0, SENTENCES.most);
  const view = await new ViewCache().open(db, scopeKey);
  const unindexed = await unindexedIn(db, scopeKey);
  const found: Held[] = [];
  for (const part of parts) {
    const among = { sources: [...unindexed.sources], memories: [...unindexed.memories] };
    for (const { kind, row } of (await recallablesOf(db, await entriesWith(db, view, part))).values())
      among[kind === "source" ? "sources" : "memories"].push(row.id);
    found.push(...(await holding(db, scopeKey, literal(part), true, among)));
  }
  return distinct(found);
}
