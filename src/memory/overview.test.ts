import { afterEach, expect, test, vi } from "vitest";
import { tempCortex, tempDir, tempRepo } from "../../test/support/home.js";
import { saveMemory } from "./memories.js";
import { mergeScopes } from "./merge.js";
import { overviewOfScopes } from "./overview.js";
import { purgeScope } from "./purge.js";
import { foldersOf, listScopes, noteProject } from "./scopes.js";
import { appendSources } from "./sources.js";

const PAGE = { limit: 10, offset: 0, utc_offset: 0 };
afterEach(() => vi.useRealTimers());

const said = (ledger, scope, ...times) =>
  appendSources(
    ledger,
    scope,
    times.map((occurred_at) => ({ source_id: occurred_at, content: "text", occurred_at })),
  );

test("activity falls on the caller's calendar days, and leaves out what is older or dated ahead", async () => {
  vi.useFakeTimers({ toFake: ["Date"], now: new Date("2026-03-31T12:00:00Z") });
  const { ledger } = await tempCortex();
  await said(
    ledger,
    "a",
    "2026-01-01T00:00:00Z",
    "2026-03-01T23:00:00Z",
    "2026-03-31T02:00:00Z",
    "2027-01-01T00:00:00Z",
  );
  await saveMemory(ledger, "a", { title: "t", content: "c" });
  const busyDays = async (utc_offset) =>
    (await overviewOfScopes(ledger, { ...PAGE, utc_offset })).scopes[0].activity
      .filter(({ memories, sources }) => memories + sources > 0)
      .map(({ day, memories, sources }) => `${day} ${memories} ${sources}`);
  expect(await busyDays(0)).toEqual(["2026-03-31 1 1"]);
  expect(await busyDays(330)).toEqual(["2026-03-02 0 1", "2026-03-31 1 1"]);
  expect(await busyDays(-300)).toEqual(["2026-03-30 0 1", "2026-03-31 1 0"]);
});

test("pages go by last activity, and name look-alikes from any page but none that the caller may not read", async () => {
  const { ledger } = await tempCortex();
  for (const [day, scope] of ["shop", "other", "Shop", "shoq"].entries())
    await said(ledger, scope, `2020-01-0${day + 1}T00:00:00Z`);
  const narrow = ledger.as(ledger.store, (scope) => scope !== "shoq");
  expect(await overviewOfScopes(narrow, { ...PAGE, limit: 1 })).toMatchObject({
    total: 3,
    scopes: [{ scope_id: "Shop", similar: ["shop"] }],
  });
  expect(await overviewOfScopes(narrow, { ...PAGE, filter: "HO", offset: 1 })).toMatchObject({
    total: 2,
    scopes: [{ scope_id: "shop" }],
  });
});

test("each of more scopes than one query takes gets its own counts", async () => {
  const { ledger } = await tempCortex();
  const ids = Array.from({ length: 520 }, (_, index) => `s${1000 + index}`);
  const times = ["2020-01-01T00:00:00Z", "2020-01-02T00:00:00Z", "2020-01-03T00:00:00Z"];
  for (const [index, id] of ids.entries()) await said(ledger, id, ...times.slice(index % 3));
  expect((await listScopes(ledger)).map(({ sources }) => sources)).toEqual(ids.map((_, index) => 3 - (index % 3)));
});

test("a scope's own folder comes before one where it was only named, through a merge and until a purge", async () => {
  const { ledger, projects } = await tempCortex();
  const [scope, elsewhere, own] = ["git:example.com/a/b", tempDir(), tempRepo("https://example.com/a/b")];
  await noteProject(ledger, projects.open(elsewhere, scope));
  await noteProject(ledger, projects.open(own));
  await saveMemory(ledger, scope, { title: "t", content: "c" });
  await mergeScopes(ledger, scope, "merged");
  expect(await foldersOf(ledger, "merged")).toEqual([own, elsewhere]);
  await purgeScope(ledger, "merged");
  expect(await foldersOf(ledger, scope)).toEqual([]);
});
