import sys

import pytest
from support import FACT, QUESTION, ROOT, run


def example(name, *arguments):
    return run(sys.executable, ROOT / f"python/examples/{name}.py", *arguments)


@pytest.mark.parametrize("name", ["pydantic_ai_agent", "langgraph_agent", "langchain_agent"])
def test_an_agent_is_told_the_repositorys_fact(name, repo):
    assert FACT in example(name, QUESTION).partition("</cortex-history>")[0]


def test_the_service_authorises_and_keeps_tenants_apart():
    acme, globex, intruder = example("multi_tenant_service").splitlines()
    assert [("euros" in line, "yen" in line) for line in (acme, globex)] == [(True, False), (False, True)]
    assert intruder == "refused: this key may not act for acme"
