import type { Ledger } from "../memory/ledger.js";
import { listMemories } from "../memory/memories.js";
import { listSources } from "../memory/sources.js";
import { oneLine } from "../text/clip.js";
import type { Hit, Searcher } from "./types.js";

export interface ExampleRecall {
  scope_id: string;
  query: string;
  /** Exactly what an agent would be given. */
  content: string;
}

const MAX_TRIES = 10;
const QUERY_BYTES = 160;
const BUDGET_BYTES = 1200;

/**
 * A real recall from a scope, for a prompt that opened one of its recent sessions or for a memory's title. A later prompt
 * makes no sense alone, and a prompt that finds only itself shows nothing. `undefined` when there is no such recall.
 */
export async function exampleRecall(
  ledger: Ledger,
  searcher: Searcher,
  scope_id: string,
): Promise<ExampleRecall | undefined> {
  const sources = await listSources(ledger, scope_id, { limit: 500 });
  const memories = await listMemories(ledger, scope_id, { limit: MAX_TRIES, state: "recallable" });
  // The list has the newest first, so each session ends up with its earliest.
  const openings = new Map(
    sources.flatMap((source) => (source.author === "user" ? [[source.session_id, source]] : [])),
  );
  const prompts = [...openings.values()].filter(({ content }) => content.length >= 12 && !content.startsWith("/"));
  const questions: { text: string; itself?: Pick<Hit, "kind" | "id"> }[] = [
    ...prompts
      .slice(0, MAX_TRIES)
      .map(({ id, content }) => ({ text: content, itself: { kind: "source", id } as const })),
    ...memories.map(({ title }) => ({ text: title })),
  ];
  for (const { text, itself } of questions) {
    const query = oneLine(text, QUERY_BYTES);
    const { content } = await searcher.context(ledger, {
      scope_id,
      query,
      max_bytes: BUDGET_BYTES,
      exclude: itself && [itself],
    });
    if (content !== "") return { scope_id, query, content };
  }
  return undefined;
}
