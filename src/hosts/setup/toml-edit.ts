// Edits to a user's TOML file, which keep every other line as it was typed. @decimalturn/toml-patch 3.3 does not:
// when it removes a table, it also removes the comments that stand between it and the next.
import { isDeepStrictEqual } from "node:util";
import { parse, TomlError } from "smol-toml";
import { attempt, CortexError } from "../../system/errors.js";
import { isRecord } from "../../system/files.js";
import { type SettingsFormat, valueAt } from "./draft.js";

type Path = readonly string[];

interface Statement {
  /** With its line break. A blank line or a comment has an empty `path`. */
  text: string;
  /** The table that it is in, or opens. */
  section: Path;
  path: Path;
  /** For `key = value`: everything up to the value. */
  lead?: string;
}

const KEY = /^\s*((?:"(?:[^"\\]|\\.)*"|'[^']*'|[^="'#[\n])+)=[ \t]*/;
const startsWith = (path: Path, prefix: Path): boolean => prefix.every((key, index) => path[index] === key);

const tryParse = (text: string): Record<string, unknown> | undefined =>
  attempt(() => parse(text, { integersAsBigInt: "asNeeded" }));

/** The keys down to the one leaf of a parsed header or key. */
function pathOf(value: unknown): string[] {
  const [entry] = isRecord(value) ? Object.entries(value) : [];
  return entry ? [entry[0], ...pathOf(entry[1])] : [];
}

/** A statement is the fewest lines that parse by themselves, so the parser decides where a value ends. */
function statementsOf(document: string): Statement[] {
  const statements: Statement[] = [];
  let section: Path = [];
  let text = "";
  for (const line of document.split(/(?<=\n)/)) {
    text += line;
    const parsed = tryParse(text);
    if (!parsed) continue;
    const [lead, key] = KEY.exec(text) ?? [];
    const own = pathOf(key ? parse(`${key} = 0`) : parsed);
    if (!key && own.length > 0) section = own;
    statements.push({ text, section, lead, path: key ? [...section, ...own] : own });
    text = "";
  }
  return statements;
}

const renderKey = (path: Path): string =>
  path.map((key) => (/^[\w-]+$/.test(key) ? key : JSON.stringify(key))).join(".");

function render(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(render).join(", ")}]`;
  if (!isRecord(value)) return typeof value === "string" ? JSON.stringify(value) : String(value);
  const entries = Object.entries(value).map(([key, inner]) => `${renderKey([key])} = ${render(inner)}`);
  return entries.length > 0 ? `{ ${entries.join(", ")} }` : "{}";
}

/** A copy of `tree` with `value` at `path`, or with nothing there. */
function withValue(tree: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  const entries = Object.entries({ ...(tree as object), [key]: withValue(valueAt(tree, [key]), rest, value) });
  return Object.fromEntries(entries.filter(([, inner]) => inner !== undefined));
}

function replaceValue(statement: Statement, value: unknown): void {
  const { text, lead } = statement;
  const comment = [...text.matchAll(/[ \t]*#/g)].find(({ index }) => tryParse(text.slice(0, index)));
  statement.text = lead + render(value) + text.slice(comment?.index ?? text.trimEnd().length);
}

function change(document: string, path: Path, value: unknown, eol: string): string {
  const statements = statementsOf(document);
  const holder = statements.find((statement) => statement.lead && startsWith(path, statement.path));
  const parent = path.slice(0, -1);
  if (holder && (value !== undefined || holder.path.length < path.length)) {
    replaceValue(holder, withValue(valueAt(tryParse(document), holder.path), path.slice(holder.path.length), value));
  } else if (value === undefined) {
    for (const [index, statement] of statements.entries()) {
      if (!startsWith(statement.path, path)) continue;
      const above = statements[index - 1];
      if (!statement.lead && above?.text === eol) above.text = "";
      statement.text = "";
    }
  } else {
    const sibling = statements.findLast((other) => startsWith(other.path, parent) && startsWith(parent, other.section));
    const line = `${renderKey(path.slice(sibling?.section.length ?? -1))} = ${render(value)}${eol}`;
    if (!sibling) return `${document}${document && eol}[${renderKey(parent)}]${eol}${line}`;
    sibling.text += line;
  }
  return statements.map(({ text }) => text).join("");
}

function edit(text: string, path: Path, value: unknown, file: string): string {
  const mark = text.startsWith("\uFEFF") ? "\uFEFF" : "";
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const body = text.slice(mark.length);
  const unended = /[^\n]$/.test(body);
  const changed = change(unended ? body + eol : body, path, value, eol);

  // Whatever the layout, the edit must have changed this one value and nothing else.
  const [before, after] = [tryParse(body), tryParse(changed)];
  const same = (a: unknown, b: unknown): boolean => isDeepStrictEqual(leavesOf(a), leavesOf(b));
  const throughValue = path.some((_, depth) => !isRecord(valueAt(before, path.slice(0, depth)) ?? {}));
  if (!after || throughValue || !same(after, withValue(before, path, value))) {
    throw new CortexError(
      "config",
      `${file}: cannot change ${renderKey(path)} as the file is laid out; remove that setting and try again`,
    );
  }
  return mark + (unended ? changed.replace(/\r?\n$/, "") : changed);
}

function leavesOf(value: unknown, path: Path = []): string[] {
  if (!isRecord(value) || value instanceof Date) return [`${renderKey(path)} = ${render(value)}`];
  return Object.entries(value)
    .flatMap(([key, inner]) => leavesOf(inner, [...path, key]))
    .sort();
}

export const toml: SettingsFormat = {
  parse(text, file) {
    try {
      return parse(text.replace(/^\uFEFF/, ""), { integersAsBigInt: "asNeeded" });
    } catch (error) {
      if (!(error instanceof TomlError)) throw error;
      // The rest of the message quotes the file, which may hold secrets.
      throw new CortexError("config", `${file}:${error.line} is not valid TOML (${error.message.split("\n")[0]})`);
    }
  },
  set: edit,
  remove: (text, path, file) => edit(text, path, undefined, file),
};
