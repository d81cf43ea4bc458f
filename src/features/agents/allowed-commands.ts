// The programs that a restricted role may run. Whatever is not listed is refused.
import { readdirSync } from "node:fs";
import type { SimpleCommand, Word } from "../../shell/parse.js";
import { FROM_INPUT, leadingOptions } from "../../shell/wrappers.js";
import { attempt } from "../../system/errors.js";
import { awkOnlyPrints, sedOnlyPrints } from "./reading-scripts.js";

/** Whether these arguments keep a program to reading. */
type Rule = (args: string[]) => boolean;

const names = (list: string): Set<string> => new Set(list.split(" "));

/** No argument makes one of these write a file or run another program. */
const HARMLESS = names(
  ": basename cat cd cmp column comm cut df diff dirname du echo egrep false fgrep grep head jq ls nl od paste pwd readlink realpath rev seq sha256sum sleep stat tac tail tr true uname wc which whoami",
);

/** A rule that refuses these options, also when a long one is abbreviated or short ones are bundled, as in `-uo`. */
const without =
  (short: string, long: string): Rule =>
  (args) =>
    !args.some((arg) => {
      const [name = ""] = arg.split("=");
      if (name.startsWith("--")) return name.length > 2 && long.split(" ").some((option) => option.startsWith(name));
      return arg.startsWith("-") && [...short].some((letter) => arg.includes(letter));
    });

const only =
  (allowed: RegExp): Rule =>
  (args) =>
    args.every((arg) => allowed.test(arg));

/**
 * A rule for a wrapper such as `xargs`. It checks only the wrapper's own options; the command it runs is checked apart.
 */
const leading =
  (valued: string, plain: string): Rule =>
  (args) => {
    const { options } = leadingOptions(
      args.map((text) => ({ text, static: true })),
      valued,
    );
    return [...options.keys()].every((name) => names(`${valued} ${plain}`).has(name));
  };

const GIT_READING = names(
  "blame cat-file check-ignore cherry count-objects describe diff diff-tree for-each-ref grep log ls-files ls-tree merge-base name-rev rev-list rev-parse shortlog show show-ref status",
);
/** With one of these, a further word says what to list. Without, it names a branch or tag to make. */
const REF_FILTER = /^(-l|--(list|contains|no-contains|merged|no-merged|points-at))(=|$)/;
const listsRefs: Rule = (args) =>
  args.every(
    (arg) =>
      REF_FILTER.test(arg) ||
      /^(-[rv]+|-n\d*|--(all|remotes|show-current|verbose|no-color)|--(sort|format)=.*)$/s.test(arg) ||
      (!arg.startsWith("-") && args.some((other) => REF_FILTER.test(other))),
  );
const showsOnly = without("", "--output --help");
const verbs =
  (list: string): Rule =>
  ([verb = "", ...rest]) =>
    names(list).has(verb) && showsOnly(rest);

const GIT_LISTING = new Map<string, Rule>([
  ["--version", (args) => args.length === 0],
  ["branch", (args) => listsRefs(args.filter((arg) => !/^-[arv]+$/.test(arg)))],
  [
    "config",
    (args) => {
      const words = args.filter((arg) => !/^--(global|local|system|show-origin|show-scope)$/.test(arg));
      const [first = "", ...rest] = words;
      const reads = /^(--get(-all|-regexp)?|--list|-l|get|list)$/.test(first);
      return reads ? only(/^[^-]/)(rest) : rest.length === 0 && /^\w.*\./.test(first);
    },
  ],
  ["reflog", (args) => showsOnly(args) && !args.some((arg) => /^(expire|delete|drop|write)$/.test(arg))],
  ["remote", (args) => only(/^(-v|--verbose)$/)(args) || verbs("get-url")(args)],
  ["stash", verbs("list show")],
  ["submodule", verbs("status")],
  ["tag", listsRefs],
  ["worktree", verbs("list")],
]);

/** The arguments from the subcommand on. Any option before it but these two could configure a program to run. */
function gitCommand(args: string[]): string[] {
  if (args[0] === "--no-pager") return gitCommand(args.slice(1));
  return args[0] === "-C" ? gitCommand(args.slice(2)) : args;
}

function git(args: string[]): boolean {
  const [command = "", ...rest] = gitCommand(args);
  if (!GIT_READING.has(command)) return GIT_LISTING.get(command)?.(rest) ?? false;
  return without(command === "grep" ? "O" : "", "--output --open-files-in-pager --help")(rest);
}

const condition: Rule = (args) => !args.includes("-v") && !args.includes("-R");

const READING = new Map<string, Rule>([
  ["[", condition],
  ["awk", awkOnlyPrints],
  ["fd", without("xX", "--exec --exec-batch")],
  ["date", only(/^(\+.*|-u|-I\w*)$/)],
  ["file", only(/^([^-]|-[bi]+$)/)],
  ["find", (args) => !args.some((arg) => /^-(delete|fls|fprint|ok)/.test(arg))],
  ["git", git],
  ["printf", ([format = ""]) => !format.startsWith("-v") && !/%[^a-zA-Z%]*[hjlLtz]*n/.test(format)],
  ["rg", without("", "--pre --hostname-bin")],
  ["sed", sedOnlyPrints],
  ["sort", without("o", "--output --compress-program")],
  ["test", condition],
  ["timeout", leading("-s -k", "")],
  ["tree", without("oR", "")],
  // A second operand is the output file.
  ["uniq", (args) => only(/^-[cdiu]+$/)(args.at(-1)?.startsWith("-") ? args : args.slice(0, -1))],
  ["xargs", leading("-d -I -L -n -P", "-0 -r")],
]);

const SCRIPT = "(?:test|lint|check|typecheck|type-check|build)(?::[\\w-]+)?";
/**
 * Commands that test, lint, build or commit, by their first words. They run only the project's own code, which the
 * executor cannot change.
 */
const CHECKING = new RegExp(
  `^(?:${[
    `(?:npm|pnpm|yarn|bun) (?:run )?${SCRIPT}`,
    "(?:npx |bunx |pnpm (?:exec )?|yarn )?(?:vitest|jest|mocha|tsc|eslint|biome (?:check|ci|lint)|playwright test)",
    "(?:uv run |poetry run )?(?:python3? -m )?(?:pytest|unittest|mypy|ruff check)",
    "(?:node --test|deno (?:test|check|lint))",
    "(?:cargo (?:test|check|clippy|build)|go (?:test|vet|build)|dotnet (?:test|build))",
    "(?:make|just|mvn|gradle|\\./mvnw|\\./gradlew) (?:test|check|lint|build|verify)$",
    "git (?:add|commit)",
  ].join("|")})(?: |$)`,
);
/** What makes a checker rewrite files, or run code that is given on its command line. */
const REWRITING =
  /^-(?:[ueo]|-?(?:fix|write|apply|update|unsafe|add-noqa|init|eval|exec|toolexec|vettool|import|require|config|node-options|script-shell|out)[\w-]*)(?:=|$)|:(?:fix|write|update)$/i;

/** A glob that starts with plain text can only become file names, never an option. */
const isPlain = (word: Word): boolean => word.static || /^[\w./~][^$`{\s]*$/.test(word.text);

/** These print a commit, a branch or a folder, and never an option. */
const NAMING =
  /\$\((?:pwd|git (?:merge-base|rev-parse|describe|branch)(?: (?:\w[\w./~^-]*|--(?:show-toplevel|show-current|abbrev-ref|short|tags|abbrev=0)))+)\)/g;
const VERSIONED = names(
  "node npm pnpm yarn bun deno python python3 pip pip3 uv go cargo rustc ruby java gcc make docker",
);

/** A file whose name starts with a dash would be taken for an option. */
const hasOnlyPlainNames = (cwd: string | undefined): boolean =>
  attempt(() => cwd !== undefined && !readdirSync(cwd).some((name) => name.startsWith("-"))) ?? false;

function printsOnlyPaths({ program, argv }: SimpleCommand): boolean {
  const args = argv.slice(1).map(({ text }) => text);
  if (program === "find") return !args.some((arg) => /^-(printf|ls|exec)/.test(arg));
  if (program === "git") return args[0] === "ls-files";
  return (program === "rg" || program === "grep") && args.some((arg) => /^(-r?l|--files)$/.test(arg));
}

/** `script` holds all commands of the line, among them the one that feeds an `xargs`. */
export function isReadingCommand(command: SimpleCommand, script: readonly SimpleCommand[]): boolean {
  const { argv, cwd, wrapper } = command;
  const [program, ...args] = argv;
  const name = program?.text ?? "";
  if (HARMLESS.has(name)) return true;
  if (VERSIONED.has(name) && args.length === 1 && args[0]?.text === (name === "go" ? "version" : "--version"))
    return true;
  const feeder = wrapper?.program === "xargs" ? script[script.indexOf(wrapper) - 1] : undefined;
  const fedPaths = feeder?.pipeline !== undefined && feeder.pipeline === command.pipeline && printsOnlyPaths(feeder);
  const becomesPaths = (word: Word): boolean => /^\*[\w./*-]*\w$/.test(word.text) || (fedPaths && word === FROM_INPUT);
  // An argument that is unknown until it runs could be an option. `find`'s `{}` is safe, since it becomes a path. For
  // `uniq` even a plain glob is unsafe: a second match would be its output file.
  const known = args.every((word) =>
    name === "uniq"
      ? word.static
      : isPlain(word) ||
        (name === "find" && word.text === "{}") ||
        (name === "git" && isPlain({ ...word, text: word.text.replace(NAMING, "x") })) ||
        (name !== "awk" && becomesPaths(word) && hasOnlyPlainNames(cwd)),
  );
  return known && (READING.get(name)?.(args.map(({ text }) => text)) ?? false);
}

/** `extra` is `delegation.allowed_commands`: a command that starts with the words of one of them is allowed. */
export function isCheckingCommand(argv: readonly Word[], extra: readonly string[]): boolean {
  const words = argv.map(({ text }) => text);
  if (extra.some((command) => command.split(/\s+/).every((word, at) => words[at] === word))) return true;
  if (!CHECKING.test(words.map((word) => word.replaceAll(" ", "_")).join(" "))) return false;
  return words[0] === "git" || argv.every((word) => isPlain(word) && !REWRITING.test(word.text));
}
