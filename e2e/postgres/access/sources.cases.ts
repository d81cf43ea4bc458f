import { byId, type Cases, posting } from "./case.js";

export const cases: Cases = {
  "POST /api/sources": [
    posting("write", () => ({ sources: [{ source_id: "new", content: "Other words" }] })),
    posting("write", () => ({ sources: [] })),
  ],
  "GET /api/sources": { needs: "read", by: "scope", request: ({ scope }) => ({ query: { project: scope } }) },
  "GET /api/sources/{id}": byId("read", "source"),
  "POST /api/sources/{id}/purge": byId("review", "source"),
};
