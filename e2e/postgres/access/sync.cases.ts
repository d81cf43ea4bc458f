import { randomUUID } from "node:crypto";
import { PROTOCOL } from "../../../src/model/sync.js";
import { type Cases, type Fixture, listing, posting } from "./case.js";

const pull = (globs: string[], cursors: object[] = []) => ({ protocol: PROTOCOL, globs, sources: true, cursors });
const pushed = (entries: object[]) => ({ protocol: PROTOCOL, pulled: null, newest: null, entries });

/** Gives the fixture's memory a rival first revision, and returns that one's UUID. */
async function contest({ admin, scope, memory, secret }: Fixture): Promise<string> {
  const { body } = await admin("POST", "/api/sync/pull", pull([scope]));
  const entry = body.scopes[0].page.entries.find(({ uuid }) => uuid === memory);
  const revision = { ...entry.revision, uuid: randomUUID(), state: { ...entry.revision.state, content: secret } };
  await admin("POST", "/api/sync/push", { scope_id: scope, ...pushed([{ ...entry, revision }]) });
  return revision.uuid;
}

export const cases: Cases = {
  "POST /api/sync/pull": [
    { needs: "read", by: "all", request: () => ({ body: pull(["*"]) }) },
    {
      needs: "read",
      by: "all",
      request: ({ scope }) => ({ body: pull([scope], [{ scope_id: scope, pulled: null, newest: null }]) }),
    },
  ],
  "POST /api/sync/push": posting("write", ({ memory }) =>
    pushed([{ type: "tombstone", entity: "memory", uuid: memory }]),
  ),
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
