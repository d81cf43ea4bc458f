import os
import uuid
from unittest import mock

import pytest
from support import CORTEX, FACT, environment, git, run

from cortex_context import Cortex
from cortex_context.connection import Connection


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    """A home with a real runtime, which the tests share. Each test uses scopes of its own."""
    folder = tmp_path_factory.mktemp("home")
    run(*CORTEX, "ensure", env=environment(folder))
    yield folder
    run(*CORTEX, "stop", env=environment(folder))


@pytest.fixture(autouse=True)
def _isolated(home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with mock.patch.dict(os.environ, {**environment(home), "PYTEST_CURRENT_TEST": ""}, clear=True):
        yield


@pytest.fixture
def no_runtime(tmp_path):
    """Moves to a home in which nothing runs, and from which nothing can be started."""
    os.environ.update(environment(tmp_path), CORTEX_BIN=str(tmp_path / "absent"))


@pytest.fixture
def repo():
    """Makes the working directory a repository, and returns a client for its scope, which holds `FACT`."""
    name = uuid.uuid4().hex
    git("init")
    git("remote", "add", "origin", f"git@example.com:team/{name}.git")
    client = Cortex(f"git:example.com/team/{name}")
    client.save("Staging database", FACT)
    return client


@pytest.fixture
def tenants():
    """Two scopes, and the port that each has saved."""
    ports = {f"tenant:{uuid.uuid4()}": port for port in ("port 1111", "port 2222")}
    for scope_id, port in ports.items():
        Cortex(scope_id).save("Staging database", FACT.replace("port 6543", port))
    return ports


@pytest.fixture
def recalls():
    """Counts the calls of /api/context so far."""
    with mock.patch.object(Connection, "call", autospec=True, side_effect=Connection.call) as call:
        yield lambda: sum(each.args[2] == "/api/context" for each in call.call_args_list)
