import { turnSource } from "../../memory/sources.js";
import { parseCommand } from "../../pipeline/commands.js";
import { notice } from "../../pipeline/effects.js";
import { memoryHook } from "../../pipeline/hook.js";
import { livePrompt } from "../../pipeline/session/prompt.js";
import { offerToSupersede, overturnedBy } from "../../recall/reversals/propose.js";
import { reversalsIn } from "../../recall/reversals/wording.js";
import { storePrompt } from "../remember/remember.js";

const MAX_PER_PROMPT = 3;

export const reversal = memoryHook({
  name: "memory-reversal",
  tier: "memory",
  summary: 'When a prompt such as "scrap Redis, go with pg-boss" overturns a memory, offers in review to supersede it.',
  liveOnly: true,
  on: {
    async Message(event, context) {
      const { ledger, scopeId, keeps } = context;
      const text = livePrompt(event);
      if (!text || !keeps.prompts || parseCommand(text)) return undefined;
      const session_id = event.session.id;
      const offers: string[] = [];
      for (const said of reversalsIn(turnSource({ session_id, author: "user", text }).content).slice(
        0,
        MAX_PER_PROMPT,
      )) {
        for (const memory of await overturnedBy(ledger, scopeId, said)) {
          const source_id = await storePrompt(session_id, text, context);
          const offer = await offerToSupersede(ledger, scopeId, memory, said, { session_id, source_id });
          if (offer) offers.push(offer);
        }
      }
      return offers.length > 0 ? notice(`proposed ${offers.join(", ")}. Decide: cortex review`) : undefined;
    },
  },
});
