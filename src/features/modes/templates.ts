// Skills and command files as prompt templates: finding one by name, and filling it in.

import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { projectFolders, userFolders } from "../../config/host-folders.js";
import { isTrusted } from "../../config/trust.js";
import type { HookContext } from "../../pipeline/hook.js";
import { parseFrontMatter } from "../../skills/front-matter.js";
import { findSkills } from "../../skills/skills.js";
import { messageOf } from "../../system/errors.js";
import { readUserFile } from "../../system/files.js";
import { bashOf } from "../../system/process-tree.js";
import { clipBytes } from "../../text/clip.js";

export interface Template {
  file: string;
  body: string;
  /** Only then does it run commands and include files. */
  trusted: boolean;
}

const COMMAND_TIMEOUT_MS = 10_000;
const MAX_INSERT_BYTES = 4000;

/** `git/commit.md` answers to `/git:commit` and to `/commit`. */
function commandFile(folder: string, name: string): string | undefined {
  if (!existsSync(folder) || !statSync(folder).isDirectory()) return undefined;
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).sort();
  const named = (file: string): string => `:${file.toLowerCase().replaceAll(sep, ":")}`;
  const found =
    files.find((file) => named(file) === `:${name}.md`) ?? files.find((file) => named(file).endsWith(`:${name}.md`));
  return found && join(folder, found);
}

/** Skills come first, then the project's commands, then the user's; but nothing untrusted hides what is trusted. */
export function findTemplate(name: string, context: HookContext): Template | undefined {
  const { hosts, paths, root } = context;
  const own = userFolders(hosts, "commands", context);
  const commands = [...projectFolders(hosts, "commands", root), ...own].flatMap((folder) => {
    const file = commandFile(folder, name);
    const text = file && readUserFile(file);
    if (!file || text === undefined) return [];
    const trusted = own.includes(folder) || isTrusted(paths, root, file, text);
    return { file, trusted, body: parseFrontMatter(text, file).body };
  });
  const all = [...findSkills(context).skills.filter((skill) => skill.name.toLowerCase() === name), ...commands];
  return all.find(({ trusted }) => trusted) ?? all[0];
}

const PLACEHOLDER = /!`([^`\n]+)`|(?<=^|\s)@([\w./-]*\w)|\$ARGUMENTS\b|\$\{user_message\}|\$([1-9])(?![\d.,]?\d)/g;

export const hasCommands = ({ body }: Template): boolean => /!`[^`\n]+`/.test(body);

/** A file inside the project or beside the template, by its real path. */
function included(name: string, folders: readonly string[]): string | undefined {
  const file = folders.map((folder) => resolve(folder, name)).find(existsSync);
  const real = file && realpathSync(file);
  if (!real || !statSync(real).isFile()) return undefined;
  if (!folders.some((folder) => real.startsWith(realpathSync(folder) + sep))) return undefined;
  try {
    return `${name}:\n${clipBytes(readUserFile(real) ?? "", MAX_INSERT_BYTES)}\n`;
  } catch (error) {
    return `${name} (${messageOf(error)})`;
  }
}

/**
 * Fills a template in one pass, so nothing that is put in is read again. An embedded command gets the arguments as
 * the variable `ARGUMENTS` and as `$1`, `$2`…, never as part of its text.
 */
export async function fillTemplate(template: Template, args: string, context: HookContext): Promise<string> {
  const { root, env, signal, runProgram } = context;
  const words = [...args.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(
    ([word, double, single]) => double ?? single ?? word,
  );
  const fill = async ([whole, command, file, position]: RegExpMatchArray): Promise<string> => {
    if (position) return words[Number(position) - 1] ?? "";
    if (!command && !file) return args;
    if (!template.trusted) return command ? "[a command that was not run]" : whole;
    if (file) return included(file, [root, dirname(template.file)]) ?? whole;
    const { code, failure, stdout, stderr } = await runProgram([bashOf(env), "-c", command ?? "", "bash", ...words], {
      cwd: root,
      env: { ...env, ARGUMENTS: args, user_message: args },
      timeoutMs: COMMAND_TIMEOUT_MS,
      signal,
    });
    const output = code === 0 ? stdout : `[the command ${failure ?? `exited with ${code}`}] ${stdout}${stderr}`;
    return clipBytes(output.trimEnd(), MAX_INSERT_BYTES);
  };
  const fills: string[] = [];
  for (const match of template.body.matchAll(PLACEHOLDER)) fills.push(await fill(match));
  return template.body.replace(PLACEHOLDER, () => fills.shift() ?? "");
}
