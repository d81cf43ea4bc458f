"""Cortex for LangChain: middleware for `create_agent`, and a retriever."""

from collections.abc import Awaitable, Callable
from typing import Any, Unpack

from langchain.agents.middleware import AgentMiddleware, AgentState, ModelRequest, ModelResponse
from langchain_core.callbacks import AsyncCallbackManagerForRetrieverRun, CallbackManagerForRetrieverRun
from langchain_core.documents import Document
from langchain_core.messages import SystemMessage
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import RunnableConfig
from langgraph.runtime import Runtime

from .automatic import DEFAULT_DEADLINE, Automatic
from .client import AsyncCortex
from .connection import ConnectionOptions
from .errors import MissingScopeError
from .langgraph import cortex_tools
from .langgraph.call import CallScope, ScopeOption
from .langgraph.turns import Turns, note_answer, read_turn
from .loop import run_blocking
from .scope import AUTO, CortexScope

__all__ = ["CortexMiddleware", "CortexRetriever", "CortexScope", "MissingScopeError", "cortex_tools"]


def _with_recall(request: ModelRequest[Any], recalled: str) -> ModelRequest[Any]:
    if not recalled:
        return request
    system = request.system_message or SystemMessage("")
    content: str | list[str | dict[str, Any]]
    if isinstance(system.content, str):
        content = f"{system.content}\n\n{recalled}" if system.content else recalled
    else:
        content = [*system.content, {"type": "text", "text": recalled}]
    return request.override(system_message=system.model_copy(update={"content": content}))


class CortexMiddleware(AgentMiddleware[AgentState[Any], Any]):
    """Adds what is recalled to each request's system message, and with `capture` keeps each turn."""

    def __init__(
        self,
        scope_id: ScopeOption = AUTO,
        *,
        capture: bool = False,
        max_bytes: int | None = None,
        timeout: float = DEFAULT_DEADLINE,
        **options: Unpack[ConnectionOptions],
    ) -> None:
        self._scope = CallScope(scope_id)
        self._capture = capture
        self._turns = Turns(Automatic(timeout, options, max_bytes))

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ModelResponse[Any]:
        turn = read_turn(self._scope, request.state["messages"])
        response = handler(_with_recall(request, run_blocking(self._turns.recall(turn))))
        note_answer(turn.scope_id, turn.prompt, response.result)
        return response

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> ModelResponse[Any]:
        turn = read_turn(self._scope, request.state["messages"])
        response = await handler(_with_recall(request, await self._turns.recall(turn)))
        note_answer(turn.scope_id, turn.prompt, response.result)
        return response

    def after_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        if self._capture:
            run_blocking(self._turns.capture(read_turn(self._scope, state["messages"])))

    async def aafter_agent(self, state: AgentState[Any], runtime: Runtime[Any]) -> None:
        if self._capture:
            await self._turns.capture(read_turn(self._scope, state["messages"]))


class CortexRetriever(BaseRetriever):
    """The best `k` memories and sources as documents. Retrieval is asked for, so a failure is raised."""

    k: int = 5
    _scope: CallScope
    _client: AsyncCortex

    def __init__(self, scope_id: ScopeOption = AUTO, *, k: int = 5, **options: Unpack[ConnectionOptions]) -> None:
        super().__init__()
        self.k = k
        self._scope = CallScope(scope_id)
        self._client = AsyncCortex(**options)

    # The base class hands on extra arguments but not the config, which may name the scope.
    def invoke(self, input: str, config: RunnableConfig | None = None, **kwargs: Any) -> list[Document]:
        return super().invoke(input, config, call_config=config, **kwargs)

    async def ainvoke(self, input: str, config: RunnableConfig | None = None, **kwargs: Any) -> list[Document]:
        return await super().ainvoke(input, config, call_config=config, **kwargs)

    def _get_relevant_documents(
        self,
        query: str,
        *,
        run_manager: CallbackManagerForRetrieverRun,
        call_config: RunnableConfig | None = None,
        k: int | None = None,
        verbose: bool = False,
    ) -> list[Document]:
        return run_blocking(self._search(self._scope.resolve(call_config), query, k))

    async def _aget_relevant_documents(
        self,
        query: str,
        *,
        run_manager: AsyncCallbackManagerForRetrieverRun,
        call_config: RunnableConfig | None = None,
        k: int | None = None,
        verbose: bool = False,
    ) -> list[Document]:
        return await self._search(self._scope.resolve(call_config), query, k)

    async def _search(self, scope_id: str, query: str, k: int | None) -> list[Document]:
        found = await self._client.in_scope(scope_id).search(query, limit=self.k if k is None else k)
        return [
            Document(
                hit.content,
                id=f"{hit.kind}:{hit.id}",
                metadata={**hit.model_dump(mode="json", exclude={"content"}, exclude_none=True), "scope_id": scope_id},
            )
            for hit in found.hits
        ]
