import { existsSync } from "node:fs";
import { loadavg } from "node:os";
import { Fts5 } from "./baseline.js";
import { type Corpus, locomo, type Source } from "./data.js";
import type { Run } from "./report.js";
import { restoreVectors, saveVectors } from "./vectors.js";

const LARGE = "large";
const QUERIES = 100;
const WARM_UP = 5;
const BATCH = 10_000;
/** The size at which the targets hold. */
const TARGET_ITEMS = 100_000;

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

/** Keeps how long each call took. */
class Timer {
  private readonly times: number[] = [];

  async time<T>(run: () => T): Promise<Awaited<T>> {
    const start = performance.now();
    const result = await run();
    this.times.push(performance.now() - start);
    return result;
  }

  at(share: number): number {
    const sorted = this.times.slice(WARM_UP).sort((a, b) => a - b);
    return sorted[Math.ceil(sorted.length * share) - 1] as number;
  }

  toString(): string {
    return `p50 ${this.at(0.5).toFixed(1)} ms, p95 ${this.at(0.95).toFixed(1)} ms (the first ${this.times[0]?.toFixed(0)})`;
  }
}

async function askSmall({ server }: Run, { name, questions }: Corpus): Promise<{ timer: Timer; answers: string }> {
  const timer = new Timer();
  let answers = "";
  for (const { text } of questions.slice(0, QUERIES))
    answers += JSON.stringify(await timer.time(() => server.search(name, text)));
  return { timer, answers };
}

/** The systems take turns, so that a change in the machine's load reaches both. */
async function race(
  { server, mode, report }: Run,
  baseline: Fts5,
  queries: readonly string[],
  items: number,
): Promise<void> {
  const [search, context, fts5] = [new Timer(), new Timer(), new Timer()];
  for (const query of queries) {
    const found = await search.time(() => server.search(LARGE, query));
    if (found.mode !== mode || found.hits.length === 0) throw new Error(`"${query}" found nothing in ${mode} mode`);
    await fts5.time(() => baseline.search(query));
    await context.time(() => server.context(LARGE, query));
  }
  console.log(`  search: ${search}\n  context: ${context}\n  FTS5: ${fts5}`);
  const target = (limit: number) => (items === TARGET_ITEMS ? { atMost: limit } : {});
  const value = search.at(0.95) / fts5.at(0.95);
  report.add({ measure: "  p95 of search over that of FTS5", mode, value, ...target(mode === "hybrid" ? 0.35 : 0.2) });
  const footprint = server.footprint();
  if (!footprint) return;
  report.add({ measure: "  resident MB", mode, value: footprint.memoryMb, ...target(500) });
}

/** Grows one scope through the rising `sizes`, beside a small one. */
export async function scale(run: Run, sizes: readonly number[], vectorFile?: string): Promise<void> {
  const { server, mode } = run;
  const corpora = locomo(run.folder);
  const small = corpora[0] as Corpus;
  const turns = corpora.flatMap(({ sources }) => sources);
  const questions = corpora.flatMap((corpus) => corpus.questions.map(({ text }) => text));
  const queries = questions.filter((_, index) => index % Math.floor(questions.length / (QUERIES + WARM_UP)) === 0);
  await server.add(small.name, small.sources);
  await server.indexed(small.name);
  // The first pass warms the server up.
  await askSmall(run, small);
  const alone = await askSmall(run, small);
  const baseline = new Fts5();
  const { database } = server;
  const file = mode === "hybrid" && vectorFile;

  let stored = 0;
  for (const items of sizes) {
    const before = { items: stored, disk: server.footprint()?.diskBytes };
    let ms = 0;
    for (; stored < items; stored = Math.min(items, stored + BATCH)) {
      const batch = Array.from({ length: Math.min(BATCH, items - stored) }, (_, index) =>
        itemOf(turns, stored + index),
      );
      baseline.add(batch);
      const start = performance.now();
      await server.add(LARGE, batch);
      ms += performance.now() - start;
    }
    const restored = database && file && existsSync(file) && (await restoreVectors(database, LARGE, items, file));
    await server.indexed(LARGE);
    if (database && file && !restored) await saveVectors(database, LARGE, items, file);

    const added = items - before.items;
    console.log(
      `${items} items, load ${loadavg()[0]?.toFixed(1)}\n  ingest: ${Math.round((1000 * added) / ms)} a second`,
    );
    const disk = server.footprint()?.diskBytes;
    if (disk && before.disk) console.log(`  disk: ${Math.round((disk - before.disk) / added)} bytes an item`);
    await race(run, baseline, queries, items);
    const beside = await askSmall(run, small);
    console.log(`  a scope of ${small.sources.length}: ${alone.timer} alone, ${beside.timer} beside it`);
    if (beside.answers !== alone.answers) throw new Error("the large scope changed the small one's hits or scores");
  }
}
