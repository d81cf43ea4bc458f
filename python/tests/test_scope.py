import json
import os
from pathlib import Path

import pytest
from support import CORTEX, ROOT, git, run

from cortex_context import Cortex, MissingScopeError, resolve_scope, scope_from_remote

VECTORS = json.loads((ROOT / "src/scope/fixtures/scope-vectors.json").read_text())


def runtime_scope(folder="."):
    return json.loads(run(*CORTEX, "scope", "--json", cwd=folder))["scope_id"]


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: vector["remote"][:60])
def test_shared_vectors(vector):
    assert scope_from_remote(vector["remote"]) == vector["scope_id"]


def test_path_hash_is_the_runtimes_through_links_and_worktrees():
    assert resolve_scope() == runtime_scope()
    git("init", "dépôt 1")
    git("-C", "dépôt 1", "commit", "--allow-empty", "-m", "first")
    git("-C", "dépôt 1", "worktree", "add", "../other", "-b", "other")
    Path("dépôt 1/src").mkdir()
    Path("link").symlink_to("dépôt 1/src")
    assert {resolve_scope(folder) for folder in ("dépôt 1", "link", "other")} == {runtime_scope("other")}


def test_each_rule_beats_the_next():
    git("init")
    git("remote", "add", "upstream", "https://example.com/org/up.git")
    assert resolve_scope() == "git:example.com/org/up"
    git("remote", "add", "fork", "https://example.com/org/fork.git")
    assert resolve_scope().startswith("local:")
    git("remote", "add", "origin", "https://example.com/org/repo.git")
    assert resolve_scope() == "git:example.com/org/repo"
    run(*CORTEX, "scope", "bind", "stream")
    assert resolve_scope() == "stream"
    os.environ["CORTEX_SCOPE_ID"] = " " + "😀" * 257
    assert resolve_scope() == runtime_scope()
    assert Cortex(" mine\n").scope_id == "mine"


def test_a_binding_may_have_a_byte_order_mark_but_not_be_empty():
    git("init")
    binding = Path(".git/cortex/scope")
    binding.parent.mkdir()
    binding.write_bytes(b"\xef\xbb\xbfstream\r\n\r\n")
    assert resolve_scope() == "stream"
    binding.write_text("\n")
    with pytest.raises(MissingScopeError, match="scope bind"):
        resolve_scope()


def test_a_drive_letter_is_no_remote():
    git("init")
    git("remote", "add", "origin", "C:\\work\\repo.git")
    with pytest.raises(MissingScopeError, match="no network git remote"):
        resolve_scope(path_fallback=False)


@pytest.mark.parametrize("scope_id", [None, "", " \t", "a\nb", 7])
def test_an_unusable_scope_never_falls_back(scope_id):
    with pytest.raises(MissingScopeError):
        Cortex(scope_id)
    with pytest.raises(MissingScopeError):
        Cortex("shared").in_scope(scope_id)


def test_a_blank_variable_is_an_error():
    os.environ["CORTEX_SCOPE_ID"] = ""
    with pytest.raises(MissingScopeError, match="CORTEX_SCOPE_ID is blank"):
        Cortex().search("anything")
