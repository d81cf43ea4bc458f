// Edits to other people's JSON and JSONC. Everything but the one property or list item stays as it was typed. The
// `modify` of jsonc-parser would lay out the neighbouring lines anew, and move a line's comment to the new property.
import { createScanner, findNodeAtLocation, type Node, parseTree } from "jsonc-parser";
import { CortexError } from "../../system/errors.js";
import { parseJsonc } from "../../system/files.js";
import type { SettingsFormat } from "./draft.js";

const endOf = (node: Node): number => node.offset + node.length;
const splice = (text: string, from: number, to: number, insert = ""): string =>
  text.slice(0, from) + insert + text.slice(to);

/** Parses a text into nodes with offsets; `undefined` for one that holds no value. */
type TreeOf = (text: string) => Node | undefined;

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

/** Sets the property at `path`, making the objects on the way. */
function setJson(text: string, path: readonly string[], value: unknown, file: string, treeOf: TreeOf): string {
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

function removeJson(text: string, path: readonly string[], treeOf: TreeOf): string {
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

function appendItem(text: string, list: Node, value: unknown): string {
  const last = list.children?.at(-1);
  const indent = indentAt(text, (last ?? list).offset);
  const at = last ? endOf(last) : list.offset + 1;
  return splice(text, at, at, (last ? `,${lineBreak(text)}${indent}` : "") + render(text, value, indent));
}

function removeItem(text: string, item: Node, previous: Node | undefined): string {
  if (!previous) {
    const comma = commaAfter(text, item);
    const without = comma === undefined ? text : splice(text, comma, comma + 1);
    return splice(without, item.offset, endOf(item) + (comma !== undefined && without[endOf(item)] === " " ? 1 : 0));
  }
  // A comment between the two items stays, with the line break that ends it.
  const separator = commaAfter(text, previous) as number;
  const between = text.slice(separator + 1, item.offset);
  return splice(text, separator, endOf(item), between.trim() ? between : "");
}

export const editsOn = (treeOf: TreeOf): Omit<SettingsFormat, "parse"> => ({
  set: (text, path, value, file) => setJson(text, path, value, file, treeOf),
  remove: (text, path) => removeJson(text, path, treeOf),
  setItem(text, path, index, value) {
    const list = findNodeAtLocation(treeOf(text) as Node, [...path]) as Node;
    const item = list.children?.[index];
    if (!item) return appendItem(text, list, value);
    if (value === undefined) return removeItem(text, item, list.children?.[index - 1]);
    return splice(text, item.offset, endOf(item), render(text, value, indentAt(text, item.offset)));
  },
});

export const json: SettingsFormat = {
  ...editsOn(jsoncTree),
  parse: (text, file) => parseJsonc(text.replace(/^\uFEFF/, ""), file),
};
