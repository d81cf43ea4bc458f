// What the user said after an item that overturns it. It is worked out on reading, so it also holds for prompts that
// were imported or synced, and ends when the prompt is hidden or purged.
import type { Ledger } from "../../memory/ledger.js";
import type { Recallable } from "../../memory/projection.js";
import type { Hit } from "../../model/recall.js";
import { recordsIn } from "../../store/records.js";
import { rowsById } from "../../store/rows.js";
import { type SourceRow, shortPromptsAfter } from "../../store/sources.js";
import { type Db, publicId } from "../../store/store.js";
import { oneLine } from "../../text/clip.js";
import { subjectOf } from "../episodes/subject.js";
import { searchText, timeOf } from "../index/segment.js";
import { affirms, overturns, type Reversal, reversalsIn } from "./wording.js";

const READ_PROMPTS = { limit: 5000, maxChars: 1200 };
const MAX_REJECTED = 200;
const SHOWN = { statements: 2, bytes: 200 };

/** The prompts of a scope that reverse something, by the terms of what they name. It holds none of their text. */
class ReversingPrompts {
  private position = 0;
  private readonly terms = new Map<number, number[]>();

  /** Those that may concern any of `texts`, oldest first. */
  async about(db: Db, scopeKey: number, lastPosition: number, texts: () => string[]): Promise<SourceRow[]> {
    if (lastPosition > this.position) {
      for (const { id, content } of await shortPromptsAfter(db, scopeKey, this.position, READ_PROMPTS)) {
        const names = reversalsIn(content).map(({ dropped, chosen = "" }) => `${dropped} ${chosen}`);
        if (names.length > 0) this.terms.set(id, [...subjectOf(names.join(" "))]);
      }
      this.position = lastPosition;
    }
    if (this.terms.size === 0) return [];
    const wanted = new Set(texts().flatMap((text) => [...subjectOf(text)]));
    // A second round finds the prompts that overturn these in turn.
    const related = () => [...this.terms].filter(([, terms]) => terms.some((term) => wanted.has(term)));
    for (const [, terms] of related()) for (const term of terms) wanted.add(term);
    const rows = await rowsById(
      db,
      "sources",
      related().map(([id]) => id),
    );
    return rows
      .filter((row) => !row.hidden_at)
      .sort((a, b) => a.occurred_at.localeCompare(b.occurred_at) || a.id - b.id);
  }
}

const promptsSlot = (): ReversingPrompts => new ReversingPrompts();

interface Said extends Reversal {
  row: SourceRow;
}

/** The statements that lead from `item` to what holds now. There are none if the user has since gone back to it. */
function chainFrom(item: Recallable, statements: readonly Said[]): Said[] {
  const text = searchText(item);
  let chain: Said[] = [];
  for (const said of statements) {
    if (said.row.occurred_at < timeOf(item) || (item.kind === "source" && said.row.id === item.row.id)) continue;
    const current = chain.at(-1)?.chosen;
    if (said.chosen && affirms(text, said.chosen)) chain = [];
    else if ((current && affirms(current, said.dropped)) || overturns(said, text)) chain.push(said);
  }
  return chain;
}

const isStatement = ({ kind, row }: Recallable): boolean =>
  kind === "memory" || (row.author === "user" && row.content.length <= READ_PROMPTS.maxChars);

/**
 * For each memory or prompt among `items` that a later prompt of the scope overturns, those later statements. Replies
 * mention much in passing, so only those that the caller names in `reports` are judged.
 */
export async function laterStatements(
  ledger: Ledger,
  scopeId: string,
  items: readonly Recallable[],
  reports: readonly Recallable[] = [],
): Promise<Map<Recallable, Hit["later"]>> {
  const later = new Map<Recallable, Hit["later"]>();
  const earlier = [...items.filter(isStatement), ...reports];
  if (earlier.length === 0) return later;
  await ledger.hold(scopeId, (held) =>
    ledger.read(scopeId, async (db, scope) => {
      if (!scope) return;
      const rows = await held
        .state(promptsSlot)
        .about(db, scope.id, scope.last_position, () => earlier.map(searchText));
      if (rows.length === 0) return;
      const statements = rows.flatMap((row) => reversalsIn(row.content).map((reversal) => ({ ...reversal, row })));
      const rejected = await recordsIn(db, scope.id, {
        kinds: ["memory"],
        statuses: ["rejected"],
        limit: MAX_REJECTED,
      });
      for (const item of earlier) {
        // The user has looked at these in review, and said that the memory stands.
        const denied = rejected
          .map(({ state }) => JSON.parse(state))
          .filter(({ supersedes }) => supersedes === item.row.uuid);
        const open = statements.filter(
          ({ row }) => !denied.some(({ evidence }) => evidence.includes(`source:${row.source_id}`)),
        );
        const chain = chainFrom(item, open).slice(-SHOWN.statements);
        const shown = chain.map(({ row, sentence }) => ({
          id: publicId(ledger.store, row),
          time: row.occurred_at,
          content: oneLine(sentence, SHOWN.bytes),
        }));
        if (shown.length > 0) later.set(item, shown);
      }
    }),
  );
  return later;
}
