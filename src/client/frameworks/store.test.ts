import { createRequire } from "node:module";
import { Annotation, InMemoryStore, START, StateGraph } from "@langchain/langgraph";
import { expect, test } from "vitest";
import { tempHome, tempRepo } from "../../../test/support/home.js";
import { tempServer } from "../../../test/support/server.js";
import { CortexStore } from "./langgraph.js";

test("it answers as LangGraph's own store does", async () => {
  const stores = [new CortexStore({ env: (await tempServer()).env, scopeId: "a" }), new InMemoryStore()];
  const plain = (item) => item && { namespace: item.namespace, key: item.key, value: item.value };
  const sorted = (items) => items.map(plain).sort((a, b) => a.key.localeCompare(b.key));
  const [ours, theirs] = await Promise.all(
    stores.map(async (store) => {
      await store.put(["users", "ann", "notes"], "Tea", { text: "Likes green tea", stars: 3 });
      await store.put(["users", "ann", "notes"], "tea", { text: "Old", stars: 1 });
      await store.put(["users", "ann", "notes"], "tea", { text: "Ünïcode 茶", stars: 5, deep: { list: [1, null] } });
      await store.put(["users", "anna"], "gone", { text: "Soon gone" });
      await store.put(["users", "anna"], "seat", { text: "Window seat", stars: 4 });
      await store.delete(["users", "anna"], "gone");
      await store.delete(["users", "anna"], "never");
      return [
        plain(await store.get(["users", "ann", "notes"], "tea")),
        await store.get(["users", "anna"], "gone"),
        sorted(await store.search(["users", "ann"])),
        sorted(await store.search(["users"], { filter: { stars: { $gte: 4 } } })),
        (await store.search([], { limit: 2, offset: 2 })).length,
        await store.listNamespaces(),
        await store.listNamespaces({ prefix: ["users", "*"], suffix: ["notes"], maxDepth: 2 }),
      ];
    }),
  );
  expect(ours).toEqual(theirs);
  expect(await stores[0].search(["users"], { query: "Which seat?" })).toMatchObject([
    { key: "seat", score: expect.any(Number), createdAt: expect.any(Date) },
  ]);
});

test("in a graph, concurrent runs write one key each in their own scope, and a run without one is refused", async () => {
  const store = new CortexStore({ env: (await tempServer()).env, directory: tempRepo("git@git.example:team/server") });
  const graph = new StateGraph(Annotation.Root({ name: Annotation(), seen: Annotation() }))
    .addNode("remember", async ({ name }, config) => {
      await config.store.put(["profile"], "name", { name });
      return { seen: (await config.store.search([])).map(({ value }) => value.name) };
    })
    .addEdge(START, "remember")
    .compile({ store });
  const names = ["a", "b", "c", "d"];
  const configOf = (scope_id, index) => (index % 2 ? { context: { scope_id } } : { configurable: { scope_id } });
  const runs = await Promise.all(names.map((name, index) => graph.invoke({ name }, configOf(name, index))));
  expect(runs.map(({ seen }) => seen)).toEqual(names.map((name) => [name]));
  for await (const _ of await graph.stream({ name: "e" }, { context: { scope_id: "e" } }));
  for await (const _ of graph.streamEvents({ name: "f" }, { context: { scope_id: "f" }, version: "v2" }));
  await expect(graph.invoke({ name: "x" }, { context: { scope_id: "" } })).rejects.toThrow(/scope_id is blank/);
  expect(await store.search([])).toEqual([]);
});

test("another copy of LangGraph, whose runs it cannot see, is refused rather than given a shared scope", async () => {
  const other = createRequire(import.meta.url)("@langchain/langgraph");
  const graph = new other.StateGraph(other.MessagesAnnotation)
    .addNode("remember", (_state, { store }) => store.put(["profile"], "name", { name: "a" }))
    .addEdge(START, "remember")
    .compile({ store: new CortexStore({ env: tempHome().env, start: false, scopeId: "shared" }) });
  await expect(graph.invoke({ messages: [] }, { context: { scope_id: "a" } })).rejects.toThrow(/which run/);
});

test("a failure is never a missing item", async () => {
  const store = new CortexStore({ env: tempHome().env, start: false, scopeId: "a" });
  await expect(store.get(["a"], "b")).rejects.toMatchObject({ code: "unavailable" });
});
