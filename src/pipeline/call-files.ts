// Which files a tool call shows or overwrites. Codex has no read tool, so the shell has to count.
import { readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { divertsOutput, type Language, parseShell, pathOf, type SimpleCommand, type Word } from "../shell/parse.js";
import { globMatcher } from "../text/glob.js";
import type { Session, ToolCall, ToolResult } from "./events.js";

const PRINTERS = new Set("cat tac head tail sed nl awk bat batcat less more grep rg jq yq xxd od".split(" "));
const AUTHORS = new Set(["cat", "echo", "printf"]);
const PLAIN_GLOB = /^[\w.-]*\*[\w.-]*$/;
const PATCHED_FILE = /(?<=^\*\*\* (?:(?:Add|Update|Delete) File|Move to): ).+/gm;
const MAX_FILES = 50;

/** The languages in which a call's command may be written, the likeliest first. On Windows most hosts run either. */
export function languagesOf(call: ToolCall): [Language, ...Language[]] {
  if (call.kind === "shell" && call.language) return [call.language];
  if (/^powershell$/i.test(call.name)) return ["powershell"];
  return process.platform === "win32" ? ["powershell", "bash"] : ["bash"];
}

const parsed = new WeakMap<ToolCall, SimpleCommand[]>();

/** The commands of a shell call, and none for another. Parsed once, however many hooks ask. */
export function commandsOf(call: ToolCall, session: Pick<Session, "cwd">): SimpleCommand[] {
  if (call.kind !== "shell") return [];
  const commands =
    parsed.get(call) ?? parseShell(call.command, call.cwd ?? session.cwd, undefined, languagesOf(call)[0]).commands;
  parsed.set(call, commands);
  return commands;
}

/** A command that exits with an error may have read and written all the same. One that was refused has no exit code. */
export const tookEffect = ({ failed, exitCode }: ToolResult): boolean => !failed || exitCode !== undefined;

export function isFile(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isFile() ?? false;
  } catch {
    return false;
  }
}

const operandsOf = ({ argv }: SimpleCommand): Word[] => argv.slice(1).filter(({ text }) => !text.startsWith("-"));
const hasOption = ({ argv }: SimpleCommand, option: RegExp): boolean => argv.some(({ text }) => option.test(text));

/** Also expands one star in a file's name, as in `src/*.ts`. */
function pathsNamedBy(word: Word, command: SimpleCommand): string[] {
  const path = pathOf({ ...word, static: true }, command);
  if (!path || word.static) return path ? [path] : [];
  if (!PLAIN_GLOB.test(basename(path))) return [];
  try {
    const matches = globMatcher(basename(path));
    return readdirSync(dirname(path)).flatMap((name) => (matches(name) ? join(dirname(path), name) : []));
  } catch {
    return [];
  }
}

function showsFiles(command: SimpleCommand): boolean {
  const { program = "", redirections } = command;
  if (!PRINTERS.has(program) || redirections.some(divertsOutput)) return false;
  if (program === "sed" || program === "yq") return !hasOption(command, /^(-[a-zA-Z]*i|--in-?place)/);
  return (
    !(program === "grep" || program === "rg") || !hasOption(command, /^(-[a-zA-Z]*[qlLc]|--quiet|--count|--files.*)$/)
  );
}

/** The existing files of which a call shows all or a part. */
export function filesReadBy(call: ToolCall, session: Session): string[] {
  if (call.kind === "read") return [call.path].filter(isFile);
  const named = commandsOf(call, session)
    .filter(showsFiles)
    .flatMap((command) => {
      const inputs = command.redirections.flatMap(({ operator, target }) => (operator === "<" ? target : []));
      return [...operandsOf(command), ...inputs].flatMap((word) => pathsNamedBy(word, command));
    });
  return [...new Set(named)].slice(0, MAX_FILES).filter(isFile);
}

/** Codex also takes a patch as a shell command. */
function patchedBy({ program, argv, redirections }: SimpleCommand): Word[] {
  if (program !== "apply_patch") return [];
  const texts = [...argv, ...redirections.map(({ target }) => target)];
  return texts
    .flatMap(({ text }) => text.match(PATCHED_FILE) ?? [])
    .map((name) => ({ text: name.trim(), static: true }));
}

/** The files that a shell call fills with text of the model's own: `cat > a <<EOF`, `echo b > a`, `tee a`, a patch. */
export function filesOverwrittenBy(call: ToolCall, session: Session): string[] {
  return commandsOf(call, session).flatMap((command, index, all) => {
    const { program = "", redirections } = command;
    const fed =
      redirections.some(({ operator }) => operator.startsWith("<<")) || AUTHORS.has(all[index - 1]?.program ?? "");
    const teed = program === "tee" && fed && !hasOption(command, /^(-a|--append)$/) ? operandsOf(command) : [];
    const redirected = redirections.flatMap(({ operator, descriptor = 1, target }) =>
      AUTHORS.has(program) && descriptor === 1 && (operator === ">" || operator === ">|") ? target : [],
    );
    return [...teed, ...redirected, ...patchedBy(command)].flatMap((word) => pathOf(word, command) ?? []);
  });
}
