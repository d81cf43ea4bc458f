// The `path` of a rule, as people write it: in the manner of `.gitignore`, with `~`, backslashes or a list.
import { posix } from "node:path";
import { globMatcher, type Matcher } from "./glob.js";

export interface PathPattern {
  /** Where the glob starts. An `absolute` one may also mean the project's root, as `/dist` does in `.gitignore`. */
  from: "root" | "home" | "absolute";
  /** The Windows drive that an `absolute` one names, such as `C:`. */
  drive?: string;
  /** The names before the first wildcard; empty for a pattern that applies at any depth. */
  base: string;
  /** Takes a path from there, without a leading slash. A folder covers what is in it. */
  matches: Matcher;
}

const HOME = /^(?:~|\$HOME|\$\{HOME\})(?:\/|$)/;

/** In `gen\out\**` a backslash separates names. In `app/\(auth\)` it escapes. */
const withSlashes = (text: string): string =>
  text.replace(text.includes("/") ? /\\(?=[\w.])/g : /\\(?![()[\]{} ,])/g, "/");

const listed = (pattern: string): string[] =>
  (pattern.match(/(?:\{[^{}]*\}|\\,|[^,])+/g) ?? []).flatMap((item) => item.trim() || []);

function patternOf(item: string): PathPattern {
  const drive = /^[a-z]:(?=[\\/])/i.exec(item)?.[0];
  const text = withSlashes(item.slice(drive?.length)).replace(/(?<=[^/])\/+$/, "");
  const from = HOME.test(text) ? "home" : text.startsWith("/") ? "absolute" : "root";
  const anchored = from !== "root" || text.includes("/") || text === ".";
  const normal = posix.normalize(text.replace(HOME, "").replace(/^\/+/, ""));
  // Whoever writes `src/**.ts` means any depth, though `.gitignore` would read it as `src/*.ts`.
  const glob = anchored ? normal.replace(/(?<=^|\/)\*\*(?=[^*/])/g, "**/*") : `**/${normal}`;
  if (glob === ".") return { from, drive, base: "", matches: (path) => !path.startsWith("../") };
  const names = glob.split("/");
  const wild = names.findIndex((name) => /[*?{]|\[.*\]./.test(name));
  const base = (wild < 0 ? names : names.slice(0, wild)).join("/").replace(/\\(.)/g, "$1");
  const matcher = globMatcher(`${glob}/**`);
  // Most rules have nothing to do with most paths, and plain text that the path must hold shows that quickly.
  const [needed = ""] = /[[{\\]/.test(glob) ? [] : glob.split(/[*?/]/).sort((a, b) => b.length - a.length);
  return { from, drive, base, matches: (path) => path.includes(needed) && matcher(path) };
}

/** A comma separates patterns, unless it is part of a file's name, so a text with commas stands for both. */
export const pathPatterns = (pattern: string): PathPattern[] =>
  [...new Set([pattern.trim(), ...listed(pattern)])].map(patternOf);

const FAULTS: [RegExp, string][] = [
  [/^!/, "a rule cannot make an exception with `!`; name the files that must not change"],
  [/^["'`]|["'`]$/, "leave out the quotes"],
  [/^(?:Edit|Write|Read)\(.*\)$/, "write only the glob, without the tool's name"],
  [
    /^\^|\$$|\||\\\.\w+$|(?:^|\/)\.[*+]\\\.|\.\+|[?!@+*]\(/,
    "it is a glob, not a regular expression: `gen/**/*.{js,ts}`",
  ],
  [/\$\{?[A-Z_]{2}|%\w+%|^~\w/, "only `~` is expanded; a path starts at the project's root"],
  [/\*\S*[\s;]+\S*[*/]|\s(?:and|or)\s.*\*|\*.*\s(?:and|or)\s|\/\s|;/, "put commas between several patterns"],
  [/\{[^}]*$|\{[^}]*,\s/, "write a brace list as `{a,b}`, without spaces"],
  [/^\w+:\/\//, "it is an address, not a path"],
];

/** Why the pattern would miss the files that its writer had in mind, if it would. */
export function pathPatternFault(pattern: string): string | undefined {
  const items = listed(pattern).map((item) => item.replace(HOME, ""));
  if (items.length === 0) return "it names no file";
  return FAULTS.find(([sign]) => items.some((item) => sign.test(item)))?.[1];
}
