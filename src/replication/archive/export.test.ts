import fc from "fast-check";
import { expect, test } from "vitest";
import { exported, imported } from "../../../test/support/export.js";
import { tempCortex } from "../../../test/support/home.js";
import { APP, fillHome } from "../../../test/support/sample-home.js";
import { HANDOFFS } from "../../memory/kinds/handoff.js";
import { exportMarkdown } from "../../memory/markdown.js";
import { getMemory, listMemories, saveMemory, updateMemory } from "../../memory/memories.js";
import { purgeMemory, purgeScope } from "../../memory/purge.js";
import { listRecords } from "../../memory/records.js";
import { appendSources, listSources, readCursor } from "../../memory/sources.js";

async function sample() {
  const home = await tempCortex();
  await fillHome(home.ledger);
  return { home, file: await exported(home) };
}
const found = async ({ recall, ledger }, query, scope_id = APP) =>
  (await recall.search(ledger, { scope_id, query })).hits.map(({ content }) => content);
const titled = async ({ ledger }, title, scopeId = APP) =>
  (await listMemories(ledger, scopeId, { limit: 100 })).filter((memory) => memory.title === title);

test("export, import, export is identical; recall agrees; and a second import adds nothing", async () => {
  const { home, file } = await sample();
  const copy = await tempCortex();
  const first = await imported(copy, file);
  expect(first).toMatchObject({ skipped: 0, problems: [] });
  expect(await exported(copy)).toBe(file);
  expect(file).not.toMatch(/zanzibar|hunter22/i);
  expect(await found(copy, "deploy", "app")).toEqual(await found(home, "deploy"));
  expect(await found(copy, "Dublin")).toEqual([]);
  const unread = async ({ ledger }) =>
    (await readCursor(ledger, APP, "extraction", 9)).sources.map((row) => row.source_id);
  expect(await unread(copy)).toEqual(["log", "before"]);

  for (const into of [copy, home]) {
    expect(await imported(into, file)).toMatchObject({ imported: 0, skipped: first.imported, problems: [] });
    expect(await exported(into)).toBe(file);
  }
});

test("any stored text survives, over several transactions", async () => {
  const [home, copy] = [await tempCortex(), await tempCortex()];
  const piece = fc.oneof(
    fc.string({ unit: "binary", maxLength: 8 }),
    fc.constantFrom("token", "=", ": ", '"', "abc123", "<private>", "</private>", "\n", "://u:p@h", "Bearer ", "\0"),
  );
  const texts = fc.sample(fc.array(piece, { maxLength: 12 }), 450).map((pieces) => `x${pieces.join("")}`);
  await appendSources(
    home.ledger,
    APP,
    texts.map((content, index) => ({ source_id: `${index}`, content })),
  );
  for (const [index, content] of texts.entries())
    await saveMemory(home.ledger, APP, { title: "T", content, topic_key: `${index % 7}` });
  const file = await exported(home);
  await imported(copy, file);
  expect(await exported(copy)).toBe(file);
});

test("a file that was cut short says so, and the whole one then completes the import", async () => {
  const { file } = await sample();
  const lines = file.split("\n");
  for (const count of [5, 12, lines.length - 6]) {
    const copy = await tempCortex();
    const { problems } = await imported(copy, lines.slice(0, count).join("\n"));
    expect(problems).toEqual([
      { place: expect.stringMatching(`:${count}$`), message: expect.stringContaining("cut short") },
    ]);
    await imported(copy, file);
    expect(await exported(copy)).toBe(file);
  }
});

test("a used home keeps its own rows and edits, and gains the rest", async () => {
  const { home, file } = await sample();
  const used = await tempCortex();
  await appendSources(used.ledger, APP, [
    { source_id: "own", content: "Never read by extraction" },
    { source_id: "reply", content: "Another reply" },
    { source_id: "before", content: "From before the remote was added" },
  ]);
  await imported(used, file);
  const ids = (await listSources(used.ledger, APP, { limit: 100 })).map((row) => row.source_id);
  expect(ids.filter((id) => /^(reply|before)/.test(id))).toEqual([expect.stringMatching(/^reply~/), "before", "reply"]);
  expect((await readCursor(used.ledger, APP, "extraction", 1)).position).toBe(0);

  const [{ uuid: id }] = await titled(used, "Region");
  await updateMemory(used.ledger, { id }, { content: "We deploy to Paris" });
  expect((await imported(used, file)).imported).toBe(0);
  expect((await imported(home, await exported(used))).problems).toEqual([]);
  for (const { ledger } of [used, home]) expect((await getMemory(ledger, { id })).content).toBe("We deploy to Paris");
});

test("what was purged or made personal since stays out, unless it is asked for", async () => {
  const { home, file } = await sample();
  for (const title of ["Region", "Editor"]) await purgeMemory(home.ledger, (await titled(home, title))[0]);
  // In a home that has synced, a memory gets a new UUID when it becomes personal.
  const synced = { scope_id: APP, pushed: 0, resend_through: 0, sources: "off" };
  await home.ledger.store.write((db) => db.insertInto("sync_scopes").values(synced).execute());
  await updateMemory(home.ledger, (await titled(home, "Retries"))[0], { personal: true });
  expect(await imported(home, file)).toMatchObject({ imported: 0, problems: [] });
  expect((await titled(home, "Retries")).map(({ personal }) => personal)).toEqual([true]);

  await purgeScope(home.ledger, "Other project");
  expect(await imported(home, file)).toMatchObject({ imported: 0 });
  await imported(home, file, { includePurged: true });
  expect(await titled(home, "Region")).toHaveLength(1);
  expect(await found(home, "Biome", "Other project")).toHaveLength(1);
});

test("--scope copies a scope beside its original, once, with its references", async () => {
  const { home } = await sample();
  const file = await exported(home, "app");
  expect(file).not.toContain("Other project");
  expect(await imported(home, file, { scope: "fork" })).toMatchObject({ skipped: 0 });
  for (const scope of ["fork", "app"]) expect((await imported(home, file, { scope })).imported).toBe(0);
  expect(await exported(home, APP)).toBe(file);
  expect(await found(home, "deploy", "fork")).toEqual(await found(home, "deploy"));
  const [handoff] = await listRecords(HANDOFFS, home.ledger, "fork", { kinds: ["handoff"] });
  expect(handoff.progress[0].evidence).toBe(`memory:${(await titled(home, "Region", "fork"))[0].uuid}`);
  await expect(exported(home, "fokr")).rejects.toThrow("Nothing was ever written");
});

test("bad lines are named and secrets are redacted, in a file as an editor saves it", async () => {
  const { file } = await sample();
  const [header, ...rest] = file.replace("We deploy to Frankfurt", "token=abc123xyz").split("\n");
  const bad = [
    "{broken",
    '{"type":"hologram"}',
    rest.find((line) => line.includes('"memory"')).replace('"tags":[]', '"tags":7'),
  ];
  const copy = await tempCortex();
  const { problems } = await imported(copy, `\uFEFF${[header, ...bad, ...rest, ""].join("\r\n")}`);
  expect(problems.map(({ place, message }) => `${place.split(":").at(-1)} ${message}`)).toEqual([
    "2 not valid JSON",
    expect.stringMatching(/^3 type/),
    expect.stringMatching(/^4 revision.state.tags/),
  ]);
  expect(await exported(copy)).toBe(file.replace("We deploy to Frankfurt", "token=[REDACTED]"));
  await expect(imported(copy, file.replace('"version":2', '"version":3'))).rejects.toThrow("upgrade Cortex");
});

test("Markdown shows what is current, and stored text cannot leave its place", async () => {
  const { home } = await sample();
  await saveMemory(home.ledger, APP, { title: "<img>\n# [x](y)", content: "````\n# Not a heading" });
  const markdown = await exported(home, APP, exportMarkdown);
  expect(markdown.match(/^##? .*/gm).filter((line) => /git:|Memories|candidates|Sources/.test(line))).toHaveLength(4);
  expect(markdown).toMatch(/### Old region\n\nmanual #1 · superseded/);
  expect(markdown).toContain("### \\<img> # \\[x](y)\n");
  expect(markdown).toContain("`````\n````\n# Not a heading\n`````\n");
  for (const text of ["cites deploy.ts:1-2", "Move the region", "We use pnpm", "Where do we deploy?"]) {
    expect(markdown).toContain(text);
  }
});
