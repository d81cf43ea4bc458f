"""Recall and capture for a conversation of LangChain messages, one user turn at a time."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from langchain_core.runnables import RunnableConfig

from ..automatic import Automatic
from ..ids import sha256
from .call import CallScope, configurable, current_runtime

#: Turns under way at once. An older one is fetched again.
_MAX_TURNS = 1024
_MAX_ANSWERS = 4096

#: The prompt that each of the model's messages answers, by scope and id. A summary may replace the prompt in the middle
#: of its turn, but leaves the latest of those. All adapters share this, since recall and capture may be separate hooks.
_answered: OrderedDict[tuple[str, str], HumanMessage] = OrderedDict()
_answered_lock = threading.Lock()


@dataclass(frozen=True)
class Turn:
    scope_id: str
    thread_id: str | None
    prompt: HumanMessage | None
    #: The last message, when it is an answer that calls no tool.
    reply: AIMessage | None
    #: The graph's task, while the model has not answered the prompt yet.
    opening_task: str | None


def _is_spoken(message: BaseMessage) -> bool:
    """LangChain marks a human message that the user did not type, such as a summary, with `lc_source`."""
    typed = isinstance(message, HumanMessage) and not message.additional_kwargs.get("lc_source")
    return typed or isinstance(message, AIMessage)


def note_answer(scope_id: str, prompt: HumanMessage | None, answers: Sequence[BaseMessage]) -> None:
    with _answered_lock:
        for answer in answers:
            if prompt and answer.id and isinstance(answer, AIMessage):
                _answered[scope_id, answer.id] = prompt
        while len(_answered) > _MAX_ANSWERS:
            _answered.popitem(last=False)


def _prompt_of(scope_id: str, spoken: Sequence[BaseMessage]) -> HumanMessage | None:
    """The latest prompt, also one that a summary has replaced since an earlier call in this process."""
    prompt = next((message for message in reversed(spoken) if isinstance(message, HumanMessage)), None)
    earlier = (_answered.get((scope_id, message.id or "")) for message in reversed(spoken))
    prompt = prompt or next(filter(None, earlier), None)
    note_answer(scope_id, prompt, spoken[-1:])
    return prompt


def read_turn(scope: CallScope, messages: Sequence[BaseMessage], config: RunnableConfig | None = None) -> Turn:
    """Call it in the run's own thread, where its context is."""
    runtime = current_runtime()
    thread_id = configurable(config).get("thread_id")
    spoken = [message for message in messages if _is_spoken(message)]
    last = spoken[-1] if spoken else None
    task = runtime.execution_info.task_id if runtime and runtime.execution_info else None
    scope_id = scope.resolve(config)
    return Turn(
        scope_id=scope_id,
        thread_id=str(thread_id) if thread_id else None,
        prompt=_prompt_of(scope_id, spoken),
        reply=last if isinstance(last, AIMessage) and not last.tool_calls else None,
        opening_task=task if isinstance(last, HumanMessage) else None,
    )


class Turns:
    def __init__(self, automatic: Automatic) -> None:
        self._automatic = automatic
        self._lock = threading.Lock()
        self._recalled: OrderedDict[tuple[str | None, ...], tuple[str | None, str]] = OrderedDict()

    async def recall(self, turn: Turn) -> str:
        """Asks once for each turn, and remembers a failure too, so that a tool loop waits at most once."""
        if turn.prompt is None:
            return ""
        key = (turn.scope_id, turn.thread_id, turn.prompt.id, sha256(turn.prompt.text))
        known = self._recalled.get(key)
        # A new run may send a message that an earlier one did, id and all.
        if known and turn.opening_task in (None, known[0]):
            return known[1]
        text = await self._automatic.recall(turn.scope_id, turn.prompt.text)
        with self._lock:
            self._recalled[key] = (turn.opening_task, text)
            self._recalled.move_to_end(key)
            if len(self._recalled) > _MAX_TURNS:
                self._recalled.popitem(last=False)
        return text

    async def capture(self, turn: Turn) -> None:
        prompt, reply = (message.text if message else "" for message in (turn.prompt, turn.reply))
        await self._automatic.capture(turn.scope_id, turn.thread_id, prompt, reply)
