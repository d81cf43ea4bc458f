import type { Cases } from "./case.js";

export const cases: Cases = {
  "GET /api/dashboard": { needs: "read", by: "all" },
  "GET /api/scopes/overview": { needs: "read", by: "all" },
  "GET /api/attention": { needs: "read", by: "scope", request: ({ scope }) => ({ query: { scope_id: scope } }) },
};
