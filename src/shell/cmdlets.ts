// PowerShell's commands as the POSIX ones that do the same, so that a rule about either covers both.
import type { Word } from "./parse.js";

export interface Argument extends Word {
  /** A comma joins it to the one before. */
  listed?: boolean;
  quoted?: boolean;
}

/** A command's arguments by parameter. A switch has none. */
type Bound = Map<string, Word[]>;

interface Cmdlet {
  /** Its name, then its aliases. */
  names: string;
  /** The parameters that take a value without being named, in their order. */
  positional: string;
  posix(bound: Bound): (string | Word)[];
}

const VALUED =
  "path literalpath filepath destination newname name value itemtype type filter include exclude encoding inputobject " +
  "argumentlist args workingdirectory windowstyle verb uri outfile method headers body totalcount tail first pattern " +
  "context depth childpath command destinationpath erroraction ea warningaction width delimiter";
const PARAMETERS = ["recurse", "force", ...VALUED.split(" "), "whatif", "append"];
const SAME = new Map(
  Object.entries({ literalpath: "path", filepath: "path", args: "argumentlist", type: "itemtype", rf: "recurse" }),
);
/** The switches of cmd's `del`, `rd`, `copy` and `cd`. */
const CMD_SWITCH = /^\/[sqfyd]$/i;

const MAX_FILTERED = 1000;

/** A variable, written as Bash does. `_` stands for any value that is known only when the script runs. */
export const variable = (name: string): Word => ({ text: `\${${name}}`, static: false });
const plain = (text: string): Word => ({ text, static: true });
const all = (bound: Bound, name = "path"): Word[] => bound.get(name) ?? [];
const flag = (bound: Bound, name: string, option: string): string[] => (bound.has(name) ? [option] : []);
const pathOf = (parts: Word[]): Word => ({
  text: parts.map(({ text }) => text).join("/"),
  static: parts.every((part) => part.static),
});
const writes = (bound: Bound): (string | Word)[] => ["tee", ...flag(bound, "append", "-a"), ...all(bound)];
const copies = (program: string): Cmdlet["posix"] => {
  return (bound) => [program, ...flag(bound, "recurse", "-r"), ...all(bound), ...(bound.get("destination") ?? ["."])];
};

/** The paths that `-Filter` and `-Include` leave of what is in the folders. */
function filtered(bound: Bound, folders: Word[]): Word[] {
  const names = [...all(bound, "filter"), ...all(bound, "include")];
  const depth = bound.has("recurse") ? [plain("**")] : [];
  if (folders.length * names.length > MAX_FILTERED) return folders;
  return folders.flatMap((folder) => names.map((name) => pathOf([folder, ...depth, name])));
}

const CMDLETS: Cmdlet[] = [
  {
    names: "remove-item ri rm rmdir rd del erase",
    positional: "path",
    posix(bound) {
      const some = filtered(bound, all(bound));
      return ["rm", ...flag(bound, "recurse", "-r"), ...flag(bound, "force", "-f"), ...(some[0] ? some : all(bound))];
    },
  },
  { names: "copy-item cpi cp copy", positional: "path destination", posix: copies("cp") },
  { names: "move-item mi mv move", positional: "path destination", posix: copies("mv") },
  {
    names: "rename-item rni ren",
    positional: "path newname",
    posix(bound) {
      const [from = plain("")] = all(bound);
      const folder = from.text.replace(/[^/]*$/, "");
      return ["mv", from, ...all(bound, "newname").map((name) => ({ ...name, text: folder + name.text }))];
    },
  },
  {
    names: "new-item ni",
    positional: "path",
    posix(bound) {
      const paths = bound.has("name") ? [pathOf([...all(bound), ...all(bound, "name")])] : all(bound);
      return [/^d/i.test(all(bound, "itemtype")[0]?.text ?? "") ? "mkdir" : "touch", ...paths];
    },
  },
  { names: "mkdir md", positional: "path", posix: (bound) => ["mkdir", ...all(bound)] },
  { names: "set-content clear-content clc", positional: "path value", posix: writes },
  { names: "add-content ac", positional: "path value", posix: (bound) => ["tee", "-a", ...all(bound)] },
  { names: "out-file tee-object tee export-csv export-clixml", positional: "path encoding", posix: writes },
  { names: "get-content gc cat type", positional: "path", posix: (bound) => ["cat", ...all(bound)] },
  { names: "set-location sl cd chdir", positional: "path", posix: (bound) => ["cd", ...all(bound)] },
  { names: "push-location pushd", positional: "path", posix: (bound) => ["pushd", ...all(bound)] },
  { names: "pop-location popd", positional: "path", posix: () => ["popd"] },
  { names: "write-output write echo", positional: "value", posix: (bound) => ["echo", ...all(bound, "value")] },
  {
    names: "expand-archive",
    positional: "path destinationpath",
    posix: (bound) => ["unzip", ...all(bound), "-d", ...all(bound, "destinationpath")],
  },
  {
    names: "invoke-webrequest iwr invoke-restmethod irm",
    positional: "uri",
    posix: (bound) => [
      ...["curl", ...all(bound, "uri")],
      ...all(bound, "outfile").flatMap((file) => ["-o", file]),
      ...all(bound, "method").flatMap(({ text }) => ["-X", text.toUpperCase()]),
    ],
  },
  {
    names: "invoke-expression iex",
    positional: "command",
    // Without a command of its own it is a shell at the end of a pipe, as in `curl … | sh`.
    posix(bound) {
      const script = bound.get("command") ?? all(bound).filter((word) => word.static);
      return script[0] ? ["pwsh", "-c", ...script] : ["sh"];
    },
  },
  {
    names: "start-process saps start",
    positional: "path argumentlist",
    posix: (bound) => [
      ...all(bound).map(programOf),
      ...all(bound, "argumentlist").flatMap((word) => word.text.split(" ").map((text) => ({ ...word, text }))),
    ],
  },
];
const BY_NAME = new Map(CMDLETS.flatMap((cmdlet) => cmdlet.names.split(" ").map((name) => [name, cmdlet])));

/** Windows ignores a program's case and its ending. A path keeps its own, since a rule may name the file. */
function programOf(word: Word): Word {
  const isPath = word.text.includes("/") && !/\.(?:exe|cmd)$/i.test(word.text);
  if (!word.static || isPath) return word;
  return plain(word.text.toLowerCase().replace(/\.(?:exe|cmd|ps1)$/, ""));
}

/** A parameter may be cut to any prefix, and given as `-Name value` or `-Name:value`. */
function bind(args: readonly Argument[], positional: string): Bound {
  const bound: Bound = new Map();
  const loose: Word[][] = [];
  let [list, awaited]: [Word[], boolean] = [[], false];
  for (const word of args) {
    const [, typed, value] = (!word.quoted && /^--?([a-z]+)(?::(.*))?$/i.exec(word.text)) || [];
    if (typed) {
      const name = PARAMETERS.find((each) => each.startsWith(typed.toLowerCase())) ?? typed.toLowerCase();
      list = value ? [{ ...word, text: value }] : [];
      if (value !== variable("false").text) bound.set(SAME.get(name) ?? name, list);
      if (name === "rf") bound.set("force", []);
      awaited = !value && VALUED.split(" ").includes(name);
    } else if (CMD_SWITCH.test(word.text)) bound.set(/s/i.test(word.text) ? "recurse" : "force", []);
    else {
      if (!awaited && !word.listed) {
        list = [];
        loose.push(list);
      }
      list.push(word);
      awaited = false;
    }
  }
  const open = positional.split(" ").filter((name) => !bound.has(name));
  for (const [at, name] of open.entries())
    if (loose[at]) bound.set(name, at === open.length - 1 ? loose.slice(at).flat() : loose[at]);
  return bound;
}

/** What a command gives to the next in a pipe, or in place of its brackets, where its words tell. */
export function resultOf([name, ...args]: readonly Argument[], piped: readonly Word[]): Word[] {
  const is = (names: string): boolean => names.split(" ").includes(name?.text.toLowerCase() ?? "");
  if (is("get-location gl pwd")) return [variable("PWD")];
  if (is("sort-object sort")) return [...piped];
  if (is("resolve-path rvpa get-item gi convert-path")) return all(bind(args, "path"));
  if (is("join-path")) {
    const bound = bind(args, "path childpath");
    return [pathOf([...all(bound), ...all(bound, "childpath")])];
  }
  if (!is("get-childitem gci ls dir")) return [variable("_")];
  const bound = bind(args, "path filter");
  const paths = bound.get("path") ?? [plain(".")];
  if (bound.has("filter") || bound.has("include")) return filtered(bound, paths);
  return paths.map((path) => (path.text.includes("*") ? path : pathOf([path, plain("*")])));
}

const DOTNET_CALL = /^\[(?:system\.)?io\.(?:file|directory)\]::(\w+)$/i;

function dotnetCall(method: string, args: readonly Word[]): (string | Word)[] {
  if (/^(?:write|append|create)/.test(method)) return ["tee", ...args.slice(0, 1)];
  if (method === "delete") return ["rm", "-r", ...args.slice(0, 1)];
  if (method === "move" || method === "copy") return [method === "move" ? "mv" : "cp", ...args.slice(0, 2)];
  return [];
}

function translated([name, ...args]: readonly Argument[], piped: readonly Word[]): (string | Word)[] {
  if (!name) return [];
  const method = DOTNET_CALL.exec(name.text)?.[1];
  if (method) return dotnetCall(method.toLowerCase(), args);
  const cmdlet = BY_NAME.get(name.text.toLowerCase());
  if (cmdlet) {
    const bound = bind(args, cmdlet.positional);
    if (!bound.has("path") && piped.length > 0) bound.set("path", [...piped]);
    return bound.has("whatif") ? [] : cmdlet.posix(bound);
  }
  // The parameters of another cmdlet are words, which must not be read as letters that were joined.
  const hasWordOptions = /^[A-Z][a-z]+-[A-Z]\w+$/.test(name.text);
  const words: Word[] = [programOf(name)];
  for (const { text, listed, ...word } of args) {
    const before = listed && !word.quoted && words.length > 1 ? words.pop() : undefined;
    if (before) words.push({ text: `${before.text},${text}`, static: before.static && word.static });
    else if (text !== "--%")
      words.push({ ...word, text: hasWordOptions && /^-\w+$/.test(text) ? `-${text.toLowerCase()}` : text });
  }
  return words;
}

/** `piped` is what the command before it in a pipe gives. Empty for a command that does nothing. */
export const asPosix = (words: readonly Argument[], piped: readonly Word[]): Word[] =>
  translated(words, piped).map((word) => (typeof word === "string" ? plain(word) : word));
