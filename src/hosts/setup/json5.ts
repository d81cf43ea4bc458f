// OpenClaw's config is JSON5: keys without quotes, strings in single ones. This lets `json-edit` work on it.
import { type AnyNode, evaluate, parse } from "@humanwhocodes/momoa";
import { findNodeAtLocation, type Node, stripComments } from "jsonc-parser";
import { CortexError, messageOf } from "../../system/errors.js";
import type { TreeOf } from "./json-edit.js";

function toNode(from: AnyNode, parent?: Node): Node {
  const { start, end } = from.loc;
  const node = { offset: start.offset, length: end.offset - start.offset, parent } as Node;
  const branch = (type: Node["type"], children: AnyNode[]): Node =>
    Object.assign(node, { type, children: children.map((child) => toNode(child, node)) });
  if (from.type === "Object") return branch("object", from.members);
  if (from.type === "Member") return branch("property", [from.name, from.value]);
  if (from.type === "Array")
    return branch(
      "array",
      from.elements.map(({ value }) => value),
    );
  const value = from.type === "Identifier" ? from.name : evaluate(from);
  return Object.assign(node, { type: value === null ? "null" : typeof value, value });
}

/** Reads JSON5 texts. One that is not an object throws, under the name `file`. */
export function json5Tree(file: string): TreeOf {
  return (text) => {
    if (stripComments(text).trim() === "") return undefined;
    let root: Node;
    try {
      root = toNode(parse(text.replace(/^\uFEFF/, " "), { mode: "json5" }).body);
    } catch (error) {
      throw new CortexError("config", `${file} is not valid JSON5: ${messageOf(error)}`);
    }
    if (root.type !== "object") throw new CortexError("config", `${file} must hold an object`);
    return root;
  };
}

/** Puts `item` first in a list that has other items, and leaves those as they were typed. */
export function addItem(text: string, list: Node, item: string): string {
  return `${text.slice(0, list.offset + 1)}${JSON.stringify(item)}, ${text.slice(list.offset + 1)}`;
}

/** Undoes `addItem`, also after OpenClaw has rewritten the file. */
export function removeItem(text: string, list: Node, item: string): string {
  const node = list.children?.find(({ value }) => value === item);
  if (!node) return text;
  const rest = text.slice(node.offset + node.length);
  return text.slice(0, node.offset) + rest.replace(/^((?:\s|\/\/.*\n|\/\*[\s\S]*?\*\/)*), ?/, "$1");
}

export const nodeAt = (root: Node | undefined, path: readonly string[]): Node | undefined =>
  root && findNodeAtLocation(root, [...path]);
