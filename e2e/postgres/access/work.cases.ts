import { type Case, type Cases, type Fixture, posting } from "./case.js";

const rule = ({ secret }: Fixture) => ({ kind: "rule", command: "npm", reason: secret });
const handoff = ({ secret }: Fixture) => ({ objective: secret });

async function made(fixture: Fixture, path: string, fields: (fixture: Fixture) => object) {
  const { body } = await fixture.admin("POST", path, { scope_id: fixture.scope, ...fields(fixture) });
  return (body as { id: string }).id;
}

function casesOf(
  path: string,
  fields: (fixture: Fixture) => object,
  change: [string, object],
  needs: Case["needs"],
): Cases {
  const byId = (right: Case["needs"], body?: object): Case => ({
    needs: right,
    by: "id",
    request: async (fixture) => ({ id: await made(fixture, path, fields), body }),
  });
  return {
    [`POST ${path}`]: posting("write", fields),
    [`GET ${path}`]: {
      needs: "read",
      by: "scope",
      request: (fixture) => made(fixture, path, fields).then(() => ({ query: { scope_id: fixture.scope } })),
    },
    [`GET ${path}/{id}`]: byId("read"),
    [`POST ${path}/{id}/${change[0]}`]: byId(needs, change[1]),
    [`POST ${path}/{id}/purge`]: byId(needs),
  };
}

const handoffTool = (needs: Case["needs"], action: string): Case => ({
  needs,
  by: "scope",
  async request(fixture) {
    const line = await made(fixture, "/api/handoffs", handoff);
    return { body: action === "create" ? { action, objective: "Ship it" } : { action, line } };
  },
});

export const cases: Cases = {
  ...casesOf("/api/handoffs", handoff, ["respond", { action: "accept" }], "write"),
  ...casesOf("/api/candidates", rule, ["review", { action: "approve", expected_revision: 1 }], "review"),
  cortex_handoff: [
    handoffTool("read", "show"),
    handoffTool("read", "list"),
    handoffTool("write", "create"),
    handoffTool("write", "close"),
  ],
  cortex_propose: { needs: "write", by: "scope", request: (fixture) => ({ body: rule(fixture) }) },
};
