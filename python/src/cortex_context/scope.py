"""Which scope a program works in. Gives the ids of the runtime's `src/scope/resolve.ts`."""

import enum
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from .checkout import choose_remote, find_checkout, read_text
from .errors import MissingScopeError
from .ids import explicit_scope_id, sha256
from .remote import scope_from_remote


class Auto(enum.Enum):
    AUTO = enum.auto()


#: "Find the scope". It is not `None`, so that a tenant's id that turns out to be `None` is an error.
AUTO: Final = Auto.AUTO


@dataclass(frozen=True)
class CortexScope:
    """A ready-made `context_schema` for LangGraph and LangChain. Any context with a `scope_id` does as well."""

    scope_id: str


def resolve_scope(directory: str | os.PathLike[str] = ".", *, path_fallback: bool = True) -> str:
    """`CORTEX_SCOPE_ID`, else the worktree's binding, else its network remote, else the hash of its path."""
    if "CORTEX_SCOPE_ID" in os.environ:
        return explicit_scope_id(os.environ["CORTEX_SCOPE_ID"], "CORTEX_SCOPE_ID")
    checkout = find_checkout(Path(directory))
    if checkout.git_dir and checkout.config_file:
        binding = checkout.git_dir / "cortex" / "scope"
        # A worktree inside the main one has that one's binding until it gets its own.
        if not binding.exists() and Path(directory).resolve().is_relative_to(checkout.repository):
            binding = checkout.config_file.parent / "cortex" / "scope"
        if (bound := read_text(binding)) is not None:
            return explicit_scope_id(bound, f'{binding}, which "cortex scope bind" writes,')
        if scope_id := scope_from_remote(choose_remote(checkout.config_file) or ""):
            return scope_id
    if not path_fallback:
        raise MissingScopeError(
            f"the call names no scope_id, CORTEX_SCOPE_ID is unset, and no network git remote was found for "
            f"{checkout.repository}; pass context=CortexScope(...) or set the variable"
        )
    return f"local:{sha256(str(checkout.repository))}"
