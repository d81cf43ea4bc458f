import { byId, type Cases, posting } from "./case.js";

export const cases: Cases = {
  "GET /api/openapi.json": { needs: "read", by: "all" },
  "GET /api/me": { needs: "read", by: "all" },
  "GET /api/audit": [
    { needs: "admin", by: "scope", request: ({ scope }) => ({ query: { scope_id: scope } }) },
    { needs: "tenant", by: "all" },
  ],
  "GET /api/tokens": { needs: "tenant", by: "all" },
  "POST /api/tokens": { needs: "tenant", by: "all", request: () => ({ body: { scopes: ["*"], role: "admin" } }) },
  "DELETE /api/tokens/{id}": byId("tenant", "token"),
  "GET /api/tokens/{id}/changes": byId("tenant", "token"),
  "POST /api/tokens/{id}/undo": byId("tenant", "token", {}),
  "GET /api/role": { needs: "read", by: "scope", request: ({ scope }) => ({ query: { scope_id: scope } }) },
  "GET /api/held": { needs: "admin", by: "scope", request: ({ scope }) => ({ query: { scope_id: scope } }) },
  "POST /api/held": posting("admin", ({ memory }) => ({ action: "release", uuids: [memory] })),
};
