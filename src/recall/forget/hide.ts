// Hiding what someone asks to forget, and bringing it back.
import { setHidden } from "../../memory/hiding.js";
import type { Ledger, ScopeWrite } from "../../memory/ledger.js";
import { appendRedacted } from "../../memory/sources.js";
import { storeWaitingTurns } from "../../memory/waiting-turns.js";
import type { Copy } from "../../model/forget.js";
import type { NewSource } from "../../model/source.js";
import { conversationOf, hiddenIn } from "../../store/hiding.js";
import { memoriesIn } from "../../store/memories.js";
import { latestSources, sourcesBySourceId } from "../../store/sources.js";
import type { Db } from "../../store/store.js";
import { CortexError } from "../../system/errors.js";
import { copiesOf, distinct, echoesOf, type Held, holding, isRule, keyOf, toCopy } from "./copies.js";
import { subjectIn } from "./subject.js";

/** More matches than this mean that the words were too general. */
const MAX_HIDDEN = 100;
const MAX_NAMED = 12;
/** How long after a prompt a tool call is taken to answer it. */
const TURN_MS = 15 * 60_000;
const ASKS_TO_FORGET = /\b(?:forget|memory|remember|olvid|memoria)|忘|记忆/i;

type Finder = (db: Db, scopeKey: number) => Promise<Held[]>;

export interface HideOptions {
  /** The prompt that asks for it, which is stored hidden. `latest` looks for it among the prompts that await a reply. */
  request?: NewSource | "latest";
  /** Hides the request even if nothing else matches, since it may hold the secret itself. */
  evenAlone?: boolean;
  limit?: number;
}

async function requestRows(write: ScopeWrite, request: HideOptions["request"]): Promise<Held[]> {
  const { db, scope, now } = write;
  if (!request) return [];
  if (request !== "latest") {
    await appendRedacted(write, [request]);
    return (await sourcesBySourceId(db, scope.id, [request.source_id])).map((row) => ({ table: "sources", row }));
  }
  const latest = await latestSources(db, scope.id, { limit: 20 });
  const row = latest.find(
    ({ author, session_id, occurred_at, content }, place) =>
      author === "user" &&
      latest.findIndex((other) => other.session_id === session_id) === place &&
      Date.parse(now) - Date.parse(occurred_at) < TURN_MS &&
      ASKS_TO_FORGET.test(content),
  );
  return row ? [{ table: "sources", row }] : [];
}

/** Every scope is searched before any is changed. The request goes to the first. */
async function hideFound(
  ledger: Ledger,
  scopeIds: readonly string[],
  find: Finder,
  options: HideOptions,
): Promise<Copy[]> {
  const { request, evenAlone, limit = MAX_HIDDEN } = options;
  await storeWaitingTurns(ledger);
  const found: Held[][] = [];
  for (const scopeId of scopeIds) {
    const all = await ledger.read(scopeId, async (db, scope) => (scope ? find(db, scope.id) : []));
    found.push(all.filter((held) => !held.row.hidden_at && !isRule(held)));
  }
  const count = found.flat().length;
  if (count > limit)
    throw new CortexError("too_large", `${count} items match, so none was hidden; name it more exactly`);
  const hidden_at = new Date().toISOString();
  const hidden: Copy[] = [];
  for (const [place, scopeId] of scopeIds.entries()) {
    const own = found[place] as Held[];
    const asked = place === 0 && (count > 0 || evenAlone) ? request : undefined;
    if (own.length === 0 && !asked) continue;
    await ledger.write(scopeId, async (write) =>
      setHidden(write, distinct([...own, ...(await requestRows(write, asked))]), hidden_at),
    );
    hidden.push(...own.map((held) => ({ ...toCopy(ledger.store, held), hidden_at })));
  }
  return hidden;
}

/** Hides what speaks of `text`, and returns it. The request is hidden too, but is not among what is returned. */
export async function hideMatching(
  ledger: Ledger,
  scopeIds: readonly string[],
  text: string,
  options: HideOptions = {},
): Promise<Copy[]> {
  const subject = subjectIn(text, { loosely: true });
  return hideFound(ledger, scopeIds, (db, scopeKey) => copiesOf(db, scopeKey, subject, false), options);
}

/** For "forget the rule about tabs": hides such memories and the prompts that taught them, and no work on tabs. */
export async function hideTaught(
  ledger: Ledger,
  scopeIds: readonly string[],
  text: string,
  options: HideOptions = {},
): Promise<Copy[]> {
  const subject = subjectIn(text);
  const find: Finder = async (db, scopeKey) => {
    const memories = (await holding(db, scopeKey, subject, false)).filter((held) => held.table === "memories");
    // Those that are hidden count here, so that asking twice does not go on to the next best thing.
    const orders = memories.filter(({ row }) => row.type === "preference" || row.type === "constraint");
    const meant = orders.length > 0 ? orders : memories;
    const evidence = meant.flatMap(({ row }): string[] => JSON.parse(row.evidence));
    const said = (await sourcesBySourceId(db, scopeKey, evidence))
      .map((row): Held => ({ table: "sources", row }))
      .filter(({ row }) => "content" in row && subject.find(row.content));
    return distinct([...meant, ...said, ...(await echoesOf(db, scopeKey, said))]);
  };
  return hideFound(ledger, scopeIds, find, options);
}

/** For "forget that": hides the session's last prompt, its echo and the memories made of it, if there are any. */
export async function hideLastTaught(ledger: Ledger, scopeIds: readonly string[], sessionId: string): Promise<Copy[]> {
  const prompt = await ledger.read(scopeIds[0] as string, async (db, scope) =>
    (scope ? await conversationOf(db, scope.id, sessionId) : []).findLast(({ author }) => author === "user"),
  );
  if (!prompt) return [];
  const taught: Finder = async (db, scopeKey) =>
    (await memoriesIn(db, [scopeKey], { sessionId, limit: MAX_HIDDEN }))
      .filter(({ evidence }) => JSON.parse(evidence).includes(prompt.source_id))
      .map((row) => ({ table: "memories", row }));
  const memories = await Promise.all(
    scopeIds.map((id) => ledger.read(id, async (db, scope) => (scope ? taught(db, scope.id) : []))),
  );
  if (memories.flat().length === 0) return [];
  const find: Finder = async (db, scopeKey) => {
    const said: Held[] = scopeKey === prompt.scope_key ? [{ table: "sources", row: prompt }] : [];
    return [...(await taught(db, scopeKey)), ...said, ...(await echoesOf(db, scopeKey, said))];
  };
  return hideFound(ledger, scopeIds, find, {});
}

const hiddenOf = (ledger: Ledger, scopeId: string): Promise<Held[]> =>
  ledger.read(scopeId, async (db, scope) => (scope ? hiddenIn(db, scope.id) : []));

/** The most recently hidden first. */
export async function listHidden(ledger: Ledger, scopeIds: readonly string[]): Promise<Copy[]> {
  const all = (await Promise.all(scopeIds.map((id) => hiddenOf(ledger, id)))).flat();
  return all
    .map((held) => toCopy(ledger.store, held))
    .sort((a, b) => (b.hidden_at ?? "").localeCompare(a.hidden_at ?? ""));
}

/** Brings back the item with this handle and all that was hidden with it; without one, what was hidden last. */
export async function unhide(ledger: Ledger, scopeIds: readonly string[], handle?: string): Promise<Copy[]> {
  const wanted = handle
    ?.trim()
    .toLowerCase()
    .replace(/^(?=\d)/, "#");
  const at = (await listHidden(ledger, scopeIds)).find((copy) => !wanted || copy.handle === wanted)?.hidden_at;
  if (!at)
    throw new CortexError(
      "not_found",
      wanted ? `${wanted} is not hidden in this scope` : "nothing is hidden in this scope",
    );
  const back: Held[] = [];
  for (const scopeId of scopeIds) {
    const keys = new Set((await hiddenOf(ledger, scopeId)).filter(({ row }) => row.hidden_at === at).map(keyOf));
    if (keys.size === 0) continue;
    await ledger.write(scopeId, async (write) => {
      // Read again under the lock: a source that is indexed twice would be found twice.
      const still = (await hiddenIn(write.db, write.scope.id)).filter((held) => keys.has(keyOf(held)));
      await setHidden(write, still, null);
      back.push(...still);
    });
  }
  return back.map((held) => ({ ...toCopy(ledger.store, held), hidden_at: undefined }));
}

/** One line that names what was hidden, and quotes none of it. */
export function describeHidden(copies: readonly Copy[]): string {
  const named = copies.slice(0, MAX_NAMED).map(({ kind, handle }) => `${kind} ${handle}`);
  const more = copies.length > MAX_NAMED ? ` and ${copies.length - MAX_NAMED} more` : "";
  const undo = `cortex forget --undo ${copies[0]?.handle.replace("#", "")}`;
  return `hid ${named.join(", ")}${more}. Undo: ${undo}. Erase for good: cortex forget TEXT`;
}
