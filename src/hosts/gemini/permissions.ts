import { readdirSync } from "node:fs";
import { join } from "node:path";
import { type Place, projectLevels } from "../../config/host-folders.js";
import { type HostPermissions, type Restriction, strictest, toolSpelling } from "../../config/host-permissions.js";
import { hostSettings } from "../../config/host-settings.js";
import type { Paths } from "../../config/paths.js";
import type { Environment } from "../../system/environment.js";
import { attempt } from "../../system/errors.js";
import { wildcardMatcher } from "../../text/glob.js";
import { listedIn, type SettingsFile, settingsAt, sharedPermissions, systemFolder } from "../gemini-family/settings.js";
import { listOf } from "../payloads/tool-input.js";

const SYSTEM = systemFolder("gemini-cli", "GeminiCli");

export const homeOf = (env: Environment, { userHome }: Paths): string =>
  join(env.GEMINI_CLI_HOME || userHome, ".gemini");

export function settingsFiles(place: Place): SettingsFile[] {
  const system = place.env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || join(SYSTEM, "settings.json");
  return settingsAt(place, homeOf(place.env, place.paths), ".gemini", system);
}

/** The rules of the policy files, the one that decides first: an organisation's, then the user's, then the project's. */
function policyRules(place: Place): Record<string, unknown>[] {
  const tiers = [SYSTEM, homeOf(place.env, place.paths), ...projectLevels(place).map((at) => join(at, ".gemini"))];
  return tiers.flatMap((tier) =>
    (attempt(() => readdirSync(join(tier, "policies"))) ?? [])
      .filter((name) => name.endsWith(".toml"))
      .map((name) => join(tier, "policies", name))
      .flatMap((file) => listOf(hostSettings(file).rule).map((rule): Record<string, unknown> => ({ ...rule, file })))
      .sort((a, b) => Number(b.priority ?? 0) - Number(a.priority ?? 0)),
  );
}

export function geminiPermissions(place: Place): HostPermissions {
  const [files, rules] = [settingsFiles(place), policyRules(place)];
  /** `name` is the tool's as the model sees it. The gateway cannot tell whether a rule's conditions hold. */
  function restrictionOn(name: string): Restriction | undefined {
    const fits = (pattern: string): boolean => wildcardMatcher(pattern)(name);
    const rule = rules.find(({ mcpName, toolName = "*", decision, argsPattern, modes, subagent }) => {
      if (decision === "allow" && (argsPattern || modes || subagent)) return false;
      return [toolName].flat().some((each) => fits(mcpName ? `mcp_${mcpName}_${each}` : String(each)));
    });
    const effect = rule?.decision === "deny" && !rule.argsPattern && !rule.modes ? "deny" : "ask";
    const byPolicy: Restriction | undefined =
      rule && rule.decision !== "allow" ? { effect, source: `a rule in ${rule.file}` } : undefined;
    return strictest([listedIn(files, "tools.exclude", fits), byPolicy]);
  }
  return {
    ...sharedPermissions(files),
    tool: (server, tool = "") => restrictionOn(`mcp_${toolSpelling(server)}_${toolSpelling(tool)}`),
    webSearch: () => restrictionOn("google_web_search"),
  };
}
