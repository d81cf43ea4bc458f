"""A Pydantic AI agent that recalls, and keeps what it is told. Run it in a project: pydantic_ai_agent.py PROMPT"""

import sys

from pydantic_ai import Agent
from pydantic_ai.messages import ModelMessage, ModelResponse, TextPart, UserPromptPart
from pydantic_ai.models.function import AgentInfo, FunctionModel

from cortex_context.pydantic_ai import CortexMemory


def echo(messages: list[ModelMessage], _: AgentInfo) -> ModelResponse:
    """Stands in for a real model, and answers with all that it was sent."""
    sent = [str(part.content) for part in messages[-1].parts if isinstance(part, UserPromptPart)]
    return ModelResponse([TextPart("\n".join(sent))])


agent = Agent(FunctionModel(echo), capabilities=[CortexMemory(capture=True, timeout=15)])
print(agent.run_sync(sys.argv[1]).output)
