import { randomUUID } from "node:crypto";
import { type Cases, type Fixture, listing, posting } from "./case.js";

const pull = (globs: string[], cursors: object[] = []) => ({ protocol: 1, globs, sources: true, cursors });
const pushed = (items: object[]) => ({ protocol: 1, pulled: null, witness: null, items });

/** Gives the fixture's memory a rival first revision, and returns that one's UUID. */
async function contest({ admin, scope, memory, secret }: Fixture): Promise<string> {
  const { body } = await admin("POST", "/api/sync/pull", pull([scope]));
  const item = body.scopes[0].page.items.find(({ uuid }) => uuid === memory);
  const revision = { ...item.revision, uuid: randomUUID(), state: { ...item.revision.state, content: secret } };
  await admin("POST", "/api/sync/push", { scope_id: scope, ...pushed([{ ...item, revision }]) });
  return revision.uuid;
}

export const cases: Cases = {
  "POST /api/sync/pull": [
    { needs: "read", by: "all", request: () => ({ body: pull(["*"]) }) },
    {
      needs: "read",
      by: "all",
      request: ({ scope }) => ({ body: pull([scope], [{ scope_id: scope, pulled: null, witness: null }]) }),
    },
  ],
  "POST /api/sync/push": posting("write", ({ memory }) => pushed([{ kind: "purge", entity: "memory", uuid: memory }])),
  "GET /api/conflicts": listing().map((each) => ({
    ...each,
    request: (fixture) => contest(fixture).then(() => each.request?.(fixture) ?? {}),
  })),
  "POST /api/conflicts/{id}/settle": {
    needs: "write",
    by: "id",
    request: async (fixture) => ({ id: fixture.memory, body: { keep: await contest(fixture) } }),
  },
};
