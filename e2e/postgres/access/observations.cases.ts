import { byId, type Cases, listing, posting } from "./case.js";

const note = { title: "Changed", content: "Other words" };

export const cases: Cases = {
  "POST /api/observations": [
    posting("write", () => note),
    { needs: "write", by: "id", request: ({ session }) => ({ body: { ...note, session_id: session } }) },
  ],
  "GET /api/observations": listing(),
  "GET /api/observations/{id}": byId("read", "memory"),
  "PUT /api/observations/{id}": byId("write", "memory", note),
  "PATCH /api/observations/{id}": byId("write", "memory", note),
  "DELETE /api/observations/{id}": byId("write", "memory"),
  "POST /api/observations/{id}/archive": byId("write", "memory"),
  "POST /api/observations/{id}/restore": byId("write", "retired"),
  "POST /api/observations/{id}/purge": byId("write", "memory"),
  "GET /api/observations/{id}/history": byId("read", "memory"),
  "GET /api/observations/{id}/revisions": byId("read", "retired"),
};
