"""The git working tree around a folder. Mirrors the runtime's `src/scope/checkout.ts`."""

import functools
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Checkout:
    #: What all worktrees of one repository have in common; outside git, the folder itself.
    repository: Path
    git_dir: Path | None = None
    config_file: Path | None = None


def read_text(file: Path) -> str | None:
    """`None` when there is no such file."""
    try:
        return file.read_text(encoding="utf-8-sig", errors="replace")
    except (FileNotFoundError, NotADirectoryError):
        return None


def _git_dir_in(folder: Path) -> Path | None:
    git_dir = folder / ".git"
    if git_dir.is_file():
        pointer = re.match(r"gitdir: (.+)", read_text(git_dir) or "")
        if not pointer:
            return None
        git_dir = folder / pointer[1]
    return git_dir if (git_dir / "HEAD").exists() else None


def find_checkout(directory: Path) -> Checkout:
    start = directory.resolve()
    for folder in (start, *start.parents):
        if git_dir := _git_dir_in(folder):
            shared = (read_text(git_dir / "commondir") or "").strip()
            if not shared:
                return Checkout(folder, git_dir, git_dir / "config")
            common = (git_dir / shared).resolve()
            return Checkout(common.parent if common.name == ".git" else common, git_dir, common / "config")
    return Checkout(start)


@functools.lru_cache(maxsize=64)
def _remote_urls(config_file: Path, _stamp: object) -> dict[str, str]:
    query = ["git", "config", "--file", str(config_file), "--includes", "--null", "--get-regexp", r"^remote\..*\.url$"]
    git = subprocess.run(query, cwd="/", stdin=subprocess.DEVNULL, capture_output=True, timeout=2)
    # Exit status 1 is git's "no such key".
    if git.returncode != 1:
        git.check_returncode()
    entries = (entry.partition("\n") for entry in git.stdout.decode(errors="replace").split("\0") if entry)
    return {key: url for key, _, url in reversed(list(entries))}


def choose_remote(config_file: Path) -> str | None:
    """The URL of `origin`, else of the only remote. Git runs again only after the file has changed."""
    try:
        stat = config_file.stat()
        urls = _remote_urls(config_file, (stat.st_ino, stat.st_mtime_ns, stat.st_size))
    except (OSError, subprocess.SubprocessError):
        return None
    return urls.get("remote.origin.url", next(iter(urls.values())) if len(urls) == 1 else None)
