import { type Cases, listing, posting } from "./case.js";

export const cases: Cases = {
  "GET /api/stats": listing(),
  "GET /api/scopes": { needs: "read", by: "all" },
  "POST /api/scopes/merge": {
    needs: "admin",
    by: "scope",
    request: ({ scope, sibling }) => ({ body: { from: scope, into: sibling } }),
  },
  "POST /api/scopes/distinct": posting("review", ({ sibling }) => ({ other: sibling })),
  "POST /api/scopes/purge": posting("admin"),
};
