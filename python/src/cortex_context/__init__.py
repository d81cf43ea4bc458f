"""Client for the Cortex context runtime. The adapters are in `pydantic_ai`, `langgraph` and `langchain`."""

from .client import AsyncCortex, Cortex
from .errors import ConfigError, CortexError, MissingScopeError
from .models import Context, Hit, Memory, MemoryType, Recall, Source
from .remote import scope_from_remote
from .scope import CortexScope, resolve_scope

__all__ = [
    "AsyncCortex",
    "ConfigError",
    "Context",
    "Cortex",
    "CortexError",
    "CortexScope",
    "Hit",
    "Memory",
    "MemoryType",
    "MissingScopeError",
    "Recall",
    "Source",
    "resolve_scope",
    "scope_from_remote",
]
