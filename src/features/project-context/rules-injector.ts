import { existsSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { projectFolders, userFolders } from "../../config/host-folders.js";
import { type EffectAt, effectsOf } from "../../pipeline/effects.js";
import type { Hook } from "../../pipeline/hook.js";
import { contains } from "../../system/real-path.js";
import { foldersAbove, framed, orSkipped, touchedBy } from "./project-text.js";
import { readRule, ruleFilesIn } from "./rule-files.js";

/** The rule folders of tools that are no host. The hosts' own are in their profiles. */
const PROJECT_RULES = [".cursor/rules", ".sisyphus/rules"];
const USER_RULES = ".sisyphus/rules";
const MAX_NOTICES = 5;

type Effects = EffectAt<"PostToolUse">[];

export const rulesInjector: Hook = {
  name: "rules-injector",
  tier: "core",
  summary:
    "After a read or a change, adds the Cursor, Claude and GitHub Copilot rule files that match the path: nearest first, each once until a compaction.",
  needs: ["PostToolUse"],
  limits: ({ native }) => Boolean(native.rules) && "it leaves out the rule folders that the host loads itself",
  on: {
    PostToolUse(event, context) {
      const { root: projectRoot, config, paths, host } = context;
      const hosts = context.hosts.filter(({ name }) => name !== host.name || !host.native.rules);
      const loadedByHost = typeof host.native.rules === "boolean" ? [] : host.native.rules;
      const touched = touchedBy(event, projectRoot);
      const { root, files } = touched;
      if (files.length === 0) return;

      /** `owner` is the project folder that the rule belongs to; the user's own rules have none. */
      const fromFile = (path: string, owner?: string, general = false): Effects =>
        orSkipped(path, () => {
          const { body, digest, appliesTo } = readRule(path, owner && root);
          const applies = files
            .filter((file) => contains(owner ?? root, file))
            .some((file) => [root, owner ?? root].some((base) => appliesTo(relative(base, file).replaceAll(sep, "/"))));
          if (!(applies || general) || !body) return [];
          const [what, name] = owner
            ? ["A rule of this project", relative(root, path)]
            : ["A rule of the user's", path];
          return [
            { type: "inject", text: framed(what, name, body, config.injection.max_bytes), once: `rule:${digest}` },
          ];
        });
      const fromFolders = (folders: readonly string[], owner?: string): Effects =>
        folders.flatMap((folder) =>
          orSkipped(folder, () => ruleFilesIn(folder).flatMap((path) => fromFile(path, owner))),
        );

      const ruleFolders = (folder: string): string[] =>
        [...PROJECT_RULES.map((name) => join(folder, name)), ...projectFolders(hosts, "rules", folder)].filter(
          (path) => !loadedByHost.some((name) => path === join(root, name)),
        );
      const effects = [
        ...foldersAbove(touched).flatMap((folder) => fromFolders(ruleFolders(folder), folder)),
        ...projectFolders(hosts, "generalRules", root).flatMap((path) =>
          existsSync(path) ? fromFile(path, root, true) : [],
        ),
        ...fromFolders([join(paths.userHome, USER_RULES), ...userFolders(hosts, "rules", context)]),
      ];
      return [...effectsOf(effects, "inject"), ...effectsOf(effects, "notify").slice(0, MAX_NOTICES)];
    },
  },
};
