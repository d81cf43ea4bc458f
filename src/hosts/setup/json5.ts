// JSON5 has keys without quotes and strings in single ones. Given its tree, the edits for JSON work on it too.
import { type AnyNode, evaluate, parse } from "@humanwhocodes/momoa";
import { getNodeValue, type Node, stripComments } from "jsonc-parser";
import { CortexError, messageOf } from "../../system/errors.js";
import type { SettingsFormat } from "./draft.js";
import { editsOn } from "./json-edit.js";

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

const treeOf = (text: string): Node | undefined =>
  stripComments(text).trim() === "" ? undefined : toNode(parse(text.replace(/^\uFEFF/, " "), { mode: "json5" }).body);

export const json5: SettingsFormat = {
  ...editsOn(treeOf),
  parse(text, file) {
    let root: Node | undefined;
    try {
      root = treeOf(text);
    } catch (error) {
      throw new CortexError("config", `${file} is not valid JSON5: ${messageOf(error)}`);
    }
    if (root && root.type !== "object") throw new CortexError("config", `${file} must hold an object`);
    return root ? getNodeValue(root) : {};
  },
};
