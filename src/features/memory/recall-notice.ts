import { givenHandle } from "../../model/activity.js";
import { givenBy } from "../../pipeline/activity.js";
import { notice } from "../../pipeline/effects.js";
import { memoryHook, type Slot } from "../../pipeline/hook.js";
import { canApply } from "../../pipeline/host-profile.js";

const MAX_IDS = 10;
/** For a host that shows a notice only when the turn ends. */
const UNSHOWN: Slot<string[]> = { name: "recall-notice.unshown", initial: [] };

export const recallNotice = memoryHook({
  name: "recall-notice",
  tier: "memory",
  summary: "Shows the user one line with the ids of the memories, sources and handoffs that the model was just given.",
  // After the context injector, which decides what is delivered.
  stage: "deliver",
  standsDown: ({ traits }) => traits.chat && "a notice would go to the host's log, where nobody sees it",
  on: {},
  conclude(effects, _event, { can, host, mainState }) {
    const unshown = mainState.get(UNSHOWN);
    const ids = [...new Set([...unshown, ...givenBy(effects).map(givenHandle)])];
    if (!can("notify")) {
      const waits = !canApply(host, "Message", "notify") && canApply(host, "Stop", "notify");
      if (waits && ids.length > unshown.length) mainState.set(UNSHOWN, ids);
      return undefined;
    }
    if (ids.length === 0) return undefined;
    if (unshown.length > 0) mainState.set(UNSHOWN, []);
    const more = ids.length > MAX_IDS ? ` and ${ids.length - MAX_IDS} more` : "";
    return [...effects, notice(`recalled ${ids.slice(0, MAX_IDS).join(", ")}${more}`)];
  },
});
