"""The tools that every framework offers its model. None takes a scope id: the program alone chooses that.

Their names, descriptions and inputs are generated. Their answers are worded as in src/client/tools.ts.
"""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from .client import AsyncCortex
from .errors import CortexError
from .frame import frame
from .models import (
    ContextInput,
    ContextTool,
    Hit,
    SavedMemory,
    SaveInput,
    SaveTool,
    ScopeStatus,
    SearchInput,
    SearchPage,
    SearchTool,
)

_PAGE = SearchPage()


def _describe(hit: Hit) -> str:
    """Each part is one line, so that stored text cannot pass for another hit."""
    name, whole = (re.sub(r"\s+", " ", text) for text in (hit.title or hit.author or "source", hit.content))
    start = whole.encode()[: _PAGE.hit_bytes].decode(errors="ignore")
    marks = ", ".join(filter(None, [hit.type, f"{hit.time:%Y-%m-%d}"]))
    handle = f"{'#' if hit.kind == 'memory' else 's'}{hit.id}"
    return f"{handle} {name} ({marks})\n  {start}{'' if start == whole else '…'}"


def _explain_empty(client: AsyncCortex, status: ScopeStatus) -> str:
    """Leaves out the similar scopes, which may be other tenants' names."""
    return f"{'No match in' if status.known else 'Nothing was ever written to'} scope {client.scope_id}."


async def _search(client: AsyncCortex, request: SearchInput) -> str:
    limit = min(request.limit, _PAGE.max_hits) if request.limit and request.limit > 0 else _PAGE.hits
    found = await client.search(request.query, limit=limit)
    return frame("\n".join(map(_describe, found.hits))) if found.hits else _explain_empty(client, found.scope)


async def _save(client: AsyncCortex, request: SaveInput) -> str:
    # The server reads `scope` and `personal`, and refuses what is unclear.
    memory = await client.post("/api/observations", SavedMemory, **request.model_dump(), source="ai")
    verb = {"created": "Saved", "updated": "Revised", "duplicate": "Already saved as"}[memory.status]
    return f"{verb} #{memory.id} (revision {memory.revision}). {memory.note or ''}".rstrip()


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
    MemoryTool(**SearchTool().model_dump(), input=SearchInput, run=_search),
    MemoryTool(**SaveTool().model_dump(), input=SaveInput, run=_save),
    MemoryTool(**ContextTool().model_dump(), input=ContextInput, run=_context),
)
