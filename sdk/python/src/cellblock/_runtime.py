"""How the client waits.

The protocol is written once, as coroutines that wait only through a Runtime. The blocking
runtime's methods block and never suspend, so `finish` runs such a coroutine with no event loop.
"""

from __future__ import annotations

import contextvars
import os
import queue
import socket
import threading
import time
from collections.abc import Awaitable, Callable, Coroutine
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

if TYPE_CHECKING:
    import asyncio
    from concurrent.futures import Future
    from contextlib import AbstractAsyncContextManager

T = TypeVar("T")


class Job(Protocol):
    def cancel(self) -> object: ...


class Inbox(Protocol):
    def put(self, item: Any) -> None: ...
    def empty(self) -> bool: ...
    async def get(self, timeout: float | None = None) -> Any:
        """Gives None if nothing came in time."""


class Runtime(Protocol):
    blocks: bool

    async def connect(self, sock: socket.socket, address: Any, timeout: float | None) -> None: ...
    async def send(self, sock: socket.socket, data: bytes) -> None: ...
    async def receive(self, sock: socket.socket, timeout: float | None) -> bytes: ...
    async def sleep(self, seconds: float) -> None: ...
    async def offload(self, work: Callable[[], T]) -> T:
        """Calls a function that may block."""

    async def resolve(self, awaitable: Awaitable[T]) -> T:
        """Awaits what a user's async function gave."""

    def spawn(self, work: Coroutine[Any, Any, None]) -> Job: ...
    def inbox(self) -> Inbox: ...
    def lock(self) -> AbstractAsyncContextManager[Any]: ...


RECEIVE_BYTES = 1 << 16


def finish(work: Coroutine[Any, Any, T]) -> T:
    """Runs a coroutine whose runtime is the blocking one."""
    try:
        work.send(None)
    except StopIteration as stop:
        value: T = stop.value
        return value
    raise AssertionError("a blocking coroutine was suspended")


class _Thread:
    """A job. Cancelling it stops only an async function that it waits for."""

    def __init__(self) -> None:
        self.cancelled = False
        self.awaited: Future[Any] | None = None

    def run(self, work: Coroutine[Any, Any, None]) -> None:
        _job.set(self)
        finish(work)

    def cancel(self) -> None:
        self.cancelled = True
        if self.awaited:
            self.awaited.cancel()


class _Inbox(queue.SimpleQueue[Any]):
    async def get(self, timeout: float | None = None) -> Any:  # type: ignore[override]
        try:
            return super().get(timeout=timeout)
        except queue.Empty:
            return None


class _Lock:
    def __init__(self) -> None:
        self._lock = threading.Lock()

    async def __aenter__(self) -> None:
        self._lock.acquire()

    async def __aexit__(self, *_: object) -> None:
        self._lock.release()


_job: contextvars.ContextVar[_Thread | None] = contextvars.ContextVar("job", default=None)
# An async tool that calls the blocking client holds up its loop, so the tools of that run need another.
_nesting = contextvars.ContextVar("nesting", default=0)


class Blocking:
    blocks = True

    def __init__(self) -> None:
        self._forget_loops()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._forget_loops)

    def _forget_loops(self) -> None:
        self._loops: dict[int, asyncio.AbstractEventLoop] = {}
        self._guard = threading.Lock()

    async def connect(self, sock: socket.socket, address: Any, timeout: float | None) -> None:
        sock.settimeout(timeout)
        sock.connect(address)

    async def send(self, sock: socket.socket, data: bytes) -> None:
        if sock.gettimeout() is not None:
            sock.settimeout(None)
        sock.sendall(data)

    async def receive(self, sock: socket.socket, timeout: float | None) -> bytes:
        if sock.gettimeout() != timeout:
            sock.settimeout(timeout)
        return sock.recv(RECEIVE_BYTES)

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def offload(self, work: Callable[[], T]) -> T:
        return work()

    async def resolve(self, awaitable: Awaitable[T]) -> T:
        import asyncio

        nesting = _nesting.get()

        async def outcome() -> tuple[Any, BaseException | None]:
            _nesting.set(nesting + 1)
            try:
                return await awaitable, None
            except (SystemExit, KeyboardInterrupt) as error:  # these would stop the loop
                return None, error

        # One loop serves every call, since connections and locks belong to the loop that first used them.
        with self._guard:
            if nesting not in self._loops:
                loop = asyncio.new_event_loop()
                threading.Thread(target=loop.run_forever, name="cellblock loop", daemon=True).start()
                self._loops[nesting] = loop
        future = asyncio.run_coroutine_threadsafe(outcome(), self._loops[nesting])
        if job := _job.get():
            job.awaited = future
            if job.cancelled:
                future.cancel()
        try:
            value: T
            value, error = future.result()
        finally:
            future.cancel()
        if error is not None:
            raise error
        return value

    def spawn(self, work: Coroutine[Any, Any, None]) -> Job:
        job = _Thread()
        try:
            # No pool: a tool that hangs, or waits for another, must hold up neither that one nor the program's exit.
            threading.Thread(
                target=contextvars.copy_context().run, args=(job.run, work), name="cellblock", daemon=True
            ).start()
        except RuntimeError:  # an exiting interpreter starts no threads
            contextvars.copy_context().run(job.run, work)
        return job

    def inbox(self) -> Inbox:
        return _Inbox()

    def lock(self) -> AbstractAsyncContextManager[Any]:
        return _Lock()


BLOCKING = Blocking()
