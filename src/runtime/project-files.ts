import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { projectSkillFiles } from "../skills/skills.js";

const FILES = [
  ".cortex/config.jsonc",
  ".opencode/oh-my-openagent.jsonc",
  ".opencode/oh-my-openagent.json",
  ".claude/settings.json",
  ".claude/settings.local.json",
  ".mcp.json",
  ".claude/.mcp.json",
];
const FOLDERS = [".cortex/hooks", ".claude/commands", ".opencode/command", ".opencode/commands"];

/** Every file of a project that can make Cortex run something or change a setting: what `cortex trust` approves. */
export function filesNeedingTrust(root: string): string[] {
  const inFolders = FOLDERS.map((folder) => join(root, folder))
    .filter((folder) => existsSync(folder) && statSync(folder).isDirectory())
    .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name)))
    .filter((file) => /\.(md|[cm]?[jt]s)$/.test(file));
  const files = [...FILES.map((file) => join(root, file)), ...inFolders, ...projectSkillFiles(root)];
  return files.filter((file) => existsSync(file) && statSync(file).isFile());
}
