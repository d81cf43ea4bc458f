"""The event loop on which all requests run, in a thread of its own.

So the sync and async clients share one implementation and one pool of connections, a deadline holds for a sync call
too, and a client works from any thread or loop.
"""

import asyncio
import functools
import os
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")


@functools.cache
def _loop_of(_pid: int) -> asyncio.AbstractEventLoop:
    """One for each process, since a forked worker inherits no threads."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="cortex", daemon=True).start()
    return loop


def _submit(work: Coroutine[Any, Any, T]) -> Future[T]:
    return asyncio.run_coroutine_threadsafe(work, _loop_of(os.getpid()))


def run_blocking(work: Coroutine[Any, Any, T]) -> T:
    future = _submit(work)
    try:
        return future.result()
    finally:
        # Ends the request after Ctrl-C.
        future.cancel()


async def run_apart(work: Coroutine[Any, Any, T]) -> T:
    return await asyncio.wrap_future(_submit(work))
