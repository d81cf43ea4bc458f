// The programs that a restricted role may run. Whatever is not listed is refused.
import type { Word } from "../../shell/parse.js";
import { leadingOptions } from "../../shell/wrappers.js";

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

const SED_ADDRESS = String.raw`(?:\d+|\$|/[^/\\[\n]*/)`;
const SED_PRINT = String.raw`${SED_ADDRESS}(?:,(?:${SED_ADDRESS}|\+\d+))?[pq]`;
const SED_SCRIPT = new RegExp(`^${SED_PRINT}(?:; ?${SED_PRINT})*$`);

function sed(args: string[]): boolean {
  const [script = "", ...files] = args.filter((arg) => !/^-[nE]+$/.test(arg));
  return SED_SCRIPT.test(script) && only(/^[^-]/)(files);
}

const GIT_READING = names(
  "blame cat-file check-ignore describe diff grep log ls-files ls-tree merge-base rev-list rev-parse shortlog show show-ref status",
);
const GIT_LISTING = new Map<string, Rule>([
  ["branch", only(/^(-[arv]+|--(all|list|remotes|show-current))$/)],
  ["remote", only(/^-v$/)],
  ["stash", (args) => args.join(" ") === "list"],
  ["tag", only(/^(-l|--list)$/)],
  ["worktree", (args) => args.join(" ") === "list"],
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
  ["date", only(/^(\+.*|-u|-I\w*)$/)],
  ["file", only(/^([^-]|-[bi]+$)/)],
  ["find", (args) => !args.some((arg) => /^-(delete|fls|fprint|ok)/.test(arg))],
  ["git", git],
  ["printf", ([format = ""]) => !format.startsWith("-v") && !/%[^a-zA-Z%]*[hjlLtz]*n/.test(format)],
  ["rg", without("", "--pre --hostname-bin")],
  ["sed", sed],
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

export function isReadingCommand([program, ...args]: readonly Word[]): boolean {
  const name = program?.text ?? "";
  if (HARMLESS.has(name)) return true;
  // An argument that is unknown until it runs could be an option. `find`'s `{}` is safe, since it becomes a path. For
  // `uniq` even a plain glob is unsafe: a second match would be its output file.
  const known = args.every((word) =>
    name === "uniq" ? word.static : isPlain(word) || (name === "find" && word.text === "{}"),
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
