// The hooks in Claude Code's settings files.
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { isTrusted } from "../../config/trust.js";
import type { HookContext } from "../../pipeline/hook.js";
import { CortexError, messageOf } from "../../system/errors.js";
import { fileStamp, isRecord, parseJsonc, readUserFile } from "../../system/files.js";
import { describeIssues } from "../../system/validate.js";
import { regexMatcher } from "../../text/user-regex.js";
import { type ClaudeEvent, STANDS_FOR } from "./invocations.js";

const CLAUDE_EVENTS: readonly string[] = Object.values(STANDS_FOR).flat();

const shared = {
  timeout: z.number().positive().optional(),
  if: z.string().optional(),
  onFailure: z.enum(["continue", "block"]).optional(),
};
const handlerSchema = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("command"),
    command: z.string().trim().min(1),
    args: z.array(z.string()).optional(),
    shell: z.literal("bash").optional(),
    async: z.boolean().optional(),
    asyncRewake: z.boolean().optional(),
    ...shared,
  }),
  z.object({
    type: z.literal("http"),
    url: z.url({ protocol: /^https?$/ }),
    headers: z.record(z.string(), z.string()).default({}),
    allowedEnvVars: z.array(z.string()).default([]),
    ...shared,
  }),
]);
const groupsSchema = z.array(z.unknown());
const groupSchema = z.object({ matcher: z.string().nullish(), hooks: z.array(z.unknown()) });

export type Handler = z.output<typeof handlerSchema> & { event: ClaudeEvent; matches(value: string): boolean };

export interface ClaudeSettings {
  handlers: Handler[];
  /** The files' `env`, which Claude Code gives to hooks. */
  env: Record<string, string>;
  /** What does not run, and why. */
  problems: string[];
}

/** Cortex's plugin, put into the settings by hand: it would report every event a second time, as Claude Code's. */
const CORTEX_ENTRY =
  /\/(?:cortex|claude-code)\/scripts\/(?:session-st(?:art|op)|post-compaction|user-prompt-submit|pre-tool-use|subagent-stop)\.sh|\/api\/hooks\/claude-code\b|^cortex_hook$/;

/** Plain names, with `|` or `,` between them, match exactly. Anything else is an unanchored regular expression. */
function matcherOf(pattern: string): (value: string) => boolean {
  if (pattern === "" || pattern === "*") return () => true;
  if (/^[\w\s,|-]+$/.test(pattern)) return (value) => pattern.split(/[|,]/).some((name) => name.trim() === value);
  return regexMatcher(pattern);
}

/** A fault costs only the entry that has it. */
function handlersIn(hooks: Record<string, unknown>, report: (problem: string) => void): Handler[] {
  const attempt = <T>(where: string, read: () => T[]): T[] => {
    try {
      return read();
    } catch (error) {
      report(`${where} does not run: ${error instanceof z.ZodError ? describeIssues(error) : messageOf(error)}`);
      return [];
    }
  };
  const readHandler = (entry: unknown, event: string, matches: Handler["matches"]): Handler[] => {
    const { type, command, url, tool } = isRecord(entry) ? entry : {};
    if (CORTEX_ENTRY.test(String(command ?? url ?? tool))) return [];
    if (!CLAUDE_EVENTS.includes(event)) throw new Error("this event is not supported on this host");
    if (type === "prompt" || type === "agent" || type === "mcp_tool")
      throw new Error(`"${type}" hooks need Claude Code`);
    return [{ ...handlerSchema.parse(entry), event: event as ClaudeEvent, matches }];
  };
  return Object.entries(hooks).flatMap(([event, groups]) =>
    attempt(`hooks.${event}`, () => groupsSchema.parse(groups)).flatMap((group, g) =>
      attempt(`hooks.${event}[${g}]`, () => {
        const { matcher, hooks: entries } = groupSchema.parse(group);
        const matches = matcherOf(matcher ?? "");
        return entries.flatMap((entry, h) =>
          attempt(`hooks.${event}[${g}].hooks[${h}]`, () => readHandler(entry, event, matches)),
        );
      }),
    ),
  );
}

/** Two entries of one event with the same identity run once. */
export const identityOf = (handler: Handler): string =>
  JSON.stringify([handler.event, handler.type === "http" ? handler.url : [handler.command, handler.args]]);

function load(
  files: readonly string[],
  { paths, root }: Pick<HookContext, "paths" | "root">,
  usersOnly: boolean,
): ClaudeSettings {
  const settings: ClaudeSettings = { handlers: [], env: {}, problems: [] };
  let disabled = false;
  for (const file of new Set(files)) {
    try {
      const text = readUserFile(file);
      if (text === undefined) continue;
      const { hooks, env, disableAllHooks } = parseJsonc(text, file);
      if (hooks != null && !isRecord(hooks)) throw new CortexError("config", `${file}: "hooks" must be an object`);
      const byHost = usersOnly && file !== files[0];
      const handlers = handlersIn(hooks ?? {}, (problem) => byHost || settings.problems.push(`${file}: ${problem}`));
      if (file !== files[0] && !isTrusted(paths, root, file, text)) {
        if (handlers.length > 0 && !byHost)
          settings.problems.push(`the hooks in ${file} do not run until you run "cortex trust"`);
        continue;
      }
      const own = handlers.map(identityOf);
      if (byHost) settings.handlers = settings.handlers.filter((handler) => !own.includes(identityOf(handler)));
      else settings.handlers.push(...handlers);
      for (const [name, value] of Object.entries(isRecord(env) ? env : {})) settings.env[name] = String(value);
      if (typeof disableAllHooks === "boolean") disabled = disableAllHooks;
    } catch (error) {
      settings.problems.push(`${messageOf(error)}, so its hooks do not run`);
    }
  }
  return disabled ? { handlers: [], env: {}, problems: [] } : settings;
}

const cache = new LRUCache<string, { stamp: string; settings: ClaudeSettings }>({ max: 256 });

/**
 * Costs a `stat` of each file while nothing has changed. The user's file comes first, then the project's. As in
 * Claude Code, the shared file counts only in the folder where the host started, and the local one also at the root.
 * `usersOnly` leaves the project's hooks to a host that runs them itself.
 */
export function claudeSettings(
  context: Pick<HookContext, "env" | "paths" | "root" | "directory">,
  usersOnly = false,
): ClaudeSettings {
  const { env, paths, root, directory } = context;
  const files = [
    join(env.CLAUDE_CONFIG_DIR || join(paths.userHome, ".claude"), "settings.json"),
    join(directory, ".claude", "settings.json"),
    ...[...new Set([directory, root])].map((folder) => join(folder, ".claude", "settings.local.json")),
  ];
  const key = [usersOnly, ...files].join("\0");
  const stamp = [...files, paths.trust].map(fileStamp).join();
  const cached = cache.get(key);
  if (cached?.stamp === stamp) return cached.settings;
  const settings = load(files, context, usersOnly);
  cache.set(key, { stamp, settings });
  return settings;
}
