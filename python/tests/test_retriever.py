import asyncio

import pytest
from langchain_core.runnables import RunnableLambda
from support import FACT, QUESTION

from cortex_context import CortexError, MissingScopeError
from cortex_context.langchain import CortexRetriever


def test_documents_are_the_best_hits(repo):
    repo.save("Production database", "The production database is elsewhere.")
    [document] = CortexRetriever(k=1).invoke(QUESTION)
    assert document.page_content == FACT
    assert document.metadata.items() >= {"kind": "memory", "title": "Staging database"}.items()
    assert len(asyncio.run(CortexRetriever(k=1).ainvoke("database", k=2))) == 2


def test_the_config_names_the_scope_however_it_is_called(repo, tenants):
    retriever = CortexRetriever()
    configs = [{"configurable": {"scope_id": scope_id}} for scope_id in tenants]
    nested = RunnableLambda(lambda query: retriever.invoke(query, {"configurable": {"other": 1}}))
    for runnable in (retriever, RunnableLambda(str.strip) | retriever, nested):
        for found in (runnable.batch([QUESTION] * 2, configs), asyncio.run(runnable.abatch([QUESTION] * 2, configs))):
            assert [document.page_content[-10:-1] for [document] in found] == list(tenants.values())


@pytest.mark.usefixtures("no_runtime")
def test_a_failure_is_raised():
    with pytest.raises(MissingScopeError):
        CortexRetriever().invoke(QUESTION)
    with pytest.raises(CortexError, match="not running"):
        CortexRetriever("app").invoke(QUESTION)
