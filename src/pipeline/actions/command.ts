import { ACTION_LIMITS, type CommandAction } from "../../model/action.js";
import type { SimpleCommand } from "../../shell/parse.js";
import { clipBytes } from "../../text/clip.js";
import { errorLines, statesError } from "../../text/error-lines.js";
import { redact } from "../../text/redact.js";
import type { ToolResult } from "../events.js";

const HERE_DOCUMENT = /(?<!<)(<<-?[ \t]*\\?(["']?)([\w.-]+)\2[^\n]*\n)[\s\S]*?(?:^\t*(\3)(?![\w.-])|$(?![\s\S]))/gm;
const QUOTED = /"(?:\\[\s\S]|[^"\\])*"|'[^']*'/g;
/** `echo` or `printf` with its words, and then, if they go into a file, how. */
const PRINTED = new RegExp(
  String.raw`\b(echo|printf)[ \t](?:${QUOTED.source}|\\[\s\S]|[^|;&<>\n'"\\])*(>>?(?![>&]|\s*/dev/)|\|\s*(?:sudo )?tee\b)?`,
  "g",
);
const HERE_STRING = new RegExp(String.raw`<<<\s*(?:${QUOTED.source})`, "g");
/** A quoted text with more lines is a script or a file's content, and only its start is kept. */
const MAX_QUOTED_LINES = 4;

/** Programs whose output is the text of files, or of the history: an error in it did not happen now. */
const VIEWERS = new Set(
  "cat tac head tail sed nl awk bat less more grep egrep rg ag jq yq diff find ls tree wc sort uniq cut tr xargs cd pwd echo printf true".split(
    " ",
  ),
);
const NAMERS = /^(?:find|ls|tree|wc|cd|pwd|echo|printf|true)$/;
const READERS = new Set([...VIEWERS, "xxd", "od", "strings", "base64", "zcat"].filter((name) => !NAMERS.test(name)));
const GIT_VIEWERS = new Set("diff log show blame grep status cat-file".split(" "));
/** Most lines that fail start like this, and need no parsing to tell that they do more than view. */
const RUNS_CODE = /^(?:cd [\w./-]+ && )?(?:python[\d.]*|pytest|node|npm|pnpm|yarn|cargo|go|make) /;
const COMMIT_MADE = /^\[[^\]\n]{1,300} ([0-9a-f]{7,64})\] (.*)$/gm;

/** Gives the parts of a command line. Most lines are recorded without being parsed. */
type Parse = () => readonly SimpleCommand[];

/** The words after `git` and its own options: the subcommand and its arguments. */
export function gitWords({ program, argv }: SimpleCommand): SimpleCommand["argv"] {
  if (program !== "git") return [];
  const isOwn = (index: number): boolean =>
    argv[index]?.text.startsWith("-") || /^-[cC]$/.test(argv[index - 1]?.text ?? "");
  const start = argv.findIndex((_, index) => index > 0 && !isOwn(index));
  return start < 0 ? [] : argv.slice(start);
}

const subcommandOf = (command: SimpleCommand): string => gitWords(command)[0]?.text ?? "";

/** Whether the output of these commands may hold a file's content. */
export const showsFileText = (commands: readonly SimpleCommand[]): boolean =>
  commands.some((each) => READERS.has(each.program ?? "") || GIT_VIEWERS.has(subcommandOf(each)));

/** The command line without the texts that it feeds to a file or a program. */
function withoutContent(command: string): string {
  return command
    .replace(HERE_DOCUMENT, (whole, opening, _quote, name, closing = "") =>
      // `1 << 2` is no here-document.
      closing || !/^\d/.test(name) ? `${opening}…\n${closing}` : whole,
    )
    .replace(HERE_STRING, "<<< …")
    .replace(PRINTED, (whole, program, into) => (into ? `${program} … ${into}` : whole))
    .replace(QUOTED, (quoted) => {
      const lines = quoted.split("\n");
      const start = lines.slice(0, (lines[0] as string).length > 1 ? 1 : 2).join("\n");
      return lines.length > MAX_QUOTED_LINES ? `${start} …${quoted[0]}` : quoted;
    })
    .trim();
}

function errorsOf(command: string, { output, failed }: ToolResult, parse: Parse): string[] {
  if (!statesError(output, failed)) return [];
  const limits = { failed, count: ACTION_LIMITS.errors, bytes: ACTION_LIMITS.line };
  if (RUNS_CODE.test(command)) return errorLines(output, limits);
  const commands = parse();
  const onlyViews = commands.every((each) => VIEWERS.has(each.program ?? "") || GIT_VIEWERS.has(subcommandOf(each)));
  if (!onlyViews || commands.length === 0) return errorLines(output, limits);
  // What is left are the viewers' own complaints, and the shell's.
  const speakers = new Set(["bash", "/bin/bash", "sh", "zsh", "(eval)", ...commands.map(({ program }) => program)]);
  if (speakers.has("git")) speakers.add("fatal");
  const own = output.split("\n").filter((line) => line.includes(":") && speakers.has(line.slice(0, line.indexOf(":"))));
  return errorLines(own.join("\n"), limits);
}

function commitsOf(output: string, parse: Parse): NonNullable<CommandAction["commits"]> {
  if (output.search(COMMIT_MADE) < 0) return [];
  if (!parse().some((each) => /^(?:commit|cherry-pick|revert|rebase|merge)$/.test(subcommandOf(each)))) return [];
  return [...output.matchAll(COMMIT_MADE)]
    .slice(0, ACTION_LIMITS.commits)
    .map(([, id = "", subject = ""]) => ({ id, subject: clipBytes(redact(subject).trim(), ACTION_LIMITS.line) }));
}

/** A command line, already redacted, and how it ended. */
export function commandAction(command: string, parse: Parse, result: ToolResult): CommandAction {
  const commits = commitsOf(result.output, parse);
  return {
    kind: "command",
    command: clipBytes(withoutContent(command), ACTION_LIMITS.command),
    exit: Number.isSafeInteger(result.exitCode) ? (result.exitCode as number) : null,
    failed: result.failed,
    errors: errorsOf(command, result, parse),
    ...(commits.length > 0 && { commits }),
  };
}
