// Code as citations see it. Stored anchors hold these hashes, so `parseCode` and `hashOf` must never change.

/** A file without its text: for each line that is not blank, a hash and the width of its indentation. */
export interface Outline {
  hashes: Uint32Array;
  indents: Uint16Array;
}

export interface Code extends Outline {
  /** Trimmed, with each run of white space as one space. */
  lines: string[];
  /** Where each of them is in the file, from 1. */
  numbers: number[];
}

/** 32-bit FNV-1a over UTF-16 code units. */
export function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash >>> 0;
}

export function splitLines(text: string): string[] {
  const lines = text.split(/\r\n?|\n/);
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

export function parseCode(text: string): Code {
  const lines: string[] = [];
  const numbers: number[] = [];
  const indents: number[] = [];
  splitLines(text).forEach((line, index) => {
    const indent = line.search(/\S/);
    if (indent < 0) return;
    lines.push(line.trim().replace(/\s{2,}|[^\S ]/g, " "));
    numbers.push(index + 1);
    indents.push(line.slice(0, indent).replaceAll("\t", "        ").length);
  });
  return { lines, numbers, hashes: new Uint32Array(lines.map(hashOf)), indents: new Uint16Array(indents) };
}

/** How deep each line is nested among these lines alone, which shifting or rescaling all of them does not change. */
export function depthsOf(indents: Uint16Array): number[] {
  const open: number[] = [];
  return Array.from(indents, (indent) => {
    while ((open.at(-1) ?? -1) >= indent) open.pop();
    return open.push(indent);
  });
}

export function wordsOf(lines: readonly string[]): Set<string> {
  return new Set(lines.join("\n").match(/[\p{L}_$][\p{L}\p{N}_$]{2,}/gu));
}
