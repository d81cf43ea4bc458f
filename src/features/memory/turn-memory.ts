import type { Hook, HookContext } from "../../pipeline/hook.js";
import { GIVEN } from "./given-items.js";

const forget = (_event: unknown, { state }: HookContext): void => state.set(GIVEN, []);

export const turnMemory: Hook = {
  name: "memory-per-turn",
  tier: "memory",
  profile: "memory",
  summary: "Lets each turn recall afresh, on a host that shows the model added text for one turn only.",
  stage: "track",
  standsDown: ({ traits }) => traits.keepsInjectedText && "the host keeps recalled text in its history",
  on: { SessionStart: forget, Stop: forget },
};
