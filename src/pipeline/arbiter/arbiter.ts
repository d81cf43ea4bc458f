import { clipBytes } from "../../text/clip.js";
import { type Effect, effectsOf, notice } from "../effects.js";
import type { HookEvent, Todo } from "../events.js";
import type { Hook, HookContext, SessionState, Slot } from "../hook.js";
import type { PipelineContext } from "../run.js";
import { digest, PROGRESS, reportProgress } from "../session/progress.js";
import { CONTINUATION_MARK, isFromUser } from "../session/prompt.js";
import { isStrict } from "../session/strict.js";
import { openTodos, TODOS } from "../session/tracker.js";
import { noteCommand } from "./reruns.js";
import { MAX_IDLE_NUDGES, nudgesOf, RUN, type Silence, updateNudges, whySilent } from "./silence.js";
import { wishOf } from "./words.js";
import { worktreeDigest } from "./worktree.js";

const BLOCKED_TODOS: Slot<number> = { name: "continuation.blocked-todos", initial: 0 };
/** Digests of the todos that were open before the user's latest prompt, unless it resumed them. In `mainState`. */
const EARLIER_TODOS: Slot<string[]> = { name: "continuation.earlier-todos", initial: [] };

const markOf = ({ text, status }: Todo): string => digest([text, status]);

/** The open todos that the user's latest prompt resumed, or that its turn added or changed. */
export const currentTodos = (mainState: SessionState): Todo[] =>
  openTodos(mainState).filter((todo) => !mainState.get(EARLIER_TODOS).includes(markOf(todo)));

function beginRun(prompt: string, mainState: SessionState): void {
  const { id, paused } = mainState.get(RUN);
  const wish = wishOf(prompt);
  mainState.set(RUN, { ...RUN.initial, id: id + 1, wish, paused: wish ? wish === "stop" : paused });
  const earlier = wish === "resume" ? [] : openTodos(mainState).map(markOf);
  if (earlier.length + mainState.get(EARLIER_TODOS).length > 0) mainState.set(EARLIER_TODOS, earlier);
}

const WAY_OUT = 'If you cannot go on without the user, reply with a line that starts "BLOCKED:" and say what you need.';

/** The user is told when a budget ends the work, but not when they or the agent asked it to stop. */
const GIVING_UP: Partial<Record<Silence, string>> = {
  stalled: `${MAX_IDLE_NUDGES} automatic turns changed no todo and no file`,
  turns: "continuation.max_turns is used up",
  time: "continuation.max_minutes is used up",
  tokens: "continuation.max_tokens is used up",
};

function decide(prompts: readonly string[], news: boolean, event: HookEvent, context: PipelineContext): Effect[] {
  const { state, mainState, config, log } = context;
  const run = mainState.get(RUN);
  const silence = whySilent(event, context, news);
  if (silence) {
    log.info("continuation", `not continued: ${silence}`, { session: event.session.id });
    if (silence !== "failed") updateNudges(context, { halted: silence });
    const cause = GIVING_UP[silence];
    if (!cause) return [];
    const message = `Cortex stopped continuing with work left: ${cause}. Send a prompt to go on.`;
    return [{ type: "notify", level: "warning", message, once: `gave-up:${run.id}:${silence}` }];
  }
  mainState.set(RUN, { ...run, turns: run.turns + 1, firstNudgeAt: run.firstNudgeAt ?? Date.now() });
  updateNudges(context, {
    idle: nudgesOf(context).idle + 1,
    progress: state.get(PROGRESS).count,
    tried: false,
    reran: false,
  });
  // Each request keeps a share, so that a long one cannot crowd out the others.
  const asked = prompts.map((prompt) =>
    clipBytes(prompt, Math.floor((config.injection.max_bytes - 200) / prompts.length)),
  );
  const turn: Effect = {
    type: "continue",
    prompt: [`${CONTINUATION_MARK} ${asked.join("\n\n")}`, WAY_OUT].join("\n\n"),
  };
  // After a failed request, the hook that recovers from it tells the user what it did.
  if (event.type !== "Stop") return [turn];
  const who = event.session.subagent ? "a sub-agent" : "the agent";
  return [turn, notice(`${who} was sent on (automatic turn ${run.turns + 1}). /stop-continuation ends this.`)];
}

/** Every tool call and every stop ends one request to the model, and each request reads the whole context. */
function countTokens({ session }: HookEvent, { mainState }: HookContext): void {
  const run = mainState.get(RUN);
  if (run.turns > 0 && session.usage?.tokens) mainState.set(RUN, { ...run, tokens: run.tokens + session.usage.tokens });
}

function clearFailure(_event: HookEvent, context: HookContext): void {
  if (nudgesOf(context).failed) updateNudges(context, { failed: false });
}

export const arbiter: Hook = {
  name: "continuation-arbiter",
  tier: "memory",
  summary:
    "Decides every request for another turn: one prompt for each stop, within the `continuation` budget, never after an abort, the user's stop, a reply that waits for them or a blocked item, and at most 3 times without progress. The user is told of each.",
  // After the tracker, and before the hooks that ask `whySilent`.
  stage: "track",
  required: true,
  limits: ({ caveats }) => caveats.continuations,
  on: {
    Message(event, context) {
      clearFailure(event, context);
      if (isFromUser(event)) beginRun(event.text, context.mainState);
    },
    Params: clearFailure,
    PreToolUse(event, context) {
      clearFailure(event, context);
      // A shell command can change files too. Git is asked only in a turn that a nudge began, and only once.
      const { idle, worktree } = nudgesOf(context);
      if (event.call.kind !== "shell" || idle === 0 || worktree !== undefined) return;
      return worktreeDigest(context).then((before) => updateNudges(context, { worktree: before ?? "" }));
    },
    PostToolUse(event, context) {
      countTokens(event, context);
      if (isStrict(context) || nudgesOf(context).idle > 0) noteCommand(event, context);
    },
    Todos(_event, context) {
      const blocked = context.state.get(TODOS).filter(({ status }) => status === "blocked").length;
      if (blocked > context.state.get(BLOCKED_TODOS)) updateNudges(context, { halted: "blocked" });
      context.state.set(BLOCKED_TODOS, blocked);
    },
    ModelError({ retrying }, context) {
      if (!retrying) updateNudges(context, { failed: true });
    },
    async Stop(event, context) {
      countTokens(event, context);
      if (event.aborted && event.session.subagent) updateNudges(context, { halted: "aborted" });
      else if (event.aborted) context.mainState.set(RUN, { ...context.mainState.get(RUN), aborted: true });
      const { worktree: before, tried, reran } = nudgesOf(context);
      if (before === undefined) return;
      updateNudges(context, { worktree: undefined });
      if (reran && !tried) return;
      const after = before && (await worktreeDigest(context));
      if (after && after !== before) reportProgress(context, ["worktree", after]);
    },
  },
  conclude(effects, event, context) {
    const prompts = [...new Set(effectsOf(effects, "continue").map(({ prompt }) => prompt))];
    const news = effectsOf(effects, "continue").some((effect) => effect.news);
    const others = effects.filter(({ type }) => type !== "continue");
    return prompts.length === 0 ? others : [...others, ...decide(prompts, news, event, context)];
  },
};
