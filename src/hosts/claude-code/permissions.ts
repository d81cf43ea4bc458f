import { dirname } from "node:path";
import type { Place } from "../../config/host-folders.js";
import { type HostPermissions, type Restriction, toolSpelling } from "../../config/host-permissions.js";
import { hostSettings, recordAt } from "../../config/host-settings.js";
import { isRecord } from "../../system/files.js";
import { contains, realPath, slashedPath } from "../../system/real-path.js";
import { globMatcher, wildcardMatcher } from "../../text/glob.js";
import { managedFiles, settingsFiles } from "./settings-files.js";

/** `Tool` or `Tool(specifier)`. */
const RULE = /^([^(]*)(?:\((.*)\))?$/s;

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** An entry of `deniedMcpServers` or `allowedMcpServers`. */
function namesServer(entry: unknown, name: string, target = ""): boolean {
  if (!isRecord(entry)) return false;
  if (typeof entry.serverUrl === "string") return wildcardMatcher(entry.serverUrl)(target);
  return Array.isArray(entry.serverCommand) ? entry.serverCommand.join(" ") === target : entry.serverName === name;
}

/** A path rule is a `.gitignore` line. `//` starts at the disk's root, `~/` at home, and `/` at the settings' project. */
function covers(specifier: string, file: string, { paths, root, directory = root }: Place, path: string): boolean {
  const [, anchor = "", rest = ""] = /^(\/\/|~\/|\/|\.\/)?(.*?)\/?$/s.exec(specifier.trim()) ?? [];
  const folders = { "//": ["/"], "~/": [paths.userHome], "/": [root, dirname(file)] }[anchor] ?? [root, directory];
  const glob = anchor === "" ? `**/${rest}` : rest;
  return folders.some((folder) =>
    [folder, realPath(folder)].some(
      (top) => contains(top, path) && [glob, `${glob}/**`].some((each) => globMatcher(each)(slashedPath(top, path))),
    ),
  );
}

/** The lists of all files add up, and a "deny" beats an "ask" wherever each stands. */
export function claudeCodePermissions(place: Place): HostPermissions {
  const managed = managedFiles(place);
  const files = settingsFiles(place, managed).map((file) => ({ file, settings: hostSettings(file) }));
  const rules = (["deny", "ask"] as const).flatMap((effect) =>
    files.flatMap(({ file, settings }) =>
      listOf(recordAt(settings, "permissions")[effect]).map((rule) => {
        const [, tool = "", specifier = "*"] = RULE.exec(String(rule).trim()) ?? [];
        return { effect, source: `"${rule}" under permissions.${effect} in ${file}`, tool, specifier, file };
      }),
    ),
  );
  const deniedBy = (key: string, applies: (value: unknown) => boolean, among = files): Restriction | undefined => {
    const found = among.find(({ settings }) => applies(settings[key]));
    return found && { effect: "deny", source: `${key} in ${found.file}` };
  };
  return {
    tool(server, tool = "") {
      const whole = `mcp__${toolSpelling(server)}`;
      return rules.find((rule) => rule.tool === whole || wildcardMatcher(rule.tool)(`${whole}__${toolSpelling(tool)}`));
    },
    server(name, target) {
      const isListed = (list: unknown): boolean => listOf(list).some((entry) => namesServer(entry, name, target));
      const ofOrganisation = files.filter(({ file }) => managed.includes(file));
      const allowing = ofOrganisation.some(({ settings }) => settings.allowManagedMcpServersOnly)
        ? ofOrganisation
        : files;
      const isAllowed = allowing.some(({ settings }) => isListed(settings.allowedMcpServers));
      return (
        deniedBy("disabledMcpjsonServers", (list) => listOf(list).includes(name)) ??
        deniedBy("deniedMcpServers", isListed) ??
        (isAllowed ? undefined : deniedBy("allowedMcpServers", Array.isArray, allowing))
      );
    },
    skill(name) {
      // `deploy *` and `deploy:*` mean that skill with any arguments.
      const fits = (specifier: string): boolean =>
        [specifier, specifier.replace(/[ :]\*$/, "")].some((each) => wildcardMatcher(each.replace(/^\//, ""))(name));
      const stateIn = (table: unknown): unknown => (isRecord(table) ? table[name] : undefined);
      const overriding = files.filter(({ settings }) => stateIn(settings.skillOverrides)).slice(-1);
      return (
        deniedBy("skillOverrides", (table) => /^(off|user-invocable-only)$/.test(String(stateIn(table))), overriding) ??
        rules.find(({ tool, specifier }) => tool === "Skill" && fits(specifier))
      );
    },
    webSearch: () => rules.find(({ tool }) => tool === "WebSearch"),
    file(access, path) {
      const tools = access === "read" ? ["Read"] : ["Read", "Edit", "Write"];
      return rules.find(({ tool, specifier, file }) => tools.includes(tool) && covers(specifier, file, place, path));
    },
  };
}

/** Why Claude Code runs none of Cortex's hooks in this project, if it runs none. */
export function whyNoHooks(place: Place, managed = managedFiles(place)): { key: string; file: string } | undefined {
  const files = settingsFiles(place, managed);
  const deciding = (among: string[], keys: string[], key: string, off: boolean) => {
    const file = among.findLast((each) => typeof hostSettings(each, keys)[key] === "boolean");
    return file && hostSettings(file, keys)[key] === off ? { key: [...keys, key].join("."), file } : undefined;
  };
  return (
    deciding(files, [], "disableAllHooks", true) ??
    deciding(managed, [], "allowManagedHooksOnly", true) ??
    deciding(files, ["enabledPlugins"], "cortex@skills-dir", false)
  );
}
