"""What the API takes and returns. `/api/openapi.json` describes each field."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

#: An integer on the local runtime, a UUID on a team server.
Id = int | str

MemoryType = Literal[
    "manual",
    "decision",
    "constraint",
    "preference",
    "fact",
    "architecture",
    "bugfix",
    "pattern",
    "config",
    "discovery",
    "learning",
]


class Model(BaseModel):
    """Keeps the fields that a newer runtime adds."""

    model_config = ConfigDict(extra="allow", frozen=True)


class Failure(Model):
    error: str
    code: str


class Memory(Model):
    id: Id
    uuid: str
    revision: int
    scope_id: str
    title: str
    content: str
    type: str
    topic_key: str
    tags: list[str]
    created_at: datetime
    updated_at: datetime


class SavedMemory(Memory):
    status: Literal["created", "updated", "duplicate"]


class Source(Model):
    """What happened, verbatim. The same `source_id` with the same content again is a no-op."""

    source_id: str
    content: str
    session_id: str | None = None
    author: str | None = None
    occurred_at: datetime | None = None


class Appended(Model):
    added: int
    existing: int


class Hit(Model):
    kind: Literal["source", "memory"]
    id: Id
    content: str
    score: float
    time: datetime
    title: str | None = None
    type: str | None = None
    source_id: str | None = None
    session_id: str | None = None
    author: str | None = None


class ScopeStatus(Model):
    """Tells "nothing matches" from "nothing was ever written here"."""

    known: bool
    similar: list[str]


class Recall(Model):
    hits: list[Hit]
    mode: Literal["keyword", "hybrid"]
    scope: ScopeStatus


class Context(Model):
    status: Literal["ready", "empty"]
    #: Framed as untrusted history and ready for a prompt; empty when nothing is relevant.
    content: str
    content_bytes: int
    items: list[Hit]
    scope: ScopeStatus
