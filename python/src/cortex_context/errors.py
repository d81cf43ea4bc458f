from typing import Any


class CortexError(Exception):
    """A failed request. `code` is the runtime's own, or `unavailable`, `timeout` or `invalid_response`."""

    def __init__(self, message: str, code: str = "config", details: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.code = code
        #: The reply's other fields, such as the `current` memory of a conflict.
        self.details = details or {}


class ConfigError(CortexError):
    """The program is set up wrongly. Raised even where other failures are only logged."""


class MissingScopeError(ConfigError):
    """No scope was found, or the one that was given is blank or unusable."""
