// Programs whose job is to run another one, and where in their arguments that one starts.
import type { Word } from "./parse.js";

export type Wrapped =
  /** `folder` is where the wrapper moves first; `null` when that cannot be known. */
  | { argv: Word[]; assignments: Word[]; folder?: Word | null }
  | { script: Word; language?: "powershell" }
  /** A shell that takes its script from standard input. */
  | { stdin: true };

interface Syntax {
  /** Options that take the next word. */
  valued?: string;
  /** Those of them that name the folder to run in. */
  folder?: string;
  /** Options with which nothing is run. */
  inert?: string;
  /** Words between the options and the command. */
  operands?: number;
}

const WRAPPERS = new Map<string, Syntax>(
  Object.entries({
    builtin: {},
    busybox: {},
    caffeinate: { valued: "-t -w" },
    command: { inert: "-v -V" },
    doas: { valued: "-u -C" },
    env: { valued: "-u --unset -C --chdir -S --split-string -a --argv0 -P", folder: "-C --chdir" },
    exec: { valued: "-a" },
    flock: { valued: "-w --timeout -E --conflict-exit-code", operands: 1 },
    ionice: { valued: "-c --class -n --classdata" },
    nice: { valued: "-n --adjustment" },
    nohup: {},
    setsid: {},
    stdbuf: { valued: "-i -o -e --input --output --error" },
    sudo: {
      valued: "-u --user -g --group -h --host -p --prompt -C --close-from -D --chdir -R --chroot -T -U -r -t",
      folder: "-D --chdir",
      inert: "-l --list -e --edit",
    },
    time: { valued: "-f --format -o --output" },
    timeout: { valued: "-s --signal -k --kill-after", operands: 1 },
    watch: { valued: "-n --interval" },
    wsl: { valued: "-d --distribution -u --user --cd", inert: "-l --list" },
    xargs: { valued: "-a --arg-file -d --delimiter -E -I -J -L -n --max-args -P --max-procs -s --max-chars" },
  }),
);
export const SHELLS = new Set(["sh", "bash", "zsh", "dash", "ash", "ksh"]);
const POWERSHELL_VALUED = "executionpolicy ep windowstyle workingdirectory wd inputformat outputformat".split(" ");
const FIND_ACTIONS = new Set(["-exec", "-execdir", "-ok", "-okdir"]);
/** Stands for the arguments that `xargs` adds. */
export const FROM_INPUT: Word = { text: "{}", static: false };

export const among = (names: string | undefined, name: string): boolean => names?.split(" ").includes(name) ?? false;

export function joined(words: readonly Word[]): Word {
  return { text: words.map(({ text }) => text).join(" "), static: words.every((word) => word.static) };
}

/** Reads the options at the start of `args` as getopt does. An option without a value maps to `undefined`. */
export function leadingOptions(
  args: readonly Word[],
  valued = "",
): { options: Map<string, Word | undefined>; rest: Word[] } {
  const options = new Map<string, Word | undefined>();
  let next = 0;
  for (let word = args[next]; word?.text.startsWith("-"); word = args[next]) {
    const { text } = word;
    next++;
    if (text === "--") break;
    if (text.startsWith("--")) {
      const [name = "", ...value] = text.split("=");
      if (value.length > 0) options.set(name, { ...word, text: value.join("=") });
      else options.set(name, among(valued, name) ? args[next++] : undefined);
      continue;
    }
    for (let at = 1; at < text.length; at++) {
      const name = `-${text[at]}`;
      if (among(valued, name)) {
        options.set(name, at + 1 < text.length ? { ...word, text: text.slice(at + 1) } : args[next++]);
        break;
      }
      options.set(name, undefined);
    }
  }
  return { options, rest: args.slice(next) };
}

function shellScript(args: readonly Word[]): Wrapped[] {
  const dashed = args.map((word) =>
    /^\+[a-z]+$/i.test(word.text) ? { ...word, text: `-${word.text.slice(1)}` } : word,
  );
  const { options, rest } = leadingOptions(dashed, "-o -O --rcfile --init-file");
  const [script] = rest;
  if (options.has("-c")) return script ? [{ script }] : [];
  return options.has("--version") || (script && !options.has("-s")) ? [] : [{ stdin: true }];
}

function powershellScript(args: readonly Word[]): Wrapped[] {
  const is = (name: string, { text }: Word): boolean =>
    /^[-/]./.test(text) && name.startsWith(text.slice(1).toLowerCase());
  for (let at = 0, word = args[0]; word; word = args[++at]) {
    const rest = args.slice(at + 1);
    if (is("file", word)) return [{ argv: rest, assignments: [] }];
    if (is("command", word)) return [{ script: joined(rest), language: "powershell" }];
    if ((is("encodedcommand", word) || is("ec", word)) && rest[0]) {
      const text = Buffer.from(rest[0].text, "base64").toString("utf16le");
      return [{ script: { ...rest[0], text }, language: "powershell" }];
    }
    if (POWERSHELL_VALUED.some((name) => is(name, word))) at++;
    else if (!word.text.startsWith("-")) return [{ script: joined([word, ...rest]), language: "powershell" }];
  }
  return [];
}

/** Git Bash needs `//c`, since it takes `/c` for a path. */
function cmdScript(args: readonly Word[]): Wrapped[] {
  const at = args.findIndex(({ text }) => /^\/{1,2}[ck]$/i.test(text));
  return at < 0 ? [] : [{ script: joined(args.slice(at + 1)), language: "powershell" }];
}

const filledIn = (words: readonly Word[], placeholder: string): Word[] =>
  words.map((word) => (word.text.includes(placeholder) ? { ...word, static: false } : word));

function findActions(args: readonly Word[]): Wrapped[] {
  const actions: Wrapped[] = [];
  for (let at = 0; at < args.length; at++) {
    const action = args[at]?.text ?? "";
    if (!FIND_ACTIONS.has(action)) continue;
    const start = at + 1;
    while (at < args.length && args[at]?.text !== ";" && !(args[at]?.text === "+" && args[at - 1]?.text === "{}")) at++;
    const argv = filledIn(args.slice(start, at), "{}");
    actions.push({ argv, assignments: [], folder: action.endsWith("dir") ? null : undefined });
  }
  return actions;
}

/** What `program` runs when it is given `args`: nothing, for most programs. */
export function unwrap(program: string, args: readonly Word[]): Wrapped[] {
  if (SHELLS.has(program)) return shellScript(args);
  if (/^(?:pwsh|powershell)(?:\.exe)?$/i.test(program)) return powershellScript(args);
  if (/^cmd(?:\.exe)?$/i.test(program)) return cmdScript(args);
  if (program === "eval") return [{ script: joined(args) }];
  if (program === "trap") return args.slice(0, -1).flatMap((script, at) => (at === 0 ? [{ script }] : []));
  if (program === "find") return findActions(args);
  const syntax = WRAPPERS.get(program);
  if (!syntax) return [];

  const { options, rest } = leadingOptions(args, syntax.valued);
  if ([...options.keys()].some((name) => among(syntax.inert, name))) return [];
  const words = rest.slice(syntax.operands ?? 0);
  const split = program === "env" ? (options.get("-S") ?? options.get("--split-string")) : undefined;
  if (split) return [{ script: joined([split, ...words]) }];
  if (program === "watch") return [{ script: joined(words) }];
  if (program === "flock" && words[0]?.text === "-c") return shellScript(words);

  const start = words.findIndex(({ text }) => !/^\w+=/.test(text));
  if (start < 0) return [];
  let argv = words.slice(start);
  if (program === "xargs") {
    const placeholder = (options.get("-I") ?? options.get("-J") ?? options.get("--replace"))?.text;
    argv = placeholder ? filledIn(argv, placeholder) : [...filledIn(argv, "{}"), FROM_INPUT];
  }
  const folder = [...options].find(([name]) => among(syntax.folder, name))?.[1];
  return [{ argv, assignments: words.slice(0, start), folder }];
}
