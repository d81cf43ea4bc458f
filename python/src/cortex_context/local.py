"""Finding, recognising and starting this home's runtime. Mirrors `src/config/paths.ts` and `src/plugin-kit`."""

import asyncio
import os
import re
import shutil
from pathlib import Path
from subprocess import DEVNULL, PIPE

import httpx

from .checkout import read_text
from .errors import CortexError

_starts: dict[tuple[asyncio.AbstractEventLoop, Path], asyncio.Task[str]] = {}


def runtime_file() -> Path:
    if home := os.environ.get("CORTEX_HOME"):
        return Path(home).absolute() / "runtime"
    state = os.environ.get("XDG_STATE_HOME") or Path(os.environ.get("HOME") or Path.home(), ".local/state")
    return Path(state, "cortex", "runtime")


async def _recognise(http: httpx.AsyncClient, file: Path) -> tuple[str, str] | None:
    """The file outlives a runtime that was killed, so whatever holds the port must first prove that it wrote it."""
    record = dict(re.findall(r"^(\w+)=(.*)$", read_text(file) or "", re.MULTILINE))
    if not all(record.get(name) for name in ("host", "port", "token", "challenge", "proof")):
        return None
    url = f"http://{record['host']}:{record['port']}"
    try:
        reply = await http.get(f"{url}/health", headers={"x-cortex-challenge": record["challenge"]})
    except (httpx.HTTPError, httpx.InvalidURL):
        return None
    return (url, record["token"]) if reply.headers.get("x-cortex-proof") == record["proof"] else None


async def _run_ensure() -> str:
    """Returns what to tell the user if there is still no runtime afterwards."""
    command = os.environ.get("CORTEX_BIN") or shutil.which("cortex")
    if not command:
        return 'start it with "cortex serve", or put the cortex command on PATH or in CORTEX_BIN'
    # A loader or a debugger could keep the command from starting at all. It decides what the runtime inherits.
    env = {name: value for name, value in os.environ.items() if name != "NODE_OPTIONS"}
    try:
        process = await asyncio.create_subprocess_exec(
            command, "ensure", stdin=DEVNULL, stdout=DEVNULL, stderr=PIPE, env=env
        )
    except OSError as error:
        return f"{command} could not be run: {error}"
    _, complaint = await process.communicate()
    return f'"{command} ensure" said: {complaint.decode(errors="replace").strip()[-500:] or "nothing"}'


async def connect(http: httpx.AsyncClient, *, start: bool) -> tuple[str, str]:
    """The URL and token of a runtime that has just proved that it is one."""
    file = runtime_file()
    if found := await _recognise(http, file):
        return found
    advice = 'start it with "cortex serve"'
    if start:
        key = (asyncio.get_running_loop(), file)
        if key not in _starts:
            _starts[key] = asyncio.create_task(_run_ensure())
            _starts[key].add_done_callback(lambda _: _starts.pop(key))
        # Concurrent callers share one start, and it goes on past their deadlines for the sake of the next call.
        advice = await asyncio.shield(_starts[key])
        if found := await _recognise(http, file):
            return found
    raise CortexError(f"the Cortex runtime is not running; {advice}", "unavailable")
