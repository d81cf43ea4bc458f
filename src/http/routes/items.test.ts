import fc from "fast-check";
import { expect, test } from "vitest";
import { tempServer } from "../../../test/support/server.js";

async function tempItems() {
  const { api } = await tempServer();
  const call = (verb, body) => api("POST", `/api/items/${verb}`, { scope_id: "app", ...body });
  const put = (namespace, key, value) => call("put", { namespace, key, value_json: JSON.stringify(value) });
  const keys = async (search) =>
    (await call("search", { namespace_prefix: [], ...search })).body.items.map((i) => i.key);
  return { api, call, put, keys };
}

test("any address and value come back as they were put", async () => {
  const { call, put } = await tempItems();
  const text = fc.string({ unit: fc.constantFrom(...'aA ."\\\n\0%_/é語😀', "\ud800"), minLength: 1, maxLength: 5 });
  const value = fc.dictionary(text, fc.oneof(text, fc.jsonValue({ maxDepth: 3 })));
  await fc.assert(
    fc.asyncProperty(fc.array(text, { minLength: 1, maxLength: 3 }), text, value, async (namespace, key, object) => {
      expect((await put(namespace, key, object)).status).toBe(200);
      const item = { namespace, key, value_json: JSON.stringify(object) };
      expect((await call("get", { namespace, key })).body.item).toMatchObject(item);
      const { items } = (await call("search", { namespace_prefix: namespace, limit: 100 })).body;
      expect(items).toContainEqual(expect.objectContaining(item));
    }),
    { numRuns: 40, seed: 1 },
  );
});

test("a put replaces, a delete removes, and letter case and whole labels count", async () => {
  const { call, put, keys } = await tempItems();
  await put(["user"], "a", { n: 1 });
  await put(["user"], "a", { n: 2 });
  await put(["User"], "b", {});
  await put(["users"], "c", {});
  expect((await call("get", { namespace: ["user"], key: "a" })).body.item.value_json).toBe('{"n":2}');
  expect(await keys({ namespace_prefix: ["user"] })).toEqual(["a"]);
  expect(await keys({ namespace_prefix: ["user", "a"] })).toEqual([]);
  for (const _ of [1, 2]) expect((await call("delete", { namespace: ["user"], key: "a" })).status).toBe(200);
  expect((await call("get", { namespace: ["user"], key: "a" })).body.item).toBeNull();
  expect(await keys({})).toEqual(["c", "b"]);
});

test.each([
  [{ password: "hunter2-42" }, 400, /secret/],
  [{ note: `my key:\nghp_${"a1".repeat(18)}` }, 400, /secret/],
  [{ note: "<private>mine" }, 400, /private/],
  [{ note: "x".repeat(70_000) }, 413, /limit/],
  [[1], 400, /JSON object/],
  [JSON.parse(`${'{"a":'.repeat(70)}1${"}".repeat(70)}`), 400, /nests/],
])("a value that cannot be kept whole is refused, and the old one stays (%#)", async (value, status, cause) => {
  const { call, put } = await tempItems();
  await put(["n"], "k", { old: true });
  expect(await put(["n"], "k", value)).toMatchObject({ status, body: { error: expect.stringMatching(cause) } });
  expect((await call("get", { namespace: ["n"], key: "k" })).body.item.value_json).toBe('{"old":true}');
});

test("filters compare fields, and an unknown operator is an error", async () => {
  const { call, put, keys } = await tempItems();
  await put(["n"], "a", { size: 1, owner: { name: "x", team: "red" }, tags: ["t"] });
  await put(["n"], "b", { size: 5, day: "2026-02-01" });
  for (const [filter, expected] of [
    [{ size: { $gt: 1, $lte: 5 } }, ["b"]],
    [{ size: { $nin: [5] } }, ["a"]],
    [{ owner: { team: "red" }, tags: ["t"] }, ["a"]],
    [{ day: { $gte: "2026-01-01" } }, ["b"]],
    [{ day: null }, ["a"]],
    [{ size: "1" }, []],
  ]) {
    expect(await keys({ filter }), JSON.stringify(filter)).toEqual(expected);
  }
  expect((await call("search", { namespace_prefix: [], filter: { size: { $gtt: 1 } } })).body.error).toMatch(/\$gt/);
});

test("namespaces are listed in order, by prefix, suffix and depth", async () => {
  const { call, put } = await tempItems();
  for (const path of ["b/x", "a/y/z", "a", "a/x"]) await put(path.split("/"), "k", {});
  const list = async (request) => (await call("namespaces", request)).body.namespaces.map((each) => each.join("/"));
  expect(await list({})).toEqual(["a", "a/x", "a/y/z", "b/x"]);
  expect(await list({ prefix: ["a", "*"] })).toEqual(["a/x", "a/y/z"]);
  expect(await list({ suffix: ["x"], offset: 1 })).toEqual(["b/x"]);
  expect(await list({ max_depth: 1 })).toEqual(["a", "b"]);
});

test("a memory that was edited out of an item's form is no item", async () => {
  const { api, put, keys } = await tempItems();
  await put(["n"], "k", {});
  const [{ id }] = (await api("GET", "/api/observations?scope_id=app")).body;
  await api("PATCH", `/api/observations/${id}`, { content: '["n","k"]\nprose' });
  expect(await keys({})).toEqual([]);
});
