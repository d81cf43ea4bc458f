import type { Hook } from "../../pipeline/hook.js";
import { answerTools } from "./repairs.js";

export const toolPairValidator: Hook = {
  name: "tool-pair-validator",
  tier: "core",
  summary: "Gives each tool call that a crash left without a result one that says so, before the history is sent.",
  needs: ["Transform:repairHistory"],
  on: {
    Transform({ messages }) {
      const repairs = messages.flatMap(answerTools);
      return repairs.length > 0 ? { type: "repairHistory", repairs } : undefined;
    },
  },
};
