// Skills and command files as prompt templates: finding one by name, and filling it in.

import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { placeholdersOf, projectFolders, userFolders, withPlaceholders } from "../../config/host-folders.js";
import { isTrusted } from "../../config/trust.js";
import type { HookContext } from "../../pipeline/hook.js";
import { argumentNamesOf, parseFrontMatter } from "../../skills/front-matter.js";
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
  argumentNames: string[];
  /** The first argument is `$0`, as in skills. The hosts' command files differ in this. */
  fromZero: boolean;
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
  const { hosts, paths, root, directory } = context;
  const inProject = (of: typeof hosts): string[] =>
    [...new Set([directory, root])].flatMap((folder) => projectFolders(of, "commands", folder));
  const own = userFolders(hosts, "commands", context);
  const counting = hosts.filter(({ folders }) => folders.argumentsFromZero);
  const fromZero = [...inProject(counting), ...userFolders(counting, "commands", context)];
  const commands = [...inProject(hosts), ...own].flatMap((folder) => {
    const file = commandFile(folder, name);
    const text = file && readUserFile(file);
    if (!file || text === undefined) return [];
    const trusted = own.includes(folder) || isTrusted(paths, root, file, text);
    const { data, body } = parseFrontMatter(text, file);
    return { file, trusted, body, argumentNames: argumentNamesOf(data), fromZero: fromZero.includes(folder) };
  });
  const skills = findSkills(context).skills.filter((skill) => skill.name.toLowerCase() === name);
  const all = [...skills.map((skill) => ({ ...skill, fromZero: true })), ...commands];
  return all.find(({ trusted }) => trusted) ?? all[0];
}

const PLACEHOLDER = new RegExp(
  [
    /!`(?<command>[^`\n]+)`/,
    /(?<=^|\s)@(?<file>[\w./-]*\w)/,
    /(?<!\\)\$ARGUMENTS\[(?<index>\d+)\]/,
    /(?<!\\)\$(?<position>\d+)(?!\w|[.,]\d)/,
    /(?<!\\)\$(?<name>[A-Za-z_]\w*)/,
    /\$\{(?<braced>\w+)\}/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);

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
 * the variable `ARGUMENTS` and as its positional parameters, never as part of its text. Arguments that the template
 * has no place for follow it.
 */
export async function fillTemplate(
  template: Template,
  args: string,
  session: string,
  context: HookContext,
): Promise<string> {
  const { root, directory, env, hosts, signal, runProgram } = context;
  const { argumentNames, fromZero, trusted } = template;
  const words = [...args.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(
    ([word, double, single]) => double ?? single ?? word,
  );
  const values = placeholdersOf(hosts, { project: directory, skill: dirname(template.file), session });
  const first = fromZero ? 0 : 1;

  const argumentFor = ({ index, position, name, braced }: Record<string, string | undefined>): string | undefined => {
    if (index) return words[Number(index)];
    if (position) return words[Number(position) - first] ?? (!fromZero && /^[1-9]$/.test(position) ? "" : undefined);
    if (name === "ARGUMENTS" || braced === "user_message") return args;
    return name && argumentNames.includes(name) ? (words[argumentNames.indexOf(name)] ?? "") : undefined;
  };
  const outputOf = async (command: string): Promise<string> => {
    const script = command.replace(/\$ARGUMENTS\[(\d+)\]/g, (_whole, index) => `\${${Number(index) + first}}`);
    const parameters = fromZero ? [words[0] ?? "", ...words.slice(1)] : ["bash", ...words];
    const { code, failure, stdout, stderr } = await runProgram([bashOf(env), "-c", script, ...parameters], {
      cwd: directory,
      env: { ...env, ...values, ARGUMENTS: args, user_message: args },
      timeoutMs: COMMAND_TIMEOUT_MS,
      signal,
    });
    const output = code === 0 ? stdout : `[the command ${failure ?? `exited with ${code}`}] ${stdout}${stderr}`;
    return clipBytes(output.trimEnd(), MAX_INSERT_BYTES);
  };

  const fills: string[] = [];
  let placed = args === "";
  for (const { 0: whole, groups = {} } of template.body.matchAll(PLACEHOLDER)) {
    const { command, file } = groups;
    const argument = argumentFor(groups);
    placed ||= argument !== undefined;
    if (command) fills.push(trusted ? await outputOf(command) : "[a command that was not run]");
    else if (file) fills.push((trusted && included(file, [directory, root, dirname(template.file)])) || whole);
    else fills.push(argument ?? withPlaceholders(whole, values));
  }
  const filled = template.body.replace(PLACEHOLDER, () => fills.shift() ?? "");
  return placed ? filled : `${filled.trimEnd()}\n\nARGUMENTS: ${args}`;
}
