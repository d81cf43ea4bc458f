// A Bash command line as the simple commands that it would run. Nothing is executed or expanded.

import { statSync } from "node:fs";
import { basename, isAbsolute, resolve } from "node:path";
import type * as Bash from "unbash";
import { forEachChild, parse } from "unbash";
import { pathFrom, withDrive } from "../system/real-path.js";
import { powershellAsBash } from "./powershell.js";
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
  /** The same number for all commands of one pipeline. */
  pipeline?: number;
  /** The command that runs this one, such as `sudo`, `xargs` or `sh -c`. */
  wrapper?: SimpleCommand;
}

export interface ShellScript {
  /**
   * In the order written, from every branch, function body and substitution, whether or not it would be reached.
   * What a wrapper such as `sudo`, `xargs` or `sh -c` runs follows it in the list.
   */
  commands: SimpleCommand[];
  /** Why `commands` may be incomplete. An allow-list must refuse a script that has one. */
  problem?: string;
  /** `syntax`: what follows the error may be missing. `limit`: the script is too big to read, and anything may be. */
  cutShort?: "syntax" | "limit";
  /** Every value that `A=1`, `export A=1` or a `for` loop gives a variable, wherever in the script. */
  variables: Map<string, Word[]>;
}

export type Language = "bash" | "powershell";

type Unwrap = (program: string, args: readonly Word[]) => Wrapped[];

const MAX_CHARS = 1024 * 1024;
const MAX_COMMANDS = 5000;
const MAX_WORDS = 20_000;
const MAX_NESTING = 100;
const MAX_WRAPPERS = 16;
const STATIC_PARTS = new Set(["Literal", "SingleQuoted", "AnsiCQuoted"]);
const DECLARING = new Set(["export", "declare", "local", "readonly"]);
/** The commands inside these nodes may run once, many times or never. */
const BRANCHING = new Set(["If", "For", "ArithmeticFor", "Select", "While", "Case", "Function"]);

/** One shell process: `cd` changes it, and a subshell gets a copy. */
type Shell = Pick<SimpleCommand, "cwd" | "captured" | "pipeline" | "wrapper">;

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

function assignmentOf(word: Word): SimpleCommand["assignments"][number] {
  const at = word.text.indexOf("=");
  return { name: word.text.slice(0, at), value: { ...word, text: word.text.slice(at + 1) } };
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
  return isAbsolute(folder.text) ? resolve(withDrive(folder.text)) : cwd && resolve(cwd, folder.text);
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
  readonly variables = new Map<string, Word[]>();
  problem?: string;
  cutShort?: ShellScript["cutShort"];
  private nesting = 0;
  private wrappers = 0;
  private pipelines = 0;
  private words = 0;
  private readonly piped = new Set<SimpleCommand>();

  constructor(private readonly unwrap: Unwrap) {}

  private overLimit(problem: string): void {
    [this.problem, this.cutShort] = [problem, "limit"];
  }

  private remember(name: string, value: Word): void {
    if (!this.variables.get(name)?.push(value)) this.variables.set(name, [value]);
  }

  script(text: string, shell: Shell, language?: Language): void {
    const bash = language === "powershell" ? powershellAsBash(text) : text;
    if (bash === undefined) this.overLimit("it is nested too deeply");
    else this.visit(parse(bash), shell);
  }

  private visit(node: Bash.SyntaxNode, shell: Shell): void {
    if (this.nesting >= MAX_NESTING) this.overLimit("it is nested too deeply");
    else if (this.commands.length > MAX_COMMANDS) this.overLimit(`it has more than ${MAX_COMMANDS} commands`);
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
    if (node.type === "Script" && node.errors?.[0]) {
      this.problem ??= `it is not valid Bash (${node.errors[0].message})`;
      this.cutShort ??= "syntax";
    }
    if (node.type === "For")
      for (const word of node.wordlist ?? []) this.remember(wordOf(node.name).text, wordOf(word));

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
      const pipeline = ++this.pipelines;
      for (const stage of node.commands)
        this.visit(stage, { ...shell, pipeline, captured: shell.captured || stage !== last });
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
    this.words += argv.length + assigned.length + redirections.length;
    if (this.words > MAX_WORDS) {
      this.overLimit(`it has more than ${MAX_WORDS} words`);
      return;
    }
    const [name, ...args] = argv;
    const program = name?.static === false ? undefined : basename(name?.text ?? "");
    const wrapped = program ? this.unwrap(program, args) : [];
    const captured = shell.captured || redirections.some(divertsOutput);
    const assignments = assigned.map(assignmentOf);
    const { cwd, pipeline } = shell;
    const command = { ...shell, program, argv, assignments, redirections, captured };
    this.commands.push(command);

    const declared = DECLARING.has(program ?? "") ? args.filter(({ text }) => /^\w+=/.test(text)) : [];
    for (const { name, value } of (argv.length > 0 ? declared : assigned).map(assignmentOf)) this.remember(name, value);
    if (program === "cd" || program === "pushd" || program === "popd") {
      const [folder] = leadingOptions(args).rest;
      shell.cwd = program === "popd" ? undefined : moved(cwd, folder);
    }
    for (const inner of wrapped) {
      const own = { cwd, captured, pipeline, wrapper: command };
      if (++this.wrappers > MAX_WRAPPERS) this.overLimit("it is nested too deeply");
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
    const text = word?.text ?? this.pipedText(shell);
    if (text) this.script(text, shell, "script" in inner ? inner.language : undefined);
  }

  /** What `echo TEXT |` or `cat <<EOF |` hands to a shell. */
  private pipedText({ pipeline }: Shell): string | undefined {
    const source = this.commands.findLast((command) => command.pipeline === pipeline && command.captured);
    if (!source || pipeline === undefined || this.piped.has(source)) return undefined;
    this.piped.add(source);
    if (source.program === "cat") return source.redirections.find(({ operator }) => /^<</.test(operator))?.target.text;
    if (source.program !== "echo" && source.program !== "printf") return undefined;
    const { rest } = leadingOptions(source.argv.slice(1));
    return rest.map(({ text }) => text.replaceAll("\\n", "\n")).join(" ");
  }
}

/** Reads `command`, started in the absolute folder `cwd`. `runs` says what a program runs in turn. Never throws. */
export function parseShell(command: string, cwd: string, runs: Unwrap = unwrap, language?: Language): ShellScript {
  if (command.length > MAX_CHARS)
    return { commands: [], variables: new Map(), problem: "it is longer than 1 MiB", cutShort: "limit" };
  const reader = new Reader(runs);
  reader.script(command, { cwd, captured: false }, language);
  const { commands, variables, problem, cutShort } = reader;
  return { commands, variables, problem, cutShort };
}

/** The absolute path that one of a command's words names, or `undefined` when that cannot be known. */
export function pathOf(word: Word, { cwd }: Pick<SimpleCommand, "cwd">): string | undefined {
  if (!word.static || word.text === "") return undefined;
  return isAbsolute(word.text) ? withDrive(word.text) : cwd && pathFrom(cwd, word.text);
}
