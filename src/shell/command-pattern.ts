// The `command` of a rule: a command line, read as Bash or PowerShell, that stands for every command which does the same and more.
import { type Matcher, wordMatcher } from "../text/glob.js";
import { type Invocation, invocationOf } from "./invocation.js";
import { parseShell, type ShellScript, type SimpleCommand } from "./parse.js";
import { among, SHELLS } from "./wrappers.js";

/** One command of a script, as a pattern sees it. */
export interface Step extends Invocation, Pick<SimpleCommand, "pipeline"> {
  /** `NAME=value`, for each variable that the script sets for it. */
  environment(): string[];
  /** The files that it redirects from or to. */
  redirected: string[];
}

/** Their first operand says what they do, so `git stash push` is no `git push`. */
const HAS_SUBCOMMANDS = "git npm pip cargo go terraform tofu kubectl helm brew apt docker";
const DOCKER_GROUPS = "container image compose buildx";

function matcherOf(word: string): Matcher {
  // Text with spaces is a query or a message, such as "DROP TABLE*", whose case means nothing.
  if (word.includes(" ")) {
    const matches = wordMatcher(word.toLowerCase());
    return (text) => text === word || matches(text.toLowerCase().replace(/\s+/g, " ").trim());
  }
  if (!/[*?{]/.test(word)) return (text) => text === word;
  const matches = wordMatcher(word);
  return (text) => text === word || matches(text);
}

/** The other ways to write an operand: `./a/` for `a`, and in a push `+HEAD:refs/heads/main` for `main`. */
function spellings(text: string, program: string): string[] {
  const plain = text.replace(/^\.\/(?=.)/, "").replace(/(?<=.)\/$/, "");
  return program === "git" ? [text, plain, text.replace(/^\+?(?:[^:]*:)?(?:refs\/heads\/)?/, "")] : [text, plain];
}

const asksForHelp = ({ options }: Invocation): boolean => options.includes("--help") || options.includes("-help");

function stepMatcher(command: SimpleCommand, piped: boolean): (step: Step) => boolean {
  const words = command.argv.map(({ text }) => text);
  const wanted = invocationOf(words);
  const program = piped && SHELLS.has(wanted.program) ? (name: string) => SHELLS.has(name) : matcherOf(wanted.program);
  // A lone `*` reads as "with any arguments", which includes none.
  const named = wanted.operands.filter(({ text }) => text !== "*");
  const operandMatcher = ({ text }: { text: string }): Matcher => matcherOf(spellings(text, "")[1] ?? text);
  const ordered = named.filter(({ mayBeValue }) => !mayBeValue).map(operandMatcher);
  const anywhere = [
    ...wanted.values.map(matcherOf),
    ...named.filter(({ mayBeValue }) => mayBeValue).map(operandMatcher),
  ];
  const options = wanted.options.map(matcherOf);
  const variables = command.assignments.map(({ name, value }) => matcherOf(`${name}=${value.text}`));
  const files = command.redirections.map(({ target }) => matcherOf(target.text));
  const startsWithSubcommand =
    among(HAS_SUBCOMMANDS, wanted.program) && named[0] === wanted.operands[0] && !named[0]?.mayBeValue;

  const hasOperands = (step: Step): boolean => {
    let found = 0;
    for (const { text, mayBeValue } of step.operands) {
      const next = ordered[found];
      if (!next) break;
      if (spellings(text, step.program).some(next)) found++;
      else if (found === 0 && startsWithSubcommand && !mayBeValue && !among(DOCKER_GROUPS, text)) return false;
    }
    return found === ordered.length;
  };
  const hasValue = ({ values, operands, program }: Step, matches: Matcher): boolean =>
    values.some(matches) || operands.some(({ text }) => spellings(text, program).some(matches));
  return (step) =>
    (words.length === 0 || program(step.program)) &&
    // Asking how a forbidden subcommand works does not run it.
    (words.length <= 1 || !asksForHelp(step) || asksForHelp(wanted)) &&
    options.every((matches) => step.options.some(matches)) &&
    hasOperands(step) &&
    anywhere.every((matches) => hasValue(step, matches)) &&
    variables.every((matches) => step.environment().some(matches)) &&
    files.every((matches) => step.redirected.some(matches));
}

/** It starts with a cmdlet, or names a path with backslashes. */
const IN_POWERSHELL = /^\s*[A-Z][a-z]+-[A-Z][a-z]|(?:^|\s)(?:\.{1,2}|[A-Za-z]:|\w+)\\[\w.]{2}/;

/** The commands that the pattern itself names, and not those that they would run in turn. */
const read = (pattern: string): ShellScript =>
  parseShell(pattern, "/", () => [], IN_POWERSHELL.test(pattern) ? "powershell" : "bash");

/** A command that is known only as words. */
export const plainCommand = (words: readonly string[]): SimpleCommand => ({
  program: words[0],
  argv: words.map((text) => ({ text, static: true })),
  assignments: [],
  redirections: [],
  cwd: undefined,
  captured: false,
});

/** A pattern of several commands wants each of them, in that order, and in one pipeline where it has a `|`. */
export function commandMatcher(pattern: string): (steps: readonly Step[]) => boolean {
  const script = read(pattern);
  const commands = script.problem ? [plainCommand(pattern.trim().split(/\s+/))] : script.commands;
  const parts = commands.map((command, at) => {
    const piped = command.pipeline !== undefined && command.pipeline === commands[at - 1]?.pipeline;
    return { piped, matches: stepMatcher(command, piped) };
  });
  const [only] = parts;
  if (!only || parts.length === 1) return (steps) => only !== undefined && steps.some(only.matches);
  return (steps) => {
    // For each part, the pipelines of the steps so far at which the pattern has matched up to that part.
    const reached = parts.map(() => new Set<number | undefined>());
    const lastFirst = [...parts.entries()].reverse();
    for (const step of steps) {
      for (const [at, { piped, matches }] of lastFirst) {
        const before = reached[at - 1];
        const follows = piped ? step.pipeline !== undefined && before?.has(step.pipeline) : before?.size !== 0;
        if (follows && matches(step)) reached[at]?.add(step.pipeline);
      }
    }
    return reached.at(-1)?.size !== 0;
  };
}

const FAULTS: [RegExp, string][] = [
  [/^Bash\(|^[\w -]+:\*$/, "write only the command's words, such as `git push`; further arguments are implied"],
  [
    /^\^|[^\\]\$$|(?<![\w.:])\\[sbwd]|\\[sbwd](?![a-z])|(?:^|\w| )\.[*+](?: |-)|--\w+\.\*$|^\/.*\/$/,
    "its words are globs, not a regular expression",
  ],
  [
    new RegExp(String.raw`^(?:${HAS_SUBCOMMANDS.replaceAll(" ", "|")}|pnpm|yarn) [a-z-]+\.\*`),
    "leave out the `.*`; further arguments are implied",
  ],
  [/^[\w.-]+,|^[^"']*\w, |\|\||^[\w-]+\|[\w|-]+$| or /, "a rule has one command; list choices as `{npm,yarn}`"],
  [
    /^[^"']*(?:[\w-]\|(?!(?:ba|z|da)?sh\b)[\w-]| --?[\w-]+\/--?\w)/,
    "list choices as `{apply,destroy}`, and put spaces around the `|` of a pipe",
  ],
  [/^[$#>] |^`|^["'][^"']*\s/, "write the command as it is typed, without a prompt sign or quotes around it"],
  [/<[\w-]+>|\[[\w -]+\](?: |$)|(?:^| )(?:\.\.\.|…)(?: |$)/, "write `*` where any word may stand"],
  [/^-/, "it starts with the program; for any program write `* --option`"],
  [/^(?:never|don'?t|do not|no|avoid|use) /i, "write only the command; the explanation goes in the reason"],
  [/^(?:DROP|DELETE|TRUNCATE|ALTER|UPDATE) /, 'it starts with the program, as in `psql -c "*DROP TABLE*"`'],
  [/(?:^| )[–—]\w/, "an option starts with hyphens, not with a dash"],
];

/** Why the pattern would miss the command that its writer had in mind, if it would. */
export function commandPatternFault(pattern: string): string | undefined {
  const fault = FAULTS.find(([sign]) => sign.test(pattern.trim()))?.[1];
  if (fault) return fault;
  const { commands, problem } = read(pattern);
  return problem ?? (commands.length === 0 ? "it names no command" : undefined);
}
