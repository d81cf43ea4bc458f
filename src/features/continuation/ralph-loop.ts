import { type Silence, whySilent } from "../../pipeline/arbiter/silence.js";
import { parseCommand } from "../../pipeline/commands.js";
import { type EffectAt, notice } from "../../pipeline/effects.js";
import type { Hook, HookContext, Slot } from "../../pipeline/hook.js";
import { isFromUser } from "../../pipeline/session/prompt.js";
import { becomeStrict } from "../../pipeline/session/strict.js";
import { clipBytes } from "../../text/clip.js";
import { redact } from "../../text/redact.js";
import { type LoopRequest, parseLoop } from "./loop-arguments.js";

interface Loop extends LoopRequest {
  iteration: number;
  /** Only in `/ulw-loop`: `due` until the agent claims to be done, then `asked` until a sub-agent confirms it. */
  review?: "due" | "asked" | "passed";
}

export const LOOP: Slot<Loop | null> = { name: "ralph-loop", initial: null, holds: ["prompts"] };

const MAX_TASK_BYTES = 4000;
/** When the arbiter refuses another turn for one of these reasons, the loop waits for the user. Any other ends it. */
const PAUSES: readonly Silence[] = ["question", "blocked", "failed"];

const plain = (text: string): string => text.replace(/\s+/g, " ").trim().toLowerCase();
const promises = (text: string, word: string): boolean =>
  [...text.matchAll(/<promise>([^<]*)<\/promise>/gi)].some(([, inner = ""]) => plain(inner) === plain(word));

function instruction({ task, promise, review }: Loop): string {
  const next =
    review === "asked"
      ? "Your claim to be done needs an independent check. Give a sub-agent (the oracle, if there is one) the task and what you changed. Tell it to test the result, and to end with <promise>VERIFIED</promise> only if nothing is missing. Fix what it finds, then ask it again."
      : `Work on it until it is wholly done and checked. Only then, end your reply with <promise>${promise}</promise>.`;
  return `The task of this loop:\n${task}\n\n${next}`;
}

function start(name: string, args: string, context: HookContext): EffectAt<"Message">[] {
  const { state, config } = context;
  const request = parseLoop(args);
  if (typeof request === "string") {
    const text = `The loop did not start: ${request}. Tell the user that, and do nothing else.`;
    return [notice(`/${name} did not start: ${request}.`, "warning"), { type: "inject", priority: "high", text }];
  }
  const most = config.continuation.max_turns + 1;
  const loop: Loop = {
    ...request,
    task: clipBytes(redact(request.task), MAX_TASK_BYTES),
    max: Math.min(request.max ?? most, most),
    iteration: 1,
    review: name === "ulw-loop" ? "due" : undefined,
  };
  state.set(LOOP, loop);
  becomeStrict(context);
  const capped = (request.max ?? 0) > most ? ", as continuation.max_turns allows no more" : "";
  return [
    notice(`the loop runs for at most ${loop.max} iterations${capped}. /cancel-ralph ends it.`),
    { type: "inject", priority: "high", text: `The user started a loop. ${instruction(loop)}` },
  ];
}

function noteReview(result: string, { mainState }: HookContext): void {
  const loop = mainState.get(LOOP);
  if (loop?.review === "asked" && promises(result, "VERIFIED")) mainState.set(LOOP, { ...loop, review: "passed" });
}

export const ralphLoop: Hook = {
  name: "ralph-loop",
  tier: "core",
  summary:
    "`/ralph-loop TASK` repeats the task at each stop until the agent promises that it is done. `/ulw-loop` also has a sub-agent verify that. `/cancel-ralph` ends either.",
  needs: ["Message", "Stop:continue"],
  limits: ({ caveats }) => caveats.commands,
  on: {
    Message(event, context) {
      const { name, args = "" } = (isFromUser(event) && parseCommand(event.text)) || {};
      if (name === "ralph-loop" || name === "ulw-loop") return start(name, args, context);
      if (name !== "cancel-ralph" && name !== "stop-continuation") return;
      const outcome = context.state.get(LOOP) ? "the loop is cancelled" : "no loop is running";
      context.state.set(LOOP, null);
      if (name === "stop-continuation") return;
      return [notice(`${outcome}.`), { type: "inject", text: `Tell the user in one line that ${outcome}, then stop.` }];
    },
    PostToolUse({ call, output, failed }, context) {
      const loop = context.mainState.get(LOOP);
      if (!loop || failed) return;
      if (call.kind === "task" && !call.background) noteReview(output, context);
      // An edit after the review makes it out of date, so it must be repeated.
      if (call.kind === "change" && loop.review === "passed") context.mainState.set(LOOP, { ...loop, review: "asked" });
    },
    Stop(event, context) {
      if (event.session.subagent) return noteReview(event.reply, context);
      const loop = context.state.get(LOOP);
      if (!loop) return;
      const end = (message: string, level?: "warning") => {
        context.state.set(LOOP, null);
        return notice(message, level);
      };
      const claimed = promises(event.reply, loop.promise);
      if (loop.review ? loop.review === "passed" : claimed)
        return end(`the loop is done, in iteration ${loop.iteration}.`);

      const silence = whySilent(event, context);
      if (silence ? PAUSES.includes(silence) : event.backgroundTasks) return;
      if (loop.iteration >= (loop.max ?? 0))
        return end(`the loop ended unfinished after ${loop.max} iterations.`, "warning");

      const next: Loop = {
        ...loop,
        iteration: loop.iteration + 1,
        review: loop.review && claimed ? "asked" : loop.review,
      };
      const ask = {
        type: "continue",
        prompt: `Iteration ${next.iteration} of ${next.max}. ${instruction(next)}`,
      } as const;
      // Asking anyway makes the arbiter tell the user why it refuses.
      if (silence) return [ask, end("the loop ended unfinished.", "warning")];
      context.state.set(LOOP, next);
      if (!loop.reset) return ask;
      if (context.can("compact")) return [{ type: "compact" }, ask];
      return [notice("this host cannot reset the history, so the loop goes on in it.", "info", "ralph-reset"), ask];
    },
  },
};
