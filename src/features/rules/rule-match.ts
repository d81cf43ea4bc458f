// Whether a tool call breaks a rule. Rules are patterns; nothing in them is run.

import { lstatSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { LRUCache } from "lru-cache";
import type { ToolCall } from "../../pipeline/events.js";
import { commandMatcher } from "../../shell/command-pattern.js";
import type { Expander } from "../../shell/expand.js";
import type { SimpleCommand } from "../../shell/parse.js";
import { unwrap } from "../../shell/wrappers.js";
import type { Written } from "../../shell/written-files.js";
import { attempt } from "../../system/errors.js";
import { folded, ignoresCase } from "../../system/letter-case.js";
import { contains, realPath } from "../../system/real-path.js";
import { type PathPattern, pathPatterns } from "../../text/path-pattern.js";
import { readCall, readScript, scriptOf } from "./call-reading.js";

export interface Pattern {
  path?: string;
  command?: string;
}

const commandMatchers = new LRUCache<string, ReturnType<typeof commandMatcher>>({
  max: 10_000,
  memoMethod: (pattern) => commandMatcher(pattern),
});
const pathMatchers = new LRUCache<string, PathPattern[]>({
  max: 10_000,
  memoMethod: (pattern) => pathPatterns(pattern),
});

/** Each simple command of a script as words, with those that wrappers and runners start. */
export const commandWords = (command: string, cwd: string): string[][] =>
  readScript(command, cwd)
    .commands.map(({ argv }) => argv.map(({ text }) => text))
    .filter((words) => words[0]);

/** Why no rule can be checked against the call, if none can. It must then not run where there are rules. */
export function whyUnreadable(call: ToolCall, cwd: string): string | undefined {
  const { cutShort, problem } = scriptOf(call, cwd);
  return cutShort === "limit" ? problem : undefined;
}

/** Whether the call starts a shell that will run whatever is typed into it later. */
export const opensShell = (call: ToolCall, cwd: string): boolean =>
  scriptOf(call, cwd).commands.some((command) => {
    const { program = "", argv, pipeline } = command;
    for (let each: SimpleCommand | undefined = command; each; each = each.wrapper)
      if (each.program === "tmux" || each.redirections.some(({ operator }) => operator.startsWith("<"))) return false;
    return pipeline === undefined && unwrap(program, argv.slice(1)).some((inner) => "stdin" in inner);
  });

const MAX_MISSING_FOLDERS = 64;

/** As `realPath`, but quick for the many paths that do not exist, and it never throws. */
function real(path: string, missing = 0): string {
  if (missing > MAX_MISSING_FOLDERS) return resolve(path);
  if (attempt(() => lstatSync(path, { throwIfNoEntry: false }))) return attempt(() => realPath(path)) ?? resolve(path);
  return join(real(dirname(path), missing + 1), basename(path));
}

/** Tests patterns against what a call changes. A file counts by the name that it was given and by its real one. */
function changeTest(written: readonly Written[], expander: Expander, root: string, home: string) {
  const spelled = ignoresCase(root) ? folded : (name: string): string => name;
  const named = [...new Map(written.map((each) => [`${each.withContents} ${each.path}`, each])).values()].flatMap(
    ({ path, withContents }) => [...new Set([resolve(path), real(path)])].map((each) => ({ path: each, withContents })),
  );
  const folders = named.flatMap(({ path, withContents }) => (withContents ? path : []));
  const files = [...named, ...folders.flatMap((folder) => expander.below(folder))].map(({ path }) => path);
  const views = new Map<string, { files: string[]; folders: string[] }>();

  const fitsFrom = (top: string, { from, base, matches }: PathPattern): boolean => {
    // Outside the project a rule may name its files by way of a link, such as /tmp on macOS, and the call may not.
    const given = from === "root" ? top : join(top, base);
    const names = (paths: string[]): string[] => {
      const target = real(given);
      const renamed = paths.flatMap((path) =>
        target !== given && contains(target, path) ? join(given, relative(target, path)) : [],
      );
      return [...new Set([top, real(top)])].flatMap((each) =>
        [...paths, ...renamed].map((path) => relative(spelled(each), spelled(path)).replaceAll(sep, "/")),
      );
    };
    const key = given === top ? top : `${top}\0${given}`;
    const view = views.get(key) ?? { files: names(files), folders: names(folders) };
    views.set(key, view);
    // A project's rule is about the project's files, unless it says `../`. One on another drive has no relative name.
    const reaches = (name: string): boolean =>
      name !== "" && !isAbsolute(name) && name.startsWith("../") === base.startsWith("../");
    return (
      view.files.some((name) => reaches(name) && matches(name)) ||
      view.folders.some((name) => base !== "" && (name === "" || `${base}/`.startsWith(`${name}/`)))
    );
  };
  const tops = { root: [root], home: [home], absolute: [root, resolve(root, "/")] };
  const fits = (pattern: PathPattern): boolean =>
    (pattern.drive ? [`${pattern.drive}${sep}`] : tops[pattern.from]).some((top) => fitsFrom(top, pattern));
  return (glob: string): boolean => named.length > 0 && pathMatchers.memo(spelled(glob)).some(fits);
}

/**
 * The first rule that the call breaks. `root` is the folder of the rules' project, and `home` what `~` stands for.
 * With `only`, rules about commands pass over the call's other commands.
 */
export function brokenRule<Rule extends Pattern>(
  rules: readonly Rule[],
  call: ToolCall,
  cwd: string,
  root: string,
  home = homedir(),
  only?: ReadonlySet<SimpleCommand>,
): Rule | undefined {
  if (rules.length === 0) return undefined;
  const { steps, written, expander } = readCall(call, cwd, root, home, only);
  let changes: ReturnType<typeof changeTest> | undefined;
  return rules.find(({ path, command = "" }) => {
    if (path === undefined) return steps.length > 0 && commandMatchers.memo(command)(steps);
    changes ??= changeTest(written(), expander, root, home);
    return changes(path);
  });
}
