// What the hosts' transcripts have in common.
import { statSync } from "node:fs";
import { z } from "zod";
import { oneLine } from "../../text/clip.js";
import { redact } from "../../text/redact.js";
import { optionalText } from "../fields.js";
import type { ImportJob } from "../importer.js";
import { jsonLines } from "../lines.js";

const TEXT_BLOCK = /^(?:input_|output_)?text$/;

/** A message's content, as a string or as blocks. Parses to the text of each block, which is "" for other kinds. */
export const blockTexts: z.ZodType<string[]> = z.preprocess(
  (content) => (typeof content === "string" ? [{ type: "text", text: content }] : content),
  z.array(
    z
      .object({ type: z.string(), text: optionalText })
      .transform(({ type, text = "" }) => (TEXT_BLOCK.test(type) ? text : "")),
  ),
);

/** The objects of a JSON Lines file. Lines that hold none are reported. */
export async function* entriesOf(
  path: string,
  job: ImportJob,
): AsyncGenerator<{ entry: Record<string, unknown>; place: string }> {
  const { size } = statSync(path);
  for await (const { entry, fault, number, end } of jsonLines(path)) {
    if (entry) yield { entry, place: `${path}:${number}` };
    else job.report.problem(`${path}:${number}`, fault);
    job.progress?.(Math.min(1, end / size));
  }
}

export const typeOf = ({ type }: Record<string, unknown>): string => (typeof type === "string" ? type : "");

export const unknownType = (type: string): string =>
  type ? `unknown type "${oneLine(redact(type), 60)}"` : "the entry has no type";

/** Removes each whole `<tag>…</tag>` that starts or ends the text. One in the middle is the user's quotation. */
export function withoutWrapped(text: string, tags: readonly string[]): string {
  let rest = text.trim();
  for (let before = Number.POSITIVE_INFINITY; rest.length < before; ) {
    before = rest.length;
    for (const tag of tags) {
      const [open, close] = [`<${tag}>`, `</${tag}>`];
      if (rest.startsWith(open) && rest.includes(close)) rest = rest.slice(rest.indexOf(close) + close.length).trim();
      const last = rest.endsWith(close) ? rest.lastIndexOf(`\n${open}`) : -1;
      if (last >= 0) rest = rest.slice(0, last).trim();
    }
  }
  return rest;
}
