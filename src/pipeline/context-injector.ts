import { clipBytes } from "../text/clip.js";
import { type Effect, effectsOf } from "./effects.js";
import type { EventName } from "./events.js";
import type { Hook, SessionState, Slot } from "./hook.js";
import type { PipelineContext } from "./run.js";

const WAITING_TEXT: Slot<Effect<"inject">[]> = { name: "injector.text", initial: [] };
const WAITING_NOTICES: Slot<Effect<"notify">[]> = { name: "injector.notices", initial: [] };
const SAID: Slot<string[]> = { name: "injector.said", initial: [] };
const SHOWN: Slot<string[]> = { name: "injector.shown", initial: [] };

const PRIORITIES = ["critical", "high", "normal", "low"];
const MAX_WAITING = 16;
const MAX_ONCE_KEYS = 500;
/** After these, the model that does the work reads what was injected. */
const DELIVERING: readonly EventName[] = ["SessionStart", "Message", "PreToolUse", "PostToolUse", "PostCompact"];

const rank = ({ priority = "normal" }: Effect<"inject">): number => PRIORITIES.indexOf(priority);

/** Drops what was already said, and all but the newest of what shares a key or a text. */
function unsaid<E extends { once?: string }>(effects: readonly E[], said: readonly string[]): E[] {
  const fresh = effects.filter(({ once }) => once === undefined || !said.includes(once));
  return [...new Map(fresh.map((effect) => [effect.once ?? JSON.stringify(effect), effect])).values()];
}

function keep<E>(state: SessionState, slot: Slot<E[]>, waiting: E[]): void {
  if (waiting.length + state.get(slot).length > 0) state.set(slot, waiting.slice(0, MAX_WAITING));
}

function markSaid(state: SessionState, slot: Slot<string[]>, effects: readonly { once?: string }[]): void {
  const keys = effects.flatMap(({ once }) => once ?? []);
  if (keys.length > 0) state.set(slot, [...state.get(slot), ...keys].slice(-MAX_ONCE_KEYS));
}

function fit(
  texts: readonly Effect<"inject">[],
  budget: number,
): { now: Effect<"inject">[]; later: Effect<"inject">[] } {
  const now: Effect<"inject">[] = [];
  const later: Effect<"inject">[] = [];
  let left = budget;
  for (const effect of texts) {
    const bytes = Buffer.byteLength(effect.text);
    (bytes <= left ? now : later).push(effect);
    if (bytes <= left) left -= bytes + "\n\n".length;
  }
  return { now, later };
}

function settleText(effects: readonly Effect[], event: EventName, { state, config, can }: PipelineContext): Effect[] {
  const budget = config.injection.max_bytes;
  const asked = effectsOf(effects, "inject")
    .filter(({ text }) => text.trim() !== "")
    .map((effect) => ({ ...effect, text: clipBytes(effect.text, budget) }));
  // The summariser's prompt is a place apart: nothing waits for it, and nothing meant for it waits.
  if (event === "PreCompact") return can("inject") ? fit(asked, budget).now : [];

  const texts = unsaid([...state.get(WAITING_TEXT), ...asked], state.get(SAID)).sort((a, b) => rank(a) - rank(b));
  const open = can("inject") && DELIVERING.includes(event) && effectsOf(effects, "block").length === 0;
  const { now, later } = fit(texts, open ? budget : 0);
  keep(state, WAITING_TEXT, later);
  markSaid(state, SAID, now);
  return now;
}

function settleNotices(effects: readonly Effect[], { mainState, can }: PipelineContext): Effect[] {
  const notices = unsaid([...mainState.get(WAITING_NOTICES), ...effectsOf(effects, "notify")], mainState.get(SHOWN));
  keep(mainState, WAITING_NOTICES, can("notify") ? [] : notices);
  if (!can("notify")) return [];
  markSaid(mainState, SHOWN, notices);
  return notices;
}

export const contextInjector: Hook = {
  name: "context-injector",
  tier: "core",
  summary:
    "Delivers what other hooks inject: by priority, within `injection.max_bytes`, each reminder once, and at the next event that can take it.",
  stage: "deliver",
  required: true,
  on: {
    // Whatever was said is gone from the model's context.
    PostCompact: (_event, { state }) => state.set(SAID, []),
  },
  settle: (effects, event, context) => [
    ...effects.filter(({ type }) => type !== "inject" && type !== "notify"),
    ...settleText(effects, event.type, context),
    ...settleNotices(effects, context),
  ],
};
