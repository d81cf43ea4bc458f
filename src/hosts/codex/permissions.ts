import { dirname, join, resolve } from "node:path";
import { type Place, projectLevels } from "../../config/host-folders.js";
import type { HostPermissions } from "../../config/host-permissions.js";
import { hostSettings, recordAt, textOrEmpty } from "../../config/host-settings.js";
import type { Paths } from "../../config/paths.js";
import { parseFrontMatter } from "../../skills/front-matter.js";
import type { Environment } from "../../system/environment.js";
import { attempt } from "../../system/errors.js";
import { isRecord } from "../../system/files.js";
import { realPath } from "../../system/real-path.js";

export const homeOf = (env: Environment, { userHome }: Paths): string => env.CODEX_HOME || join(userHome, ".codex");

const policyIn = (file: string): Record<string, unknown> =>
  recordAt(
    attempt(() => parseFrontMatter(`---\n${textOrEmpty(file).replace(/^---\s/, "")}\n---`, file).data),
    "policy",
  );

/** Codex restricts tools only within a server's own entry, and the gateway does not offer it those servers. */
export function codexPermissions(place: Place): HostPermissions {
  const { env, paths } = place;
  const configs = [homeOf(env, paths), ...projectLevels(place).map((level) => join(level, ".codex"))].map((folder) => {
    const file = join(folder, "config.toml");
    return { file, settings: hostSettings(file) };
  });
  const switches = configs.flatMap(({ file, settings }) =>
    [recordAt(settings, "skills").config]
      .flat()
      .filter(isRecord)
      .map(({ name, path, enabled }) => {
        const typed =
          typeof path === "string" &&
          resolve(
            dirname(file),
            path.replace(/^~(?=\/)/, () => paths.userHome),
          );
        return { file, name, enabled, path: typed && attempt(() => realPath(typed)) };
      }),
  );
  return {
    tool: () => undefined,
    skill(name, file) {
      const real = file && attempt(() => realPath(file));
      const last = switches.findLast(
        (each) => each.name === name || (real && [real, dirname(real)].includes(each.path || "")),
      );
      if (last?.enabled === false) return { effect: "deny", source: `skills.config in ${last.file}` };
      const policy = file && join(dirname(file), "agents/openai.yaml");
      if (!policy || policyIn(policy).allow_implicit_invocation !== false) return undefined;
      // The user may have named the skill, and then wants its servers used.
      return { effect: "ask", source: `allow_implicit_invocation in ${policy}` };
    },
    webSearch() {
      const last = configs.findLast(({ settings }) => settings.web_search !== undefined);
      return last?.settings.web_search === "disabled"
        ? { effect: "deny", source: `web_search in ${last.file}` }
        : undefined;
    },
  };
}
