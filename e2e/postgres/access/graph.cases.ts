import { byId, type Cases } from "./case.js";

export const cases: Cases = {
  "POST /api/graph/edges": {
    needs: "write",
    by: "id",
    request: ({ memory, linked }) => ({ body: { from_obs_id: linked, to_obs_id: memory, relation_type: "follows" } }),
  },
  "DELETE /api/graph/edges/{id}": byId("write", "link"),
  "GET /api/graph/{id}/related": byId("read", "memory"),
  "GET /api/graph/{id}/subgraph": byId("read", "memory"),
};
