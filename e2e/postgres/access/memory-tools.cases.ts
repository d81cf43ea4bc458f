import type { Case, Cases, Fixture } from "./case.js";

const tool = (needs: Case["needs"], input: (fixture: Fixture) => object = () => ({})): Case => ({
  needs,
  by: "scope",
  request: (fixture) => ({ body: input(fixture) }),
});

export const cases: Cases = {
  cortex_save: tool("write", () => ({ title: "New", content: "Other words" })),
  cortex_search: tool("read", () => ({ query: "deploy" })),
  cortex_get_observation: [
    tool("read", ({ memory }) => ({ id: memory })),
    tool("read", ({ source }) => ({ id: `s${source}` })),
  ],
  cortex_update: tool("write", ({ memory }) => ({ id: memory, title: "Changed" })),
  cortex_context: [tool("read"), tool("read", () => ({ query: "deploy" }))],
  cortex_relate: tool("write", ({ memory, linked }) => ({ from_id: linked, to_id: memory, relation_type: "follows" })),
  cortex_graph: tool("read", ({ memory }) => ({ observation_id: memory })),
  cortex_timeline: tool("read", ({ memory }) => ({ observation_id: memory })),
  cortex_session_summary: tool("write", () => ({ content: "Other words" })),
  cortex_delete: [
    tool("write", ({ memory }) => ({ id: memory })),
    tool("write", ({ memory }) => ({ id: memory, hard_delete: true })),
  ],
  cortex_stats: tool("read"),
  cortex_revision_history: tool("read", ({ memory }) => ({ observation_id: memory })),
  cortex_restore: tool("write", ({ retired }) => ({ id: retired })),
};
