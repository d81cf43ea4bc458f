// The files that a script changes, as far as its commands say so. What a program does on its own is not seen.
import { existsSync, statSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { attempt } from "../system/errors.js";
import type { Expander } from "./expand.js";
import { filesListedBy } from "./found-files.js";
import { parseShell, type ShellScript, type SimpleCommand, type Word } from "./parse.js";
import { programName } from "./runners.js";
import { among, leadingOptions } from "./wrappers.js";

export interface Written {
  /** Absolute. */
  path: string;
  /** All that is below it changes too, as with `rm -r`. */
  withContents?: boolean;
}

/** A command's arguments, with options in any place, as GNU programs take them. */
interface Arguments {
  operands: Word[];
  has(names: string): boolean;
  values(names: string): Word[];
}

function argumentsOf(words: readonly Word[], valued: string): Arguments {
  const options: [string, Word | undefined][] = [];
  const operands: Word[] = [];
  for (let at = 0; at < words.length; at++) {
    const word = words[at] as Word;
    if (word.text === "--") {
      for (const operand of words.slice(at + 1)) operands.push(operand);
      break;
    }
    if (!/^-./.test(word.text)) operands.push(word);
    else {
      // The stand-in is no option, so it is left over unless this option takes the next word.
      const read = leadingOptions([word, NEXT], valued);
      const next = read.rest.length === 0 ? words[++at] : undefined;
      for (const [name, value] of read.options) options.push([name, value === NEXT ? next : value]);
    }
  }
  return {
    operands,
    has: (names) => options.some(([name]) => among(names, name)),
    values: (names) => options.flatMap(([name, value]) => (among(names, name) && value) || []),
  };
}
const NEXT: Word = { text: "", static: true };

interface Writer {
  valued?: string;
  writes(args: Arguments): Word[];
  /** Whether a folder among them changes with all that is in it. */
  deep?(args: Arguments): boolean;
}

const all: Writer["writes"] = ({ operands }) => operands;
const recursive: Writer["deep"] = ({ has }) => has("-r -R --recursive");
const output = (names: string, valued = ""): Writer => ({
  valued: `${names} ${valued}`,
  writes: ({ values }) => values(names),
});
const when = (names: string, skipped = 0): Writer => ({
  valued: "--config --ignore-path --ignore-pattern --exclude",
  writes: ({ has, operands }) => (has(names) ? operands.slice(skipped) : []),
});
const unless = (names: string): Writer => ({
  valued: "--config --exclude",
  writes: ({ has, operands }) => (has(names) ? [] : operands),
});
/** Its first operand is the script, unless an option gave that. macOS's `sed -i ''` has an empty one before it. */
const inPlace = (script: string, valued = ""): Writer => ({
  valued: `${script} ${valued}`,
  writes: ({ has, operands }) =>
    has("-i --in-place --inplace") ? operands.filter(({ text }) => text !== "").slice(has(script) ? 0 : 1) : [],
});
const changesMode: Writer = {
  // In `chmod -x FILE` the mode looks like an option.
  writes: ({ has, operands }) => operands.slice(has("-x -w --reference") ? 0 : 1),
  deep: recursive,
};

const WRITERS = new Map<string, Writer>(
  Object.entries<Writer>({
    rm: { writes: all, deep: recursive },
    "rimraf trash del": { writes: all, deep: () => true },
    "rmdir unlink shred tee sponge dos2unix unix2dos ed ex": { writes: all },
    touch: { valued: "-r --reference -d --date -t", writes: all },
    truncate: { valued: "-s --size -r --reference", writes: all },
    "chmod chown chgrp": changesMode,
    "sed gsed": inPlace("-e --expression -f --file"),
    "perl ruby": inPlace("-e -E", "-M -I"),
    "awk gawk": inPlace("-f", "-v -F -i"),
    yq: inPlace("--from-file"),
    sd: { writes: ({ has, operands }) => (has("-p --preview") ? [] : operands.slice(2)) },
    patch: { valued: "-i -p -o", writes: ({ operands, values }) => [...operands.slice(0, 1), ...values("-o")] },
    uniq: { valued: "-f -s -w", writes: ({ operands }) => operands.slice(1) },
    sort: output("-o --output", "-k -t"),
    curl: output("-o --output --output-dir", "-H -d -X -u -A"),
    wget: output("-O --output-document -P --directory-prefix"),
    unzip: output("-d"),
    "gcc clang cc pandoc": output("-o"),
    dd: {
      writes: ({ operands }) =>
        operands.flatMap((word) => (word.text.startsWith("of=") ? { ...word, text: word.text.slice(3) } : [])),
    },
    tar: {
      valued: "-C --directory -f --file",
      writes: ({ has, values, operands }) => {
        if (has("-c --create -r -u")) return values("-f --file");
        return has("-t --list") || /^[a-z]*[ct]/.test(has("-x") ? "" : (operands[0]?.text ?? ""))
          ? []
          : values("-C --directory");
      },
    },
    "gzip gunzip bzip2 xz": unless("-c --stdout -k --keep -l -t"),
    "prettier gofmt goimports shfmt": when("-w --write"),
    "eslint stylelint": when("--fix"),
    biome: when("--write --fix", 1),
    "clang-format": when("-i"),
    "black isort rustfmt": unless("--check --check-only --diff"),
    ruff: {
      valued: "--config --exclude",
      writes: ({ has, operands: [verb, ...files] }) =>
        has("--fix") || (verb?.text === "format" && !has("--check --diff")) ? files : [],
    },
  }).flatMap(([names, writer]) => names.split(" ").map((name) => [name, writer])),
);
const PATCHED_FILE = /^(?:\*\*\* (?:(?:Add|Update|Delete) File|Move to): |(?:\+\+\+|---) [ab]\/)([^\t\n]+)/gm;

const isFolder = (path: string): boolean => attempt(() => statSync(path).isDirectory()) ?? false;

class Writes {
  constructor(
    private readonly script: ShellScript,
    private readonly expander: Expander,
  ) {}

  of(command: SimpleCommand): Written[] {
    const redirected = command.redirections.flatMap(({ writes, target }) => (writes ? target : []));
    return [...this.named(redirected, command), ...this.byProgram(command)];
  }

  private byProgram(command: SimpleCommand): Written[] {
    const program = programName(command.program ?? "");
    const words = command.argv.slice(1);
    if (among("cp mv ln install rsync scp", program)) return this.copied(program, words, command);
    if (program === "git") return this.git(words, command);
    if (program === "mkdir")
      return this.named(argumentsOf(words, "-m").operands, command).filter(({ path }) => !existsSync(path));
    if (program === "find" && words.some(({ text }) => text === "-delete"))
      return filesListedBy(command, this.expander).map((path) => ({ path }));
    const patched = /^(?:apply_?)?patch$/.test(program) ? this.patched(command) : [];
    const writer = WRITERS.get(program);
    if (!writer) return patched;
    // What is joined to `-i` is the ending of a backup, not more options.
    const plain = /^(?:g?sed|perl|ruby)$/.test(program)
      ? words.map((word) => ({ ...word, text: word.text.replace(/^(-[0-9a-df-zE]*?i).*/s, "$1") }))
      : words;
    const args = argumentsOf(plain, writer.valued ?? "");
    return [...patched, ...this.named(writer.writes(args), command, writer.deep?.(args))];
  }

  private named(words: readonly Word[], command: SimpleCommand, withContents = false, folder?: string): Written[] {
    return words.flatMap((word) => {
      const listed = word.static ? undefined : this.listed(word, command);
      // A path that ends in a slash is where `find` starts, which need not be among what it finds.
      if (listed) return listed.map((path) => ({ path, withContents: withContents && !path.endsWith("/") }));
      return this.expander.paths(word, command, folder).map((path) => ({ path, withContents }));
    });
  }

  /** The files behind a word that another command fills in: `{}`, `$(find …)`, or the variable of `while read`. */
  private listed(word: Word, command: SimpleCommand): string[] | undefined {
    const [text = ""] = this.expander.texts(word, command);
    const inner = /^(?:\$\((.*)\)|`(.*)`)$/s.exec(text)?.slice(1).join("");
    const from = (lister?: SimpleCommand): string[] => (lister ? filesListedBy(lister, this.expander) : []);
    if (inner) {
      const { commands } = parseShell(inner, this.expander.folderOf(command));
      return from(commands.length === 1 ? commands[0] : undefined);
    }
    if (!/^(?:\{\}|%|\$\{?\w+\}?)$/.test(text)) return undefined;
    let runner = command.wrapper;
    while (runner && !among("find xargs parallel", runner.program ?? "")) runner = runner.wrapper;
    if (runner?.program === "find") return from(runner);
    const stages = this.script.commands.filter(({ pipeline }) => pipeline && pipeline === command.pipeline);
    const reader = runner ?? stages.find(({ program }) => program === "read");
    const before = stages.slice(0, reader ? Math.max(0, stages.indexOf(reader)) : 0);
    // After a filter such as `grep -v` it is unknown what is left.
    return from(before.findLast(({ program }) => !among("sort uniq head tail", program ?? "")));
  }

  private copied(program: string, words: readonly Word[], command: SimpleCommand, folder?: string): Written[] {
    const valued = program === "rsync" ? "-e --exclude --include" : "-t --target-directory -m -o -g -S";
    const { operands, values, has } = argumentsOf(words, valued);
    const [given] = values("-t --target-directory");
    const target = given ?? operands.at(-1);
    if (!target || has("--dry-run")) return [];
    const sources = this.named(given ? operands : operands.slice(0, -1), command, true, folder);
    const arrivals = this.named([target], command, false, folder).flatMap(({ path: to }): Written[] => {
      const into = !has("-T") && (given !== undefined || to.endsWith("/") || sources.length > 1 || isFolder(to));
      if (sources.length === 0) return [{ path: to }];
      return sources.flatMap(({ path: from }) => {
        const onlyContents = from.endsWith("/.") || (program === "rsync" && from.endsWith("/"));
        const path = into && !onlyContents ? join(to, basename(from)) : to;
        const top = resolve(from);
        const below = program === "ln" ? [] : this.expander.below(top);
        return [
          { path, withContents: has("--delete") },
          ...below.map((entry) => ({ path: join(path, relative(top, entry.path)) })),
        ];
      });
    });
    return program === "mv" ? [...sources, ...arrivals] : arrivals;
  }

  private git(words: readonly Word[], command: SimpleCommand): Written[] {
    const { options, rest } = leadingOptions(words, "-C -c --git-dir --work-tree");
    const moved = options.get("-C");
    const folder = (moved && this.expander.paths(moved, command)[0]) ?? this.expander.folderOf(command);
    const [verb, ...tail] = rest;
    const { operands, has } = argumentsOf(tail, "-b -B -s --source -e --exclude");
    if (has("--cached -n --dry-run --check --stat")) return [];
    // Git matches globs itself, also quoted ones. Like a change of branch, `.` restores only what differs.
    const specs = operands.filter(({ text }) => text !== ".").map((word) => ({ ...word, static: false }));
    const named = (given = specs): Written[] => this.named(given, command, true, folder);
    switch (verb?.text) {
      case "mv":
        return this.copied("mv", tail, command, folder);
      case "apply":
        return this.patched(command, folder);
      case "rm":
        return named(operands.map((word) => ({ ...word, static: false })));
      case "clean":
        return named();
      case "restore":
        return has("-S --staged") && !has("-W --worktree") ? [] : named();
      case "checkout": {
        const dashes = tail.findIndex(({ text }) => text === "--");
        if (dashes >= 0)
          return named(specs.filter(({ text }) => tail.slice(dashes).some((word) => word.text === text)));
        return named().filter(({ path }) => existsSync(path));
      }
      default:
        return [];
    }
  }

  /** The files of a patch that is written out in the command. */
  private patched(command: SimpleCommand, folder?: string): Written[] {
    const stages = command.pipeline ? this.script.commands.filter(({ pipeline }) => pipeline === command.pipeline) : [];
    const names = [command, ...stages]
      .flatMap(({ argv, redirections }) => [...argv, ...redirections.map(({ target }) => target)])
      .flatMap(({ text }) => [...text.matchAll(PATCHED_FILE)])
      .map(([, name = ""]) => ({ text: name.trim(), static: true }));
    return this.named(names, command, false, folder);
  }
}

export function filesWrittenBy(script: ShellScript, expander: Expander): Written[] {
  const writes = new Writes(script, expander);
  return script.commands.flatMap((command) => writes.of(command));
}
