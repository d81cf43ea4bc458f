import { dirname, resolve } from "node:path";
import type { Citation } from "../../model/citation.js";
import { findCheckout } from "../../scope/checkout.js";
import { CortexError } from "../../system/errors.js";
import { makeAnchor } from "./anchor.js";
import { parseCode, splitLines } from "./code.js";
import { readProjectFile } from "./files.js";

const SPEC = /^(.+)(?::L?|#L)(\d+)(?: ?[-–] ?L?(\d+))?$/i;
const INDENTATION_HAS_MEANING = /\.(py|pyi|pyw|ya?ml|nim|coffee|sass|pug|haml|gd)$/i;

function citeOne(root: string, spec: string, folder: string): Citation {
  const refusal = (problem: string): CortexError => new CortexError("validation", `cannot cite ${spec}: ${problem}`);
  const [, typed, first, last = first] = SPEC.exec(spec.trim()) ?? [];
  if (!typed) throw refusal("write PATH:FROM-TO or PATH:LINE, such as src/app.ts:10-24");
  const [from, to] = [Number(first), Number(last)];
  if (from < 1) throw refusal("lines are counted from 1");
  if (to < from) throw refusal("the range ends before it starts");

  const absolute = resolve(folder, typed);
  // A host's worktree is removed after its task, and the code then has the same path in the main tree.
  const tree = findCheckout(dirname(absolute));
  const { path, text } = readProjectFile(tree.enclosing === root ? tree.root : root, absolute);
  const count = splitLines(text).length;
  if (to > count) throw refusal(`the file has ${count} ${count === 1 ? "line" : "lines"}`);
  const file = parseCode(text);
  const size = file.numbers.filter((number) => number >= from && number <= to).length;
  if (size === 0) throw refusal("there is only white space there");
  const start = file.numbers.findIndex((number) => number >= from);
  return { path, from, to, anchor: makeAnchor(file, start, size, INDENTATION_HAS_MEANING.test(path)) };
}

/**
 * Turns `PATH:FROM-TO`, `PATH:LINE` or `PATH#L3-L9` into citations of the code that is there now. Paths are absolute,
 * or relative to the folder `from`. Throws a `validation` error for anything but lines of a text file inside `root`.
 */
export function citeCode(root: string, specs: readonly string[], from: string = root): Citation[] {
  const citations = specs.map((spec) => citeOne(root, spec, resolve(root, from)));
  return [...new Map(citations.map((each) => [`${each.path}:${each.from}-${each.to}`, each])).values()];
}
