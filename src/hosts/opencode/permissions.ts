import { join } from "node:path";
import { type Place, projectLevels } from "../../config/host-folders.js";
import { type HostPermissions, type Restriction, toolSpelling } from "../../config/host-permissions.js";
import { hostSettings, recordAt, textOrEmpty } from "../../config/host-settings.js";
import { parseFrontMatter } from "../../skills/front-matter.js";
import { attempt } from "../../system/errors.js";
import { isRecord, parseJsonc } from "../../system/files.js";
import { escapedGlob, wordMatcher } from "../../text/glob.js";

interface Rule {
  action: string;
  resource: string;
  effect: unknown;
  origin: string;
}

export const configsIn = (folder: string): string[] => [join(folder, "opencode.json"), join(folder, "opencode.jsonc")];

/** Only `*` and `?` are special. */
const fits = (pattern: string, text: string): boolean => wordMatcher(pattern.replace(/[^*?]+/g, escapedGlob))(text);

/** OpenCode 1 has the tables `tools` and `permission`, and OpenCode 2 the list `permissions`. */
function rulesIn(settings: Record<string, unknown>, origin: string): Rule[] {
  const switches = Object.entries(recordAt(settings, "tools")).map(([action, on]) => [action, on ? "allow" : "deny"]);
  const table =
    typeof settings.permission === "string" ? { "*": settings.permission } : recordAt(settings, "permission");
  const tabled = [...switches, ...Object.entries(table)].flatMap(([action, value]) =>
    Object.entries(isRecord(value) ? value : { "*": value }).map(([resource, effect]) => ({
      action,
      resource,
      effect,
    })),
  );
  return [...tabled, ...(Array.isArray(settings.permissions) ? settings.permissions.filter(isRecord) : [])].map(
    ({ action, resource, effect }) => ({ action: String(action), resource: String(resource), effect, origin }),
  );
}

function rulesAt(place: Place, agent: string | undefined): Rule[] {
  const { env, paths } = place;
  const user = join(paths.xdgConfig, "opencode");
  const levels = projectLevels(place);
  const folders = [...levels.map((level) => join(level, ".opencode")), env.OPENCODE_CONFIG_DIR || []].flat();
  const files = [join(user, "config.json"), configsIn(user), env.OPENCODE_CONFIG || [], levels.flatMap(configsIn)];
  const inVariable = (name: string) => attempt(() => parseJsonc(env[name] ?? "", name)) ?? {};
  const fromFile = (file: string) => [hostSettings(file), file] as const;
  const configs = [
    ...[...files.flat(), ...folders.flatMap(configsIn)].map(fromFile),
    [inVariable("OPENCODE_CONFIG_CONTENT"), "OPENCODE_CONFIG_CONTENT"] as const,
    ...configsIn(process.platform === "darwin" ? "/Library/Application Support/opencode" : "/etc/opencode").map(
      fromFile,
    ),
    [{ permission: inVariable("OPENCODE_PERMISSION") }, "OPENCODE_PERMISSION"] as const,
  ];
  const general = configs.flatMap(([settings, origin]) => rulesIn(settings, origin));
  if (!agent) return general;
  const configured = configs.flatMap(([settings, origin]) =>
    ["agent", "agents"].flatMap((key) => rulesIn(recordAt(settings[key], agent), origin)),
  );
  const written = [user, ...folders]
    .flatMap((folder) => ["agent", "agents"].map((name) => join(folder, name, `${agent}.md`)))
    .flatMap((file) => rulesIn(attempt(() => parseFrontMatter(textOrEmpty(file), file).data) ?? {}, file));
  return [...general, ...configured, ...written];
}

/** The last rule that matches decides, and an agent's own come last. */
export function openCodePermissions(place: Place, agent?: string): HostPermissions {
  const rules = rulesAt(place, agent);
  const decide = (action: string, resource: string): Restriction | undefined => {
    const rule = rules.findLast((each) => fits(each.action, action) && fits(each.resource, resource));
    if (rule?.effect !== "deny" && rule?.effect !== "ask") return undefined;
    // The host has already applied a rule for every tool to the gateway's own.
    if (rule.action === "*" && (action !== "skill" || rule.effect === "ask")) return undefined;
    return { effect: rule.effect, source: `the permission "${rule.action}" in ${rule.origin}` };
  };
  return {
    tool(server, tool) {
      const prefix = `${toolSpelling(server)}_`;
      if (tool !== undefined) return decide(prefix + toolSpelling(tool), "*");
      // With `db_*` denied and `db_query` allowed after it, the server is still of use.
      const excepted = rules.some(
        ({ action, effect }) => effect !== "deny" && action.startsWith(prefix) && action !== `${prefix}*`,
      );
      return excepted ? undefined : decide(prefix, "*");
    },
    skill: (name) => decide("skill", name),
    webSearch: () => decide("websearch", "*"),
  };
}
