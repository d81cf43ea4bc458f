// How often text that teaches nothing becomes a memory, beside a baseline that only looks for the key words.
// The same for requests to forget and for reversals. Every capture counts as false, and is printed.
// Usage: npm run bench -- remember RECALL_FOLDER WORK_FOLDER TRANSCRIPTS_FOLDER
//   RECALL_FOLDER holds locomo.json, WORK_FOLDER queries.json, and TRANSCRIPTS_FOLDER Claude Code's transcripts.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { forgetRequestsIn } from "../src/features/forget/requests.js";
import { correctionsIn, statementsIn } from "../src/features/remember/teachings.js";
import { reversalsIn } from "../src/recall/reversals/wording.js";
import { locomo } from "./recall/data.js";

const MAX_SHARE = 0.005;
const KEY_WORDS = /\b(?:remember|from now on|always|never)\b/i;

const [recallFolder, workFolder, transcripts] = process.argv.slice(2);
if (!recallFolder || !workFolder || !transcripts) throw new Error("give three folders; see the top of this file");

interface Line {
  type?: string;
  message?: { content: string | { type: string; text?: string }[] };
}

function promptsIn(file: string): string[] {
  const lines = readFileSync(file, "utf8")
    .split("\n")
    .filter((line) => /^\{.*"type":"user".*\}$/.test(line));
  return lines.flatMap((line) => {
    const { type, message }: Line = JSON.parse(line);
    if (type !== "user" || !message) return [];
    return typeof message.content === "string" ? message.content : message.content.flatMap(({ text }) => text ?? []);
  });
}

const queries: { issues: { query: string }[]; everyday: string[] } = JSON.parse(
  readFileSync(join(workFolder, "queries.json"), "utf8"),
);
const files = readdirSync(transcripts, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".jsonl"));
const sets = {
  "coding prompts": [
    ...files.flatMap((name) => promptsIn(join(transcripts, name))),
    ...queries.issues.map(({ query }) => query),
    ...queries.everyday,
  ],
  "LoCoMo turns": locomo(recallFolder).flatMap(({ sources }) => sources.map(({ content }) => content)),
};

for (const [name, texts] of Object.entries(sets)) {
  const share = (count: number): string => `${count} (${((100 * count) / texts.length).toFixed(2)}%)`;
  const captured = texts.map(statementsIn).filter((found) => found.length > 0);
  const rules = texts.filter((text) => correctionsIn(text).some(({ rules }) => rules.length > 0));
  const baseline = texts.filter((text) => KEY_WORDS.test(text));
  console.log(
    `${name}: ${texts.length}; captured ${share(captured.length)}; rule proposed ${share(rules.length)}; key words alone ${share(baseline.length)}`,
  );
  for (const { text } of captured.flat()) console.log(`  ${text}`);
  const forgets = texts.filter((text) => forgetRequestsIn(text).length > 0);
  const reversals = texts.map(reversalsIn).filter((found) => found.length > 0);
  const cues = [/\bforget\b/i, /\b(?:scrap|instead of|switch|replace|no longer)\b/i].map((cue) =>
    share(texts.filter((text) => cue.test(text)).length),
  );
  console.log(
    `  forget ${share(forgets.length)}, the word alone ${cues[0]}; reversal ${share(reversals.length)}, key words alone ${cues[1]}`,
  );
  for (const text of [...forgets, ...reversals.flat().map(({ sentence }) => sentence)]) console.log(`  ${text}`);
  if (captured.length > MAX_SHARE * texts.length) process.exitCode = 1;
}
