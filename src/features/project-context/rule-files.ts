import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../../pipeline/session/progress.js";
import { parseFrontMatter } from "../../skills/front-matter.js";
import { CortexError } from "../../system/errors.js";
import { globMatcher } from "../../text/glob.js";
import { markdownReader } from "./project-text.js";

export interface Rule {
  body: string;
  /** Of the body, so that a rule which is kept in two places is said once. */
  digest: string;
  /** It names no paths. Whether it then applies to all or to none depends on whose folder it is in. */
  unscoped: boolean;
  /** `path` is relative, with forward slashes. */
  appliesTo(path: string): boolean;
}

const MAX_DEPTH = 4;
const MAX_ENTRIES = 500;
const MAX_GLOBS = 200;
const MAX_GLOB_CHARS = 500;

const HEAD = /^\s*---[\s\S]*?\n---/;
/** YAML takes a star for an alias, but people write `[*.ts, *.js]` and `- *.ts`. */
const BARE_GLOBS = /^((?:globs|paths|applyTo):[ \t]+(?=\[(?:.*,)?[ \t]*[*!])|[ \t]*- (?=[*!]))(.+)$/gm;

const quoteBareGlobs = (head: string): string =>
  head.replace(BARE_GLOBS, (_line, start: string, value: string) => start + JSON.stringify(value));

/** A list, or one text of patterns with commas between them. A comma inside braces belongs to its pattern. */
function globsOf(value: unknown, fault: (cause: string) => Error): string[] {
  if (value === undefined || value === null) return [];
  if (Array.isArray(value)) return value.flatMap((each) => globsOf(each, fault));
  if (typeof value !== "string") throw fault("its globs must be a text or a list of texts");
  // What YAML could not read, such as `[*.ts, *.js]` or `*.ts # sources`, arrives as it was typed.
  const list = value
    .replace(/\s#.*/, "")
    .trim()
    .replace(/^\[(.*)\]$/s, "$1");
  return (list.match(/(?:\{[^{}]*\}|[^,\n])+/g) ?? []).flatMap((glob) => glob.trim().replace(/^["']|["']$/g, "") || []);
}

function matcherOf(glob: string): (path: string) => boolean {
  const pattern = glob.replace(/^\.?\//, "").replace(/\/$/, "/**");
  // A bare name matches in any folder, as in .gitignore.
  return globMatcher(glob.includes("/") ? pattern : `**/${pattern}`);
}

function parseRule(text: string, file: string): Rule {
  const fault = (cause: string): CortexError => new CortexError("config", `${file}: ${cause}`);
  const { data, body } = parseFrontMatter(text.replace(HEAD, quoteBareGlobs), file);
  const globs = globsOf([data.globs, data.paths, data.applyTo], fault);
  if (globs.length > MAX_GLOBS) throw fault(`it has more than ${MAX_GLOBS} globs`);
  if (globs.some((glob) => glob.length > MAX_GLOB_CHARS)) throw fault(`a glob may have ${MAX_GLOB_CHARS} characters`);
  const included = globs.filter((glob) => !glob.startsWith("!")).map(matcherOf);
  const excluded = globs.filter((glob) => /^!./.test(glob)).map((glob) => matcherOf(glob.slice(1)));
  const always = String(data.alwaysApply).toLowerCase() === "true";
  return {
    body,
    digest: digest(body),
    unscoped: globs.length === 0,
    appliesTo: (path) => always || (included.some((match) => match(path)) && !excluded.some((match) => match(path))),
  };
}

export const readRule = markdownReader(parseRule);

/** The `.md` and `.mdc` files in a folder and below it, in order of name. */
export function ruleFilesIn(top: string): string[] {
  const files: string[] = [];
  let entries = 0;
  const visit = (folder: string, depth: number): void => {
    for (const name of readdirSync(folder).sort()) {
      if (++entries > MAX_ENTRIES) throw new CortexError("too_large", `${top} holds more than ${MAX_ENTRIES} files`);
      const path = join(folder, name);
      if (/^[^.].*\.mdc?$/i.test(name)) files.push(path);
      else if (depth < MAX_DEPTH && existsSync(path) && statSync(path).isDirectory()) visit(path, depth + 1);
    }
  };
  if (existsSync(top)) visit(top, 0);
  return files;
}
