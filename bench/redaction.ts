// How many made-up secrets are masked, how many harmless look-alikes change, and what redaction costs.
// Usage: npx tsx bench/redaction.ts [--list] [--baseline MODULE] [FOLDER]
// FOLDER holds Claude Code transcripts. MODULE exports another `redact`, such as an earlier src/text/redact.ts.
import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { attempt } from "../src/system/errors.js";
import { redact } from "../src/text/redact.js";
import { fill, leaks, readForms } from "../test/support/redaction/forms.js";

const ROUNDS = 50;
/** Each makes some rule start again and again. */
const HOSTILE = ["token=", "password ", "pwd=$(", "pw=aB3dE5gH ", "curl ", "://a:", "<private>", "a1B", "Cookie: a="];
const options = { list: { type: "boolean" }, baseline: { type: "string" } } as const;
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const redactors: Record<string, typeof redact> = { cortex: redact };
if (values.baseline) redactors.baseline = (await import(resolve(values.baseline))).redact;

const share = (part: number, whole: number): string => `${((100 * part) / whole).toFixed(1)}%`;
function cpuMs(work: () => unknown): number {
  const start = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(start);
  return Math.round((user + system) / 1000);
}

function realTexts(folder: string): Record<string, string[]> {
  const texts = { prompts: [] as string[], replies: [] as string[], commands: [] as string[] };
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".jsonl"));
  for (const line of files.flatMap((name) => readFileSync(join(folder, name), "utf8").split("\n"))) {
    const entry = attempt(() => JSON.parse(line));
    const content = entry?.message?.content ?? [];
    for (const { text, input } of typeof content === "string" ? [{ text: content }] : content) {
      if (text) texts[entry.type === "user" ? "prompts" : "replies"].push(text);
      if (input?.command) texts.commands.push(input.command);
    }
  }
  return texts;
}

const real = positionals[0] ? realTexts(positionals[0]) : {};
for (const [name, run] of Object.entries(redactors)) {
  console.log(`\n${name}`);
  for (const set of ["forms", "more-forms"]) {
    const { secrets, harmless } = readForms(set);
    const filled = secrets.flatMap((form, at) =>
      Array.from({ length: ROUNDS }, (_, n) => fill(form, (n + 1) * 7919 + at)),
    );
    const masked = filled.filter((each) => !leaks(run(each.text), each.values)).length;
    const changed = harmless.filter((text) => run(text) !== text).length;
    console.log(
      `  ${set}: ${share(masked, filled.length)} of ${secrets.length} masked, ${changed} of ${harmless.length} look-alikes changed`,
    );
  }
  for (const [kind, texts] of Object.entries(real)) {
    const changed = texts.filter((text) => run(text) !== text);
    const size = Math.round(texts.join("").length / 1024);
    console.log(
      `  ${kind}: ${changed.length} of ${texts.length} changed, ${cpuMs(() => texts.map(run))} ms of CPU for ${size} KiB`,
    );
    for (const text of values.list ? changed : []) {
      for (const line of run(text).split("\n"))
        if (!text.includes(line)) console.log(`    ${line.trim().slice(0, 160)}`);
    }
  }
  const worst = (bytes: number): number =>
    Math.max(...HOSTILE.map((unit) => cpuMs(() => run(unit.repeat(bytes / unit.length)))));
  console.log(`  worst hostile text: ${worst(256 * 1024)} ms for 256 KiB, ${worst(1024 * 1024)} ms for 1 MiB`);
}
