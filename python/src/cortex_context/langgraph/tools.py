from collections.abc import Coroutine
from typing import Any, Unpack

from langchain_core.tools import BaseTool, StructuredTool, ToolException

from ..client import AsyncCortex
from ..connection import ConnectionOptions
from ..loop import run_blocking
from ..scope import AUTO
from ..tools import TOOLS, MemoryTool
from .call import CallScope, ScopeOption


def cortex_tools(scope_id: ScopeOption = AUTO, **options: Unpack[ConnectionOptions]) -> list[BaseTool]:
    """`cortex_search`, `cortex_save` and `cortex_context`. A failure reaches the model as an error message."""
    scope, client = CallScope(scope_id), AsyncCortex(**options)

    def adapt(tool: MemoryTool) -> BaseTool:
        def start(arguments: dict[str, Any]) -> Coroutine[Any, Any, str]:
            return tool.call(client.in_scope(scope.resolve()), tool.input(**arguments), ToolException)

        async def call(**arguments: Any) -> str:
            return await start(arguments)

        return StructuredTool(
            name=tool.name,
            description=tool.description,
            args_schema=tool.input,
            func=lambda **arguments: run_blocking(start(arguments)),
            coroutine=call,
            handle_tool_error=True,
        )

    return [adapt(tool) for tool in TOOLS]
