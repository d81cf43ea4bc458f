// Reads the public retrieval sets in their own formats.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

export interface Source {
  source_id: string;
  content: string;
  session_id?: string;
  author?: string;
  occurred_at?: string;
}

/** One scope, and questions with the ids of the sources that answer them. */
export interface Corpus {
  name: string;
  sources: Source[];
  questions: { text: string; relevant: string[] }[];
}

interface Turn {
  speaker: string;
  dia_id: string;
  text: string;
  blip_caption?: string;
}

interface Conversation {
  sample_id: string;
  conversation: Record<string, Turn[] | string>;
  qa: { question: string; evidence?: string[]; category: number }[];
}

const readJson = <T>(folder: string, name: string): T => JSON.parse(readFileSync(join(folder, name), "utf8"));

/** From "1:56 pm on 8 May, 2023". */
const timeOf = (text: string): string => new Date(`${text.split(" on ").reverse().join(" ")} UTC`).toISOString();

export function locomo(folder: string): Corpus[] {
  return readJson<Conversation[]>(folder, "locomo.json").map(({ sample_id, conversation, qa }) => {
    const sessions = Object.keys(conversation).filter((key) => /^session_\d+$/.test(key));
    const sources = sessions.flatMap((session) =>
      (conversation[session] as Turn[]).map((turn) => ({
        source_id: turn.dia_id,
        content: turn.blip_caption ? `${turn.text} [${turn.blip_caption}]` : turn.text,
        session_id: session,
        author: turn.speaker,
        occurred_at: timeOf(conversation[`${session}_date_time`] as string),
      })),
    );
    const ids = new Set(sources.map((source) => source.source_id));
    const questions = qa
      .filter(({ category }) => category <= 4)
      .map(({ question, evidence = [] }) => ({
        text: question,
        relevant: [...new Set(evidence.join(" ").match(/D\d+:\d+/g))].filter((id) => ids.has(id)),
      }));
    return { name: sample_id, sources, questions: questions.filter(({ relevant }) => relevant.length > 0) };
  });
}

/** One corpus for each `xquad.<language>.json` in the folder. */
export function xquad(folder: string): Corpus[] {
  type Squad = { data: { paragraphs: { context: string; qas: { question: string }[] }[] }[] };
  const files = readdirSync(folder).filter((name) => /^xquad\.\w+\.json$/.test(name));
  return files.sort().map((file) => {
    const paragraphs = readJson<Squad>(folder, file).data.flatMap((article) => article.paragraphs);
    return {
      name: `XQuAD ${file.split(".")[1]}`,
      sources: paragraphs.map(({ context }, index) => ({ source_id: `p${index}`, content: context })),
      questions: paragraphs.flatMap(({ qas }, index) =>
        qas.map(({ question }) => ({ text: question, relevant: [`p${index}`] })),
      ),
    };
  });
}

export function coding(folder: string): Corpus {
  type Chats = {
    chats: { id: string; turns: { role: string; text: string }[] }[];
    queries: { query: string; relevant: string[] }[];
  };
  const { chats, queries } = readJson<Chats>(folder, "coding.json");
  const turns = chats.flatMap(({ id, turns }) =>
    turns.map(({ role, text }, index) => ({
      source_id: `${id}:${index}`,
      content: text,
      session_id: id,
      author: role,
    })),
  );
  const sources = turns.filter(({ content }) => content.trim() !== "");
  const questions = queries.map(({ query, relevant }) => ({
    text: query,
    relevant: sources.filter(({ session_id }) => relevant.includes(session_id)).map(({ source_id }) => source_id),
  }));
  return { name: "Coding chats", sources, questions };
}
