// Splits a Markdown file of notes or instructions into memories.
import { basename } from "node:path";
import type { FilePart } from "../../../memory/followed-files.js";
import { MAX_MEMORY_BYTES } from "../../../model/fields.js";
import { parseFrontMatter } from "../../../skills/front-matter.js";
import { attempt, CortexError } from "../../../system/errors.js";
import { isRecord } from "../../../system/files.js";
import { clipBytes, oneLine } from "../../../text/clip.js";
import { redact } from "../../../text/redact.js";

const MAX_FILE_BYTES = 512 * 1024;
/** An instruction of this size fits one entry of the brief. */
const PART_BYTES = { instructions: 260, notes: 2000 };
const TITLE_BYTES = 150;
/** A line of an index, or one that includes another file: it says nothing itself. */
const POINTER = /^\s*(?:[-*]\s+\[[^\]]*\]\([^)]*\.md\).*|@\S+\s*)$/;

/** Paragraphs and top-level list items, each under its heading. A fenced block stays with the text before it. */
function blocksOf(body: string, title: string): { heading: string; text: string }[] {
  const blocks: { heading: string; text: string }[] = [];
  let [heading, fenced, open] = [title, false, false];
  for (const line of body.replace(/<!--[\s\S]*?-->/g, "").split("\n")) {
    const fence = /^\s*(?:```|~~~)/.test(line);
    const named = fenced ? undefined : /^#{1,6}\s+(.+)/.exec(line)?.[1];
    const last = blocks.at(-1);
    if (named) [heading, open] = [named, false];
    else if (!fenced && (line.trim() === "" || POINTER.test(line))) open = false;
    else if (last?.heading === heading && (fenced || fence || (open && !/^(?:[-*+]|\d+[.)])\s/.test(line))))
      last.text += `\n${line}`;
    else {
      blocks.push({ heading, text: line });
      open = true;
    }
    if (fence) fenced = !fenced;
  }
  return blocks;
}

function sectionsOf(body: string, title: string, type: FilePart["type"], maxBytes: number): FilePart[] {
  const parts: FilePart[] = [];
  const counts = new Map<string, number>();
  for (const { heading, text } of blocksOf(body, title)) {
    const [last, name] = [parts.at(-1), oneLine(heading, TITLE_BYTES)];
    if (last?.title === name && Buffer.byteLength(last.content + text) < maxBytes) last.content += `\n${text}`;
    else {
      counts.set(name, (counts.get(name) ?? 0) + 1);
      parts.push({ key: `${name} ${counts.get(name)}`, title: name, content: clipBytes(text, MAX_MEMORY_BYTES), type });
    }
  }
  return parts;
}

/** A host's note with front matter is one memory. Any other file is split at its headings. */
export function partsOf(text: string, path: string, kind: keyof typeof PART_BYTES): FilePart[] {
  if (Buffer.byteLength(text) > MAX_FILE_BYTES) throw new CortexError("too_large", "it is larger than 512 KiB");
  const clean = redact(text).replace(/\r\n?/g, "\n");
  // A file may open with a horizontal rule, which is no front matter.
  const { data, body } = attempt(() => parseFrontMatter(clean, path)) ?? {
    data: {} as Record<string, unknown>,
    body: clean,
  };
  if (kind === "instructions") return sectionsOf(body, basename(path), "preference", PART_BYTES.instructions);
  const [title] = [data.description, data.name].filter((value) => typeof value === "string" && value.trim() !== "");
  if (typeof title !== "string" || Buffer.byteLength(body) > MAX_MEMORY_BYTES)
    return sectionsOf(body, basename(path, ".md"), "fact", PART_BYTES.notes);
  const isFeedback = (isRecord(data.metadata) ? data.metadata.type : data.type) === "feedback";
  return [
    { key: "", title: oneLine(title, TITLE_BYTES), content: body || title, type: isFeedback ? "preference" : "fact" },
  ];
}
