// A Bash command line as the simple commands that it would run. Nothing is executed or expanded.
import { statSync } from "node:fs";
import { basename, isAbsolute, resolve } from "node:path";
import type * as Bash from "unbash";
import { forEachChild, parse } from "unbash";
import { pathFrom } from "../system/real-path.js";
import { leadingOptions, unwrap, type Wrapped } from "./wrappers.js";

export interface Word {
  /** Without its quotes. Expansions stay as they were written. */
  text: string;
  /** False when a variable, substitution, glob, brace list or `~` makes the value known only when it runs. */
  static: boolean;
}

export interface Redirection {
  /** `>`, `>>`, `<`, `&>`, `>&`, `<<` and so on, without the descriptor. */
  operator: string;
  /** The descriptor in front of the operator, as in `2>`. */
  descriptor?: number;
  /** A file, a descriptor, or the text of a here-document. */
  target: Word;
  /** Whether it opens `target` as a file to write. `/dev/null` counts; `2>&1` does not. */
  writes: boolean;
}

export interface SimpleCommand {
  /** The base name of `argv[0]`: empty without one, as in `A=1` or `> file`, and `undefined` when it is not static. */
  program: string | undefined;
  argv: Word[];
  assignments: { name: string; value: Word }[];
  /**
   * Only its own. A group's or a loop's are listed as a command without `argv`, and a wrapper's stay on the wrapper.
   */
  redirections: Redirection[];
  /** Where it runs, after any `cd`; `undefined` when that cannot be known. */
  cwd: string | undefined;
  /** Its output goes into a pipe, a substitution or a file, and so is not shown as it is. */
  captured: boolean;
}

export interface ShellScript {
  /**
   * In the order written, from every branch, function body and substitution, whether or not it would be reached.
   * What a wrapper such as `sudo`, `xargs` or `sh -c` runs follows it in the list.
   */
  commands: SimpleCommand[];
  /** Why `commands` may be incomplete. An allow-list must refuse a script that has one. */
  problem?: string;
}

const MAX_CHARS = 1024 * 1024;
const MAX_NESTING = 100;
const MAX_WRAPPERS = 16;
const STATIC_PARTS = new Set(["Literal", "SingleQuoted", "AnsiCQuoted"]);
/** The commands inside these nodes may run once, many times or never. */
const BRANCHING = new Set(["If", "For", "ArithmeticFor", "Select", "While", "Case", "Function"]);

/** One shell process: `cd` changes it, and a subshell gets a copy. */
interface Shell {
  cwd: string | undefined;
  captured: boolean;
}

function isStatic(parts: readonly Bash.WordPart[] = []): boolean {
  return parts.every((part) => (part.type === "DoubleQuoted" ? isStatic(part.parts) : STATIC_PARTS.has(part.type)));
}

function wordOf(node: Bash.Word | Bash.Assignment | Bash.ArrayValue | undefined): Word {
  if (!node) return { text: "", static: false };
  if (node.type === "Word") return { text: node.value, static: !node.text.startsWith("~") && isStatic(node.parts) };
  if (node.type === "ArrayValue") return { text: node.elements.map(({ value }) => value).join(" "), static: false };
  const value = wordOf(node.value);
  return { ...value, text: `${node.name}=${value.text}` };
}

function redirectionOf(node: Bash.Redirection): Redirection {
  const { operator } = node;
  const descriptor = node.descriptor?.type === "FileDescriptor" ? node.descriptor.value : undefined;
  const target =
    node.type === "HereDoc" ? { text: node.body.text, static: isStatic(node.body.parts) } : wordOf(node.target);
  const writes = operator.includes(">") && !(operator === ">&" && /^(\d+-?|-)$/.test(target.text));
  return { operator, descriptor, target, writes };
}

export const divertsOutput = ({ writes, descriptor = 1 }: Redirection): boolean => writes && descriptor === 1;

function moved(cwd: string | undefined, folder: Word | null | undefined): string | undefined {
  if (!folder?.static) return undefined;
  return isAbsolute(folder.text) ? resolve(folder.text) : cwd && resolve(cwd, folder.text);
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

class Reader implements ShellScript {
  readonly commands: SimpleCommand[] = [];
  problem?: string;
  private nesting = 0;
  private wrappers = 0;

  visit(node: Bash.SyntaxNode, shell: Shell): void {
    if (this.nesting >= MAX_NESTING) this.problem ??= "it is nested too deeply";
    else {
      this.nesting++;
      this.read(node, shell);
      this.nesting--;
    }
  }

  private children(node: Bash.SyntaxNode, shell: Shell): void {
    forEachChild(node, (child) => this.visit(child, shell));
  }

  private read(node: Bash.SyntaxNode, shell: Shell): void {
    const before = shell.cwd;
    if (node.type === "Script" && node.errors?.[0]) this.problem ??= `it is not valid Bash (${node.errors[0].message})`;

    if (node.type === "Command") {
      this.children(node, shell);
      const assignments = node.prefix.flatMap((part) => (part.type === "Assignment" ? [wordOf(part)] : []));
      const argv = node.name ? [node.name, ...node.args].map(wordOf) : [];
      this.add(argv, assignments, node.redirects.map(redirectionOf), shell);
    } else if (node.type === "Redirected") {
      const redirections = node.redirects.map(redirectionOf);
      for (const redirect of node.redirects) this.visit(redirect, shell);
      this.add([], [], redirections, shell);
      const inner = { ...shell, captured: shell.captured || redirections.some(divertsOutput) };
      this.visit(node.command, inner);
      shell.cwd = inner.cwd;
    } else if (node.type === "Pipeline" && node.commands.length > 1) {
      const last = node.commands.at(-1);
      for (const stage of node.commands) this.visit(stage, { ...shell, captured: shell.captured || stage !== last });
    } else if (node.type === "AndOr") this.chain(node, shell);
    else if (node.type === "Subshell" || (node.type === "Statement" && node.background))
      this.children(node, { ...shell });
    else if (node.type === "Coproc" || node.type === "ProcessSubstitution" || node.type.endsWith("CommandExpansion")) {
      if ("script" in node && !node.script) this.problem ??= "a substitution cannot be read";
      this.children(node, { ...shell, captured: true });
    } else if (BRANCHING.has(node.type)) this.branches(node, shell);
    else this.children(node, shell);

    // A `cd` to a folder that does not exist yet may fail, and the next statement runs anyway, so its folder is
    // unknown.
    if (node.type === "Statement" && shell.cwd && shell.cwd !== before && !isFolder(shell.cwd)) shell.cwd = undefined;
  }

  /** Only the first command of `a && b || c` is sure to run. */
  private chain({ commands, operators }: Bash.AndOr, shell: Shell): void {
    const start = shell.cwd;
    const reached: (string | undefined)[] = [];
    for (const [at, command] of commands.entries()) {
      const fallback = operators[at - 1] === "||";
      const first = this.commands.length;
      this.visit(command, shell);
      if (fallback && shell.cwd !== reached.at(-1)) shell.cwd = undefined;
      if (fallback && reached.some((cwd) => cwd !== start)) this.forgetFolders(first);
      reached.push(shell.cwd);
    }
    if (new Set(reached).size > 1) shell.cwd = undefined;
  }

  /** A `cd` in a branch or a loop leaves the folder unknown, in it and after it. */
  private branches(node: Bash.SyntaxNode, shell: Shell): void {
    const before = shell.cwd;
    const first = this.commands.length;
    let stayed = node.type !== "Function";
    forEachChild(node, (child) => {
      this.visit(child, shell);
      if (shell.cwd !== before) [shell.cwd, stayed] = [undefined, false];
    });
    if (!stayed) this.forgetFolders(first);
  }

  private forgetFolders(first: number): void {
    for (const command of this.commands.slice(first)) command.cwd = undefined;
  }

  private add(argv: Word[], assigned: Word[], redirections: Redirection[], shell: Shell, input = redirections): void {
    const [name, ...args] = argv;
    const program = name?.static === false ? undefined : basename(name?.text ?? "");
    const wrapped = program ? unwrap(program, args) : [];
    const captured = shell.captured || redirections.some(divertsOutput);
    const assignments = assigned.map((word) => {
      const at = word.text.indexOf("=");
      return { name: word.text.slice(0, at), value: { ...word, text: word.text.slice(at + 1) } };
    });
    const { cwd } = shell;
    this.commands.push({ program, argv, assignments, redirections, cwd, captured });

    if (program === "cd" || program === "pushd" || program === "popd") {
      const [folder] = leadingOptions(args).rest;
      shell.cwd = program === "popd" ? undefined : moved(cwd, folder);
    }
    for (const inner of wrapped) {
      const own = { cwd, captured };
      if (++this.wrappers > MAX_WRAPPERS) this.problem ??= "it is nested too deeply";
      else this.addWrapped(inner, own, input, program);
      this.wrappers--;
      if (program === "eval" || program === "command" || program === "builtin") shell.cwd = own.cwd;
    }
  }

  private addWrapped(inner: Wrapped, shell: Shell, input: Redirection[], program?: string): void {
    if ("argv" in inner) {
      if (inner.folder !== undefined) shell.cwd = moved(shell.cwd, inner.folder);
      this.add(inner.argv, inner.assignments, [], shell, input);
      return;
    }
    const stdin = input.findLast(({ operator }) => operator.startsWith("<"));
    const hereText = stdin?.operator.startsWith("<<") ? stdin.target : undefined;
    const word = "script" in inner ? inner.script : hereText;
    if (!word?.static) this.problem ??= `the script that ${program} runs is known only when it runs`;
    if (word) this.visit(parse(word.text), shell);
  }
}

/** Reads `command` as Bash, started in the absolute folder `cwd`. Never throws. */
export function parseShell(command: string, cwd: string): ShellScript {
  if (command.length > MAX_CHARS) return { commands: [], problem: "it is longer than 1 MiB" };
  const reader = new Reader();
  reader.visit(parse(command), { cwd, captured: false });
  return { commands: reader.commands, problem: reader.problem };
}

/** The absolute path that one of a command's words names, or `undefined` when that cannot be known. */
export function pathOf(word: Word, { cwd }: Pick<SimpleCommand, "cwd">): string | undefined {
  if (!word.static || word.text === "") return undefined;
  return isAbsolute(word.text) ? word.text : cwd && pathFrom(cwd, word.text);
}
