import { isDeepStrictEqual } from "node:util";
import { clipBytes } from "../text/clip.js";
import { defuseWrapper } from "../text/frame.js";
import { type Effect, effectsOf, type Receipt } from "./effects.js";
import type { EventName } from "./events.js";
import type { Hook, SessionState, Slot } from "./hook.js";
import type { PipelineContext } from "./run.js";

const WAITING_TEXT: Slot<Effect<"inject">[]> = { name: "injector.text", initial: [], holds: ["prompts", "replies"] };
const WAITING_NOTICES: Slot<Effect<"notify">[]> = { name: "injector.notices", initial: [] };
const SAID: Slot<string[]> = { name: "injector.said", initial: [] };
const SHOWN: Slot<string[]> = { name: "injector.shown", initial: [] };

const PRIORITIES = ["critical", "high", "normal", "low"];
const MAX_WAITING = 16;
const MAX_ONCE_KEYS = 500;
const MAX_RECEIPT_ENTRIES = 1000;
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

function append<T>(state: SessionState, slot: Slot<T[]>, entries: readonly T[], max = MAX_ONCE_KEYS): void {
  if (entries.length > 0) state.set(slot, [...state.get(slot), ...entries].slice(-max));
}

const onceKeys = (effects: readonly { once?: string }[]): string[] => effects.flatMap(({ once }) => once ?? []);
const listOf = ({ slot }: Receipt): Slot<unknown[]> => ({ name: slot, initial: [] });

export const receiptFor = <T>({ name }: Slot<T[]>, entries: T[]): Receipt => ({ slot: name, entries });

/** The entries of the receipts for `slot` whose text was delivered or is waiting to be: no hook need offer them again. */
export function saidOrWaiting<T>(state: SessionState, slot: Slot<T[]>): T[] {
  const waiting = state
    .get(WAITING_TEXT)
    .flatMap(({ receipt }) => (receipt?.slot === slot.name ? receipt.entries : []));
  return [...state.get(slot), ...(waiting as T[])];
}

/** Counts a receipt's text as said. A hook calls this only for text that it delivers in a granted `continue`. */
export function markSaid(state: SessionState, receipt: Receipt): void {
  append(state, listOf(receipt), receipt.entries, MAX_RECEIPT_ENTRIES);
}

/** Lets text with this `once` key be said again. */
export function forgetSaid(state: SessionState, once: string): void {
  state.set(
    SAID,
    state.get(SAID).filter((key) => key !== once),
  );
}

/** Two events that overlap, such as parallel reads, may both have chosen the same things to say. */
function repeats({ once, receipt }: Effect<"inject">, state: SessionState): boolean {
  if (once !== undefined || !receipt?.entries.length) return false;
  const said = state.get(listOf(receipt));
  return receipt.entries.every((entry) => said.some((other) => isDeepStrictEqual(entry, other)));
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

function deliverText(effects: readonly Effect[], event: EventName, { state, config, can }: PipelineContext): Effect[] {
  const budget = config.injection.max_bytes;
  const asked = effectsOf(effects, "inject")
    .filter(({ text }) => text.trim() !== "")
    .map((effect) => ({ ...effect, text: clipBytes(defuseWrapper(effect.text), budget) }));
  // Text at this event goes to the summariser, not to the agent. So waiting text stays back, and none of this waits.
  if (event === "PreCompact") return can("inject") ? fit(asked, budget).now : [];

  const blocked = effectsOf(effects, "block").length > 0;
  // Text with a receipt was chosen for this prompt or call. If that is refused, its hook chooses afresh next time.
  const wanted = blocked ? asked.filter(({ receipt }) => !receipt) : asked;
  const texts = unsaid([...state.get(WAITING_TEXT), ...wanted], state.get(SAID))
    .filter((text) => !repeats(text, state))
    .sort((a, b) => rank(a) - rank(b));
  const open = can("inject") && DELIVERING.includes(event) && !blocked;
  const { now, later } = fit(texts, open ? budget : 0);
  keep(state, WAITING_TEXT, later);
  append(state, SAID, onceKeys(now));
  for (const { receipt } of now) if (receipt) markSaid(state, receipt);
  return now;
}

function deliverNotices(effects: readonly Effect[], { mainState, can }: PipelineContext): Effect[] {
  const notices = unsaid([...mainState.get(WAITING_NOTICES), ...effectsOf(effects, "notify")], mainState.get(SHOWN));
  keep(mainState, WAITING_NOTICES, can("notify") ? [] : notices);
  if (!can("notify")) return [];
  append(mainState, SHOWN, onceKeys(notices));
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
  conclude: (effects, event, context) => [
    ...effects.filter(({ type }) => type !== "inject" && type !== "notify"),
    ...deliverText(effects, event.type, context),
    ...deliverNotices(effects, context),
  ],
};
