import type { Case, Cases, Fixture } from "./case.js";

const reading = (request: (fixture: Fixture) => { id?: string; path?: string } = () => ({})): Case => ({
  needs: "read",
  by: "scope",
  request(fixture) {
    const { id, ...query } = request(fixture);
    return { id, query: { ...query, scope_id: fixture.scope } };
  },
});

const tool = (input: (fixture: Fixture) => object = () => ({})): Case => ({
  needs: "read",
  by: "scope",
  request: (fixture) => ({ body: input(fixture) }),
});

export const cases: Cases = {
  "GET /api/history": reading(),
  "GET /api/history/{id}": [
    reading(({ source }) => ({ id: `s${source}` })),
    reading(({ session }) => ({ id: session.slice(0, 8) })),
  ],
  "GET /api/why": reading(() => ({ path: "src/app.ts" })),
  cortex_session: [tool(), tool(({ source }) => ({ id: `s${source}` }))],
  cortex_why: tool(() => ({ path: "src/app.ts" })),
};
