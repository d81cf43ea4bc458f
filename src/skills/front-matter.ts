import { parseDocument, visit } from "yaml";
import { CortexError, messageOf } from "../system/errors.js";
import { isRecord } from "../system/files.js";

export interface FrontMatter {
  /** Empty when the file has no front matter. */
  data: Record<string, unknown>;
  /** With `\n` line ends, and no blank lines around it. */
  body: string;
}

const MAX_FRONT_MATTER_CHARS = 64 * 1024;
const OPENING = /^\s*---[ \t]*\n/;
const CLOSING = /^(?:---|\.\.\.)[ \t]*$/m;
/** A top-level key whose value is on its own line, with nothing indented below it. */
const ONE_LINE_ENTRY = /^([\w-]+):[ \t]+(\S.*)$(?!\n[ \t]+\S)/gm;
/** A line's indentation, list marks and key, with the spaces after them. */
const LINE_START = /^(?:[ \u00A0]|-(?=[ \u00A0]))*(?:[\w-]+:[ \u00A0]+)?/gm;

/** Text copied from a web page has no-break spaces, which YAML takes for letters. */
const plainSpaces = (yaml: string): string => yaml.replace(LINE_START, (start) => start.replaceAll("\u00A0", " "));

/** People write `globs: *.ts` and `description: Use when: …`, which the hosts accept and YAML does not. */
function quoteLooseValues(yaml: string): string {
  return yaml.replace(ONE_LINE_ENTRY, (line, key: string, value: string) =>
    value.startsWith("*") || parseDocument(line).errors.length > 0 ? `${key}: ${JSON.stringify(value.trim())}` : line,
  );
}

/**
 * Splits a Markdown file. Throws a `config` error that names `file` when its front matter cannot be read.
 * With `keepSpelling`, a number that would be printed differently, such as `1.10` or `007`, stays text.
 */
export function parseFrontMatter(text: string, file: string, { keepSpelling = false } = {}): FrontMatter {
  const whole = text.replace(/\r\n?/g, "\n");
  const opening = OPENING.exec(whole);
  if (!opening) return { data: {}, body: whole.trim() };

  const fault = (cause: string): CortexError => new CortexError("config", `${file}: the front matter ${cause}`);
  const rest = whole.slice(opening[0].length);
  const closing = CLOSING.exec(rest);
  if (!closing) throw fault('has no closing "---"');
  if (closing.index > MAX_FRONT_MATTER_CHARS) throw fault("is larger than 64 KiB");

  // Errors without an excerpt: the line at fault may hold a key.
  const yaml = quoteLooseValues(plainSpaces(rest.slice(0, closing.index)));
  const document = parseDocument(yaml, { prettyErrors: false, logLevel: "error" });
  const [error] = document.errors;
  if (error) {
    const line = (opening[0] + yaml.slice(0, error.pos[0])).split("\n").length;
    throw fault(`is not valid YAML at line ${line}: ${error.message}`);
  }
  if (keepSpelling) {
    visit(document, {
      Scalar(_key, node) {
        if (typeof node.value === "number" && String(node.value) !== node.source) node.value = node.source;
      },
    });
  }
  let data: unknown;
  try {
    data = document.toJS() ?? {};
  } catch (cause) {
    throw fault(`is not valid YAML: ${messageOf(cause)}`);
  }
  if (!isRecord(data)) throw fault('must be "key: value" lines');
  return { data, body: rest.slice(closing.index + closing[0].length).trim() };
}

/** `arguments` is a list of names, or a text with spaces between them. */
export const argumentNamesOf = (data: Record<string, unknown>): string[] =>
  [data.arguments].flat().flatMap((names) => (typeof names === "string" && names.match(/[\w-]+/g)) || []);
