from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NotRequired, Unpack

from langchain_core.messages import AnyMessage, BaseMessage, SystemMessage, convert_to_messages
from langchain_core.runnables import Runnable, RunnableConfig
from langgraph.channels import UntrackedValue
from langgraph.graph import MessagesState
from langgraph.managed import RemainingSteps

from ..automatic import DEFAULT_DEADLINE, Automatic
from ..connection import ConnectionOptions
from ..loop import run_blocking
from ..scope import AUTO
from .call import CallScope, ScopeOption
from .turns import Turns, read_turn


class _ForNextStep(UntrackedValue[list[AnyMessage]]):
    """Untracked is not enough: `create_react_agent` copies the state into each tool call, and those are saved."""

    def update(self, values: Sequence[list[AnyMessage]]) -> bool:
        if values:
            return super().update(values)
        held = self.is_available()
        self.value = UntrackedValue(self.typ).value
        return held


class CortexState(MessagesState):
    """A `state_schema` in which only the next node sees what `CortexRecall` writes, and no checkpoint holds it."""

    llm_input_messages: NotRequired[Annotated[list[AnyMessage], _ForNextStep]]
    #: `create_react_agent` requires it.
    remaining_steps: NotRequired[RemainingSteps]


def _messages_of(state: Any) -> list[BaseMessage]:
    return convert_to_messages(state["messages"] if isinstance(state, Mapping) else state.messages)


def _model_input(messages: list[BaseMessage], recalled: str) -> dict[str, Any]:
    """Written even with nothing recalled, or the model would be sent the previous step's messages."""
    if not recalled:
        return {"llm_input_messages": messages}
    # Some providers take system messages only at the start.
    at = next(index for index, message in enumerate(messages) if not isinstance(message, SystemMessage))
    return {"llm_input_messages": [*messages[:at], SystemMessage(recalled), *messages[at:]]}


class CortexRecall(Runnable[Any, dict[str, Any]]):
    """A `pre_model_hook` or node. It writes the messages, with what is recalled, to `llm_input_messages`."""

    def __init__(
        self,
        scope_id: ScopeOption = AUTO,
        *,
        max_bytes: int | None = None,
        timeout: float = DEFAULT_DEADLINE,
        **options: Unpack[ConnectionOptions],
    ) -> None:
        self._scope = CallScope(scope_id)
        self._turns = Turns(Automatic(timeout, options, max_bytes))

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> dict[str, Any]:
        messages = _messages_of(input)
        return _model_input(messages, run_blocking(self._turns.recall(read_turn(self._scope, messages, config))))

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> dict[str, Any]:
        messages = _messages_of(input)
        return _model_input(messages, await self._turns.recall(read_turn(self._scope, messages, config)))


class CortexCapture(Runnable[Any, dict[str, Any]]):
    """A `post_model_hook` or node. Once the model has answered without a tool call, it keeps the prompt and reply."""

    def __init__(
        self, scope_id: ScopeOption = AUTO, *, timeout: float = DEFAULT_DEADLINE, **options: Unpack[ConnectionOptions]
    ) -> None:
        self._scope = CallScope(scope_id)
        self._turns = Turns(Automatic(timeout, options))

    def invoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> dict[str, Any]:
        turn = read_turn(self._scope, _messages_of(input), config)
        if turn.reply:
            run_blocking(self._turns.capture(turn))
        return {}

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> dict[str, Any]:
        turn = read_turn(self._scope, _messages_of(input), config)
        if turn.reply:
            await self._turns.capture(turn)
        return {}
