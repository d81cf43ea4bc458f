// Edits to one list in a JSON file. Removing an item that was appended here gives the original text back.
import { findNodeAtLocation, type Node, parseTree } from "jsonc-parser";

function listAt(text: string, path: readonly string[]): { list: Node; items: Node[] } {
  const tree = parseTree(text.replace(/^\uFEFF/, " "), [], { allowTrailingComma: true }) as Node;
  const list = findNodeAtLocation(tree, [...path]) as Node;
  return { list, items: list.children ?? [] };
}

const endOf = (node: Node): number => node.offset + node.length;

/** The line break and indentation of the line that `node` starts on. */
function marginOf(text: string, node: Node): string {
  const indent = /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", node.offset) + 1))?.[0];
  return `${text.includes("\r\n") ? "\r\n" : "\n"}${indent}`;
}

const render = (value: unknown, margin: string): string => JSON.stringify(value, null, 2).replaceAll("\n", margin);

export function appendItem(text: string, path: readonly string[], value: unknown): string {
  const { list, items } = listAt(text, path);
  const last = items.at(-1);
  const margin = marginOf(text, last ?? list);
  const at = last ? endOf(last) : list.offset + 1;
  return text.slice(0, at) + (last ? `,${margin}` : "") + render(value, margin) + text.slice(at);
}

export function replaceItem(text: string, path: readonly string[], index: number, value: unknown): string {
  const item = listAt(text, path).items[index] as Node;
  return text.slice(0, item.offset) + render(value, marginOf(text, item)) + text.slice(endOf(item));
}

export function removeItem(text: string, path: readonly string[], index: number): string {
  const { items } = listAt(text, path);
  const [previous, item] = [items[index - 1], items[index] as Node];
  const [before, after] = [text.slice(0, item.offset), text.slice(endOf(item))];
  if (previous && /,\s*$/.test(before)) return before.replace(/,\s*$/, "") + after;
  return before + after.replace(/^\s*,\s*/, "");
}
