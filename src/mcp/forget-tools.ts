import { z } from "zod";
import { describeHidden, hideMatching } from "../recall/forget/hide.js";
import { type ToolGroup, tool } from "./tool.js";

/** Hiding is local, so the team server does not offer it. */
export const forgetTools: ToolGroup = ({ cortex: { ledger }, scopeId }) => {
  if (ledger.database.tenant !== "") return [];
  return [
    tool({
      name: "cortex_forget",
      profile: "core",
      description: "Hide what the user asks to forget.",
      input: z.object({ query: z.string() }),
      async run({ query }) {
        const hidden = await hideMatching(ledger, [scopeId], query, { request: "latest" });
        if (hidden.length === 0) return "Nothing holds all of these words in one sentence, so nothing was hidden.";
        return `Cortex ${describeHidden(hidden)}\nTell the user so, without repeating what was hidden.`;
      },
    }),
  ];
};
