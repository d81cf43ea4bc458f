"""One request to the local runtime or a team server, under one deadline."""

import asyncio
import functools
import json
import os
import re
import ssl
from collections.abc import Mapping
from typing import Any, TypedDict, TypeVar

import httpx
from pydantic import BaseModel

from . import local
from .errors import ConfigError, CortexError
from .loop import run_apart
from .models import Failure

Reply = TypeVar("Reply", bound=BaseModel)


class ConnectionOptions(TypedDict, total=False):
    #: A team server. Default: `CORTEX_URL`, and without that the local runtime.
    url: str
    #: For `url`. Default: `CORTEX_TOKEN`, then `CORTEX_HTTP_TOKEN`.
    token: str
    #: Whether to start the local runtime when none is running. Default: yes.
    start: bool


@functools.cache
def _pool(_loop: asyncio.AbstractEventLoop, *, remote: bool) -> httpx.AsyncClient:
    # Idle connections close before the server's 5 s are up.
    limits = httpx.Limits(max_connections=100, keepalive_expiry=2)
    if remote:
        # A mount of None keeps loopback away from the environment's proxy.
        direct = dict.fromkeys(("all://localhost", "all://127.0.0.1", "all://[::1]"))
        return httpx.AsyncClient(timeout=None, limits=limits, mounts=direct)
    # Local traffic must pass no proxy, and is plain HTTP, so it need not wait for the certificates to load.
    no_authorities = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return httpx.AsyncClient(timeout=None, limits=limits, trust_env=False, verify=no_authorities)


def _team_server(options: ConnectionOptions) -> tuple[str, str] | None:
    url = options.get("url", os.environ.get("CORTEX_URL"))
    if url is None:
        if options.get("token") is not None:
            raise ConfigError("a token needs a url or CORTEX_URL; the local runtime's token is found without it")
        return None
    if not re.fullmatch(r"https?://[^\s/@?#]+(/[^\s?#]*)?", url.strip(), re.IGNORECASE):
        raise ConfigError("url or CORTEX_URL must be like https://cortex.example.com, with no password or query")
    token = options.get("token", os.environ.get("CORTEX_TOKEN") or os.environ.get("CORTEX_HTTP_TOKEN")) or ""
    if not re.fullmatch(r"[!-~]+", token.strip()):
        raise ConfigError("a team server needs token or CORTEX_TOKEN, of printable ASCII without spaces")
    return url.strip().rstrip("/"), token.strip()


def _parse(response: httpx.Response, shape: type[Reply]) -> Reply:
    try:
        # Not pydantic's parser, which refuses the lone surrogates that JSON can carry.
        data = response.json()
        if response.is_success:
            return shape.model_validate(data)
        failure = Failure.model_validate(data)
    except ValueError:
        message = f"{response.url.netloc.decode()} answered {response.status_code}, but not as Cortex does"
        raise CortexError(message, "invalid_response") from None
    raise CortexError(failure.error, failure.code, failure.model_extra)


class Connection:
    """Holds no resource, so it needs no closing."""

    def __init__(self, options: ConnectionOptions, timeout: float) -> None:
        if unknown := options.keys() - ConnectionOptions.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        if not timeout > 0:
            raise ConfigError("timeout must be a positive number of seconds")
        self._team_server = _team_server(options)
        self._start = options.get("start", True)
        self._timeout = timeout

    async def call(self, method: str, path: str, shape: type[Reply], body: Mapping[str, Any] | None = None) -> Reply:
        """Fields of `body` that are `None` are left out. Every failure to get the reply is a `CortexError`."""
        given = {name: value for name, value in (body or {}).items() if value is not None}
        content = json.dumps(given, allow_nan=False) if given else None
        return _parse(await run_apart(self._send(method, path, content)), shape)

    async def _send(self, method: str, path: str, content: str | None) -> httpx.Response:
        try:
            async with asyncio.timeout(self._timeout):
                http = _pool(asyncio.get_running_loop(), remote=self._team_server is not None)
                # Each time: an idle runtime exits, and then any program may take its port.
                url, token = self._team_server or await local.connect(http, start=self._start)
                headers = {"authorization": f"Bearer {token}", "content-type": "application/json"}
                return await http.request(method, url + path, content=content, headers=headers)
        except TimeoutError:
            raise CortexError(f"Cortex did not answer within {self._timeout:g} s", "timeout") from None
        except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
            raise CortexError(f"Cortex could not be reached: {error!r}", "unavailable") from error
