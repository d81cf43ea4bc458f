import { existsSync, readdirSync, realpathSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { type HostFiles, type Place, projectFolders, userFolders } from "../config/host-folders.js";
import { resolvePaths } from "../config/paths.js";
import { isTrusted } from "../config/trust.js";
import { attempt, CortexError, codeOf, messageOf } from "../system/errors.js";
import { isRecord, parseJsonc, readUserFile } from "../system/files.js";
import { argumentNamesOf, parseFrontMatter } from "./front-matter.js";

export interface Skill {
  name: string;
  description: string;
  /** The instructions, without the front matter. */
  body: string;
  /** Its `SKILL.md`. */
  file: string;
  origin: "user" | "project";
  /** A user's skill always is; a project's once `cortex trust` has approved its present files. */
  trusted: boolean;
  /** `disable-model-invocation`: only a person may invoke it. */
  userOnly: boolean;
  /** The front matter's `arguments`: names for the words after the skill's name. */
  argumentNames: string[];
  /** Its MCP servers by name, as written: neither checked nor expanded. */
  servers: Record<string, unknown>;
  /** Where they are declared: `mcp.json` beside the skill if there is one, else `file`. */
  serversFile: string;
}

export interface FoundSkills {
  /** By name, each name once. */
  skills: Skill[];
  /** What could not be read, each with its file. */
  problems: string[];
}

/** Skills may be grouped in folders. These limits also end a loop of symbolic links. */
const MAX_DEPTH = 4;
const MAX_FOLDERS = 2000;

/** The folder that belongs to no one host. */
const SHARED = ".agents/skills";

/** Lowest priority first. */
const foldersOfProject = (root: string, hosts: readonly HostFiles[]): string[] =>
  [...projectFolders(hosts, "skills", root), join(root, SHARED)].reverse();

function subfolders(folder: string, problems: string[]): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter((entry) => !entry.isFile() && !entry.name.startsWith(".") && entry.name !== "node_modules")
      .map((entry) => join(folder, entry.name))
      .sort();
  } catch (error) {
    if (codeOf(error) !== "ENOENT" && codeOf(error) !== "ENOTDIR") problems.push(messageOf(error));
    return [];
  }
}

function skillFiles(top: string, problems: string[]): string[] {
  const files: string[] = [];
  let level = subfolders(top, problems);
  for (let depth = 0; depth < MAX_DEPTH; depth++) {
    if (level.length > MAX_FOLDERS) problems.push(`${top} has more than ${MAX_FOLDERS} folders; the rest is ignored`);
    level = level.slice(0, MAX_FOLDERS).flatMap((folder) => {
      const file = join(folder, "SKILL.md");
      if (!existsSync(file)) return subfolders(folder, problems);
      files.push(file);
      return [];
    });
  }
  return files;
}

const serversFileOf = (skillFile: string): string => join(dirname(skillFile), "mcp.json");

/** Every file of the project's skills that `cortex trust` approves. */
export function projectSkillFiles(root: string, hosts: readonly HostFiles[]): string[] {
  return foldersOfProject(root, hosts)
    .flatMap((folder) => skillFiles(folder, []))
    .flatMap((file) => [file, serversFileOf(file)].filter(existsSync));
}

function readSkill(file: string, origin: Skill["origin"], approved: (file: string, text: string) => boolean): Skill {
  const text = readUserFile(file) ?? "";
  const { data, body } = parseFrontMatter(text, file, { keepSpelling: true });
  const jsonFile = serversFileOf(file);
  const json = readUserFile(jsonFile);
  const serversFile = json === undefined ? file : jsonFile;
  const declared = (json === undefined ? data.mcp : parseJsonc(json, jsonFile)) ?? {};
  const servers = isRecord(declared) ? (declared.mcpServers ?? declared) : declared;
  if (!isRecord(servers)) throw new CortexError("config", `${serversFile}: MCP servers must be listed by name`);
  const line = (value: unknown): string => (typeof value === "string" ? value.replace(/\s+/g, " ").trim() : "");
  return {
    name: line(data.name) || basename(dirname(file)),
    description: line(data.description),
    body,
    file,
    origin,
    trusted: approved(file, text) && (json === undefined || approved(jsonFile, json)),
    userOnly: /^(true|yes|on|1)$/i.test(String(data["disable-model-invocation"]).trim()),
    argumentNames: argumentNamesOf(data),
    servers,
    serversFile,
  };
}

/** The skill whose servers stand in `serversFile`, as it is now and untrusted. Nothing if it cannot be read. */
export const skillBeside = (serversFile: string): Skill | undefined =>
  attempt(() => readSkill(join(dirname(serversFile), "SKILL.md"), "project", () => false));

/**
 * Reads the skills of the user and of the project at `root`, from every host's folders.
 * A project's skill replaces the user's of the same name only once it is trusted. Starts and expands nothing.
 */
export function findSkills({ env, root, hosts }: Omit<Place, "paths"> & { hosts: readonly HostFiles[] }): FoundSkills {
  const paths = resolvePaths(env);
  const user = [...userFolders(hosts, "skills", { env, paths, root }), join(paths.userHome, SHARED)].reverse();
  const byName = new Map<string, Skill>();
  const problems: string[] = [];
  for (const folder of new Set([...user, ...foldersOfProject(root, hosts)])) {
    const origin = user.includes(folder) ? "user" : "project";
    for (const file of skillFiles(folder, problems)) {
      try {
        const skill = readSkill(file, origin, (path, text) => origin === "user" || isTrusted(paths, root, path, text));
        // A link could pass off any of the user's files as instructions.
        if (!skill.trusted && !realpathSync(file).startsWith(join(realpathSync(root), sep))) {
          problems.push(`${file} links out of the project; it is ignored until you run "cortex trust"`);
        } else if (skill.trusted || !byName.get(skill.name)?.trusted) byName.set(skill.name, skill);
      } catch (error) {
        problems.push(messageOf(error));
      }
    }
  }
  return { skills: [...byName.values()].sort((a, b) => a.name.localeCompare(b.name)), problems };
}
