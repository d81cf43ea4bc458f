// What the words of a script will probably become when it runs: variables that it sets, `~`, brace lists and globs.
import { type Dirent, existsSync, readdirSync } from "node:fs";
import { join, parse, resolve, sep } from "node:path";
import { attempt } from "../system/errors.js";
import { pathFrom, withDrive } from "../system/real-path.js";
import { globMatcher } from "../text/glob.js";
import type { ShellScript, SimpleCommand, Word } from "./parse.js";

export interface Surroundings {
  cwd: string;
  root: string;
  home: string;
}

const MAX_WORD_CHARS = 4096;
const MAX_SUBSTITUTIONS = 5000;
/** How many entries of folders one script may have read. The runtime's thread waits for them. */
const MAX_ENTRIES = 20_000;
const VARIABLE = /\$(\w+)|\$\{(\w+)(?::?[-?][^{}]*)?\}|\$\((pwd)\)|`(pwd)`|\$\(git rev-parse --(show-toplevel)\)/g;
const BRACE_LIST = /(?<!\$)\{([^{},]*,[^{}]*)\}/;
/** What is below these belongs to a package manager or a build, whatever its name. */
const NOT_THE_USERS = /(?:^|[\\/])(?:node_modules|\.git|\.?venv|\.tox|__pycache__|\.next|\.cache|target|dist|build)$/;

export class Expander {
  private readonly listings = new Map<string, Dirent[]>();
  private readonly folders = new Map<SimpleCommand, string>();
  private entries = 0;
  private substitutions = 0;

  constructor(
    private readonly script: ShellScript,
    private readonly place: Surroundings,
  ) {
    // Where the parser cannot be sure of a command's folder, the last `cd` is taken to have worked.
    let [current, previous] = [place.cwd, place.cwd];
    for (const command of script.commands) {
      current = command.cwd ?? current;
      this.folders.set(command, current);
      if (!/^(?:cd|pushd|popd)$/.test(command.program ?? "")) continue;
      const word = command.argv.slice(1).find(({ text }) => !/^-./.test(text));
      const back = command.program === "popd" || word?.text === "-";
      const [target = current] = back ? [previous] : word ? this.paths(word, command) : [place.home];
      [current, previous] = [resolve(target), current];
    }
  }

  folderOf(command: SimpleCommand): string {
    return this.folders.get(command) ?? this.place.cwd;
  }

  /** Each text that the word may become before globs are matched. What cannot be known stays as it is written. */
  texts(word: Word, command: SimpleCommand): string[] {
    if (word.static || word.text.length > MAX_WORD_CHARS) return [word.text];
    const texts: string[] = [];
    const waiting = [word.text];
    for (const text of waiting) {
      const next = text.length <= MAX_WORD_CHARS && this.substituted(text, command);
      if (next && this.substitutions < MAX_SUBSTITUTIONS) {
        this.substitutions += next.length;
        waiting.push(...next.slice(0, MAX_SUBSTITUTIONS));
      } else texts.push(text.replace(/^~(?=\/|$)/, () => this.place.home));
    }
    return texts;
  }

  /** The absolute paths that the word names. A glob gives the files that it matches now, and then itself. */
  paths(word: Word, command: SimpleCommand, folder = this.folderOf(command)): string[] {
    return this.texts(word, command).flatMap((text) => {
      if (text === "" || text.length > MAX_WORD_CHARS) return [];
      const found = !word.static && /[*?[]/.test(text) ? this.matching(text, folder) : [];
      return [...found, pathFrom(folder, text)];
    });
  }

  /** What is in a folder and below it, nearest first, as far as the limit allows. `enters` can leave a folder out. */
  below(top: string, enters = (_path: string): boolean => true): { path: string; isFolder: boolean }[] {
    const found: { path: string; isFolder: boolean }[] = [];
    const folders = [top];
    for (const folder of folders) {
      if (NOT_THE_USERS.test(folder)) continue;
      for (const entry of this.list(folder)) {
        const path = join(folder, entry.name);
        found.push({ path, isFolder: entry.isDirectory() });
        if (entry.isDirectory() && enters(path)) folders.push(path);
      }
    }
    return found;
  }

  private substituted(text: string, command: SimpleCommand): string[] | undefined {
    const replaced = (found: RegExpMatchArray, values: string[]): string[] =>
      values.map((value) => text.slice(0, found.index) + value + text.slice((found.index ?? 0) + found[0].length));
    for (const found of text.matchAll(VARIABLE)) {
      const values = this.valuesOf(found.slice(1).join(""), command);
      if (values.length > 0) return replaced(found, values);
    }
    const list = BRACE_LIST.exec(text);
    return list ? replaced(list, (list[1] ?? "").split(",")) : undefined;
  }

  private valuesOf(name: string, command: SimpleCommand): string[] {
    if (name === "PWD" || name === "pwd") return [this.folderOf(command)];
    if (name === "show-toplevel") return [this.place.root];
    const own = new RegExp(`\\$\\{?${name}\\b`);
    const set = (this.script.variables.get(name) ?? []).map(({ text }) => text).filter((text) => !own.test(text));
    return set.length === 0 && name === "HOME" ? [this.place.home] : set;
  }

  private matching(glob: string, folder: string): string[] {
    const { root } = parse(withDrive(glob));
    let paths = [root || folder];
    for (const name of withDrive(glob).slice(root.length).replaceAll(sep, "/").split("/")) {
      if (!/[*?[]/.test(name)) {
        paths = paths.map((path) => join(path, name));
        continue;
      }
      const matches = globMatcher(name);
      const fits = (entry: Dirent): boolean => (name.startsWith(".") || entry.name[0] !== ".") && matches(entry.name);
      paths = paths.flatMap((path) =>
        name === "**"
          ? [path, ...this.below(path).flatMap((entry) => (entry.isFolder ? entry.path : []))]
          : this.list(path).flatMap((entry) => (fits(entry) ? join(path, entry.name) : [])),
      );
    }
    // The names after the last wildcard were taken on trust.
    return paths.filter((path) => existsSync(path));
  }

  private list(folder: string): Dirent[] {
    if (this.entries > MAX_ENTRIES) return [];
    const entries = this.listings.get(folder) ?? attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];
    this.listings.set(folder, entries);
    this.entries += entries.length + 1;
    return entries;
  }
}
