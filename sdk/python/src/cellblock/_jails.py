"""Any program, in a jail of the service's."""

from __future__ import annotations

import binascii
import codecs
import contextlib
import os
from collections.abc import AsyncIterator, Callable, Generator, Iterable, Mapping
from typing import Any, NamedTuple

from . import _fields
from ._errors import CellblockError
from ._service import Request, Service, post
from ._values import plain
from .types import JailInfo, JailLimits, JailPolicy, ProcessInfo, Stream

Text = str | os.PathLike[str]
OnOutput = Callable[[str, Stream], object]

MAX_OUTPUT_BYTES = 64 << 20
# Larger input goes in several requests, each well under the service's cap on a body.
_STDIN_BYTES = 1 << 20
_LIMITS = {spelling: _fields.camel(n) for n in JailLimits.__annotations__ for spelling in (n, _fields.camel(n))}


class Chunk(NamedTuple):
    """A piece of output. Offsets count the bytes of both streams together."""

    stream: Stream
    offset: int
    data: bytes


class ExecResult:
    """How a program ended, and what it wrote.

    Attributes:
        ok: It exited with 0, and all its output is here.
        code: Its exit code, or None if it was signalled or killed.
        refused: The connections that the jail's policy refused.
        truncated: It wrote more than max_output_bytes, and was killed if it was still running.
    """

    def __init__(self, process: ProcessInfo, stdout: bytes, stderr: bytes, truncated: bool) -> None:
        self.outcome = process["outcome"]
        self.usage = process["usage"]
        self.refused = process.get("refused", [])
        self.code = self.outcome.get("code")
        self.ok = self.code == 0 and not truncated
        self.stdout_bytes = stdout
        self.stderr_bytes = stderr
        self.truncated = truncated

    @property
    def stdout(self) -> str:
        return self.stdout_bytes.decode(errors="replace")

    @property
    def stderr(self) -> str:
        return self.stderr_bytes.decode(errors="replace")

    def __repr__(self) -> str:
        return f"ExecResult({self.outcome}, stdout={self.stdout[:200]!r}, stderr={self.stderr[:200]!r})"


class AsyncProcess:
    """A program in a jail, with all that it starts."""

    def __init__(self, service: Service, jail: str, id: str) -> None:
        self.id = id
        self._service = service
        self._path = f"{jail}/processes/{_fields.segment(id)}"

    async def status(self) -> ProcessInfo:
        return await self._send(Request("GET", self._path))

    async def wait(self, timeout_ms: float | None = None) -> ProcessInfo:
        """Gives its status when it has ended, or after the timeout."""
        return await self._send(post(self._path + "/wait", {"waitMs": timeout_ms}, waits=True))

    async def kill(self, signal: str | None = None) -> ProcessInfo:
        """Kills its whole tree. With a name such as "SIGTERM", only sends that to the program."""
        return await self._send(post(self._path + "/kill", {"signal": getattr(signal, "name", signal)}, waits=True))

    async def write(self, data: _fields.Content) -> None:
        """Adds to its stdin, which must have been left open. It waits while the program does not read."""
        whole = _fields.content("stdin", data)
        for at in range(0, len(whole), _STDIN_BYTES):
            await self._send(post(self._path + "/stdin", {"data": _sent(whole[at : at + _STDIN_BYTES])}, waits=True))

    async def close_stdin(self) -> None:
        await self._send(post(self._path + "/stdin", {"close": True}))

    async def output(self, offset: int = 0) -> AsyncIterator[Chunk]:
        """Gives its output as it comes, until it ends. A gap in the offsets is output that was no longer kept."""
        ended = None
        while not ended:
            chunks, offset, ended = await self._read(offset)
            for chunk in chunks:
                yield chunk

    async def delete(self) -> None:
        """Kills it, and has the service forget it and its output."""
        await self._service.delete(self._path)

    async def _send(self, request: Request) -> ProcessInfo:
        info: ProcessInfo = await self._service.send(request)
        return info

    async def _read(self, offset: int) -> tuple[list[Chunk], int, ProcessInfo | None]:
        page = await self._service.send(Request("GET", f"{self._path}/output?offset={offset:d}", waits=True))
        chunks = [Chunk(each["stream"], each["offset"], binascii.a2b_base64(each["data"])) for each in page["chunks"]]
        return chunks, page["next"], page.get("process")

    async def _feed(self, data: bytes) -> None:
        try:
            await self.write(data)
            await self.close_stdin()
        except CellblockError as error:
            # A conflict says that it ended without reading it all. Otherwise it would wait for the rest for ever.
            if error.code != "conflict":
                with contextlib.suppress(CellblockError):
                    await self.kill()

    async def _collect(self, on_output: OnOutput | None, room: int) -> ExecResult:
        kept = {"stdout": bytearray(), "stderr": bytearray()}
        decoders = {stream: codecs.getincrementaldecoder("utf-8")("replace") for stream in kept}

        async def tell(stream: Stream, data: bytes, last: bool = False) -> None:
            if on_output and (text := decoders[stream].decode(data, last)):
                await self._service.notify(lambda text: on_output(text, stream), text)

        offset, ended = 0, None
        while not ended and room >= 0:
            chunks, offset, ended = await self._read(offset)
            for stream, _, data in chunks:
                part, room = data[: max(room, 0)], room - len(data)
                kept[stream] += part
                await tell(stream, part)
        ended = ended or await self.kill()
        await tell("stdout", b"", True)
        await tell("stderr", b"", True)
        return ExecResult(ended, bytes(kept["stdout"]), bytes(kept["stderr"]), room < 0)


class AsyncJail:
    """A private /tmp and the granted paths and hosts, for any number of programs."""

    def __init__(
        self,
        service: Service,
        opening: dict[str, Any] | str,
        files: Mapping[str, _fields.Content] | None = None,
        keep: bool = False,
    ) -> None:
        self._service = service
        self._opening = post("/v1/jails", opening) if isinstance(opening, dict) else Request("GET", _path(opening))
        self._files = {_file(name): _fields.content(name, content) for name, content in (files or {}).items()}
        self._kept = keep or isinstance(opening, str)
        self._info: JailInfo | None = None
        self._ready = False
        self._turn = service.runtime.lock()
        self._process = os.getpid()

    @property
    def id(self) -> str:
        """What `get_jail` needs."""
        return self._opened()["id"]

    @property
    def policy(self) -> JailPolicy:
        """What is really in force, as the service read it back."""
        return self._opened()["policy"]

    async def exec(
        self,
        argv: Iterable[Text],
        *,
        env: Mapping[str, str] | None = None,
        cwd: Text | None = None,
        stdin: _fields.Content | None = None,
        time_ms: float | None = None,
        on_output: OnOutput | None = None,
        max_output_bytes: int = MAX_OUTPUT_BYTES,
    ) -> ExecResult:
        """Runs a program to its end, with no shell. However it ends, that is a result and not an exception.

        Args:
            on_output: Gets the text as it comes, and "stdout" or "stderr".
            max_output_bytes: A program that writes more is killed.
        """
        if max_output_bytes < 0:
            raise ValueError("max_output_bytes can't be negative.")
        data = _fields.content("stdin", b"" if stdin is None else stdin)
        first, rest = data[:_STDIN_BYTES], data[_STDIN_BYTES:]
        process = await self.start(
            argv, env=env, cwd=cwd, stdin=first, open_stdin=bool(rest), time_ms=time_ms, lossless=True
        )
        feeding = self._service.runtime.spawn(process._feed(rest)) if rest else None
        try:
            return await process._collect(on_output, max_output_bytes)
        finally:
            if feeding:
                feeding.cancel()
            await self._service.discard(process._path)

    async def start(
        self,
        argv: Iterable[Text],
        *,
        env: Mapping[str, str] | None = None,
        cwd: Text | None = None,
        stdin: _fields.Content | None = None,
        open_stdin: bool = False,
        time_ms: float | None = None,
        keep_bytes: int | None = None,
        lossless: bool = False,
    ) -> AsyncProcess:
        """Starts a program, with no shell.

        Args:
            open_stdin: Leaves stdin open for `write`.
            keep_bytes: How much of its latest output the service keeps.
            lossless: The program waits when that much is unread, and no output is dropped.
        """
        if isinstance(argv, str | bytes | os.PathLike):
            raise TypeError('argv is a list, such as ["ls", "-l"]. For a command line, give ["sh", "-c", line].')
        fields = {
            "argv": [os.fspath(word) for word in argv],
            "env": env and dict(env),
            "cwd": cwd and os.fspath(cwd),
            "stdin": None if stdin is None else _sent(_fields.content("stdin", stdin)),
            "openStdin": open_stdin,
            "timeMs": time_ms,
            "keepBytes": keep_bytes,
            "lossless": lossless,
        }
        path = await self._where()
        return AsyncProcess(self._service, path, (await self._service.send(post(path + "/processes", fields)))["id"])

    async def processes(self) -> list[ProcessInfo]:
        """Lists those that run and those that have ended, oldest first."""
        answer = await self._service.send(Request("GET", await self._where() + "/processes"))
        processes: list[ProcessInfo] = answer["processes"]
        return processes

    async def process(self, id: str) -> AsyncProcess:
        """Finds one that was started before, by any client."""
        process = AsyncProcess(self._service, await self._where(), id)
        await process.status()
        return process

    async def write_file(self, path: Text, content: _fields.Content, *, mode: int = 0o644) -> None:
        """Writes a file in the jail. A relative path starts from /tmp."""
        route = f"{await self._where()}{_file(path)}?mode={mode:o}"
        await self._service.send(_put(route, _fields.content(path, content)))

    async def read_file(self, path: Text, *, max_bytes: int | None = None) -> bytes:
        """Reads a file in the jail. One over max_bytes is refused whole, as too_large."""
        query = "" if max_bytes is None else f"?maxBytes={max_bytes:d}"
        data: bytes = await self._service.send(Request("GET", await self._where() + _file(path) + query, raw=True))
        return data

    async def status(self) -> JailInfo:
        """Gives its state, its usage and the connections that it refused."""
        info: JailInfo = await self._service.send(Request("GET", await self._where()))
        return info

    async def close(self) -> None:
        """Destroys it, unless it was opened with keep or by get_jail."""
        if self._info and not (self._kept or self._service.closed) and self._process == os.getpid():
            await self._service.discard(_path(self.id))

    async def destroy(self) -> None:
        """Ends it, with its processes and its /tmp."""
        if self._info:
            await self._service.delete(_path(self.id))
        elif self._opening.method == "GET":
            await self._service.delete(self._opening.path)

    def _opened(self) -> JailInfo:
        if self._info is None:
            raise RuntimeError("The jail is not open yet. Await it, or use async with.")
        return self._info

    async def _where(self) -> str:
        return _path((await self._open()).id)

    async def _open(self) -> AsyncJail:
        if self._ready:
            return self
        async with self._turn:
            if not self._ready:
                self._info = await self._service.send(self._opening)
                path = _path(self.id)
                if not self._kept:
                    self._service.leftovers.add(path)
                try:
                    for name, content in self._files.items():
                        await self._service.send(_put(path + name, content))
                except BaseException:
                    await self._service.discard(path)
                    raise
                self._files, self._ready = {}, True
        return self

    def __await__(self) -> Generator[Any, None, AsyncJail]:
        return self._open().__await__()

    async def __aenter__(self) -> AsyncJail:
        return await self._open()

    async def __aexit__(self, *_: object) -> None:
        await self.close()


class AsyncJails:
    """The client's methods for jails."""

    _service: Service

    def jail(
        self,
        *,
        ro: Iterable[Text] = (),
        rw: Iterable[Text] = (),
        allow_hosts: Iterable[str] = (),
        limits: JailLimits | None = None,
        metadata: Mapping[str, str] | None = None,
        files: Mapping[str, _fields.Content] | None = None,
        keep: bool = False,
    ) -> AsyncJail:
        """Opens a jail, which sees the system's programs, a private /tmp, and only what is asked for here.

        Args:
            ro: Paths of the service's host that it may read.
            rw: Those that it may write too.
            allow_hosts: HOST or HOST:PORT, which it may reach through a proxy.
            limits: For all its programs together. time_ms is its lifetime.
            files: Written first, as by write_file.
            keep: It outlives this client, until its lifetime or its daemon ends.
        """
        for name in limits or ():
            if name not in _LIMITS:
                raise ValueError(f"A jail has no limit {name!r}. It has {', '.join(JailLimits.__annotations__)}.")
        # The client's own daemon shares its files, so a relative path can have a meaning.
        locate = os.fspath if self._service.shared else os.path.abspath
        opening = {
            "ro": [locate(path) for path in _listed(ro)],
            "rw": [locate(path) for path in _listed(rw)],
            "allowHosts": _listed(allow_hosts),
            "limits": {_LIMITS[name]: value for name, value in (limits or {}).items() if value is not None},
            "metadata": metadata,
        }
        return AsyncJail(self._service, plain(opening, "The argument"), files, keep)

    def get_jail(self, id: str) -> AsyncJail:
        """Finds a jail that was opened before, by any client of this tenant."""
        if not isinstance(id, str):
            raise TypeError(f"A jail's id is a str, not {type(id).__name__}.")
        return AsyncJail(self._service, id.strip())

    async def jails(self, metadata: Mapping[str, str] | None = None) -> list[JailInfo]:
        """Lists those that have all of this metadata, oldest first."""
        pairs = (f"meta.{_fields.segment(k)}={v and _fields.segment(v)}" for k, v in (metadata or {}).items())
        answer = await self._service.send(Request("GET", f"/v1/jails?{'&'.join(pairs)}".removesuffix("?")))
        jails: list[JailInfo] = answer["jails"]
        return jails

    async def exec(
        self,
        argv: Iterable[Text],
        *,
        ro: Iterable[Text] = (),
        rw: Iterable[Text] = (),
        allow_hosts: Iterable[str] = (),
        limits: JailLimits | None = None,
        files: Mapping[str, _fields.Content] | None = None,
        env: Mapping[str, str] | None = None,
        cwd: Text | None = None,
        stdin: _fields.Content | None = None,
        time_ms: float | None = None,
        on_output: OnOutput | None = None,
        max_output_bytes: int = MAX_OUTPUT_BYTES,
    ) -> ExecResult:
        """Runs one program in a jail of its own. The arguments are those of `jail`, and of the jail's `exec`."""
        async with self.jail(ro=ro, rw=rw, allow_hosts=allow_hosts, limits=limits, files=files) as jail:
            return await jail.exec(
                argv,
                env=env,
                cwd=cwd,
                stdin=stdin,
                time_ms=time_ms,
                on_output=on_output,
                max_output_bytes=max_output_bytes,
            )


def _listed(given: Iterable[Text]) -> list[str]:
    return [os.fspath(each) for each in ([given] if isinstance(given, str | os.PathLike) else given)]


def _path(id: str) -> str:
    return "/v1/jails/" + _fields.segment(id)


def _file(path: Text) -> str:
    if not (name := os.fspath(path)):
        raise ValueError("A file needs a name.")
    return "/files/" + _fields.segment(name if name.startswith("/") else "/tmp/" + name)


def _put(route: str, content: bytes) -> Request:
    return Request("PUT", route, content, os.urandom(16).hex(), raw=True)


def _sent(data: bytes) -> dict[str, str]:
    return {"$bytes": binascii.b2a_base64(data, newline=False).decode()}
