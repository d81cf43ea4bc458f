// What holds for every stored kind. A new kind needs only an entry in SAMPLES.
import { describe, expect, test } from "vitest";
import { exported, imported } from "../../../test/support/export.js";
import { tempCortex } from "../../../test/support/home.js";
import { at, expectAgreement, onDisk, openTeam, S, save } from "../../../test/support/sync/steps.js";
import { laptopOf, serverInProcess, syncAll } from "../../../test/support/sync/team.js";
import { propose } from "../candidates.js";
import { listConflicts, settleConflict } from "../conflicts.js";
import { saveHandoff } from "../handoffs.js";
import { linkMemories } from "../links.js";
import { mergeScopes } from "../merge.js";
import { purgeRow, purgeScope } from "../purge.js";
import { sourcesCitedBy } from "../references.js";
import { prune } from "../retention.js";
import { changeRow, put } from "../revisions.js";
import { appendSources, listSources } from "../sources.js";
import { KINDS, REVISED_KINDS } from "./registry.js";

/** `make` writes one row that holds `text` and cites `evidence`, as a user would. `field` is where the text is. */
const SAMPLES = {
  source: { make: ({ ledger }, scope, content) => appendSources(ledger, scope, [{ source_id: "one", content }]) },
  link: {
    async make(home, scope, reasoning) {
      const [from, to] = [await save(home, "from", {}, scope), await save(home, "to", {}, scope)];
      await linkMemories(home.ledger, from, to.id, { type: "follows", reasoning });
    },
  },
  memory: { field: "content", make: (home, scope, text, evidence) => save(home, text, { evidence }, scope) },
  handoff: {
    field: "objective",
    make: ({ ledger }, scope, objective, evidence = []) =>
      saveHandoff(ledger, scope, { objective, progress: evidence.map((id) => `Done @ ${id}`) }),
  },
  candidate: {
    field: "reason",
    make: ({ ledger }, scope, reason, evidence) =>
      propose(ledger, scope, { kind: "rule", command: "npm", reason, evidence }),
  },
};

const rowsOf = (kind, { ledger }, scopeId = S) =>
  ledger.read(scopeId, async (db, scope) => {
    const rows = await db
      .selectFrom(kind.table)
      .selectAll()
      .where("scope_key", "=", scope?.id ?? 0)
      .execute();
    return rows.filter((row) => kind.variants?.includes(row.kind) ?? true);
  });
const holds = async (kind, home, text, scope = S) => JSON.stringify(await rowsOf(kind, home, scope)).includes(text);

async function teamWithSources() {
  const server = await serverInProcess();
  const laptop = () => laptopOf(server, "review", { sources: true });
  return { server, a: await laptop(), b: await laptop() };
}

test("every kind has a sample", () => {
  expect(Object.keys(SAMPLES).sort()).toEqual(KINDS.map(({ name }) => name).sort());
});

describe.for(KINDS)("$name", (kind) => {
  const { make } = SAMPLES[kind.name];

  test("is synced, and so is its purge, after which no export brings it back", async () => {
    const { server, a, b } = await teamWithSources();
    await make(a, S, "zanzibar");
    await syncAll(a, b);
    expect(await holds(kind, b, "zanzibar")).toBe(true);
    const file = await exported(a);
    await purgeRow(kind, b.ledger, at((await rowsOf(kind, b))[0]));
    await syncAll(a, b);
    await imported(a, file);
    for (const each of [server, a, b]) expect(await rowsOf(kind, each)).toEqual([]);
    if (kind.holdsText) for (const laptop of [a, b]) expect(onDisk(laptop)).not.toContain("zanzibar");
  });

  test("survives an export and an import, and is copied by --scope", async () => {
    const [home, copy] = [await tempCortex(), await tempCortex()];
    await make(home, S, "zanzibar");
    const file = await exported(home);
    await imported(copy, file);
    expect(await exported(copy)).toBe(file);
    await imported(copy, file, { scope: "fork" });
    for (const scope of [S, "fork"]) expect(await holds(kind, copy, "zanzibar", scope)).toBe(true);
  });

  test("follows a merge to the team, and a purge of the scope there", async () => {
    const { server, a } = await teamWithSources();
    await make(a, "private", "zanzibar");
    await mergeScopes(a.ledger, "private", S);
    await a.sync();
    expect(await holds(kind, server, "zanzibar")).toBe(true);
    await purgeScope(server.ledger, S, { spreads: true });
    await a.sync();
    expect(await rowsOf(kind, a)).toEqual([]);
  });
});

describe.for(REVISED_KINDS)("the revisions of a $name", (kind) => {
  const { make, field } = SAMPLES[kind.name];
  const edit = ({ ledger }, row, text, expected?) =>
    changeRow(kind, ledger, at(row), { expected }, (write, head) => {
      const { state, status } = kind.versionOf(head);
      return put(write, kind, head, { status, state: { ...state, [field]: text } });
    });

  test("rise by one for a change and by none for a repeat, and a stale edit learns the current one", async () => {
    const home = await tempCortex();
    const row = await make(home, S, "first");
    expect(await edit(home, row, "first")).toMatchObject({ revision: 1 });
    expect(await edit(home, row, "second", 1)).toMatchObject({ revision: 2 });
    const conflict = { code: "conflict", details: { current: { revision: 2, [field]: "second" } } };
    await expect(edit(home, row, "third", 1)).rejects.toMatchObject(conflict);
  });

  test("that two laptops make at once are a conflict, until either is kept", async () => {
    const { server, a, b } = await openTeam(serverInProcess);
    const row = await make(a, S, "first");
    await syncAll(a, b);
    await edit(a, row, "mine");
    await edit(b, row, "theirs");
    await syncAll(a, b);
    const [conflict] = await listConflicts(b.ledger, S);
    expect([conflict.kind, conflict.versions.map(({ state }) => state[field]).sort()]).toEqual([
      kind.name,
      ["mine", "theirs"],
    ]);
    const [, behind] = conflict.versions;
    await settleConflict(b.ledger, at(row), { keep: behind.uuid });
    await syncAll(b, a);
    expect([await listConflicts(a.ledger, S), await holds(kind, a, behind.state[field])]).toEqual([[], true]);
    await expectAgreement(server, a, b);
  });

  describe("cite the same text when its id is taken by another", () => {
    const addLog = ({ ledger }, scope, content) =>
      appendSources(ledger, scope, [{ source_id: "log", content, occurred_at: "2020-01-01" }]);

    async function citeLog(home, scope) {
      await addLog(home, scope, "the real one");
      await edit(home, await make(home, scope, "first", ["log"]), "second");
    }

    /** Old revisions too, since settling a conflict can make one the head again. */
    async function expectRealOne(home) {
      await prune(home.ledger, { source_days: 1, trace_days: 0 });
      const sources = await listSources(home.ledger, S, { limit: 9 });
      expect(sources.map(({ content }) => content)).toEqual(["the real one"]);
      const lines = (await exported(home, S))
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line));
      const cited = lines.flatMap(({ type, revision }) =>
        type === kind.name ? sourcesCitedBy(kind, revision.state) : [],
      );
      expect(cited).toEqual([sources[0].source_id, sources[0].source_id]);
    }

    test("in a merge", async () => {
      const home = await tempCortex();
      await addLog(home, S, "another");
      await citeLog(home, "old");
      await mergeScopes(home.ledger, "old", S);
      await expectRealOne(home);
    });

    test.for([1, 2])("in an import of format %i", async (version) => {
      const [home, used] = [await tempCortex(), await tempCortex()];
      await addLog(used, S, "another");
      await citeLog(home, S);
      const file = await exported(home);
      const first = file.replace('"version":2', '"version":1').replace(/,"cited":\[.*?\]/g, "");
      await imported(used, version === 1 ? first : file);
      await expectRealOne(used);
    });

    test("in sync, on every replica, and when an edit travels back", async () => {
      const { server, a, b } = await teamWithSources();
      await addLog(b, S, "another");
      await b.sync();
      await addLog(a, S, "the real one");
      const row = await make(a, S, "first", ["log"]);
      await syncAll(a, b);
      await edit(b, row, "second");
      await syncAll(b, a);
      for (const each of [server, a, b]) await expectRealOne(each);
    });
  });
});
