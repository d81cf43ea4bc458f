"""What a scope id may be. Mirrors the runtime's `src/scope/id.ts`."""

import hashlib
import re

from .errors import MissingScopeError

MAX_SCOPE_LENGTH = 256
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
SURROGATE = re.compile(r"[\ud800-\udfff]")
#: White space as JavaScript has it. Python's lacks the byte order mark and adds some control characters.
SPACE = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200B)))


def well_formed(text: str) -> str:
    return SURROGATE.sub("\ufffd", text)


def sha256(text: str) -> str:
    return hashlib.sha256(well_formed(text).encode()).hexdigest()


def explicit_scope_id(value: object, origin: str = "scope_id") -> str:
    """A scope that someone named: trimmed, and hashed when too long. Blank or `None` is an error, never "unset"."""
    if not isinstance(value, str):
        raise MissingScopeError(f"{origin} must be a scope id, not {'None' if value is None else type(value).__name__}")
    scope_id = value.strip(SPACE)
    if not scope_id:
        raise MissingScopeError(f"{origin} is blank; give a scope id or leave it unset")
    if len(scope_id) > MAX_SCOPE_LENGTH:
        return f"sha256:{sha256(scope_id)}"
    if CONTROL.search(scope_id) or SURROGATE.search(scope_id):
        raise MissingScopeError(f"{origin} cannot hold control characters")
    return scope_id
