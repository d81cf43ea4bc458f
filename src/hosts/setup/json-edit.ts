// Edits to other people's JSON and JSONC. Everything but the one property or list item stays as it was typed, so that
// removing one that was added here gives the original text back, byte for byte.
import { existsSync, readFileSync } from "node:fs";
import { createScanner, findNodeAtLocation, type Node, parseTree } from "jsonc-parser";
import { CortexError } from "../../system/errors.js";
import { parseJsonc, readUserFile } from "../../system/files.js";

/** A settings file's exact text, byte order mark included, and its value. Throws when it cannot be parsed. */
export function readForEdit(path: string): { text: string; value: Record<string, unknown> } | undefined {
  if (!existsSync(path)) return undefined;
  return { value: parseJsonc(readUserFile(path) ?? "", path), text: readFileSync(path, "utf8") };
}

const endOf = (node: Node): number => node.offset + node.length;
const splice = (text: string, from: number, to: number, insert = ""): string =>
  text.slice(0, from) + insert + text.slice(to);

/** Parses a text into nodes with offsets; `undefined` for one that holds no value. */
export type TreeOf = (text: string) => Node | undefined;

// A space in place of the mark keeps every offset.
const jsoncTree: TreeOf = (text) => parseTree(text.replace(/^\uFEFF/, " "), [], { allowTrailingComma: true });
const indentAt = (text: string, offset: number): string =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset - 1) + 1))?.[0] ?? "";

/** The offset of the comma that follows `node`, past any comments. */
function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

function render(text: string, value: unknown, indent: string): string {
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  return JSON.stringify(value, null, unit).replaceAll("\n", lineBreak(text) + indent);
}

const lineBreak = (text: string): string => (text.includes("\r\n") ? "\r\n" : "\n");

function addProperty(text: string, parent: Node, name: string, value: unknown): string {
  const last = parent.children?.at(-1);
  const outer = indentAt(text, parent.offset);
  const multiline = last && text.slice(parent.offset, last.offset).includes("\n");
  const indent = multiline ? indentAt(text, last.offset) : `${outer}  `;
  const property = `${lineBreak(text)}${indent}${JSON.stringify(name)}: ${render(text, value, indent)}`;
  if (!last) return splice(text, parent.offset + 1, parent.offset + 1, property + lineBreak(text) + outer);
  const trailing = commaAfter(text, last);
  // A comment at the end of the last line stays with its own property.
  const after = trailing === undefined ? endOf(last) : trailing + 1;
  const at = after + (/^[ \t]*\/\/[^\r\n]*/.exec(text.slice(after))?.[0].length ?? 0);
  if (trailing !== undefined) return splice(text, at, at, `${property},`);
  return splice(splice(text, at, at, property), after, after, ",");
}

/** Sets the property at `path`, making the objects on the way. `file` names the text in errors. */
export function setJson(
  text: string,
  path: readonly string[],
  value: unknown,
  file: string,
  treeOf = jsoncTree,
): string {
  const root = treeOf(text);
  if (!root) return setJson(`${text}${/[^\n\uFEFF]$/.test(text) ? "\n" : ""}{}\n`, path, value, file, treeOf);
  const existing = findNodeAtLocation(root, [...path]);
  if (existing)
    return splice(text, existing.offset, endOf(existing), render(text, value, indentAt(text, existing.offset)));
  const parentPath = path.slice(0, -1);
  const name = path.at(-1) as string;
  const parent = findNodeAtLocation(root, parentPath);
  if (!parent) return setJson(text, parentPath, { [name]: value }, file, treeOf);
  if (parent.type !== "object") throw new CortexError("config", `${file}: "${parentPath.join(".")}" is not an object`);
  return addProperty(text, parent, name, value);
}

/** Removes the property at `path`, and with `prune` also the objects above it that held nothing else. */
export function removeJson(text: string, path: readonly string[], { prune = true, treeOf = jsoncTree } = {}): string {
  const root = treeOf(text);
  const property = root && findNodeAtLocation(root, [...path])?.parent;
  const parent = property?.parent;
  if (!property || !parent) return text;
  const siblings = parent.children as Node[];
  const previous = siblings[siblings.indexOf(property) - 1];
  const comma = commaAfter(text, property);
  const start = text.slice(0, property.offset).trimEnd().length;
  let end = endOf(property);

  if (siblings.length === 1) {
    const around = text.slice(parent.offset + 1, start) + text.slice(end, endOf(parent) - 1);
    if (prune && path.length > 1 && /^[\s,]*$/.test(around)) return removeJson(text, path.slice(0, -1), { treeOf });
    const closing = lineBreak(text) + indentAt(text, parent.offset);
    if (start === parent.offset + 1 && text.startsWith(closing, end)) end += closing.length;
  }
  const without = comma === undefined ? text : splice(text, comma, comma + 1);
  // Joining two lines would put the rest of this one inside a comment that ends the line above.
  const joinsComment = /\/\/[^\n"]*$/.test(text.slice(0, start)) && !/^[ \t]*\r?\n/.test(without.slice(end));
  const removed = splice(without, joinsComment ? property.offset : start, end);
  const separator = comma === undefined && previous ? commaAfter(text, previous) : undefined;
  return separator === undefined ? removed : splice(removed, separator, separator + 1);
}

/** The caller has seen that there is a list at `path`. */
const listAt = (text: string, path: readonly string[]): Node =>
  findNodeAtLocation(jsoncTree(text) as Node, [...path]) as Node;

export function appendItem(text: string, path: readonly string[], value: unknown): string {
  const list = listAt(text, path);
  const last = list.children?.at(-1);
  const indent = indentAt(text, (last ?? list).offset);
  const at = last ? endOf(last) : list.offset + 1;
  return splice(text, at, at, (last ? `,${lineBreak(text)}${indent}` : "") + render(text, value, indent));
}

export function replaceItem(text: string, path: readonly string[], index: number, value: unknown): string {
  const item = listAt(text, path).children?.[index] as Node;
  return splice(text, item.offset, endOf(item), render(text, value, indentAt(text, item.offset)));
}

export function removeItem(text: string, path: readonly string[], index: number): string {
  const items = listAt(text, path).children as Node[];
  const item = items[index] as Node;
  const comma = commaAfter(text, item);
  const previous = items[index - 1];
  if (!previous) {
    const rest =
      comma === undefined
        ? text.slice(endOf(item))
        : splice(text, comma, comma + 1)
            .slice(endOf(item))
            .trimStart();
    return text.slice(0, item.offset) + rest;
  }
  // A comment between the two items stays, with the line break that ends it.
  const separator = commaAfter(text, previous) as number;
  const between = text.slice(separator + 1, item.offset);
  return splice(text, separator, endOf(item), between.trim() ? between : "");
}
