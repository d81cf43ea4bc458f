import { type Cases, listing } from "./case.js";

const note = { title: "Imported", content: "Other words" };

export const cases: Cases = {
  "GET /api/export": listing(),
  "POST /api/import": [
    {
      needs: "write",
      by: "scope",
      request: ({ scope }) => ({ body: { observations: [{ ...note, project: scope }] } }),
    },
    { needs: "write", by: "scope", request: ({ scope }) => ({ body: { sessions: [{ id: "new", project: scope }] } }) },
    {
      needs: "write",
      by: "scope",
      request: ({ scope }) => ({ query: { scope_id: scope }, body: { observations: [note] } }),
    },
  ],
};
