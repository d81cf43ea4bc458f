import asyncio
import os

import pytest
from pydantic_ai import Agent
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart, ToolReturnPart
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.test import TestModel
from support import FACT, PATIENT, QUESTION

from cortex_context import Cortex, MissingScopeError
from cortex_context.pydantic_ai import CortexMemory, CortexToolset

SEARCH = ToolCallPart("cortex_search", {"query": "kubernetes"})


def scripted(*steps):
    """Takes `steps` in each run, then answers. Returns the model and the text of each request."""
    requests = []

    def respond(messages, _info):
        requests.append(str(messages))
        done = sum(isinstance(m, ModelResponse) and m.run_id == messages[-1].run_id for m in messages)
        return ModelResponse([steps[done] if done < len(steps) else TextPart("Zebras noted.")])

    return FunctionModel(respond), requests


def returns_of(result):
    return [part for message in result.all_messages() for part in message.parts if isinstance(part, ToolReturnPart)]


def test_recall_is_fetched_once_a_run_and_stays_out_of_the_history(repo, recalls):
    model, requests = scripted(SEARCH)
    agent = Agent(model, instructions="Be brief.", capabilities=[CortexMemory(**PATIENT)])
    result = agent.run_sync([QUESTION])
    assert [text.count(FACT) for text in requests] == [1, 1]
    assert recalls() == 1
    assert FACT not in result.all_messages_json().decode()
    agent.run_sync("Write a haiku about autumn.", message_history=result.all_messages())
    assert FACT not in requests[-1]


def test_a_streamed_run_recalls_and_captures(repo):
    async def stream(messages, _info):
        yield f"Zebras know: {FACT in str(messages)}"

    async def run():
        agent = Agent(FunctionModel(stream_function=stream), capabilities=[CortexMemory(capture=True, **PATIENT)])
        async with agent.run_stream(QUESTION) as result:
            await result.get_output()

    asyncio.run(run())
    assert repo.search("zebras").hits[0].content == "Zebras know: True"


def test_a_folder_without_a_remote_uses_its_path():
    Cortex().save("Staging database", FACT)
    model, requests = scripted()
    Agent(model, capabilities=[CortexMemory(**PATIENT)]).run_sync(QUESTION)
    assert FACT in requests[0]


@pytest.mark.parametrize("form", ["capability", "toolset"])
def test_two_tenants_see_nothing_of_each_other_and_each_run_asks_once(tenants, form):
    asked = []

    async def scope_id(ctx):
        asked.append(ctx.deps)
        return ctx.deps

    os.environ["CORTEX_SCOPE_ID"] = "shared"
    model, requests = scripted(ToolCallPart("cortex_search", {"query": QUESTION}), SEARCH)
    if form == "capability":
        agent = Agent(model, capabilities=[CortexMemory(scope_id, capture=True, **PATIENT)])
    else:
        agent = Agent(model, toolsets=[CortexToolset(scope_id)])
    scopes = list(tenants) * 3

    async def together():
        return await asyncio.gather(*(agent.run(QUESTION, deps=each, instructions=each) for each in scopes))

    for each, result in zip(scopes, asyncio.run(together()), strict=True):
        assert tenants[each] in returns_of(result)[0].content
    for text in requests:
        assert all(scope_id in text for scope_id, port in tenants.items() if port in text)
    assert sorted(asked) == sorted(scopes)


@pytest.mark.parametrize("tenant", [None, " "])
def test_a_run_without_its_tenant_is_raised(repo, tenant):
    model, requests = scripted()
    for parts in ({"capabilities": [CortexMemory(lambda _: tenant)]}, {"toolsets": [CortexToolset(lambda _: tenant)]}):
        with pytest.raises(MissingScopeError):
            Agent(model, **parts).run_sync(QUESTION)
    with pytest.raises(MissingScopeError):
        CortexMemory(tenant)
    assert requests == []


@pytest.mark.parametrize("capture", [False, True])
def test_capture_is_opt_in(repo, capture):
    model, _ = scripted(SEARCH)
    Agent(model, capabilities=[CortexMemory(capture=capture, **PATIENT)]).run_sync("We like zebras.")
    kept = {(hit.author, hit.content) for hit in repo.search("zebras").hits}
    assert kept == ({("user", "We like zebras."), ("assistant", "Zebras noted.")} if capture else set())


def test_every_tool_takes_what_its_schema_asks_for(repo):
    model = TestModel()
    result = Agent(model, toolsets=[CortexToolset()]).run_sync("Go")
    assert {(part.tool_name, part.outcome) for part in returns_of(result)} == {
        (f"cortex_{name}", "success") for name in ("search", "save", "context")
    }
    schemas = [tool.parameters_json_schema for tool in model.last_model_request_parameters.function_tools]
    assert [schema["required"] for schema in schemas] == [["query"], ["title", "content"], ["query"]]
    assert len(repo.memories()) == 2


@pytest.mark.usefixtures("no_runtime")
def test_an_outage_is_logged_once_and_a_tool_reports_it(caplog):
    agent = Agent(scripted(SEARCH)[0], capabilities=[CortexMemory("app", capture=True, **PATIENT)])
    for _ in range(2):
        [failed] = returns_of(agent.run_sync(QUESTION))
        assert failed.outcome == "failed"
        assert "Cortex could not search" in failed.content
    assert ["not running" in message for message in caplog.messages] == [True]
