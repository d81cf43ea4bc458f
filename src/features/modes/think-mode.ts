import type { Hook, Slot } from "../../pipeline/hook.js";
import { isFromUser } from "../../pipeline/session/prompt.js";
import { keywords, proseOf } from "../../text/keywords.js";
import { highEffort } from "./effort.js";

const THINKING: Slot<boolean> = { name: "think-mode", initial: false };

const THINK = keywords(
  [
    // "I think it is the cache" gives an opinion and asks for nothing.
    "(?<!\\b(?:i|we|they|don['’]?t|not) )think",
    "ultrathink",
    ...["piensa", "pense bem", "pensa", "réfléchis(?:sez)?", "denke? (?:\\p{L}+ )?nach", "nachdenken", "denk na"],
    ...["pomyśl", "přemýšlej", "gândește", "gondolkodj", "tänk", "tænk", "tenk", "mieti", "düşün", "σκέψου"],
    ...["подумай(?:те)?", "поміркуй", "suy nghĩ", "pikirkan", "fikirkan"],
  ],
  [
    "思考",
    "想一想",
    "考えて",
    "熟考",
    "생각해",
    "고민해",
    "सोचो",
    "सोचिए",
    "চিন্তা কর",
    "فكّر",
    "فکر کن",
    "תחשוב",
    "คิดให้",
  ],
);

export const thinkMode: Hook = {
  name: "think-mode",
  tier: "core",
  profile: "strict",
  summary: "`think` or `ultrathink` in a prompt, or the like in other languages, raises the reasoning effort to high.",
  needs: ["Message", "Params:setParams"],
  limits: ({ caveats }) => caveats.params,
  on: {
    Message(event, { state }) {
      if (isFromUser(event)) {
        // Medium is the hosts' default. Any other effort is the user's own choice.
        const chosen = (event.effort ?? "medium") !== "medium" || event.session.model?.endsWith("-high");
        state.set(THINKING, !chosen && THINK.test(proseOf(event.text)));
      }
      return state.get(THINKING) ? highEffort(event.effort) : undefined;
    },
    Params: ({ effort }, { state }) => (state.get(THINKING) ? highEffort(effort) : undefined),
  },
};
