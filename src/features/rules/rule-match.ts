// Whether a tool call breaks a rule. Rules are patterns; nothing in them is run.
import { basename, relative, resolve } from "node:path";
import picomatch from "picomatch";
import type { ToolCall } from "../../pipeline/events.js";
import { parseShell, pathOf, type SimpleCommand, type Word } from "../../shell/parse.js";
import { realPath } from "../../system/real-path.js";

export interface Pattern {
  path?: string;
  command?: string;
}

const CHANGES_EVERY_OPERAND = new Set([
  "rm",
  "rmdir",
  "unlink",
  "shred",
  "mv",
  "touch",
  "tee",
  "truncate",
  "chmod",
  "mkdir",
  "patch",
]);
const CHANGES_LAST_OPERAND = new Set(["cp", "ln", "install", "rsync"]);
const REMOVES_FOLDERS = new Set(["rm", "mv"]);

/** The program, then the pattern's other words in order among the arguments: `git push --force` fits `git push origin --force`. */
function fitsCommand(pattern: string, [program = "", ...args]: readonly string[]): boolean {
  const [first = "", ...rest] = pattern.trim().split(/\s+/);
  const fits = (glob: string, word: string): boolean =>
    glob === word ||
    (/[*?{]/.test(glob) && picomatch.isMatch(word.replaceAll("/", "\0"), glob.replaceAll("/", "\0"), { dot: true }));
  if (!fits(basename(first), basename(program))) return false;
  // A closing `*` reads as "with any arguments", which includes none.
  const wanted = rest.at(-1) === "*" ? rest.slice(0, -1) : rest;
  let matched = 0;
  for (const arg of args) if (matched < wanted.length && fits(wanted[matched] as string, arg)) matched++;
  return matched === wanted.length;
}

function writtenWords({ program = "", argv, redirections }: SimpleCommand): Word[] {
  const operands = argv.slice(1).filter(({ text }) => !text.startsWith("-"));
  const inPlace = /^(sed|perl)$/.test(program) && argv.some(({ text }) => /^(-[a-zA-Z]*i|--in-place)/.test(text));
  const throughGit = program === "git" && /^(rm|mv)$/.test(operands[0]?.text ?? "");
  return [
    ...redirections.filter(({ writes }) => writes).map(({ target }) => target),
    ...(CHANGES_EVERY_OPERAND.has(program) || inPlace || throughGit ? operands : []),
    ...(CHANGES_LAST_OPERAND.has(program) ? operands.slice(-1) : []),
    ...(program === "dd"
      ? operands.flatMap((word) => (word.text.startsWith("of=") ? { ...word, text: word.text.slice(3) } : []))
      : []),
  ];
}

/** As in `.gitignore`: a pattern without a slash applies at any depth, and a folder covers what is in it. */
function fitsPath(pattern: string, root: string, path: string, removesFolder: boolean): boolean {
  const trimmed = pattern.replace(/\/+$/, "");
  const glob = trimmed.includes("/") ? trimmed.replace(`${root}/`, "").replace(/^\.?\//, "") : `**/${trimmed}`;
  const { base } = picomatch.scan(glob);
  return [resolve(path), realPath(path)].some((absolute) => {
    const name = relative(root, absolute);
    return (
      name !== "" &&
      (picomatch.isMatch(name, [glob, `${glob}/**`], { dot: true }) ||
        (removesFolder && `${base}/`.startsWith(`${name}/`)))
    );
  });
}

/** Each simple command of a script as words. Of one that does not parse, every piece between separators as well. */
export function commandWords(command: string, cwd: string): string[][] {
  const { commands, problem } = parseShell(command, cwd);
  const pieces = problem ? command.split(/[;&|()`\n]+/).map((piece) => piece.trim().split(/\s+/)) : [];
  return [...commands.map(({ argv }) => argv.map(({ text }) => text)), ...pieces].filter((words) => words[0]);
}

function changedPaths(call: ToolCall, cwd: string): { path: string; folder: boolean }[] {
  if (call.kind === "change")
    return call.changes
      .flatMap(({ path, movedTo }) => [path, movedTo ?? []].flat())
      .map((path) => ({ path, folder: false }));
  if (call.kind !== "shell") return [];
  return parseShell(call.command, call.cwd ?? cwd).commands.flatMap((command) =>
    writtenWords(command).map((word) => ({
      // A glob such as `generated/*` is judged as it is written.
      path: pathOf(word, command) ?? resolve(command.cwd ?? cwd, word.text),
      folder: REMOVES_FOLDERS.has(command.program ?? ""),
    })),
  );
}

export function brokenRule<Rule extends Pattern>(
  rules: readonly Rule[],
  call: ToolCall,
  cwd: string,
  root: string,
): Rule | undefined {
  if (rules.length === 0) return undefined;
  const commands = call.kind === "shell" ? commandWords(call.command, cwd) : [];
  const paths = changedPaths(call, cwd);
  return rules.find((rule) =>
    rule.path === undefined
      ? commands.some((words) => fitsCommand(rule.command ?? "", words))
      : paths.some(({ path, folder }) => fitsPath(rule.path as string, root, path, folder)),
  );
}
