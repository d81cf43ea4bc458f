"""Cortex for Pydantic AI: `CortexMemory`, a capability, and `CortexToolset`, its tools alone."""

import copy
import inspect
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Any, Self, TypeAlias, Unpack

from pydantic import BaseModel
from pydantic_ai import AgentRunResult, DeferredToolRequests, FunctionToolset, RunContext, Tool
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.exceptions import ToolFailed
from pydantic_ai.messages import ModelMessage, ModelRequest, TextContent, UserContent, UserPromptPart
from pydantic_ai.models import ModelRequestContext
from pydantic_ai.tools import AgentDepsT
from pydantic_core import to_json

from .automatic import DEFAULT_DEADLINE, Automatic
from .client import AsyncCortex
from .connection import ConnectionOptions
from .ids import explicit_scope_id
from .scope import AUTO, Auto, resolve_scope
from .tools import TOOLS, MemoryTool

__all__ = ["CortexMemory", "CortexToolset"]

ScopeOption: TypeAlias = str | Auto | Callable[[RunContext[AgentDepsT]], str | Awaitable[str | None] | None]


def _checked(option: ScopeOption[AgentDepsT]) -> ScopeOption[AgentDepsT]:
    return option if option is AUTO or callable(option) else explicit_scope_id(option)


async def _scope_of_run(option: ScopeOption[AgentDepsT], ctx: RunContext[AgentDepsT]) -> str:
    if option is AUTO:
        return resolve_scope()
    if isinstance(option, str):
        return option
    chosen = option(ctx)
    return explicit_scope_id(await chosen if inspect.isawaitable(chosen) else chosen, "the scope_id callback's result")


def _text_of(content: str | Sequence[UserContent]) -> str:
    pieces = [content] if isinstance(content, str) else content
    texts = (piece.content if isinstance(piece, TextContent) else piece for piece in pieces)
    return "\n".join(text for text in texts if isinstance(text, str))


def _user_prompts(messages: Sequence[ModelMessage]) -> list[tuple[int, int, str]]:
    """The message, the part and the text of each."""
    return [
        (at, within, _text_of(part.content))
        for at, message in enumerate(messages)
        for within, part in enumerate(message.parts)
        if isinstance(part, UserPromptPart)
    ]


class CortexToolset(FunctionToolset[AgentDepsT]):
    """`cortex_search`, `cortex_save` and `cortex_context`. A `scope_id` callback is asked once for each run."""

    def __init__(self, scope_id: ScopeOption[AgentDepsT] = AUTO, **options: Unpack[ConnectionOptions]) -> None:
        self._scope = _checked(scope_id)
        self._client = AsyncCortex(**options)
        super().__init__([self._tool(each) for each in TOOLS], id="cortex")

    async def for_run(self, ctx: RunContext[AgentDepsT]) -> Self:
        run = copy.copy(self)
        run._scope = await _scope_of_run(self._scope, ctx)
        run.tools = {**self.tools, **{each.name: run._tool(each) for each in TOOLS}}
        return run

    def _tool(self, tool: MemoryTool) -> Tool[AgentDepsT]:
        async def call(ctx: RunContext[AgentDepsT], request: BaseModel) -> str:
            return await tool.call(self._client.in_scope(await _scope_of_run(self._scope, ctx)), request, ToolFailed)

        # Pydantic AI takes the schema, and the validation, from the type of a tool's only argument.
        call.__annotations__["request"] = tool.input
        return Tool(call, takes_ctx=True, name=tool.name, description=tool.description)


class CortexMemory(AbstractCapability[AgentDepsT]):
    """Recalls for each run's prompt, offers the tools, and with `capture` keeps the prompt and the output.

    The scope is `scope_id`, a string or a callback that is asked once for each run; else that of the working
    directory. `timeout` is the deadline of a recall or a capture, in seconds.
    """

    # The base class compares its own fields only, by which two tenants' runs would be equal.
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __init__(
        self,
        scope_id: ScopeOption[AgentDepsT] = AUTO,
        *,
        capture: bool = False,
        tools: bool = True,
        max_bytes: int | None = None,
        timeout: float = DEFAULT_DEADLINE,
        **options: Unpack[ConnectionOptions],
    ) -> None:
        self._scope = _checked(scope_id)
        self._capture = capture
        self._tools = tools
        self._options = options
        self._automatic = Automatic(timeout, options, max_bytes)
        self._prompt = ""
        self._recalled: str | None = None

    async def for_run(self, ctx: RunContext[AgentDepsT]) -> Self:
        run = copy.copy(self)
        run._scope = await _scope_of_run(self._scope, ctx)
        run._recalled = None
        return run

    def get_toolset(self) -> CortexToolset[AgentDepsT] | None:
        return CortexToolset(self._scope, **self._options) if self._tools else None

    async def before_model_request(
        self, ctx: RunContext[AgentDepsT], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        """Changes the request's messages only. Instructions would be recorded in the history."""
        messages = list(request_context.messages)
        prompts = _user_prompts(messages)
        if not prompts:
            return request_context
        if self._recalled is None:
            # A run that resumes a history has no prompt of its own.
            self._prompt = prompts[-1][2] if ctx.prompt is None else _text_of(ctx.prompt)
            self._recalled = await self._automatic.recall(await _scope_of_run(self._scope, ctx), self._prompt)
        # The same place at every step keeps the provider's prompt cache valid.
        at, within, _ = next((each for each in reversed(prompts) if each[2] == self._prompt), prompts[-1])
        request = messages[at]
        if self._recalled and isinstance(request, ModelRequest):
            parts = [*request.parts[:within], UserPromptPart(self._recalled), *request.parts[within:]]
            messages[at] = replace(request, parts=parts)
        return replace(request_context, messages=messages)

    async def after_run(self, ctx: RunContext[AgentDepsT], *, result: AgentRunResult[Any]) -> AgentRunResult[Any]:
        # A run that stops for a tool's approval has no reply yet.
        if self._capture and not isinstance(result.output, DeferredToolRequests):
            output = result.output
            reply = output if isinstance(output, str) else to_json(output, bytes_mode="base64", fallback=str).decode()
            scope_id = await _scope_of_run(self._scope, ctx)
            await self._automatic.capture(scope_id, ctx.conversation_id, self._prompt, reply)
        return result
