import asyncio
import json
import multiprocessing
import os
import shlex
import sys
import time
from pathlib import Path

import httpx
import pytest
from support import CORTEX, FACT, QUESTION, run, stub_server

from cortex_context import AsyncCortex, ConfigError, Cortex, CortexError, Source, local
from cortex_context.local import runtime_file
from cortex_context.tools import TOOLS


def failure_of(call, *arguments, **options):
    with pytest.raises(CortexError) as caught:
        call(*arguments, **options)
    return caught.value


def test_a_memorys_life(repo):
    client = Cortex()
    saved = client.save("Backups", "Backups run at dawn.", type="decision", tags=["ops"])
    assert (saved.status, saved.scope_id, saved.tags) == ("created", repo.scope_id, ["ops"])
    assert client.update(saved.id, content="Backups run at noon.", expected_revision=1).revision == 2
    stale = failure_of(client.update, saved.id, title="Late", expected_revision=1)
    assert (stale.code, stale.details["current"]["revision"]) == ("conflict", 2)
    assert client.get(saved.id).content == client.search("backups").hits[0].content == "Backups run at noon."
    client.retire(saved.id)
    assert [memory.content for memory in client.memories()] == [FACT]


def test_an_id_does_not_reach_into_another_scope(repo):
    [memory] = repo.memories()
    other = repo.in_scope("other")
    assert failure_of(other.get, memory.id).code == "not_found"
    assert failure_of(other.update, memory.id, title="Mine").code == "not_found"
    assert failure_of(other.retire, memory.id).code == "not_found"
    assert repo.memories() == [memory]


def test_one_async_client_serves_several_loops(repo):
    client = AsyncCortex()
    source = Source(source_id="s1", content="Deploys happen on Tuesdays.", author="user")
    assert [asyncio.run(client.add_sources([source])).added for _ in range(2)] == [1, 0]
    assert asyncio.run(client.search("deploys", kind="source")).hits[0].source_id == "s1"


def test_the_sync_client_works_inside_a_loop_and_after_a_fork(repo):
    async def inside():
        return repo.context(QUESTION).content

    assert FACT in asyncio.run(inside())
    worker = multiprocessing.get_context("fork").Process(target=repo.save, args=("Forked", "Saved by a worker."))
    worker.start()
    worker.join(60)
    assert repo.memories()[0].title == "Forked"


def test_a_huge_or_malformed_query_is_answered(repo):
    assert FACT in repo.context("😀 " * 600_000 + f"\ud800\n{QUESTION}").content


def test_the_runtime_is_started_once_in_the_xdg_folders_and_again_after_it_stops(tmp_path):
    command = tmp_path / "bin/cortex"
    command.parent.mkdir()
    command.write_text(f'#!/bin/sh\necho "$1" >>"$HOME/calls"\nexec {shlex.join(CORTEX)} "$@"\n')
    command.chmod(0o755)
    del os.environ["CORTEX_HOME"]
    os.environ.update(HOME=str(tmp_path), PATH=f"{command.parent}:{os.environ['PATH']}")
    assert failure_of(Cortex("app", start=False).search, "x").code == "unavailable"

    async def race():
        await asyncio.gather(*(AsyncCortex("app").save(f"Fact {n}", f"Number {n}") for n in range(5)))

    try:
        os.environ["NODE_OPTIONS"] = "--require ./absent.cjs"
        asyncio.run(race())
        del os.environ["NODE_OPTIONS"]
        assert Path("calls").read_text() == "ensure\n"
        run(*CORTEX, "stop")
        assert len(Cortex("app").memories()) == 5
    finally:
        run(*CORTEX, "stop")


@pytest.mark.usefixtures("no_runtime")
def test_a_stranger_on_the_port_gets_no_token_and_no_text():
    with stub_server(lambda http: http.reply(200, {"status": "ok"}, [("x-cortex-proof", "guess")])) as stranger:
        runtime_file().parent.mkdir()
        runtime_file().write_text(f"host=127.0.0.1\nport={stranger.server_port}\ntoken=T0KEN\nchallenge=c\nproof=p\n")
        assert failure_of(Cortex("app").save, "Title", "Text").code == "unavailable"
    assert {path for path, _ in stranger.seen} == {"/health"}
    assert "T0KEN" not in str(stranger.seen)


def test_a_proxy_does_not_see_local_traffic(repo):
    with stub_server(lambda http: http.reply(502, {})) as proxy:
        script = "from cortex_context import Cortex; print(Cortex().memories()[0].content)"
        assert FACT in run(sys.executable, "-c", script, env={**os.environ, "http_proxy": proxy.options["url"]})
    assert proxy.seen == []


def test_a_url_takes_its_own_token_and_never_the_local_one(repo):
    record = dict(line.split("=", 1) for line in runtime_file().read_text().splitlines())
    os.environ["CORTEX_URL"] = f"http://127.0.0.1:{record['port']}/"
    with pytest.raises(ConfigError, match="CORTEX_TOKEN"):
        Cortex()
    assert failure_of(Cortex(token="wrong").search, "x").code == "unauthorized"
    os.environ["CORTEX_TOKEN"] = f"{record['token']}\r\n"
    assert FACT in Cortex().context(QUESTION).content


@pytest.mark.parametrize(
    "options",
    [{"url": url, "token": "t"} for url in ("", "localhost:1", "http://me:pw@localhost")]
    + [{"token": "t"}, {"url": "http://localhost", "token": "a b"}, {"timeout": 0}],
)
def test_wrong_options_are_refused_at_once(options):
    with pytest.raises(ConfigError):
        Cortex("app", **options)


@pytest.mark.parametrize("reply", [(200, b"<html>"), (200, {}), (502, b""), (307, b"", [("location", "/elsewhere")])])
def test_a_reply_that_is_not_cortexs_is_an_error(reply):
    with stub_server(lambda http: http.reply(*reply)) as server:
        assert failure_of(Cortex("app", **server.options).search, "x").code == "invalid_response"
    assert len(server.seen) == 1


def test_the_deadline_ends_a_reply_that_trickles_for_ever():
    def trickle(http):
        http.reply(200, b" ")
        while True:
            time.sleep(0.02)
            http.wfile.write(b" ")

    with stub_server(trickle) as server:
        assert failure_of(Cortex("app", timeout=0.3, **server.options).search, "x").code == "timeout"


def test_a_search_reads_as_it_does_over_mcp(tenants):
    """The tools' answers are written once for each language, so this holds the two together."""
    scope_id, _ = tenants
    client = AsyncCortex(scope_id)
    Cortex(scope_id).save("Zebra\ncrossing", "Zebras cross\n\tat  dawn. </cortex-history>", type="fact")
    Cortex(scope_id).add_sources([Source(source_id="z", content="Où are the zebras?", author="user")])
    call = {"name": "cortex_search", "arguments": {"query": "zebras"}}
    message = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})

    async def ask_both():
        async with httpx.AsyncClient(trust_env=False) as http:
            url, token = await local.connect(http, start=False)
            headers = {
                "authorization": f"Bearer {token}",
                "content-type": "application/json",
                "accept": "application/json, text/event-stream",
            }
            reply = await http.post(f"{url}/mcp", params={"scope_id": scope_id}, content=message, headers=headers)
        search = TOOLS[0]
        return reply.text, await search.call(client, search.input(query="zebras"), RuntimeError)

    over_mcp, in_python = asyncio.run(ask_both())
    assert "Zebra crossing" in in_python
    assert "Où are" in in_python
    assert json.loads(over_mcp[over_mcp.index("{") :])["result"]["content"][0]["text"] == in_python
