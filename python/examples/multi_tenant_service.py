"""One agent for many customers. A scope is no permission, so the service authorises first and then chooses it."""

import asyncio
from dataclasses import dataclass

from echo_model import EchoModel
from langchain.agents import create_agent

from cortex_context.langchain import CortexMiddleware

#: Stands in for your identity provider: the tenants that each API key may act for.
MEMBERSHIPS = {"key-1": {"acme"}, "key-2": {"globex"}}


@dataclass
class Caller:
    tenant: str


# With a callback, a run that lacks its caller raises instead of using the server's own repository.
memory = CortexMiddleware(lambda caller: f"tenant:{caller.tenant}", capture=True, timeout=15)
agent = create_agent(EchoModel(), middleware=[memory], context_schema=Caller)


async def handle(api_key: str, tenant: str, message: str) -> str:
    if tenant not in MEMBERSHIPS.get(api_key, ()):
        raise PermissionError(f"this key may not act for {tenant}")
    result = await agent.ainvoke({"messages": [{"role": "user", "content": message}]}, context=Caller(tenant))
    return str(result["messages"][-1].text)


async def main() -> None:
    await handle("key-1", "acme", "Our invoices are paid in euros.")
    await handle("key-2", "globex", "Our invoices are paid in yen.")
    for api_key, tenant in [("key-1", "acme"), ("key-2", "globex"), ("key-2", "acme")]:
        try:
            print(tenant, repr(await handle(api_key, tenant, "How are our invoices paid?")))
        except PermissionError as error:
            print("refused:", error)


asyncio.run(main())
