import { byId, type Cases, listing, posting } from "./case.js";

export const cases: Cases = {
  "POST /api/sessions": posting("write", ({ session }) => ({ id: `${session}-2`, directory: "/app" })),
  "GET /api/sessions": listing(),
  "GET /api/sessions/{id}": byId("read", "session"),
  "POST /api/sessions/{id}/end": byId("write", "session", {}),
  "POST /api/sessions/{id}/purge": {
    needs: "write",
    by: "scope",
    request: ({ scope, session }) => ({ id: session, body: { scope_id: scope } }),
  },
  "POST /api/prompts": posting("write", ({ session }) => ({ session_id: session, content: "Other words" })),
};
