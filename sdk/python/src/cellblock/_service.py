"""Requests to one service: its connections, its retries, and the runs to delete at the end."""

from __future__ import annotations

import atexit
import contextlib
import os
import threading
import time
import weakref
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

from ._daemon import Daemon, Settings
from ._errors import CellblockError
from ._http import Address, Connection, LostError, connect
from ._runtime import BLOCKING, Runtime, finish
from ._values import dumps, loads

_MAX_IDLE_CONNECTIONS = 32
# For a service that has never answered, since its URL is probably wrong; and for clearing up.
BRIEF_SECONDS = 2.0
# A request that waits for a frame has no such limit.
_ANSWER_SECONDS = 120.0
# A wait that was cut after this long had reached the service: a proxy's patience ran out.
_HELD_SECONDS = 5.0
# After these, the request may have had its effect.
_CUT = {"draining", "unavailable"}
_BUSY = {"too_many_requests", "too_many_runs", "over_cpu_share", "overloaded", "sandbox_unavailable", *_CUT}


class Request(NamedTuple):
    method: str
    path: str
    body: bytes = b""
    key: str | None = None
    # The answer is bytes, and not JSON.
    raw: bool = False
    # The answer comes when a frame needs its client.
    waits: bool = False
    on_print: Callable[[str], Awaitable[None]] | None = None


def post(path: str, fields: dict[str, Any], *, waits: bool = False, raw: bool = False) -> Request:
    """Leaves out the fields that are None."""
    body = dumps({name: value for name, value in fields.items() if value is not None})
    return Request("POST", path, body, os.urandom(16).hex(), raw, waits)


class Service:
    """It is safe for concurrent use."""

    def __init__(self, runtime: Runtime, where: Address | Settings, token: str | None, retry_for: float) -> None:
        self.runtime = runtime
        self.shared = isinstance(where, Address)
        self.closed = False
        # The paths of runs that would otherwise outlive the client, though nobody asked for that.
        self.leftovers: set[str] = set()
        self._where = where
        self._retry_for = retry_for
        self._headers = "User-Agent: cellblock-python\r\n" + (f"Authorization: Bearer {token}\r\n" if token else "")
        self._answered = False
        self._daemon: Daemon | None = None
        self._idle: list[Connection] = []
        self._guard = threading.RLock()
        _services.add(self)

    def launch(self) -> Daemon | None:
        """Starts the own daemon unless it is running, and does not wait for it."""
        with self._guard:
            if self.closed:
                raise CellblockError("closed", "The client is closed.")
            if isinstance(self._where, Settings) and (self._daemon is None or self._daemon.ended()):
                self._close_idle()
                if self._daemon:
                    self._daemon.stop()
                self._daemon = Daemon(self._where)
            return self._daemon

    async def start(self) -> Daemon | None:
        daemon = self.launch()
        if daemon and not daemon.ready:
            from . import _signature  # noqa: F401 (it is slow to import, and this time would be spent waiting)

            await self.runtime.offload(daemon.wait)
        return daemon

    async def send(
        self, request: Request, *, again: Callable[[Request], Request] | None = None, patience: float | None = None
    ) -> Any:
        """Sends a request until it is answered. After a lost answer, `again` says what to send next."""
        return await self._retry(await self.start(), request, again, patience)

    async def _retry(
        self,
        daemon: Daemon | None,
        request: Request,
        again: Callable[[Request], Request] | None,
        patience: float | None,
    ) -> Any:
        address = Address(daemon.socket) if daemon else self._where
        assert isinstance(address, Address)
        patience = self._retry_for if patience is None else min(patience, self._retry_for)
        deadline, pause, repeated = None, 0.0, False
        while True:
            connection, began = None, 0.0
            try:
                connection = self._take() or await connect(self.runtime, address)
                began = time.monotonic()
                return await self._exchange(connection, request)
            except LostError as error:
                self._close_idle()
                if self.closed:
                    raise CellblockError("closed", "The client was closed.") from None
                if daemon and daemon.ended():
                    raise daemon.failure("has ended") from None
                if connection and request.waits and time.monotonic() - began > _HELD_SECONDS:
                    deadline, pause = None, 0.0
                failure = CellblockError("unreachable", f"The service at {address} can't be reached: {error}")
                wait, lost = pause, True
                allowed = patience if self._answered or connection else min(patience, BRIEF_SECONDS)
            except CellblockError as error:
                # The client's own host will be no more able to confine anything in a moment.
                if daemon and error.code == "sandbox_unavailable":
                    raise
                # The service may not yet have noticed that an upload was cut.
                overtook = repeated and request.method == "PUT" and error.code == "conflict"
                # The daemon of a program that was killed takes a moment to let go of its runs.
                held = error.code == "conflict" and error.message.startswith("Another process has this run open")
                if not (error.code in _BUSY or error.status in (408, 429, 502, 503, 504) or overtook or held):
                    raise
                failure, wait = error, max(pause, (error.retry_after_ms or 0) / 1000)
                allowed = min(patience, BRIEF_SECONDS) if held else patience
                lost = error.status is None or error.code in ("bad_answer", *_CUT)
            deadline = deadline or time.monotonic() + allowed
            if time.monotonic() + wait >= deadline:
                raise failure
            await self.runtime.sleep(wait)
            pause, repeated = min(2 * pause + 0.01 + os.urandom(1)[0] / 25600, 1.0), True
            if lost and again:
                request = again(request)

    def _take(self) -> Connection | None:
        try:
            return self._idle.pop()
        except IndexError:
            return None

    def _close_idle(self) -> None:
        while connection := self._take():
            connection.close()

    async def _exchange(self, connection: Connection, request: Request) -> Any:
        headers = self._headers
        if request.key:
            headers += f"Idempotency-Key: {request.key}\r\n"
        if request.method == "POST":
            headers += "Content-Type: application/json\r\n"
        if request.on_print:
            headers += "Accept: application/x-ndjson\r\n"
        timeout = _ANSWER_SECONDS if self.shared and not request.waits else None
        try:
            status, fields = await connection.request(request.method, request.path, headers, request.body, timeout)
            self._answered = True
            if request.on_print and status == 200:
                event = await _read_events(connection, request.on_print)
            else:
                event, body = None, await connection.read_all()
        except BaseException:
            connection.close()
            raise
        if connection.reusable and len(self._idle) < _MAX_IDLE_CONNECTIONS:
            self._idle.append(connection)
            if self.closed:
                self._close_idle()
        else:
            connection.close()
        if event is not None:
            if event["event"] == "error":
                raise CellblockError(event["error"]["code"], event["error"]["message"])
            return event["result"]
        if status >= 300:
            raise _refusal(status, fields, body)
        return body if request.raw else _parse(body)

    async def notify(self, callback: Callable[[Any], object], news: Any) -> None:
        """Calls a user's function, which may be async."""
        if isinstance(outcome := callback(news), Awaitable):
            await self.runtime.resolve(outcome)

    async def delete(self, path: str, patience: float | None = None) -> None:
        try:
            await self.send(Request("DELETE", path, raw=True), patience=patience)
        except CellblockError as error:
            if error.code != "not_found":
                raise
        self.leftovers.discard(path)

    async def discard(self, path: str) -> None:
        """Deletes a run for a caller who need not know how that went. Closing tries once more."""
        if self.shared or (self._daemon and not self._daemon.ended()):
            with contextlib.suppress(CellblockError):
                await self.delete(path, BRIEF_SECONDS)

    async def close(self) -> None:
        try:
            await self._delete_leftovers()
        finally:
            with self._guard:
                self.closed = True
                daemon, self._daemon = self._daemon, None
            self._close_idle()
            if daemon:
                await self.runtime.offload(daemon.stop)

    async def _delete_leftovers(self) -> None:
        with contextlib.suppress(CellblockError):  # one failure stands for the rest
            for path in list(self.leftovers):
                await self.delete(path, BRIEF_SECONDS)

    def _at_exit(self) -> None:
        # It stays usable, for the exit handlers that come later.
        self._close_idle()
        runtime, self.runtime = self.runtime, BLOCKING
        finish(self._delete_leftovers())
        self.runtime = runtime
        self._close_idle()
        if self._daemon:
            self._daemon.stop()

    def _after_fork(self) -> None:
        if self._daemon:
            self._daemon.disown()
        self._daemon, self.leftovers, self._guard = None, set(), threading.RLock()
        self._close_idle()


async def _read_events(connection: Connection, on_print: Callable[[str], Awaitable[None]]) -> Any:
    """Passes on a stream's prints, and gives its last event."""
    last = None
    parts: list[bytes] = []
    while data := await connection.read():
        *ends, rest = data.split(b"\n")
        for end in ends:
            event, parts = _parse(b"".join([*parts, end])), []
            if event["event"] == "print":
                await on_print(event.get("text", ""))
            elif event["event"] in ("result", "error"):
                last = event
        parts.append(rest)
    if last is None:
        raise LostError("the stream ended early")
    return last


def _parse(body: bytes) -> Any:
    try:
        return loads(body)
    except ValueError:
        if body[:1] in b"{":  # with no length given, a cut looks like the end
            raise LostError("the answer ended early") from None
        raise CellblockError("bad_answer", f"The answer is not a Cellblock service's: {body[:80]!r}") from None


def _refusal(status: int, fields: dict[str, str], body: bytes) -> CellblockError:
    try:
        error = loads(body)["error"]
        code, message = error["code"], str(error["message"])
    except (ValueError, KeyError, TypeError):
        detail = f"see {fields['location']}" if "location" in fields else body[:200].decode(errors="replace").strip()
        code, message = "bad_answer", f"The answer has status {status}, and is not a Cellblock service's: {detail}"
    return CellblockError(code, message, status, _milliseconds(fields.get("retry-after", "")))


def _milliseconds(retry_after: str) -> float | None:
    if retry_after.isdecimal():
        return 1000.0 * int(retry_after)
    if not retry_after:
        return None
    from email.utils import mktime_tz, parsedate_tz

    date = parsedate_tz(retry_after)
    return 1000 * max(0.0, mktime_tz(date) - time.time()) if date else None


_services: weakref.WeakSet[Service] = weakref.WeakSet()


@atexit.register
def _at_exit() -> None:
    for service in list(_services):
        service._at_exit()


def _after_fork() -> None:
    for service in list(_services):
        service._after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
