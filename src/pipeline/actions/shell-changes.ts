// The changes to files that a command line spells out. What a program does to files on its own cannot be seen here.
import { basename, extname, join, resolve } from "node:path";
import { pathOf, type SimpleCommand, type Word } from "../../shell/parse.js";
import type { FileChange } from "../events.js";
import { parsePatch } from "../patch.js";
import { gitWords } from "./command.js";

/** Programs that hardly ever fail, so that a command after them was reached. */
const PREPARES = new Set(["cd", "mkdir", "cat", "echo", "printf", "tee", "export", "set"]);

const isOption = ({ text }: Word): boolean => text.startsWith("-");

function pathsOf(words: readonly Word[], command: SimpleCommand): string[] {
  const paths = words.flatMap((word) => (isOption(word) ? [] : (pathOf(word, command) ?? [])));
  return paths.map((path) => resolve(path)).filter((path) => !path.startsWith("/dev/"));
}

const hereText = ({ redirections }: SimpleCommand): string | undefined =>
  redirections.find(({ operator }) => operator.startsWith("<<"))?.target.text;

/** What the command prints, if the command line holds it. */
function textOf(command: SimpleCommand | undefined): string | undefined {
  if (command?.program === "cat") return hereText(command);
  if (command?.program !== "echo" && command?.program !== "printf") return undefined;
  const words = command.argv.slice(1).filter((word) => !isOption(word));
  const text = words.map((word) => word.text).join(" ");
  return command.program === "printf" ? text.replaceAll("\\n", "\n") : text;
}

function written(command: SimpleCommand, previous: SimpleCommand | undefined): FileChange[] {
  const { program, argv, redirections } = command;
  const after = program === "tee" ? (hereText(command) ?? textOf(previous)) : textOf(command);
  if (after === undefined) return [];
  const into = (words: Word[], appends: boolean): FileChange[] =>
    pathsOf(words, command).map((path) => ({ path, op: appends ? "modify" : "write", edits: [{ before: "", after }] }));
  if (program === "tee") {
    const appends = argv.some(({ text }) => text === "-a" || text === "--append");
    return into(argv.slice(1), appends);
  }
  return redirections.flatMap(({ writes, descriptor = 1, operator, target }) =>
    writes && descriptor === 1 ? into([target], operator === ">>") : [],
  );
}

function moved(words: readonly Word[], command: SimpleCommand): FileChange[] {
  const target = words.at(-1);
  const [to] = pathsOf(words.slice(-1), command);
  if (!target || !to || words.some(({ text }) => /^(?:-t|--target|-n|--dry-run)/.test(text))) return [];
  const from = pathsOf(words.slice(0, -1), command);
  return from.map((path) => {
    // The disk cannot be asked about a past session, so the names decide whether the target is a folder.
    const isFolder =
      from.length > 1 || /(?:^|\/)\.{0,2}$/.test(target.text) || (extname(path) !== "" && extname(to) === "");
    return { path, op: "modify", movedTo: isFolder ? join(to, basename(path)) : to, edits: [] };
  });
}

function editedInPlace(words: readonly Word[], command: SimpleCommand): FileChange[] {
  if (!words.some(({ text }) => /^(?:-[a-zA-Z]*i|--in-place)/.test(text))) return [];
  // The script is the first operand unless options give it. On macOS an empty word follows `-i`.
  const isScript = (index: number): boolean => /^-[a-zA-Z]*[ef]$/.test(words[index - 1]?.text ?? "");
  const operands = words.filter((word, index) => !isOption(word) && word.text !== "" && !isScript(index));
  const files = words.some((_, index) => isScript(index)) ? operands : operands.slice(1);
  return pathsOf(files, command).map((path) => ({ path, op: "modify", edits: [] }));
}

function changesBy(command: SimpleCommand, previous: SimpleCommand | undefined): FileChange[] {
  const { program, argv, cwd } = command;
  const [subcommand, ...words] = program === "git" ? gitWords(command) : argv;
  // `git -C` takes paths from another folder.
  if (program === "git" && argv.some(({ text }) => text === "-C" || text === "--cached")) return [];
  const name = program === "git" ? subcommand?.text : program;
  if (name === "mv") return moved(words, command);
  if (name === "rm") return pathsOf(words, command).map((path) => ({ path, op: "delete", edits: [] }));
  if (program === "sed") return editedInPlace(words, command);
  if (program === "apply_patch") return cwd ? parsePatch(hereText(command) ?? words[0]?.text ?? "", cwd) : [];
  return written(command, previous);
}

/** Of a command line that failed, only what comes before the first command that may be the cause. */
export function shellChanges(commands: readonly SimpleCommand[], failed: boolean): FileChange[] {
  const end = failed ? commands.findIndex(({ program }) => !PREPARES.has(program ?? "")) : commands.length;
  return commands.slice(0, Math.max(end, 0)).flatMap((command, index) => changesBy(command, commands[index - 1]));
}
