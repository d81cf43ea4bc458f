import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { projectFolders } from "../config/host-folders.js";
import { projectConfigFile } from "../config/load.js";
import { foreignProjectConfigs } from "../config/oh-my-openagent.js";
import { HOST_PROFILES } from "../hosts/registry.js";
import { projectSkillFiles } from "../skills/skills.js";

/** Every file of a project that can make Cortex run something or change a setting: what `cortex trust` approves. */
export function filesNeedingTrust(root: string, directory = root): string[] {
  const atBoth = (kind: "commands" | "hookFiles"): string[] =>
    [...new Set([root, directory])].flatMap((folder) => projectFolders(HOST_PROFILES, kind, folder));
  const inFolders = [join(root, ".cortex", "hooks"), ...atBoth("commands")]
    .filter((folder) => existsSync(folder) && statSync(folder).isDirectory())
    .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name)))
    .filter((file) => /\.(md|[cm]?[jt]s)$/.test(file));
  const files = [
    projectConfigFile(root),
    ...foreignProjectConfigs(root),
    ...atBoth("hookFiles"),
    ...projectFolders(HOST_PROFILES, "mcpFiles", root),
    ...inFolders,
    ...projectSkillFiles(root, HOST_PROFILES),
  ];
  return files.filter((file) => existsSync(file) && statSync(file).isFile());
}
