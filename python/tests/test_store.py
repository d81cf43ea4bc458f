import asyncio

import pytest
from langgraph.graph import START, StateGraph
from langgraph.store.memory import InMemoryStore

from cortex_context import CortexError, CortexScope, MissingScopeError
from cortex_context.langgraph import CortexStore


@pytest.fixture
def store(repo):
    return CortexStore()


@pytest.mark.parametrize(
    "value",
    [{}, {"id": 2**70 + 1, "ratio": 1.0, "none": None}, {"text": ' Ünï 語\r\n\0\ud800 "x" ', "deep": [{"a": [True]}]}],
)
def test_values_come_back_exactly(store, value):
    store.put(("Users", "a b/c"), "Key 1", value)
    item = store.get(("Users", "a b/c"), "Key 1")
    assert (item.namespace, item.key, repr(item.value)) == (("Users", "a b/c"), "Key 1", repr(value))
    assert item.created_at.tzinfo is not None


def test_it_answers_as_langgraphs_own_store_does(store):
    def exercise(each):
        for size, path in enumerate(["a", "a/b", "a/b/c", "ab", "b/b", "a/b"]):
            each.put(tuple(path.split("/")), "k", {"size": size, "tags": {"odd": size % 2 == 1}})
        each.put(("a",), "gone", {"size": 9})
        each.delete(("a",), "gone")
        searches = [{}, {"size": {"$gte": 2}}, {"tags": {"odd": True}}, {"size": {"$ne": 0, "$lt": 5}}]
        listings = [{}, {"prefix": ("a",)}, {"prefix": ("*", "b")}, {"suffix": ("b",)}, {"max_depth": 1, "offset": 1}]
        return (
            each.get(("a",), "gone"),
            each.get(("a", "b"), "k").value,
            [sorted(item.namespace for item in each.search(("a",), filter=where)) for where in searches],
            [each.list_namespaces(**listing) for listing in listings],
        )

    assert exercise(store) == exercise(InMemoryStore())


def test_a_query_ranks_within_the_namespace_however_many_match_outside(store):
    store.put(("user", "1"), "food", {"text": "On Fridays, after the long weekly meeting, she has pizza"})
    store.put(("user", "1"), "sport", {"text": "She runs"})
    for number in range(2, 30):
        store.put(("user", str(number)), "food", {"text": "pizza"})
    [found] = store.search(("user", "1"), query="pizza", limit=2)
    assert (found.key, found.score > 0) == ("food", True)


def test_a_value_that_would_be_masked_is_refused(store):
    with pytest.raises(CortexError, match="secret"):
        store.put(("keys",), "k", {"password": "hunter2-42"})
    assert store.get(("keys",), "k") is None


def test_one_store_follows_each_runs_scope(tenants):
    async def remember(state, runtime):
        await runtime.store.aput(("notes",), "k", state)
        return {"seen": [item.value for item in await runtime.store.asearch(("notes",))]}

    graph = StateGraph(dict, context_schema=CortexScope).add_node(remember).add_edge(START, "remember")
    agent = graph.compile(store=CortexStore())

    async def both():
        return await asyncio.gather(*(agent.ainvoke({"by": each}, context=CortexScope(each)) for each in tenants))

    assert asyncio.run(both()) == [{"seen": [{"by": each}]} for each in tenants]
    with pytest.raises(MissingScopeError):
        agent.store.get(("notes",), "k")
