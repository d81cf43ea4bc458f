import { messageOf } from "../system/errors.js";
import { checkedEffect, collapse, eventAfter } from "./combine.js";
import { type Effect, effectsOf, notice } from "./effects.js";
import type { HookEvent } from "./events.js";
import type { Handler, Hook, HookContext, Write } from "./hook.js";
import { isStrict } from "./session/strict.js";

/** All hooks of one event share this, so that with its transport a prompt waits at most 1.5 s. */
const DEADLINE_MS = 1000;
/** What a hook still gets after an earlier one has used up the deadline. */
const GRACE_MS = 20;
const REWRITES = ["rewriteInput", "replaceOutput"];

export type PipelineContext = Omit<HookContext, "signal">;

/** `replaying` is for users' hooks, which store things themselves. Built-in hooks have the record stage for that. */
export interface RunContext extends PipelineContext {
  replaying: boolean;
}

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
  call(handler: (context: HookContext) => unknown, limitMs: number): unknown {
    const outcome = handler(this.context);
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
      // Node creates the signal on first use. That is the slowest part of a call, and few hooks need it.
      get signal() {
        return overrun.signal;
      },
    };
  }
}

/** Takes one event through the stages. `hooks` are in running order. Never throws for a hook's sake. */
export async function runPipeline(
  hooks: readonly Hook[],
  first: HookEvent,
  context: RunContext,
): Promise<{ effects: Effect[]; steps: Step[]; injected: Effect<"inject">[] }> {
  const steps: Step[] = [];
  const writes: { hook: Hook; step: Step; work: (context: HookContext) => unknown }[] = [];
  const handlers = new HandlerCalls(context);
  let event = first;
  let deadline = performance.now() + DEADLINE_MS;
  const limitOf = (hook: Hook): number => hook.timeoutMs ?? Math.max(deadline - performance.now(), GRACE_MS);

  for (const hook of hooks) {
    const handler = hook.on[event.type] as Handler<never> | undefined;
    if (!handler || (hook.profile === "strict" && !isStrict(context))) continue;
    const handle = (hookContext: HookContext): unknown => handler(event as never, hookContext);
    const step: Step = { hook: hook.name, ms: 0, effects: [], dropped: [] };
    if (hook.stage === "record") {
      writes.push({ hook, step, work: handle });
      continue;
    }
    const start = performance.now();
    try {
      const called = handlers.call(handle, limitOf(hook));
      const outcome = (called instanceof Promise ? await called : called) ?? [];
      for (const asked of Array.isArray(outcome) ? outcome : [outcome]) {
        if (typeof (asked as Write | null)?.write === "function") {
          writes.push({ hook, step, work: asked.write });
          continue;
        }
        const effect = checkedEffect(asked);
        // Text and notices can wait for a later event.
        const usable = effect.type === "inject" || effect.type === "notify" || context.can(effect.type);
        (usable ? step.effects : step.dropped).push(effect);
      }
      event = step.effects.reduce(eventAfter, event);
    } catch (error) {
      fail(step, error, context);
      step.effects = hook.guard ? afterGuardFailure(hook, event, context) : [];
    }
    step.ms = performance.now() - start;
    if (hook.timeoutMs !== undefined) deadline += step.ms;
    steps.push(step);
    if (step.effects.some(({ type }) => type === "block")) break;
  }

  // The arbiter and then the deliverer decide here what stands.
  let effects = steps.flatMap((step) => step.effects);
  for (const hook of hooks) effects = hook.conclude?.(effects, event, context) ?? effects;

  for (const { hook, work, step } of context.replaying ? [] : writes) {
    const start = performance.now();
    try {
      const called = handlers.call(work, limitOf(hook));
      if (called instanceof Promise) await called;
    } catch (error) {
      fail(step, error, context);
      // A shortened output, for one, would name a file that was never written.
      effects = effects.filter((effect) => !(REWRITES.includes(effect.type) && step.effects.includes(effect)));
    }
    step.ms += performance.now() - start;
    if (!steps.includes(step)) steps.push(step);
  }
  return { effects: collapse(effects), steps, injected: effectsOf(effects, "inject") };
}

function fail(step: Step, error: unknown, { log }: PipelineContext): void {
  step.error = messageOf(error);
  log.failure(`hook ${step.hook}`, error);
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
  const text = `the guard ${name} failed, so a tool call ran unchecked. See "cortex doctor".`;
  return [notice(text, "warning", `guard-failed:${name}`)];
}
