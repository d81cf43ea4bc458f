import { factsOf, LANGUAGES } from "../../test/support/languages.js";
import { Fts5, segmented } from "./baseline.js";
import { type Corpus, coding, locomo, xquad } from "./data.js";
import { mean, type Run } from "./report.js";
import type { Retriever } from "./server.js";

const HIT_AT_1: Record<string, number> = { "XQuAD en": 0.95, "XQuAD es": 0.94, "XQuAD zh": 0.94, "Coding chats": 0.93 };

const hit = (shares: readonly number[]): number => mean(shares.map((share) => Number(share > 0)));

export async function load(server: Retriever, corpora: readonly Corpus[]): Promise<void> {
  for (const { name, sources } of corpora) await server.add(name, sources);
  for (const { name } of corpora) await server.indexed(name);
}

/** For each question, the share of its relevant sources among the first `k` that `search` finds. */
async function shares({ questions }: Corpus, k: number, search: (query: string) => Promise<string[]> | string[]) {
  const result: number[] = [];
  for (const { text, relevant } of questions) {
    const ids = (await search(text)).slice(0, k);
    result.push(relevant.filter((id) => ids.includes(id)).length / relevant.length);
  }
  return result;
}

const sharesOf = (server: Retriever, corpus: Corpus, k: number): Promise<number[]> =>
  shares(corpus, k, async (query) => (await server.search(corpus.name, query)).hits.map((hit) => hit.source_id ?? ""));

function baselineShares(corpus: Corpus, k: number, divide?: (text: string) => string): Promise<number[]> {
  const baseline = new Fts5(divide).add(corpus.sources);
  return shares(corpus, k, (query) => baseline.search(query));
}

export async function conversations({ server, mode, folder, report }: Run<Retriever>): Promise<void> {
  const corpora = locomo(folder);
  const start = performance.now();
  await load(server, corpora);
  const turns = corpora.reduce((sum, { sources }) => sum + sources.length, 0);
  console.log(`${turns} turns: ${Math.round((1000 * turns) / (performance.now() - start))} a second into every index`);
  const own: number[] = [];
  const fts5: number[] = [];
  for (const corpus of corpora) {
    const found = await sharesOf(server, corpus, 10);
    console.log(
      `  ${corpus.name}, ${found.length} questions: hit@10 ${hit(found).toFixed(3)}, recall@10 ${mean(found).toFixed(3)}`,
    );
    own.push(...found);
    fts5.push(...(await baselineShares(corpus, 10)));
  }
  const hybrid = mode === "hybrid";
  report.add({ measure: "LoCoMo hit@10", mode, value: hit(own), baseline: hit(fts5), atLeast: hybrid ? 0.85 : 0.8 });
  report.add({ measure: "LoCoMo recall@10", mode, value: mean(own), baseline: mean(fts5), atLeast: 0.78 });
}

export async function firstHits({ server, mode, folder, report }: Run<Retriever>): Promise<void> {
  const corpora = [...xquad(folder), coding(folder)];
  await load(server, corpora);
  for (const corpus of corpora) {
    const value = hit(await sharesOf(server, corpus, 1));
    const baseline = hit(await baselineShares(corpus, 1));
    const atLeast = HIT_AT_1[corpus.name] ?? hit(await baselineShares(corpus, 1, segmented));
    report.add({ measure: `${corpus.name} hit@1`, mode, value, baseline, atLeast });
  }
}

/** A smoke test, too small to rank systems by. The baseline gets its words segmented. */
export async function languages({ server, mode, report }: Run<Retriever>): Promise<void> {
  const corpora = Object.entries(LANGUAGES).map(([name, lines]) => ({
    name,
    sources: factsOf(lines).map(({ fact }) => ({ source_id: fact, content: fact })),
    questions: factsOf(lines).map(({ fact, question }) => ({ text: question, relevant: [fact] })),
  }));
  await load(server, corpora);
  const own: number[] = [];
  const fts5: number[] = [];
  for (const corpus of corpora) {
    own.push(...(await sharesOf(server, corpus, 1)));
    fts5.push(...(await baselineShares(corpus, 1, segmented)));
  }
  const measure = `Questions in ${corpora.length} more languages found first`;
  report.add({ measure, mode, value: hit(own), baseline: hit(fts5), atLeast: hit(fts5) });
}
