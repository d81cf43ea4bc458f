import { existsSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { type EffectAt, effectsOf } from "../../pipeline/effects.js";
import type { Hook } from "../../pipeline/hook.js";
import { contains } from "../../system/real-path.js";
import { foldersAbove, framed, skippedNotice, touchedBy } from "./project-text.js";
import { COPILOT_INSTRUCTIONS, readRule, ruleFilesIn } from "./rule-files.js";

const CLAUDE_RULES = ".claude/rules";
const PROJECT_RULES = [".github/instructions", ".cursor/rules", CLAUDE_RULES, ".sisyphus/rules"];
const USER_RULES = [".sisyphus/rules", ".opencode/rules", CLAUDE_RULES];
const MAX_NOTICES = 5;

type Effects = EffectAt<"PostToolUse">[];

function orNotice(path: string, attempt: () => Effects): Effects {
  try {
    return attempt();
  } catch (error) {
    return [skippedNotice(path, error)];
  }
}

export const rulesInjector: Hook = {
  name: "rules-injector",
  tier: "core",
  summary:
    "After a read or a change, adds the Cursor, Claude and Copilot rule files that match the path: nearest first, each once until a compaction.",
  needs: ["PostToolUse"],
  limits: { "claude-code": "it leaves `.claude/rules` to the host, which loads those itself" },
  on: {
    PostToolUse(event, { root: projectRoot, config, paths }) {
      const touched = touchedBy(event, projectRoot);
      const { root, files } = touched;
      if (files.length === 0) return;

      /** `owner` is the project folder that the rule belongs to; the user's own rules have none. */
      const fromFile = (path: string, owner?: string): Effects =>
        orNotice(path, () => {
          const { body, digest, appliesTo } = readRule(path, owner && root);
          const applies = files
            .filter((file) => contains(owner ?? root, file))
            .some((file) => [root, owner ?? root].some((base) => appliesTo(relative(base, file).replaceAll(sep, "/"))));
          if (!applies || !body) return [];
          const [what, name] = owner
            ? ["A rule of this project", relative(root, path)]
            : ["A rule of the user's", path];
          return [
            { type: "inject", text: framed(what, name, body, config.injection.max_bytes), once: `rule:${digest}` },
          ];
        });
      const fromFolders = (base: string, names: readonly string[], owner?: string): Effects =>
        names
          .filter((name) => name !== CLAUDE_RULES || event.session.host !== "claude-code")
          .map((name) => join(base, name))
          .flatMap((folder) => orNotice(folder, () => ruleFilesIn(folder).flatMap((path) => fromFile(path, owner))));

      const copilot = join(root, COPILOT_INSTRUCTIONS);
      const effects = [
        ...foldersAbove(touched).flatMap((folder) => fromFolders(folder, PROJECT_RULES, folder)),
        ...(existsSync(copilot) ? fromFile(copilot, root) : []),
        ...fromFolders(paths.userHome, USER_RULES),
      ];
      return [...effectsOf(effects, "inject"), ...effectsOf(effects, "notify").slice(0, MAX_NOTICES)];
    },
  },
};
