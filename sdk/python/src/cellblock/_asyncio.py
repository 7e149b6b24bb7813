"""The runtime of the asyncio face. It keeps nothing that belongs to one event loop."""

from __future__ import annotations

import asyncio
import contextlib
import contextvars
import socket
import threading
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

from ._runtime import RECEIVE_BYTES, Inbox, Job

T = TypeVar("T")


async def _within(timeout: float | None, work: Awaitable[T]) -> T:
    try:
        return await asyncio.wait_for(work, timeout)
    except asyncio.TimeoutError:  # not an OSError before Python 3.11
        raise TimeoutError("timed out") from None


class _Inbox:
    def __init__(self) -> None:
        self._queue: asyncio.Queue[Any] = asyncio.Queue()

    def put(self, item: Any) -> None:
        self._queue.put_nowait(item)

    def empty(self) -> bool:
        return self._queue.empty()

    async def get(self, timeout: float | None = None) -> Any:
        if timeout is None:
            return await self._queue.get()
        timer = asyncio.get_running_loop().call_later(timeout, self.put, None)
        try:
            return await self._queue.get()
        finally:
            timer.cancel()


class Asyncio:
    blocks = False

    def __init__(self) -> None:
        # A loop holds its tasks only weakly.
        self._tasks: set[asyncio.Task[None]] = set()

    async def connect(self, sock: socket.socket, address: Any, timeout: float | None) -> None:
        sock.setblocking(False)
        await _within(timeout, asyncio.get_running_loop().sock_connect(sock, address))

    async def send(self, sock: socket.socket, data: bytes) -> None:
        await asyncio.get_running_loop().sock_sendall(sock, data)

    async def receive(self, sock: socket.socket, timeout: float | None) -> bytes:
        return await _within(timeout, asyncio.get_running_loop().sock_recv(sock, RECEIVE_BYTES))

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def offload(self, work: Callable[[], T]) -> T:
        # The loop's executor has few threads, and asyncio.run waits for a tool that hangs in one.
        loop, done = asyncio.get_running_loop(), _Inbox()

        def run() -> None:
            outcome: tuple[Any, BaseException | None]
            try:
                outcome = work(), None
            except BaseException as error:
                outcome = None, error
            with contextlib.suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(done.put, outcome)

        threading.Thread(target=contextvars.copy_context().run, args=(run,), name="cellblock", daemon=True).start()
        value: T
        value, error = await done.get()
        if error is not None:
            raise error
        return value

    async def resolve(self, awaitable: Awaitable[T]) -> T:
        return await awaitable

    def spawn(self, work: Coroutine[Any, Any, None]) -> Job:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def inbox(self) -> Inbox:
        return _Inbox()

    def lock(self) -> asyncio.Lock:
        return asyncio.Lock()
