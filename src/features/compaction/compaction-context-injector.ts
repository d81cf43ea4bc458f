import type { Hook, SessionState, Slot } from "../../pipeline/hook.js";
import { canApply } from "../../pipeline/host-profile.js";
import { isFromUser } from "../../pipeline/session/prompt.js";
import { objectiveOf, REQUESTS } from "../../pipeline/session/tracker.js";
import { clipBytes } from "../../text/clip.js";
import { stripInjected } from "../../text/frame.js";
import { redact } from "../../text/redact.js";
import { constraintsIn } from "./constraints.js";

const CONSTRAINTS: Slot<string[]> = { name: "compaction.constraints", initial: [] };

const MAX_CONSTRAINT_BYTES = 2400;
const MAX_REQUEST_BYTES = 600;

const FOR_SUMMARISER = `The work goes on from your summary alone, so keep in it:
- each request of the user's and the overall goal, in their words;
- every constraint or preference that the user stated, verbatim, and none that they did not;
- what is finished, what remains, and what was tried and failed;
- the files, commands and decisions in use, and the state of any review or test run;
- the id and purpose of each sub-agent that could be resumed.`;

/** Drops from the middle: the first rules frame the session, and the latest are the most in force. */
function bounded(constraints: readonly string[]): string[] {
  const kept = [...constraints];
  let bytes = Buffer.byteLength(kept.join(""));
  while (bytes > MAX_CONSTRAINT_BYTES) bytes -= Buffer.byteLength(kept.splice(kept.length >> 1, 1).join(""));
  return kept;
}

const quoted = (texts: readonly string[]): string => texts.map((text) => `- ${JSON.stringify(text)}`).join("\n");

function usersWords(state: SessionState): string {
  const requests = [...new Set([state.get(REQUESTS)[0], objectiveOf(state)])].flatMap((request) =>
    request ? clipBytes(request, MAX_REQUEST_BYTES) : [],
  );
  const constraints = state.get(CONSTRAINTS);
  const parts = [
    requests.length > 0 && `The user's first and latest requests:\n${quoted(requests)}`,
    constraints.length > 0 &&
      `Rules in the user's own words, oldest first. They still hold, unless the user has since changed them:\n${quoted(constraints)}`,
  ];
  return parts.filter(Boolean).join("\n");
}

export const compactionContextInjector: Hook = {
  name: "compaction-context-injector",
  tier: "continuation",
  summary:
    "Tells the summariser what to keep, and afterwards gives the model the user's requests and constraints again, verbatim.",
  needs: ["PostCompact:inject"],
  limits: (host) => !canApply(host, "PreCompact", "inject") && "the host passes nothing to the summariser",
  on: {
    Message(event, { state, keeps }) {
      if (!isFromUser(event) || !keeps.prompts) return;
      const fresh = new Set(constraintsIn(redact(stripInjected(event.text))));
      if (fresh.size > 0)
        state.set(CONSTRAINTS, bounded([...state.get(CONSTRAINTS).filter((old) => !fresh.has(old)), ...fresh]));
    },
    PreCompact: () => ({ type: "inject", priority: "high", text: FOR_SUMMARISER }),
    PostCompact(_event, { state }) {
      const text = usersWords(state);
      return text ? { type: "inject", priority: "critical", text } : undefined;
    },
  },
};
