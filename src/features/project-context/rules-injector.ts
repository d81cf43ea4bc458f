import { existsSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { projectFolders, projectLevels, userFolders } from "../../config/host-folders.js";
import { type Effect, effectsOf } from "../../pipeline/effects.js";
import type { Hook, HookContext } from "../../pipeline/hook.js";
import { contains, realPath } from "../../system/real-path.js";
import { foldersAbove, framed, orSkipped, type Touched, touchedBy } from "./project-text.js";
import { type Rule, readRule, ruleFilesIn } from "./rule-files.js";

/** The rule folders of tools that are no host. The hosts' own are in their profiles. */
const PROJECT_RULES = [".cursor/rules", ".sisyphus/rules"];
const USER_RULES = ".sisyphus/rules";
const MAX_NOTICES = 5;

type Effects = Effect<"inject" | "notify">[];

/** The rules for these files, or with no file those that apply from the start of a session. */
function rulesFor(touched: Touched, context: HookContext): Effects {
  const { config, paths, host } = context;
  const { root, files } = touched;
  const atStart = files.length === 0;
  const others = context.hosts.filter(({ name }) => name !== host.name || !host.native.rules);
  const standing = others.filter(({ folders }) => folders.standingRules);
  const hosts = atStart ? standing : others;
  const loadedByHost = typeof host.native.rules === "boolean" ? [] : host.native.rules;

  /** `owner` is the project folder that the rule belongs to; the user's own rules have none. */
  const fromFile = (path: string, owner: string | undefined, isGeneral: (rule: Rule) => boolean): Effects =>
    orSkipped(path, () => {
      const rule = readRule(path, owner && root);
      const { body, digest, appliesTo } = rule;
      const applies = files
        .filter((file) => contains(owner ?? root, file))
        .some((file) => [root, owner ?? root].some((base) => appliesTo(relative(base, file).replaceAll(sep, "/"))));
      if (!(applies || isGeneral(rule)) || !body) return [];
      const [what, name] = owner ? ["A rule of this project", relative(root, path)] : ["A rule of the user's", path];
      return [{ type: "inject", text: framed(what, name, body, config.injection.max_bytes), once: `rule:${digest}` }];
    });

  const fromLevel = (owner?: string): Effects => {
    const foldersOf = (of: typeof hosts): string[] =>
      owner ? projectFolders(of, "rules", owner) : userFolders(of, "rules", context);
    const hostless = owner ? PROJECT_RULES.map((name) => join(owner, name)) : [join(paths.userHome, USER_RULES)];
    return [...(atStart ? [] : hostless), ...foldersOf(hosts)]
      .filter((folder) => !loadedByHost.some((name) => folder === join(root, name)))
      .flatMap((folder) => {
        const isGeneral = ({ unscoped }: Rule): boolean => unscoped && foldersOf(standing).includes(folder);
        return orSkipped(folder, () => ruleFilesIn(folder).flatMap((path) => fromFile(path, owner, isGeneral)));
      });
  };

  const levels = atStart
    ? projectLevels({ ...context, root, directory: realPath(context.directory) }).filter((at) => contains(root, at))
    : foldersAbove(touched);
  const effects = [
    ...levels.flatMap((folder) => fromLevel(folder)),
    ...projectFolders(hosts, "generalRules", root).flatMap((path) =>
      existsSync(path) ? fromFile(path, root, () => true) : [],
    ),
    ...fromLevel(),
  ];
  return [...effectsOf(effects, "inject"), ...effectsOf(effects, "notify").slice(0, MAX_NOTICES)];
}

export const rulesInjector: Hook = {
  name: "rules-injector",
  tier: "core",
  summary:
    "After a read or a change, adds the Cursor, Claude and GitHub Copilot rule files that match the path: nearest first, each once until a compaction. Claude's rules without paths come with the first prompt.",
  needs: ["PostToolUse"],
  limits: ({ native }) => Boolean(native.rules) && "it leaves out the rule folders that the host loads itself",
  on: {
    Message(_event, context) {
      // A chat is not coding work, and others may be reading it.
      return context.host.traits.chat ? undefined : rulesFor({ root: realPath(context.root), files: [] }, context);
    },
    PostToolUse(event, context) {
      const touched = touchedBy(event, context.root);
      return touched.files.length > 0 ? rulesFor(touched, context) : undefined;
    },
  },
};
