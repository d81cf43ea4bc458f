// The `settings.json` files of Gemini CLI and Qwen Code: where they lie, and what they forbid.
import { join } from "node:path";
import { type Place, projectLevels } from "../../config/host-folders.js";
import type { HostPermissions, Restriction } from "../../config/host-permissions.js";
import { hostSettings, recordAt } from "../../config/host-settings.js";
import { wildcardMatcher } from "../../text/glob.js";

export interface SettingsFile {
  file: string;
  settings: Record<string, unknown>;
}

/** An organisation's folder for the host, by its names on Linux and Windows, and on macOS. */
export function systemFolder(name: string, onMac: string): string {
  if (process.platform === "darwin") return `/Library/Application Support/${onMac}`;
  return process.platform === "win32" ? `C:\\ProgramData\\${name}` : `/etc/${name}`;
}

/** In the order in which the host reads them: a later one overrides an earlier one. */
export function settingsAt(place: Place, home: string, dotFolder: string, system: string): SettingsFile[] {
  const folders = [home, ...projectLevels(place).map((level) => join(level, dotFolder))];
  const files = [join(system, "..", "system-defaults.json"), ...folders.map((at) => join(at, "settings.json")), system];
  return files.map((file) => ({ file, settings: hostSettings(file) }));
}

/** The value of a dotted key in one file. */
function valueIn({ settings }: SettingsFile, key: string): unknown {
  const path = key.split(".");
  return path.slice(0, -1).reduce(recordAt, settings)[path.at(-1) ?? ""];
}

const listIn = (file: SettingsFile, key: string): string[] =>
  [valueIn(file, key) ?? []].flat().filter((item) => typeof item === "string");

/** The file whose value of a switch counts, if that value is `value`. */
export function fileThatSets(files: SettingsFile[], key: string, value: boolean): string | undefined {
  const last = files.findLast((each) => typeof valueIn(each, key) === "boolean");
  return last && valueIn(last, key) === value ? last.file : undefined;
}

/** Lists add up over the files. */
export function listedIn(
  files: SettingsFile[],
  key: string,
  fits: (item: string) => boolean,
  effect: Restriction["effect"] = "deny",
): Restriction | undefined {
  const found = files.find((each) => listIn(each, key).some(fits));
  return found && { effect, source: `${key} in ${found.file}` };
}

export function sharedPermissions(files: SettingsFile[]): Required<Pick<HostPermissions, "server" | "skill">> {
  return {
    server(name) {
      const fits = (pattern: string): boolean => wildcardMatcher(pattern)(name);
      const allowing = files.findLast((each) => listIn(each, "mcp.allowed").length > 0);
      if (allowing && !listIn(allowing, "mcp.allowed").some(fits))
        return { effect: "deny", source: `mcp.allowed in ${allowing.file}` };
      return listedIn(files, "mcp.excluded", fits);
    },
    skill: (name) => listedIn(files, "skills.disabled", (item) => item.toLowerCase() === name.toLowerCase()),
  };
}
