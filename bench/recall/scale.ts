import { Fts5 } from "./baseline.js";
import { type Corpus, locomo, type Source } from "./data.js";
import type { Server } from "./server.js";

const QUERIES = 100;
const BATCH = 10_000;

/** Item `index` joins the halves of two real turns, so that words keep their frequencies and no item is a copy. */
function itemOf(turns: readonly Source[], index: number): Source {
  const round = Math.floor(index / turns.length);
  const turn = turns[index % turns.length] as Source;
  const other = turns[(index + 7919 * round) % turns.length] as Source;
  const [first, second] = [turn.content.split(" "), other.content.split(" ")];
  const content = [...first.slice(0, Math.ceil(first.length / 2)), ...second.slice(second.length / 2)].join(" ");
  return {
    ...turn,
    source_id: `i${index}`,
    session_id: `${round}:${turn.session_id}`,
    content: content.trim() || turn.content,
  };
}

async function timed<T>(
  queries: readonly string[],
  run: (query: string) => T,
): Promise<{ p95: number; text: string; results: Awaited<T>[] }> {
  const times: number[] = [];
  const results: Awaited<T>[] = [];
  for (const query of queries.slice(0, 10)) await run(query);
  for (const query of queries) {
    const start = performance.now();
    results.push(await run(query));
    times.push(performance.now() - start);
  }
  const at = (share: number): number => times.toSorted((a, b) => a - b)[Math.ceil(times.length * share) - 1] as number;
  return { p95: at(0.95), text: `p50 ${at(0.5).toFixed(1)} ms, p95 ${at(0.95).toFixed(1)} ms`, results };
}

export async function scale(server: Server, folder: string, items: number): Promise<void> {
  const corpora = locomo(folder);
  const small = corpora[0] as Corpus;
  const turns = corpora.flatMap(({ sources }) => sources);
  const questions = corpora.flatMap((corpus) => corpus.questions.map(({ text }) => text));
  const queries = questions.filter((_, index) => index % Math.ceil(questions.length / QUERIES) === 0);
  const askSmall = () =>
    timed(
      small.questions.slice(0, QUERIES).map(({ text }) => text),
      async (query) => JSON.stringify((await server.search(small.name, query)).hits),
    );
  await server.add(small.name, small.sources);
  await server.indexed(small.name);
  // The first pass warms the server up.
  const alone = await askSmall().then(askSmall);

  const batches = function* (): Generator<Source[]> {
    for (let from = 0; from < items; from += BATCH) {
      yield Array.from({ length: Math.min(BATCH, items - from) }, (_, index) => itemOf(turns, from + index));
    }
  };
  const start = performance.now();
  const rate = (): number => Math.round(items / ((performance.now() - start) / 1000));
  for (const batch of batches()) await server.add("huge", batch);
  const keywordRate = rate();
  await server.indexed("huge");
  console.log(`${items} items: ${keywordRate} a second until searchable by keyword, ${rate()} until in every index`);

  const cortex = await timed(queries, async (query) => (await server.search("huge", query)).mode);
  const footprint = server.footprint();
  const beside = await askSmall();
  const baseline = new Fts5();
  for (const batch of batches()) baseline.add(batch);
  const fts5 = await timed(queries, (query) => baseline.search(query));
  console.log(
    `Search (${[...new Set(cortex.results)].join(" and ")}): ${cortex.text}; FTS5: ${fts5.text}; ratio at p95 ${(cortex.p95 / fts5.p95).toFixed(2)}`,
  );
  if (footprint)
    console.log(
      `Memory ${Math.round(footprint.memoryMb)} MB; disk ${Math.round(footprint.diskBytes / items)} bytes an item`,
    );
  const same = alone.results.every((hits, index) => hits === beside.results[index]);
  console.log(
    `A scope of ${small.sources.length}: ${alone.text} alone, ${beside.text} beside it; hits and scores ${same ? "identical" : "DIFFER"}`,
  );
}
