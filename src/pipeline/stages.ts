/** The stages that an event passes through. The number is where a stage stands among the `order`s of users' hooks. */
const STAGES = {
  /** Notes what happened in the session's state, for the later stages to read. */
  track: 0,
  /** May block the prompt or the tool call. */
  guard: 10,
  /** Changes a call, its output or a request's parameters. Later hooks see the changed event. */
  rewrite: 40,
  /** Asks for text to be added, for a notice or for another turn. */
  advise: 50,
  /** Has the last word on what the others asked for: which model, which parameters, whether another turn. */
  arbitrate: 80,
  /** Fits text to the budget, holds back what the host cannot take yet, and notes what was said. */
  deliver: Number.MAX_SAFE_INTEGER - 1,
  /** Stores what happened, unless the event was blocked. Its handlers return no effects, and a replay skips them. */
  record: Number.MAX_SAFE_INTEGER,
};

export type Stage = keyof typeof STAGES;

/** Hooks with the same place keep the order in which they are given. */
export function inRunningOrder<H extends { stage?: Stage; order?: number }>(hooks: readonly H[]): H[] {
  const place = ({ stage = "advise", order = STAGES[stage] }: H): number => order;
  return hooks.toSorted((a, b) => place(a) - place(b));
}
