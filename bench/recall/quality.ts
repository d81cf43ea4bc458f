import { Fts5 } from "./baseline.js";
import { type Corpus, coding, locomo, xquad } from "./data.js";
import type { Server } from "./server.js";

const mean = (values: readonly number[]): string =>
  (values.reduce((sum, value) => sum + value, 0) / values.length).toFixed(3);
const hit = (shares: readonly number[]): string => mean(shares.map((share) => Number(share > 0)));

async function load(server: Server, corpora: readonly Corpus[]): Promise<void> {
  for (const { name, sources } of corpora) await server.add(name, sources);
  for (const { name } of corpora) await server.indexed(name);
}

/** For each question, the share of its relevant sources among the first `k` hits. */
async function shares(server: Server, { name, sources, questions }: Corpus, k: number) {
  const baseline = new Fts5().add(sources);
  const result = { cortex: [] as number[], fts5: [] as number[] };
  for (const { text, relevant } of questions) {
    const share = (ids: readonly (string | undefined)[]): number =>
      relevant.filter((id) => ids.slice(0, k).includes(id)).length / relevant.length;
    result.cortex.push(share((await server.search(name, text)).hits.map((each) => each.source_id)));
    result.fts5.push(share(baseline.search(text)));
  }
  return result;
}

export async function conversations(server: Server, folder: string): Promise<void> {
  const corpora = locomo(folder);
  await load(server, corpora);
  const all = { cortex: [] as number[], fts5: [] as number[] };
  for (const corpus of corpora) {
    const { cortex, fts5 } = await shares(server, corpus, 10);
    console.log(`  ${corpus.name}: hit@10 ${hit(cortex)}, recall@10 ${mean(cortex)}`);
    all.cortex.push(...cortex);
    all.fts5.push(...fts5);
  }
  console.log(
    `LoCoMo, ${all.cortex.length} questions: hit@10 ${hit(all.cortex)} (FTS5 ${hit(all.fts5)}), recall@10 ${mean(all.cortex)} (FTS5 ${mean(all.fts5)})`,
  );
}

export async function firstHits(server: Server, folder: string): Promise<void> {
  const corpora = [...xquad(folder), coding(folder)];
  await load(server, corpora);
  for (const corpus of corpora) {
    const { cortex, fts5 } = await shares(server, corpus, 1);
    console.log(`${corpus.name}, ${cortex.length} questions: hit@1 ${hit(cortex)} (FTS5 ${hit(fts5)})`);
  }
}

export async function contexts(server: Server, folder: string): Promise<void> {
  const corpora = locomo(folder);
  const chats = coding(folder);
  await load(server, [...corpora, chats]);
  const holds: number[] = [];
  const bytes = { all: 0, text: 0, largest: 0 };
  for (const { name, questions } of corpora) {
    for (const { text, relevant } of questions) {
      const { items, content_bytes } = await server.context(name, text);
      holds.push(Number(items.some(({ source_id = "" }) => relevant.includes(source_id))));
      bytes.all += content_bytes;
      bytes.text += items.reduce((sum, item) => sum + Buffer.byteLength(item.content), 0);
      bytes.largest = Math.max(bytes.largest, content_bytes);
    }
  }
  console.log(
    `Context holds an evidence turn: ${mean(holds)}; framing ${(1 - bytes.text / bytes.all).toFixed(3)} of the bytes; mean ${Math.round(bytes.all / holds.length)} bytes, largest ${bytes.largest}`,
  );

  const quiet = async (what: string, prompts: readonly string[], scopes: readonly Corpus[]): Promise<void> => {
    const step = Math.ceil(prompts.length / 400);
    const empty: number[] = [];
    for (const prompt of prompts.filter((_, index) => index % step === 0)) {
      const { name } = scopes[empty.length % scopes.length] as Corpus;
      empty.push(Number((await server.context(name, prompt)).status === "empty"));
    }
    console.log(`Context is empty for ${empty.length} ${what}: ${mean(empty)}`);
  };
  const turnsOf = ({ sources }: Corpus): string[] => sources.map(({ content }) => content);
  await quiet("coding turns in a LoCoMo scope", turnsOf(chats), corpora);
  await quiet("LoCoMo turns in the coding scope", corpora.flatMap(turnsOf), [chats]);
  await quiet(
    "LoCoMo questions in the coding scope",
    corpora.flatMap(({ questions }) => questions.map(({ text }) => text)),
    [chats],
  );
}
