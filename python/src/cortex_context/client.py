"""The typed client, async and sync."""

import copy
import functools
from collections.abc import Callable, Coroutine, Iterable, Sequence
from typing import Any, Concatenate, Literal, ParamSpec, Self, TypeVar, Unpack
from urllib.parse import quote, urlencode

from pydantic import RootModel

from .base import Id, Model
from .connection import Connection, ConnectionOptions, Reply
from .ids import explicit_scope_id
from .loop import run_blocking
from .models import Appended, Context, Memory, MemoryType, Recall, SavedMemory, Source
from .scope import AUTO, Auto, resolve_scope

DEFAULT_TIMEOUT = 30.0
#: Keeps a request under the API's 1 MiB. The runtime reads less of a query than this.
_MAX_QUERY_LENGTH = 64_000

P = ParamSpec("P")
T = TypeVar("T")


def _trimmed(query: str) -> str:
    """A question stands before or after what was pasted."""
    half = _MAX_QUERY_LENGTH // 2
    return query if len(query) <= _MAX_QUERY_LENGTH else f"{query[:half]}\n{query[-half:]}"


class AsyncCortex:
    """A client for one scope. It is safe to share between threads and event loops, and needs no closing.

    Without `scope_id`, the scope is that of the working directory at the first call (`resolve_scope`).
    `timeout` is each request's deadline in seconds, the start of the runtime included.
    """

    def __init__(
        self, scope_id: str | Auto = AUTO, *, timeout: float = DEFAULT_TIMEOUT, **options: Unpack[ConnectionOptions]
    ) -> None:
        self._scope_id = scope_id if scope_id is AUTO else explicit_scope_id(scope_id)
        self._connection = Connection(options, timeout)

    @property
    def scope_id(self) -> str:
        if self._scope_id is AUTO:
            self._scope_id = resolve_scope()
        return self._scope_id

    def in_scope(self, scope_id: str) -> Self:
        """The same client for another scope."""
        other = copy.copy(self)
        other._scope_id = explicit_scope_id(scope_id)
        return other

    async def post(self, path: str, shape: type[Reply], /, **body: Any) -> Reply:
        """Calls any route that takes a `scope_id` in its body."""
        return await self._connection.call("POST", path, shape, {**body, "scope_id": self.scope_id})

    async def save(
        self,
        title: str,
        content: str,
        *,
        type: MemoryType | None = None,
        topic_key: str | None = None,
        tags: Sequence[str] | None = None,
        personal: bool = False,
        source: Literal["manual", "ai"] = "manual",
    ) -> SavedMemory:
        """Creates a memory, revises the one with this `topic_key`, or returns the one that already says this."""
        return await self.post(
            "/api/observations",
            SavedMemory,
            title=title,
            content=content,
            type=type,
            topic_key=topic_key,
            tags=tags,
            scope="personal" if personal else None,
            source=source,
        )

    async def search(
        self, query: str, *, limit: int | None = None, kind: Literal["source", "memory"] | None = None
    ) -> Recall:
        """Ranks the scope's memories and sources."""
        return await self.post("/api/recall", Recall, query=_trimmed(query), limit=limit, kind=kind)

    async def context(self, query: str, *, max_bytes: int | None = None) -> Context:
        """What an agent is given for this prompt."""
        return await self.post("/api/context", Context, query=_trimmed(query), max_bytes=max_bytes)

    async def add_sources(self, sources: Iterable[Source]) -> Appended:
        """Appends to the scope's log, in order, all or none."""
        given = [each.model_dump(mode="json", exclude_none=True) for each in sources]
        return await self.post("/api/sources", Appended, sources=given)

    async def get(self, memory_id: Id) -> Memory:
        """A memory of another scope is not found, here and in `update` and `retire`."""
        return await self._connection.call("GET", self._memory_path(memory_id), Memory)

    async def memories(self, *, limit: int = 20, offset: int = 0) -> list[Memory]:
        """Newest first, at most 100 a call."""
        query = urlencode({"scope_id": self.scope_id, "limit": limit, "offset": offset})
        return (await self._connection.call("GET", f"/api/observations?{query}", RootModel[list[Memory]])).root

    async def update(
        self,
        memory_id: Id,
        *,
        title: str | None = None,
        content: str | None = None,
        tags: Sequence[str] | None = None,
        expected_revision: int | None = None,
    ) -> Memory:
        """Changes the given fields. A stale `expected_revision` is a `conflict`."""
        fields = {"title": title, "content": content, "tags": tags, "expected_revision": expected_revision}
        body = {**fields, "scope_id": self.scope_id}
        return await self._connection.call("PATCH", self._memory_path(memory_id), Memory, body)

    async def retire(self, memory_id: Id) -> None:
        """Takes a memory out of recall and keeps its history."""
        await self._connection.call("DELETE", self._memory_path(memory_id), Model)

    def _memory_path(self, memory_id: Id) -> str:
        return f"/api/observations/{quote(str(memory_id), safe='')}?{urlencode({'scope_id': self.scope_id})}"


def _blocking(
    method: Callable[Concatenate[AsyncCortex, P], Coroutine[Any, Any, T]],
) -> Callable[Concatenate["Cortex", P], T]:
    @functools.wraps(method)
    def call(self: "Cortex", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return run_blocking(method(self._client, *args, **kwargs))

    return call


class Cortex:
    """`AsyncCortex` with methods that block."""

    def __init__(
        self, scope_id: str | Auto = AUTO, *, timeout: float = DEFAULT_TIMEOUT, **options: Unpack[ConnectionOptions]
    ) -> None:
        self._client = AsyncCortex(scope_id, timeout=timeout, **options)

    @property
    def scope_id(self) -> str:
        return self._client.scope_id

    def in_scope(self, scope_id: str) -> Self:
        """The same client for another scope."""
        other = copy.copy(self)
        other._client = self._client.in_scope(scope_id)
        return other

    def post(self, path: str, shape: type[Reply], /, **body: Any) -> Reply:
        """Calls any route that takes a `scope_id` in its body."""
        return run_blocking(self._client.post(path, shape, **body))

    save = _blocking(AsyncCortex.save)
    search = _blocking(AsyncCortex.search)
    context = _blocking(AsyncCortex.context)
    add_sources = _blocking(AsyncCortex.add_sources)
    get = _blocking(AsyncCortex.get)
    memories = _blocking(AsyncCortex.memories)
    update = _blocking(AsyncCortex.update)
    retire = _blocking(AsyncCortex.retire)
