"""LangGraph's store, on the runtime's `/api/items` routes."""

import json
from collections.abc import Iterable
from datetime import datetime
from typing import Any, Unpack

from langgraph.store.base import BaseStore, GetOp, Item, ListNamespacesOp, Op, PutOp, Result, SearchItem, SearchOp

from ..base import Model
from ..client import AsyncCortex
from ..connection import ConnectionOptions
from ..ids import SURROGATE
from ..loop import run_blocking
from ..scope import AUTO
from .call import CallScope, ScopeOption


class _Item(Model):
    namespace: tuple[str, ...]
    key: str
    value_json: str
    created_at: datetime
    updated_at: datetime
    score: float | None = None

    def fields(self) -> dict[str, Any]:
        common = {name: getattr(self, name) for name in ("namespace", "key", "created_at", "updated_at")}
        return {**common, "value": json.loads(self.value_json)}


class _Got(Model):
    item: _Item | None


class _Found(Model):
    items: list[_Item]


class _Namespaces(Model):
    namespaces: list[tuple[str, ...]]


def _as_json(value: dict[str, Any]) -> str:
    """Leaves letters unescaped, so that search finds them, but for those that UTF-8 cannot hold."""
    text = json.dumps(value, ensure_ascii=False, allow_nan=False)
    return SURROGATE.sub(lambda found: f"\\u{ord(found[0]):x}", text)


async def _run(client: AsyncCortex, op: Op) -> Result:
    match op:
        case GetOp(namespace, key):
            got = await client.post("/api/items/get", _Got, namespace=namespace, key=key)
            return Item(**got.item.fields()) if got.item else None
        case PutOp(namespace, key, value):
            verb, text = ("delete", None) if value is None else ("put", _as_json(dict(value)))
            await client.post(f"/api/items/{verb}", Model, namespace=namespace, key=key, value_json=text)
            return None
        case SearchOp(prefix, where, limit, offset, query):
            search = {"namespace_prefix": prefix, "query": query, "filter": where, "limit": limit, "offset": offset}
            found = await client.post("/api/items/search", _Found, **search)
            return [SearchItem(**item.fields(), score=item.score) for item in found.items]
        case ListNamespacesOp(conditions, max_depth, limit, offset):
            ends = {str(condition.match_type): condition.path for condition in conditions or ()}
            if len(ends) < len(conditions or ()):
                raise ValueError("CortexStore takes at most one prefix and one suffix")
            page = {"max_depth": max_depth, "limit": limit, "offset": offset}
            return (await client.post("/api/items/namespaces", _Namespaces, **ends, **page)).namespaces


async def _run_all(client: AsyncCortex, ops: list[Op]) -> list[Result]:
    return [await _run(client, op) for op in ops]


class CortexStore(BaseStore):
    """Keeps each item as a memory in the call's scope. A namespace sorts items; only a scope keeps them apart."""

    def __init__(self, scope_id: ScopeOption = AUTO, **options: Unpack[ConnectionOptions]) -> None:
        self._scope = CallScope(scope_id)
        self._client = AsyncCortex(**options)

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return run_blocking(_run_all(self._client.in_scope(self._scope.resolve()), list(ops)))

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await _run_all(self._client.in_scope(self._scope.resolve()), list(ops))
