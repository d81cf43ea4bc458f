// Finds the comments of a source file by skipping its strings. Doc comments and docstrings are not among them.
import { basename, extname } from "node:path";

export interface Comment {
  /** From 1. */
  line: number;
  /** As it is in the file. Comment lines that follow each other are one comment. */
  source: string;
  /** Without the markers, on one line. */
  text: string;
  /** The code on its line, or else on the next. */
  code: string;
}

const QUOTED = String.raw`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`;
const TRIPLE = `"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)`;
const BACKTICKS = "`(?:[^`\\\\]|\\\\[^])*`";
const REGEX = String.raw`[(,=:]\s?/(?![/*])(?:[^/\\\n[]|\\.|\[(?:[^\]\\\n]|\\.){0,200}\]){1,500}/`;
const HERE_DOCUMENT = String.raw`<<[-~]?["']?(?<end>[A-Z_]+)\b[^]*?(?:\n\s*\k<end>\b|$)`;
const BLOCK = String.raw`/\*[^]*?(?:\*/|$)`;

/** A comment that starts its line takes in the comment lines below it. */
const lines = (marker: string): string =>
  String.raw`(?<=(?:^|\n)[ \t]{0,80})${marker}.*(?:\r?\n[ \t]*${marker}.*)*|${marker}.*`;
const scanner = (skipped: string[], comments: string[]): RegExp =>
  new RegExp(`${skipped.join("|")}|(?<comment>${comments.map((each) => `(?:${each})`).join("|")})`, "g");

const SYNTAXES: [names: string, scanner: RegExp][] = [
  [
    "js jsx mjs cjs ts tsx mts cts vue svelte",
    scanner([QUOTED, BACKTICKS, REGEX], [`(?=//)(?:${lines("//")})`, BLOCK]),
  ],
  [
    "c h cc cpp hpp cs java kt kts scala swift go rs dart php zig proto scss less css",
    scanner([TRIPLE, QUOTED, BACKTICKS, "://"], [`(?=//)(?:${lines("//")})`, BLOCK]),
  ],
  [
    "py pyi rb sh bash zsh pl r ex exs toml yaml yml tf dockerfile makefile",
    scanner([TRIPLE, HERE_DOCUMENT, QUOTED], [String.raw`(?=#)(?<!\S)(?:${lines("#")})`]),
  ],
  ["sql lua hs", scanner([QUOTED], [`(?=--)(?:${lines("--")})`, BLOCK])],
];
const SCANNERS = new Map(
  SYNTAXES.flatMap(([names, pattern]) => names.split(" ").map((name) => [name, pattern] as const)),
);

const DOCUMENTATION = /^(\/\*[*!]|\/\/[/!]|#!|---|-- \|)/;
const MARKERS = /^\s*(\/\/+|\/\*+|\*+(?!\/)|#+|--+)|\*\/$/gm;
const MAX_LINE_CHARS = 2000;

const scannerOf = (path: string): RegExp | undefined =>
  SCANNERS.get((extname(path).slice(1) || basename(path)).toLowerCase());

export const isSourceFile = (path: string): boolean => scannerOf(path) !== undefined;

/** The comments for which `wanted` holds. None in a language that is not known, or in minified code. */
export function commentsIn(path: string, text: string, wanted: (source: string) => boolean = () => true): Comment[] {
  const pattern = scannerOf(path);
  const rows = text.split("\n");
  if (!pattern || rows.some((row) => row.length > MAX_LINE_CHARS)) return [];
  const comments: Comment[] = [];
  let [row, rowStart] = [0, 0];
  for (const { groups, index } of text.matchAll(pattern)) {
    const source = groups?.comment;
    if (!source || DOCUMENTATION.test(source) || !wanted(source)) continue;
    while (rowStart + (rows[row]?.length ?? 0) < index) rowStart += (rows[row++]?.length ?? 0) + 1;
    const code = text.slice(rowStart, index).trim() || (rows[row + source.split("\n").length] ?? "").trim();
    comments.push({ line: row + 1, source, text: source.replace(MARKERS, "").replace(/\s+/g, " ").trim(), code });
  }
  return comments;
}
