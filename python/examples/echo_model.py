"""Stands in for a real chat model, so that the examples run with no API key."""

from typing import Any, Self

from langchain_core.language_models import SimpleChatModel
from langchain_core.messages import BaseMessage


class EchoModel(SimpleChatModel):
    """Answers with all that it was sent."""

    @property
    def _llm_type(self) -> str:
        return "echo"

    def _call(self, messages: list[BaseMessage], *args: Any, **kwargs: Any) -> str:
        return "\n".join(message.text for message in messages)

    def bind_tools(self, *args: Any, **kwargs: Any) -> Self:
        return self
