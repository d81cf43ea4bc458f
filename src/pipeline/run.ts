import { messageOf } from "../system/errors.js";
import { checkedEffect, collapse, eventAfter } from "./combine.js";
import type { Effect } from "./effects.js";
import type { HookEvent } from "./events.js";
import type { Handler, Hook, HookContext } from "./hook.js";

/** All hooks of one event share this, so that with its transport a prompt waits at most 1.5 s. */
const DEADLINE_MS = 1000;
/** What a hook still gets after an earlier one has used up the deadline. */
const GRACE_MS = 20;

export type PipelineContext = Omit<HookContext, "signal">;

/** What one hook did with one event. */
export interface Step {
  hook: string;
  ms: number;
  effects: Effect[];
  /** Effects that the host cannot apply at this event. */
  dropped: Effect[];
  error?: string;
}

/** Calls one event's handlers in turn. They share a context until one of them overruns. */
class HandlerCalls {
  private overrun = new AbortController();
  private context: HookContext;

  constructor(private readonly base: PipelineContext) {
    this.context = this.newContext();
  }

  /** A handler that answers at once costs no promise and no timer. Any other is awaited for at most `limitMs`. */
  call(handler: Handler<never>, event: HookEvent, limitMs: number): unknown {
    const outcome = handler(event as never, this.context);
    if (!(outcome instanceof Promise)) return outcome;
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        reject(new Error(`overran its ${Math.round(limitMs)} ms`));
        this.overrun.abort();
        this.overrun = new AbortController();
        this.context = this.newContext();
      }, limitMs);
      outcome.then(resolve, reject).finally(() => clearTimeout(timer));
    });
  }

  private newContext(): HookContext {
    const { overrun } = this;
    return {
      ...this.base,
      // Making a signal is the dearest part of a call, and few hooks want one.
      get signal() {
        return overrun.signal;
      },
    };
  }
}

/** Runs `hooks`, which are in order, on one event. Never throws for a hook's sake. */
export async function runPipeline(
  hooks: readonly Hook[],
  first: HookEvent,
  context: PipelineContext,
): Promise<{ effects: Effect[]; steps: Step[] }> {
  const steps: Step[] = [];
  const handlers = new HandlerCalls(context);
  let event = first;
  let deadline = performance.now() + DEADLINE_MS;

  for (const hook of hooks) {
    const handler = hook.on[event.type] as Handler<never> | undefined;
    if (!handler) continue;
    const start = performance.now();
    const step: Step = { hook: hook.name, ms: 0, effects: [], dropped: [] };
    try {
      const called = handlers.call(handler, event, hook.timeoutMs ?? Math.max(deadline - start, GRACE_MS));
      const outcome = (called instanceof Promise ? await called : called) ?? [];
      for (const effect of (Array.isArray(outcome) ? outcome : [outcome]).map(checkedEffect)) {
        // Text and notices can wait for a later event.
        const usable = effect.type === "inject" || effect.type === "notify" || context.can(effect.type);
        (usable ? step.effects : step.dropped).push(effect);
      }
      event = step.effects.reduce(eventAfter, event);
    } catch (error) {
      step.error = messageOf(error);
      step.effects = hook.guard ? afterGuardFailure(hook, event, context) : [];
      context.log.failure(`hook ${hook.name}`, error);
    }
    step.ms = performance.now() - start;
    if (hook.timeoutMs !== undefined) deadline += step.ms;
    steps.push(step);
    if (step.effects.some((effect) => effect.type === "block")) break;
  }

  let effects = steps.flatMap((step) => step.effects);
  for (const hook of hooks) effects = hook.settle?.(effects, event, context) ?? effects;
  return { effects: collapse(effects), steps };
}

function afterGuardFailure({ name }: Hook, event: HookEvent, { config }: PipelineContext): Effect[] {
  if (event.type !== "PreToolUse") return [];
  if (config.guards.on_failure === "block") {
    return [
      {
        type: "block",
        reason: `The guard ${name} failed, and guards.on_failure is "block". Tell the user to run "cortex doctor".`,
      },
    ];
  }
  const message = `Cortex: the guard ${name} failed, so a tool call ran unchecked. See "cortex doctor".`;
  return [{ type: "notify", level: "warning", message, once: `guard-failed:${name}` }];
}
