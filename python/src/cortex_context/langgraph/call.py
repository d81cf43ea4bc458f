"""What an adapter learns from the call that it is running in."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from langchain_core.runnables import RunnableConfig, ensure_config
from langgraph.runtime import Runtime, get_runtime

from ..errors import MissingScopeError
from ..ids import explicit_scope_id
from ..scope import AUTO, Auto, resolve_scope

#: A callback receives the run's context.
ScopeOption: TypeAlias = str | Auto | Callable[[Any], str | None]


def current_runtime() -> Runtime[Any] | None:
    """`None` outside a graph."""
    try:
        return get_runtime()
    except (RuntimeError, KeyError):
        return None


def configurable(config: RunnableConfig | None = None) -> dict[str, Any]:
    """The surrounding run's values, under those of `config`."""
    return {**ensure_config().get("configurable", {}), **(config or {}).get("configurable", {})}


class CallScope:
    def __init__(self, option: ScopeOption) -> None:
        self._option = option if option is AUTO or callable(option) else explicit_scope_id(option)

    def resolve(self, config: RunnableConfig | None = None) -> str:
        """A `scope_id` that is there but empty is an error: a request without its tenant must not fall through."""
        runtime = current_runtime()
        context = runtime.context if runtime else None
        if callable(self._option):
            try:
                chosen = self._option(context)
            except (AttributeError, KeyError, TypeError) as error:
                raise MissingScopeError(f"the scope_id callback found no scope in the context: {error!r}") from error
            return explicit_scope_id(chosen, "the scope_id callback's result")
        named = context.get("scope_id", AUTO) if isinstance(context, Mapping) else getattr(context, "scope_id", AUTO)
        if named is AUTO:
            named = configurable(config).get("scope_id", self._option)
        return resolve_scope(path_fallback=False) if named is AUTO else explicit_scope_id(named, "the call's scope_id")
