"""Cortex for LangGraph: nodes that recall and capture, tools, and a store."""

from ..errors import MissingScopeError
from ..scope import CortexScope
from .nodes import CortexCapture, CortexRecall, CortexState
from .store import CortexStore
from .tools import cortex_tools

__all__ = [
    "CortexCapture",
    "CortexRecall",
    "CortexScope",
    "CortexState",
    "CortexStore",
    "MissingScopeError",
    "cortex_tools",
]
