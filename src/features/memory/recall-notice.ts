import { givenHandle } from "../../model/activity.js";
import { givenBy } from "../../pipeline/activity.js";
import { notice } from "../../pipeline/effects.js";
import { memoryHook } from "../../pipeline/hook.js";

const MAX_IDS = 10;

export const recallNotice = memoryHook({
  name: "recall-notice",
  tier: "memory",
  summary: "Shows the user one line with the ids of the memories, sources and handoffs that the model was just given.",
  // After the context injector, which decides what is delivered.
  stage: "deliver",
  standsDown: ({ traits }) => traits.chat && "a notice would go to the host's log, where nobody sees it",
  on: {},
  conclude(effects, _event, { can }) {
    const ids = givenBy(effects).map(givenHandle);
    if (ids.length === 0 || !can("notify")) return undefined;
    const more = ids.length > MAX_IDS ? ` and ${ids.length - MAX_IDS} more` : "";
    return [...effects, notice(`recalled ${ids.slice(0, MAX_IDS).join(", ")}${more}`)];
  },
});
