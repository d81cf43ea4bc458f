import { z } from "zod";
import { describeHistory, describePage, describeWhy, type ReadOn } from "../recall/episodes/describe.js";
import { listHistory, readSession } from "../recall/episodes/sessions.js";
import { why } from "../recall/why/why.js";
import { frame } from "../text/frame.js";
import { type ToolGroup, tool } from "./tool.js";

const LISTED_SESSIONS = 10;

const READ_ON: ReadOn = {
  page: (offset) => `offset ${offset}`,
  whole: (handle) => `cortex_get_observation reads all of ${handle}.`,
};

export const sessionTools: ToolGroup = ({ cortex: { ledger }, scopeId, stdio }) => [
  tool({
    name: "cortex_session",
    profile: "core",
    readOnly: true,
    description: "Read a past session around a citation (s12), or by id. No id: list them.",
    input: z.object({ id: z.string().optional(), offset: z.int().optional() }),
    async run({ id, offset: asked }) {
      const offset = asked && Math.max(asked, 0);
      if (id) return frame(describePage(await readSession(ledger, scopeId, { id, offset }), READ_ON), "A past session");
      const listed = await listHistory(ledger, scopeId, { limit: LISTED_SESSIONS, offset });
      if (listed.length === 0) return offset ? "No further session is recorded." : "No session is recorded.";
      const more = listed.length === LISTED_SESSIONS ? [`Older: offset ${(offset ?? 0) + LISTED_SESSIONS}.`] : [];
      return frame([...listed.map(describeHistory), ...more].join("\n"), "Past sessions");
    },
  }),
  tool({
    name: "cortex_why",
    profile: "core",
    readOnly: true,
    description: "Which past task wrote PATH[:LINE], and why.",
    input: z.object({ path: z.string() }),
    async run({ path }) {
      const answer = await why(ledger, scopeId, { place: path, root: stdio?.project.checkout.root, limit: 5 });
      return answer.sessions.length > 0 ? frame(describeWhy(answer), "What wrote this") : describeWhy(answer);
    },
  }),
];
