import { type Corpus, coding, locomo } from "./data.js";
import { load } from "./quality.js";
import { mean, type Run } from "./report.js";

const MAX_PROMPTS = 400;

export async function contexts({ server, mode, folder, report }: Run): Promise<void> {
  const corpora = locomo(folder);
  const chats = coding(folder);
  await load(server, [...corpora, chats]);
  const holds: number[] = [];
  const bytes = { all: 0, text: 0 };
  for (const { name, questions } of corpora) {
    for (const { text, relevant } of questions) {
      const { items, content_bytes } = await server.context(name, text);
      holds.push(Number(items.some(({ source_id = "" }) => relevant.includes(source_id))));
      bytes.all += content_bytes;
      bytes.text += items.reduce((sum, item) => sum + Buffer.byteLength(item.content), 0);
    }
  }
  report.add({ measure: "Context holds an evidence turn", mode, value: mean(holds), atLeast: 0.75 });
  report.add({ measure: "Share of its bytes that is framing", mode, value: 1 - bytes.text / bytes.all, atMost: 0.15 });
  report.add({ measure: "Mean bytes of a context", mode, value: bytes.all / holds.length });

  const quiet = async (what: string, prompts: readonly string[], scopes: readonly Corpus[]): Promise<void> => {
    const step = Math.ceil(prompts.length / MAX_PROMPTS);
    const empty: number[] = [];
    for (const prompt of prompts.filter((_, index) => index % step === 0)) {
      const { name } = scopes[empty.length % scopes.length] as Corpus;
      empty.push(Number((await server.context(name, prompt)).status === "empty"));
    }
    report.add({ measure: `Context is empty for ${what}`, mode, value: mean(empty), atLeast: 0.9 });
  };
  const turnsOf = ({ sources }: Corpus): string[] => sources.map(({ content }) => content);
  const questions = corpora.flatMap((corpus) => corpus.questions.map(({ text }) => text));
  await quiet("coding turns in a LoCoMo scope", turnsOf(chats), corpora);
  await quiet("LoCoMo turns in the coding scope", corpora.flatMap(turnsOf), [chats]);
  await quiet("LoCoMo questions in the coding scope", questions, [chats]);
}
