import { STOPPED } from "../../pipeline/arbiter/silence.js";
import { RESUMING_COMMANDS } from "../../pipeline/arbiter/words.js";
import { parseCommand } from "../../pipeline/commands.js";
import { notice } from "../../pipeline/effects.js";
import type { Hook } from "../../pipeline/hook.js";
import { isFromUser } from "../../pipeline/session/prompt.js";

export const stopContinuationGuard: Hook = {
  name: "stop-continuation-guard",
  tier: "continuation",
  summary:
    "`/stop-continuation` ends every automatic continuation in the session, until `/start-work`, `/ralph-loop` or `/ulw-loop`.",
  stage: "guard",
  needs: ["Message", "Stop:continue"],
  protects: "/stop-continuation does nothing",
  on: {
    Message(event, context) {
      const name = isFromUser(event) ? parseCommand(event.text)?.name : undefined;
      if (name && RESUMING_COMMANDS.includes(name)) context.mainState.set(STOPPED, false);
      if (name !== "stop-continuation") return;
      context.mainState.set(STOPPED, true);
      return [
        notice("automatic continuation is off for this session."),
        {
          type: "inject",
          priority: "high",
          text: "The user turned automatic continuation off. Confirm that in one line, and do no further work in this turn.",
        },
      ];
    },
  },
};
