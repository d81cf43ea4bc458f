"""Recall and capture, which no one asked for at that moment and which therefore never fail a run."""

import logging
import re
from collections.abc import Awaitable
from typing import TypeVar

from .client import AsyncCortex
from .connection import ConnectionOptions
from .errors import CortexError
from .frame import strip_injected
from .ids import sha256, well_formed
from .models import Source

DEFAULT_DEADLINE = 3.0
_MAX_SOURCE_BYTES = 256 * 1024
_GAP = "\n[…]\n"

T = TypeVar("T")
log = logging.getLogger("cortex_context")


def _without_middle(text: str) -> str:
    """Fits a text into a source. It is not redacted yet, so its end must not be cut off from what marks it secret."""
    data = text.encode()
    if len(data) <= _MAX_SOURCE_BYTES:
        return text
    half = (_MAX_SOURCE_BYTES - len(_GAP.encode())) // 2
    start = data[:half].decode(errors="ignore")
    end = re.sub(r"\A(?:[^\n]{0,4096}\n|\S{0,4096})", "", data[-half:].decode(errors="ignore"))
    middle = text[len(start) - 32 : len(text) - len(end)]
    return start + _GAP + ("" if re.search("<private|PRIVATE KEY", middle, re.IGNORECASE) else end)


def _turn_source(author: str, text: str, session_id: str | None) -> Source:
    """The id follows from the turn, so a run that is replayed stores it once."""
    content = _without_middle(well_formed(strip_injected(text)))
    digest = sha256(f"{session_id or ''}\n{content}")[:24]
    return Source(source_id=f"{author}:{digest}", content=content, author=author, session_id=session_id)


class Automatic:
    def __init__(self, timeout: float, options: ConnectionOptions, max_bytes: int | None = None) -> None:
        self._client = AsyncCortex(timeout=timeout, **options)
        self._max_bytes = max_bytes
        #: For each activity, the code of the failure that it is in.
        self._failing: dict[str, str] = {}

    async def recall(self, scope_id: str, prompt: str) -> str:
        """Framed text for the model, or nothing."""
        client = self._client.in_scope(scope_id)
        if not prompt.strip():
            return ""
        context = await self._fail_open("recall", client.context(prompt, max_bytes=self._max_bytes))
        return context.content if context else ""

    async def capture(self, scope_id: str, session_id: str | None, prompt: str, reply: str) -> None:
        client = self._client.in_scope(scope_id)
        turn = [_turn_source("user", prompt, session_id), _turn_source("assistant", reply, session_id)]
        if sources := [source for source in turn if source.content]:
            await self._fail_open("capture", client.add_sources(sources))

    async def _fail_open(self, activity: str, request: Awaitable[T]) -> T | None:
        try:
            result = await request
        except CortexError as error:
            if error.code not in self._failing.values():
                log.warning("Cortex %s was skipped (%s): %s", activity, error.code, error)
            self._failing[activity] = error.code
            return None
        # A refusal may concern one tenant alone, so another's success does not end it.
        if self._failing.get(activity) in ("unavailable", "timeout", "invalid_response"):
            self._failing.pop(activity, None)
        return result
