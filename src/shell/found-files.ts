// The files that `find` selects, or that another command lists for `xargs` or a substitution.

import { basename, resolve, sep } from "node:path";
import { slashedPath } from "../system/real-path.js";
import { wordMatcher } from "../text/glob.js";
import type { Expander } from "./expand.js";
import type { SimpleCommand, Word } from "./parse.js";
import { leadingOptions } from "./wrappers.js";

interface Entry {
  /** As `find` prints it. */
  shown: string;
  isFolder: boolean;
}
type Test = (entry: Entry) => boolean;

const ACTION = /^-(?:delete|exec|execdir|ok|okdir|print0?)$/;

/** Whether an entry reaches an action of the expression. A test that is not read here, such as `-mtime`, passes. */
function expressionOf(args: readonly string[]): Test {
  let at = 0;
  let [reached, depth] = [false, 0];
  const primary = (): Test => {
    const arg = args[at++] ?? "";
    if (arg === "!" || arg === "-not") {
      const known = /^(?:-i?(?:name|path|wholename)|-type|\()$/.test(args[at] ?? "");
      const negated = primary();
      return (entry) => !known || !negated(entry);
    }
    if (arg === "(" && depth++ < 32) return alternatives();
    if (/^-i?(?:name|path|wholename)$/.test(arg)) {
      const folded = (text: string): string => (arg.startsWith("-i") ? text.toLowerCase() : text);
      const matches = wordMatcher(folded(args[at++] ?? ""));
      return ({ shown }) => matches(folded(/^-i?name$/.test(arg) ? basename(shown) : shown));
    }
    if (arg === "-type") {
      const type = args[at++];
      return ({ isFolder }) => isFolder === (type === "d");
    }
    if (/^-(?:exec|ok)/.test(arg)) while (at < args.length && !/^[;+]$/.test(args[at++] ?? ""));
    return ACTION.test(arg) ? () => (reached = true) : () => true;
  };
  const alternatives = (): Test => {
    const options: Test[][] = [[]];
    while (at < args.length && args[at] !== ")") {
      if (/^-or?$/.test(args[at] ?? "")) options.push([]) && at++;
      else options.at(-1)?.push(primary());
    }
    at++;
    return (entry) => options.some((tests) => tests.every((test) => test(entry)));
  };
  const expression = alternatives();
  const hasAction = args.some((arg) => ACTION.test(arg));
  return (entry) => {
    reached = false;
    return expression(entry) && !hasAction ? true : reached;
  };
}

function foundBy(command: SimpleCommand, expander: Expander): string[] {
  const words = command.argv.slice(1).filter(({ text }) => !/^-[HLP]$/.test(text));
  const end = words.findIndex(({ text }) => /^[-(!]/.test(text));
  const starts = end < 0 ? words : words.slice(0, end);
  const args = words.slice(starts.length, starts.length + 200).map(({ text }) => text);
  const selects = expressionOf(args);
  const maxDepth = args.includes("-maxdepth") ? Number(args[args.indexOf("-maxdepth") + 1]) : Number.POSITIVE_INFINITY;
  return (starts.length > 0 ? starts : [{ text: ".", static: true }]).flatMap((start) =>
    expander.paths(start, command).flatMap((given) => {
      const top = resolve(given);
      const shown = (path: string): string => `${start.text.replace(/\/$/, "")}/${slashedPath(top, path)}`;
      // In `-path ./x -prune -o ACTION`, a folder that is pruned does not reach the action.
      const pruned = args.includes("-prune") ? expressionOf(args.slice(0, args.indexOf("-prune"))) : () => false;
      const enters = (path: string): boolean =>
        slashedPath(top, path).split("/").length < maxDepth && !pruned({ shown: shown(path), isFolder: true });
      const entries = expander.below(top, enters);
      const selected = entries.filter(({ path, isFolder }) => selects({ shown: shown(path), isFolder }));
      // The start stands for what the walk does not see: a file, or what is yet to be made in a folder.
      const unseen = entries.length === 0 ? [`${top}${sep}`] : [];
      return [...selected.map(({ path }) => path), ...unseen];
    }),
  );
}

/** The paths that a command prints, as far as its arguments tell. */
export function filesListedBy(command: SimpleCommand, expander: Expander): string[] {
  const args = command.argv.slice(1);
  const paths = (words: readonly Word[]): string[] =>
    words.filter(({ text }) => !text.startsWith("-")).flatMap((word) => expander.paths(word, command));
  switch (command.program) {
    case "find":
      return foundBy(command, expander);
    case "ls":
    case "echo":
    case "printf":
      return paths(args);
    case "git":
      return args[0]?.text === "ls-files" ? paths(args.slice(1).map((word) => ({ ...word, static: false }))) : [];
    case "grep":
    case "rg":
    case "fd":
      // Which files will match is unknown, so only the places to search count.
      return paths(leadingOptions(args, "-g -t").rest.slice(1));
    default:
      return [];
  }
}
