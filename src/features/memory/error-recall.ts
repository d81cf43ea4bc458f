import { actionsOf } from "../../pipeline/actions/actions.js";
import type { Effect } from "../../pipeline/effects.js";
import { memoryHook } from "../../pipeline/hook.js";
import { hasFailed } from "../../recall/episodes/episode.js";
import { pastError } from "../../recall/episodes/past-errors.js";
import { frame } from "../../text/frame.js";
import { giving } from "./given-items.js";
import { COMPACTED_AT } from "./recall.js";

const saysOnce = (prefix: string) => (effect: Effect) => effect.type === "inject" && effect.once?.startsWith(prefix);

export const errorRecall = memoryHook({
  name: "error-recall",
  tier: "memory",
  summary: "When a command fails with an error that an earlier episode got past, says once what was changed then.",
  on: {
    async PostToolUse(event, { ledger, scopeId, root, mainState }) {
      const { call, session } = event;
      if (call.kind !== "shell") return;
      const actions = actionsOf(event, { cwd: session.cwd, root })?.actions ?? [];
      const errors = actions.flatMap((action) => (action.kind === "command" && hasFailed(action) ? action.errors : []));
      const own = { id: session.id, since: mainState.get(COMPACTED_AT) ?? undefined };
      const past = await pastError(ledger, scopeId, errors, own, root);
      if (!past) return;
      return {
        type: "inject",
        once: `error:${past.id}`,
        receipt: giving([], [{ kind: "source", id: past.source }]),
        text: frame(past.text, "An earlier session got past this error"),
      };
    },
  },
  // An experience that a person approved for this error says it better.
  conclude: (effects) =>
    effects.some(saysOnce("experience:")) ? effects.filter((effect) => !saysOnce("error:")(effect)) : undefined,
});
