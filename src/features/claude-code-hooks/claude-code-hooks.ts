import { updateNudges } from "../../pipeline/arbiter/silence.js";
import { type Effect, notice } from "../../pipeline/effects.js";
import type { Hook, HookContext } from "../../pipeline/hook.js";
import { clipBytes } from "../../text/clip.js";
import { redact } from "../../text/redact.js";
import { effectsOfAnswer } from "./effects-of.js";
import {
  type ClaudeEvent,
  type Invocation,
  inputOf,
  invocationsOf,
  type SourceEvent,
  STANDS_FOR,
} from "./invocations.js";
import { MAX_TIMEOUT_SECONDS, runHandler } from "./run-handler.js";
import { type ClaudeSettings, claudeSettings, type Handler, identityOf } from "./settings.js";
import { ruleMatches } from "./tools.js";

const warning = (problem: string): Effect => notice(problem, "warning", problem);

/** A URL's path and query may hold a key. */
const labelOf = (handler: Handler): string =>
  handler.type === "http" ? new URL(handler.url).origin : clipBytes(redact(handler.command), 80);

/** The same command in two files runs once. */
function matching(handlers: readonly Handler[], { event, subjects, tool }: Invocation, root: string): Handler[] {
  const found = handlers.filter(
    (handler) =>
      handler.event === event &&
      (subjects?.some(handler.matches) ?? true) &&
      (handler.if === undefined || (tool && ruleMatches(handler.if, tool, root))),
  );
  return [...new Map(found.map((handler) => [identityOf(handler), handler])).values()];
}

async function invoke(
  invocation: Invocation,
  event: SourceEvent,
  settings: ClaudeSettings,
  context: HookContext,
): Promise<Effect[]> {
  const file = invocation.tool?.input.file_path;
  const env = {
    ...context.env,
    ...settings.env,
    CLAUDE_PROJECT_DIR: context.directory,
    FILE: typeof file === "string" ? file : "",
  };
  const run = async (handler: Handler): Promise<Effect[]> => {
    const detached = handler.type === "command" && (handler.async || handler.asyncRewake);
    const call = { input: inputOf(invocation, event), cwd: event.session.cwd, env, signal: context.signal };
    const failureOf = (cause: string): string => `the ${handler.event} hook "${labelOf(handler)}" ${redact(cause)}`;
    const answered = runHandler(handler, call).then((answer) => {
      if (answer.failure) context.log.failure("claude-code-hooks", failureOf(answer.failure));
      return answer;
    });
    if (detached) return [];
    const answer = await answered;
    if (answer.continue === false) updateNudges(context, { halted: "stopped" });
    const effects = effectsOfAnswer(answer, invocation, event, context);
    return answer.failure ? [warning(failureOf(answer.failure)), ...effects] : effects;
  };
  return (await Promise.all(matching(settings.handlers, invocation, context.directory).map(run))).flat();
}

async function invokeAll(event: SourceEvent, settings: ClaudeSettings, context: HookContext): Promise<Effect[]> {
  const effects: Effect[] = [];
  for (const invocation of invocationsOf(event)) {
    if (context.signal.aborted || effects.some(({ type }) => type === "block")) break;
    effects.push(...(await invoke(invocation, event, settings, context)));
  }
  return effects;
}

/** Answers synchronously when the user has no hook for the event, so that the usual case costs no timer. */
function handle(event: SourceEvent, context: HookContext): Effect[] | Promise<Effect[]> {
  const settings = claudeSettings(context, context.host.native.settingsHooks === "project");
  const warnings = event.type === "SessionStart" || event.type === "Message" ? settings.problems.map(warning) : [];
  const events: readonly ClaudeEvent[] = STANDS_FOR[event.type];
  if (!settings.handlers.some((handler) => events.includes(handler.event))) return warnings;
  return invokeAll(event, settings, context).then((effects) => [...warnings, ...effects]);
}

export const claudeCodeHooks: Hook = {
  name: "claude-code-hooks",
  tier: "core",
  summary: "Runs the hooks in Claude Code's settings files, by its rules. A project's run only after `cortex trust`.",
  // Before the guards, which must see the call as these hooks leave it.
  stage: "guard",
  standsDown: ({ native }) => native.settingsHooks === true && "the host runs them itself",
  limits: ({ caveats }) => caveats.settingsHooks,
  optIn: { key: "claude_code.hooks", enabled: (config) => config.claude_code.hooks },
  protects: "the checks in your Claude Code settings do not run on other hosts",
  guard: true,
  liveOnly: true,
  timeoutMs: (MAX_TIMEOUT_SECONDS + 1) * 1000,
  on: Object.fromEntries(Object.keys(STANDS_FOR).map((event) => [event, handle])),
};
