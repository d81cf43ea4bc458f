import { type Cases, listing, posting } from "./case.js";

export const cases: Cases = {
  "POST /api/recall": posting("read", () => ({ query: "deploy" })),
  "POST /api/context": posting("read", () => ({ query: "deploy" })),
  "GET /api/search": [...listing({ q: "deploy" }), ...listing({ q: "*" })],
  "GET /api/search/hybrid": listing({ q: "deploy" }),
};
