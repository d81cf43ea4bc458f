import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { createContext, Script } from "node:vm";
import { z } from "zod";
import type { Paths } from "../config/paths.js";
import { isTrusted } from "../config/trust.js";
import { messageOf } from "../system/errors.js";
import { fileStamp, readUserFile } from "../system/files.js";
import { within } from "../system/time.js";
import { unknownName, validate } from "../system/validate.js";
import { EVENT_NAMES } from "./events.js";
import type { Handler, Hook, HookContext } from "./hook.js";

/** What a user's handler is given. Its scope is empty when none could be resolved. */
export interface UserHookContext extends HookContext {
  scopeId: string;
  /** In `cortex hooks replay`: return effects as usual, but store, start and send nothing. */
  replaying: boolean;
}

/** What a user's module exports by default. The name defaults to the file's. */
export type UserHook = Pick<Hook<UserHookContext>, "on" | "order" | "needs" | "guard" | "timeoutMs"> &
  Partial<Pick<Hook, "name" | "summary">>;

export interface LoadedHooks {
  hooks: Hook[];
  /** Modules that were not loaded, and why. */
  problems: string[];
}

const LOAD_TIMEOUT_MS = 1000;
const BUSY_TIMEOUT_MS = 500;

const moduleSchema = z.object({
  default: z.object({
    name: z
      .string()
      .regex(/^[\w.-]+$/)
      .optional(),
    summary: z.string().optional(),
    order: z.number().optional(),
    needs: z.array(z.string()).optional(),
    guard: z.boolean().optional(),
    timeoutMs: z.number().positive().max(600_000).optional(),
    on: z.record(
      z.string(),
      z.custom<Handler<never>>((value) => typeof value === "function", "must be a function"),
    ),
  }),
});

let watchdog: { script: Script; context: { call?: () => unknown } } | undefined;

/** A timer cannot end a handler that never yields, but V8 can, for a script that is run with a timeout. */
function interruptible(handler: Handler<never>, timeout: number): Handler<never> {
  watchdog ??= { script: new Script("call()"), context: createContext({}) };
  const { script, context } = watchdog;
  return (event, hookContext) => {
    context.call = () => handler(event, { ...hookContext, scopeId: hookContext.scopeId ?? "" });
    return script.runInContext(context, { timeout: Math.ceil(timeout) });
  };
}

/** Runs exactly the text that was trusted, which is why a module can import nothing but Node's own. */
async function evaluate(file: string, text: string): Promise<unknown> {
  const code = /\.m?ts$/.test(file)
    ? (await import("sucrase")).transform(text, { transforms: ["typescript"], disableESTransforms: true }).code
    : text;
  const url = `data:text/javascript;base64,${Buffer.from(code).toString("base64")}`;
  return within(LOAD_TIMEOUT_MS, import(url), "it did not finish loading");
}

async function loadHook(file: string, text: string): Promise<Hook> {
  const { on, name, summary, ...rest } = validate(moduleSchema, {
    ...((await evaluate(file, text)) as object),
  }).default;
  const handlers = Object.entries(on).map(([event, handler]) => {
    if (!EVENT_NAMES.some((name) => name === event)) throw new Error(unknownName("event", event, EVENT_NAMES));
    return [event, interruptible(handler, rest.timeoutMs ?? BUSY_TIMEOUT_MS)];
  });
  return {
    ...(rest as Partial<Hook>),
    name: name ?? basename(file).replace(/\.\w+$/, ""),
    summary: summary ?? `From ${file}.`,
    tier: "user",
    profile: "memory",
    on: Object.fromEntries(handlers),
    // A repository must not be able to switch off what the user wrote.
    protects: "its own checks do not run",
  };
}

function modulesIn(folder: string): string[] {
  if (!existsSync(folder)) return [];
  const names = readdirSync(folder).filter((name) => /^[^.].*\.m?[jt]s$/.test(name) && !/\.(d|test)\./.test(name));
  return names.sort().map((name) => join(folder, name));
}

/** Hooks from `hooks/` beside the user's config and, once trusted, a project's `.cortex/hooks/`. Edits apply at once. */
export class UserHooks {
  private readonly byRoot = new Map<string, { stamp: string; loaded: Promise<LoadedHooks> }>();

  constructor(
    private readonly paths: Paths,
    private readonly builtIn: readonly Hook[],
  ) {}

  /** The built-in hooks and the user's together. Never throws. */
  async for(root: string): Promise<LoadedHooks> {
    try {
      const own = modulesIn(join(this.paths.configDir, "hooks"));
      const project = modulesIn(join(root, ".cortex", "hooks")).filter((file) => !own.includes(file));
      const stamp = [...own, ...project, ...(project.length > 0 ? [this.paths.trust] : [])].map(fileStamp).join();
      const key = project.length > 0 ? root : "";
      if (this.byRoot.get(key)?.stamp !== stamp) this.byRoot.set(key, { stamp, loaded: this.load(root, own, project) });
      return await (this.byRoot.get(key)?.loaded as Promise<LoadedHooks>);
    } catch (error) {
      return { hooks: [...this.builtIn], problems: [`your own hooks were not loaded: ${messageOf(error)}`] };
    }
  }

  private async load(root: string, own: string[], project: string[]): Promise<LoadedHooks> {
    const hooks = [...this.builtIn];
    const problems: string[] = [];
    for (const file of [...own, ...project]) {
      try {
        const text = readUserFile(file) ?? "";
        if (project.includes(file) && !isTrusted(this.paths, root, file, text))
          throw new Error('it is new or changed; run "cortex trust"');
        const hook = await loadHook(file, text);
        if (hooks.some(({ name }) => name === hook.name)) throw new Error(`another hook is named ${hook.name}`);
        hooks.push(hook);
      } catch (error) {
        problems.push(`the hook ${file} does not run: ${messageOf(error).replace(/"?data:text\S+/g, "it")}`);
      }
    }
    return { hooks, problems };
  }
}
