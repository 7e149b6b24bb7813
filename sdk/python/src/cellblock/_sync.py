"""The blocking face: the asyncio face's own methods, on the blocking runtime."""

from __future__ import annotations

import functools
from collections.abc import Callable, Coroutine, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from ._client import AsyncCellblock
from ._daemon import StrPath
from ._jails import AsyncJail, AsyncProcess, Chunk
from ._results import Result
from ._runtime import BLOCKING, Runtime, finish
from ._session import AsyncSession
from ._tools import Tools
from .types import JailPolicy, Limits

if TYPE_CHECKING:
    from ssl import SSLContext

P = ParamSpec("P")
T = TypeVar("T")
W = TypeVar("W")


def _wrapped(method: Callable[Concatenate[Any, P], T], convert: Callable[[T], W]) -> Callable[Concatenate[Any, P], W]:
    def call(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> W:
        return convert(method(self._inner, *args, **kwargs))

    functools.update_wrapper(call, method)
    return call


def _blocking(method: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]]) -> Callable[Concatenate[Any, P], T]:
    return _wrapped(method, finish)


def _session(inner: AsyncSession) -> Session:
    return Session(inner)


class Session:
    """One realm, whose top-level names last from cell to cell."""

    def __init__(self, inner: AsyncSession) -> None:
        self._inner = finish(inner._open())

    @property
    def id(self) -> str:
        """What `resume` needs."""
        return self._inner.id

    @property
    def last(self) -> Result | None:
        """The result of the latest cell. After `resume`, that is the one that it finished or found."""
        return self._inner.last

    run = _blocking(AsyncSession.run)
    decide = _blocking(AsyncSession.decide)
    fork = _wrapped(AsyncSession.fork, _session)
    cancel = _blocking(AsyncSession.cancel)
    write_file = _blocking(AsyncSession.write_file)
    read_file = _blocking(AsyncSession.read_file)
    list_files = _blocking(AsyncSession.list_files)
    declarations = _blocking(AsyncSession.declarations)
    close = _blocking(AsyncSession.close)
    delete = _blocking(AsyncSession.delete)

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Process:
    """A program in a jail, with all that it starts."""

    def __init__(self, starting: Coroutine[Any, Any, AsyncProcess]) -> None:
        self._inner = finish(starting)
        self.id = self._inner.id

    def output(self, offset: int = 0) -> Iterator[Chunk]:
        """Gives its output as it comes, until it ends. A gap in the offsets is output that was no longer kept."""
        ended = None
        while not ended:
            chunks, offset, ended = finish(self._inner._read(offset))
            yield from chunks

    status = _blocking(AsyncProcess.status)
    wait = _blocking(AsyncProcess.wait)
    kill = _blocking(AsyncProcess.kill)
    write = _blocking(AsyncProcess.write)
    close_stdin = _blocking(AsyncProcess.close_stdin)
    delete = _blocking(AsyncProcess.delete)


class Jail:
    """A private /tmp and the granted paths and hosts, for any number of programs."""

    def __init__(self, inner: AsyncJail) -> None:
        self._inner = finish(inner._open())
        self.id: str = inner.id
        self.policy: JailPolicy = inner.policy

    exec = _blocking(AsyncJail.exec)
    start = _wrapped(AsyncJail.start, Process)
    process = _wrapped(AsyncJail.process, Process)
    processes = _blocking(AsyncJail.processes)
    write_file = _blocking(AsyncJail.write_file)
    read_file = _blocking(AsyncJail.read_file)
    status = _blocking(AsyncJail.status)
    close = _blocking(AsyncJail.close)
    destroy = _blocking(AsyncJail.destroy)

    def __enter__(self) -> Jail:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _BlockingClient(AsyncCellblock):
    def _runtime(self) -> Runtime:
        return BLOCKING


class Cellblock:
    """A client, which threads may share. It starts a daemon of its own, unless it is given a service's URL.

    Its arguments are those of AsyncCellblock.
    """

    def __init__(
        self,
        url: str | None = None,
        *,
        token: str | None = None,
        tools: Tools | None = None,
        limits: Limits | None = None,
        mcp_servers: Mapping[str, Mapping[str, Any]] | None = None,
        fetch: Iterable[str] | Mapping[str, Any] | None = None,
        packages: StrPath | None = None,
        store: StrPath | None = None,
        pool: int | None = None,
        config: Mapping[str, Any] | StrPath | None = None,
        supervisor: StrPath | None = None,
        retry_ms: float = 30_000,
        ssl: SSLContext | None = None,
    ) -> None:
        self._inner = _BlockingClient(
            url,
            token=token,
            tools=tools,
            limits=limits,
            mcp_servers=mcp_servers,
            fetch=fetch,
            packages=packages,
            store=store,
            pool=pool,
            config=config,
            supervisor=supervisor,
            retry_ms=retry_ms,
            ssl=ssl,
        )
        finish(self._inner.__aenter__())

    run = _blocking(AsyncCellblock.run)
    session = _wrapped(AsyncCellblock.session, Session)
    resume = _wrapped(AsyncCellblock.resume, Session)
    runs = _blocking(AsyncCellblock.runs)
    approvals = _blocking(AsyncCellblock.approvals)
    declarations = _blocking(AsyncCellblock.declarations)
    smoke = _blocking(AsyncCellblock.smoke)
    exec = _blocking(AsyncCellblock.exec)
    jail = _wrapped(AsyncCellblock.jail, Jail)
    get_jail = _wrapped(AsyncCellblock.get_jail, Jail)
    jails = _blocking(AsyncCellblock.jails)
    close = _blocking(AsyncCellblock.close)

    def __enter__(self) -> Cellblock:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
