import { join } from "node:path";
import type { Place } from "../../config/host-folders.js";
import { type HostPermissions, type Restriction, toolSpelling } from "../../config/host-permissions.js";
import type { Paths } from "../../config/paths.js";
import type { Environment } from "../../system/environment.js";
import { wildcardMatcher } from "../../text/glob.js";
import { listedIn, type SettingsFile, settingsAt, sharedPermissions, systemFolder } from "../gemini-family/settings.js";

export const homeOf = (env: Environment, { userHome }: Paths): string =>
  env.QWEN_HOME?.replace(/^~(?=$|[/\\])/, () => userHome) || join(userHome, ".qwen");

export function settingsFiles(place: Place): SettingsFile[] {
  const system =
    place.env.QWEN_CODE_SYSTEM_SETTINGS_PATH || join(systemFolder("qwen-code", "QwenCode"), "settings.json");
  return settingsAt(place, homeOf(place.env, place.paths), ".qwen", system);
}

export function qwenPermissions(place: Place): HostPermissions {
  const files = settingsFiles(place);
  const ruled = (fits: (rule: string) => boolean): Restriction | undefined =>
    listedIn(files, "permissions.deny", fits) ??
    listedIn(files, "tools.exclude", fits) ??
    listedIn(files, "permissions.ask", fits, "ask");
  const { server, skill } = sharedPermissions(files);
  return {
    server,
    skill: (name) =>
      skill(name) ?? ruled((rule) => wildcardMatcher(rule.replace(/^skill$/i, "Skill(*)"))(`Skill(${name})`)),
    tool(name, tool = "") {
      const whole = `mcp__${toolSpelling(name)}`;
      return ruled((rule) => rule === whole || wildcardMatcher(rule)(`${whole}__${toolSpelling(tool)}`));
    },
    webSearch: () => ruled((rule) => /^web_?search$/i.test(rule)),
  };
}
