"""The tools that every framework offers its model. None takes a scope: the program chooses that, never the model."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, Field

from .client import AsyncCortex
from .errors import CortexError
from .frame import frame
from .models import Hit, ScopeStatus

_MAX_HITS = 20
_MAX_HIT_LENGTH = 2000


class ContextInput(BaseModel):
    query: str


class SearchInput(ContextInput):
    limit: int = Field(5, ge=1, description=f"At most {_MAX_HITS}.")


class SaveInput(BaseModel):
    title: str = Field(description="One short line.")
    content: str
    type: Literal["fact", "decision", "constraint", "preference", "bugfix", "pattern", "config", "discovery"] | None = (
        None
    )
    topic_key: str | None = Field(None, description="Saving with the same key again revises the memory.")


def _describe(hit: Hit) -> str:
    text = f"{hit.title}: {hit.content}" if hit.title else hit.content
    citation = (
        f"{'#' if hit.kind == 'memory' else 's'}{hit.id} {hit.time:%Y-%m-%d} {hit.type or hit.author or hit.kind}"
    )
    # On one line, so that stored text cannot pass for a citation.
    line = " ".join(f"[{citation}] {text}".split())
    return line if len(line) <= _MAX_HIT_LENGTH else f"{line[:_MAX_HIT_LENGTH]}…"


def _explain_empty(client: AsyncCortex, status: ScopeStatus) -> str:
    """Leaves out the similar scopes, which may be other tenants' names."""
    return f"{'No match in' if status.known else 'Nothing was ever written to'} scope {client.scope_id}."


async def _search(client: AsyncCortex, request: SearchInput) -> str:
    found = await client.search(request.query, limit=min(request.limit, _MAX_HITS))
    return frame("\n".join(map(_describe, found.hits))) if found.hits else _explain_empty(client, found.scope)


async def _save(client: AsyncCortex, request: SaveInput) -> str:
    memory = await client.save(**request.model_dump(), source="ai")
    verb = {"created": "Saved", "updated": "Revised", "duplicate": "Already saved as"}[memory.status]
    return f"{verb} #{memory.id} (revision {memory.revision})."


async def _context(client: AsyncCortex, request: ContextInput) -> str:
    context = await client.context(request.query)
    return context.content or _explain_empty(client, context.scope)


@dataclass(frozen=True)
class MemoryTool:
    name: str
    description: str
    input: type[BaseModel]
    run: Callable[[AsyncCortex, Any], Awaitable[str]]
    #: Completes "Cortex could not".
    verb: str

    async def call(self, client: AsyncCortex, request: BaseModel, failure: type[Exception]) -> str:
        """Raises `failure`, the framework's way to tell its model that a tool failed."""
        try:
            return await self.run(client, request)
        except CortexError as error:
            raise failure(f"Cortex could not {self.verb}: {error}") from error


TOOLS = (
    MemoryTool("cortex_search", "Search memories and past conversations.", SearchInput, _search, "search"),
    MemoryTool("cortex_save", "Save a lasting fact for later conversations.", SaveInput, _save, "save"),
    MemoryTool("cortex_context", "What is remembered about a question or task.", ContextInput, _context, "recall"),
)
