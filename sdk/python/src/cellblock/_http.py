"""As much of HTTP/1.1 as the service needs, for either runtime.

The standard library has no client for asyncio, and its blocking one is slow to import.
"""

from __future__ import annotations

import socket
from typing import TYPE_CHECKING, Any, NamedTuple

from ._errors import CellblockError
from ._runtime import RECEIVE_BYTES, Runtime

if TYPE_CHECKING:
    import ssl

_CONNECT_SECONDS = 10.0
_MAX_HEAD_BYTES = 1 << 16


class LostError(Exception):
    """The connection failed, and the request may or may not have arrived."""


class Address(NamedTuple):
    """A unix socket's path, or else a host and a port."""

    name: str
    port: int | None = None
    authority: str = "localhost"
    prefix: str = ""
    tls: ssl.SSLContext | None = None

    def __str__(self) -> str:
        return self.name if self.port is None else self.authority


def parse_url(url: str, tls: ssl.SSLContext | None) -> Address:
    from urllib.parse import quote, urlsplit

    url = url.strip()
    if url.startswith("unix:") and (path := url[5:].removeprefix("//")):
        if not hasattr(socket, "AF_UNIX"):
            raise ValueError("Python has no unix sockets on this system. Give an http or https URL.")
        return Address(path)
    parts = urlsplit(url)
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise ValueError("The URL may have no user, query or fragment. Give a token as token=.")
    if parts.scheme not in ("http", "https") or not parts.hostname or " " in parts.netloc:
        raise ValueError(f"The URL must be like http://host:8080, https://host or unix:/path/api.sock, not {url!r}.")
    secure = parts.scheme == "https"
    if tls and not secure:
        raise ValueError("ssl= needs an https URL.")
    if secure and not tls:
        import ssl

        tls = ssl.create_default_context()
    authority = parts.netloc if parts.netloc.isascii() else parts.netloc.encode("idna").decode()
    prefix = quote(parts.path.rstrip("/"), safe="/%")
    return Address(parts.hostname, parts.port or (443 if secure else 80), authority, prefix, tls)


class _Socket:
    def __init__(self, runtime: Runtime, sock: socket.socket) -> None:
        self.runtime = runtime
        self.sock = sock

    async def send(self, data: bytes) -> None:
        await self.runtime.send(self.sock, data)

    async def receive(self, timeout: float | None) -> bytes:
        return await self.runtime.receive(self.sock, timeout)


class _TLSSocket(_Socket):
    async def shake_hands(self, context: ssl.SSLContext, host: str) -> None:
        import ssl

        self.incoming, self.outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self.wants_read = ssl.SSLWantReadError
        self.tls = context.wrap_bio(self.incoming, self.outgoing, server_hostname=host)
        try:
            await self.pump(_CONNECT_SECONDS, self.tls.do_handshake)
        except ssl.SSLError as error:
            raise CellblockError("unreachable", f"No secure connection can be made to {host}: {error}") from error

    async def pump(self, timeout: float | None, operation: Any, *arguments: Any) -> Any:
        while True:
            try:
                value, done = operation(*arguments), True
            except self.wants_read:
                value, done = None, False
            if self.outgoing.pending:
                await super().send(self.outgoing.read())
            if done:
                return value
            if not (data := await super().receive(timeout)):
                raise ConnectionError("the connection was closed")
            self.incoming.write(data)

    async def send(self, data: bytes) -> None:
        await self.pump(None, self.tls.write, data)

    async def receive(self, timeout: float | None) -> bytes:
        data: bytes = await self.pump(timeout, self.tls.read, RECEIVE_BYTES)
        return data


async def connect(runtime: Runtime, address: Address) -> Connection:
    try:
        if address.port is None:
            return await _connect(runtime, address, socket.AF_UNIX, address.name)
        found = await runtime.offload(lambda: socket.getaddrinfo(address.name, address.port, type=socket.SOCK_STREAM))
        for family, _, _, _, place in found[:-1]:
            try:
                return await _connect(runtime, address, family, place)
            except OSError:
                continue
        return await _connect(runtime, address, found[-1][0], found[-1][4])
    except OSError as error:
        raise LostError(str(error)) from error


async def _connect(runtime: Runtime, address: Address, family: int, place: Any) -> Connection:
    sock = socket.socket(family, socket.SOCK_STREAM)
    try:
        if address.port is not None:
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            # A frame may be silent for minutes, so only the kernel can tell that the peer has gone.
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            for option, value in ("TCP_KEEPIDLE", 15), ("TCP_KEEPINTVL", 5), ("TCP_KEEPCNT", 3):
                if hasattr(socket, option):
                    sock.setsockopt(socket.IPPROTO_TCP, getattr(socket, option), value)
        await runtime.connect(sock, place, None if address.port is None else _CONNECT_SECONDS)
        if address.tls is None:
            return Connection(_Socket(runtime, sock), address)
        secure = _TLSSocket(runtime, sock)
        await secure.shake_hands(address.tls, address.name)
        return Connection(secure, address)
    except BaseException:
        sock.close()
        raise


class Connection:
    """Carries one exchange at a time: `request`, and then `read` until it gives nothing."""

    def __init__(self, sock: _Socket, address: Address) -> None:
        self.address = address
        self.reusable = False
        self._socket = sock
        self._buffer = b""
        self._timeout: float | None = None
        self._chunked = False
        # Of the body or its chunk. None stands for all that comes until the connection closes.
        self._left: int | None = 0

    def close(self) -> None:
        self._socket.sock.close()

    __del__ = close

    async def request(
        self, method: str, path: str, headers: str, body: bytes, timeout: float | None
    ) -> tuple[int, dict[str, str]]:
        self._timeout = timeout
        head = (
            f"{method} {self.address.prefix}{path} HTTP/1.1\r\nHost: {self.address.authority}\r\n"
            f"{headers}Content-Length: {len(body)}\r\n\r\n"
        )
        try:
            await self._socket.send(head.encode() + body)
            sent = True
        except OSError:
            sent = False  # a body that is too large is refused before it has all been sent
        status = 100
        while status < 200:
            first, *lines = (await self._until(b"\r\n\r\n")).decode("latin-1").split("\r\n")
            if not first.startswith("HTTP/1."):
                raise self._garbled(first)
            status = self._number(first[9:12], 10)
        fields = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
        self._chunked = fields.get("transfer-encoding", "").lower() == "chunked"
        if self._chunked or status in (204, 304):
            self._left = 0
        else:
            self._left = self._number(fields["content-length"], 10) if "content-length" in fields else None
        closes = first.startswith("HTTP/1.0") or fields.get("connection", "").lower() == "close"
        self.reusable = sent and not closes and self._left is not None
        return status, fields

    async def read(self) -> bytes:
        if self._left is None:
            data, self._buffer = self._buffer, b""
            return data or await self._receive()
        if self._chunked and not self._left:
            # An empty line is the end of the chunk before.
            line = await self._until(b"\r\n") or await self._until(b"\r\n")
            self._left = self._number(line.partition(b";")[0].decode("latin-1"), 16)
            if not self._left:
                self._chunked = False
                while await self._until(b"\r\n"):
                    pass
        if self._left and not self._buffer:
            await self._fill()
        data, self._buffer = self._buffer[: self._left], self._buffer[self._left :]
        self._left -= len(data)
        return data

    async def read_all(self) -> bytes:
        parts = []
        while part := await self.read():
            parts.append(part)
        return b"".join(parts)

    async def _receive(self) -> bytes:
        try:
            return await self._socket.receive(self._timeout)
        except OSError as error:
            raise LostError(str(error)) from error

    async def _fill(self) -> None:
        if not (data := await self._receive()):
            raise LostError("the connection was closed")
        self._buffer += data

    async def _until(self, end: bytes) -> bytes:
        while end not in self._buffer:
            if len(self._buffer) > _MAX_HEAD_BYTES:
                raise self._garbled(self._buffer.decode("latin-1"))
            await self._fill()
        data, _, self._buffer = self._buffer.partition(end)
        return data

    def _number(self, text: str, base: int) -> int:
        try:
            if (number := int(text, base)) >= 0:
                return number
        except ValueError:
            pass
        raise self._garbled(text)

    def _garbled(self, text: str) -> CellblockError:
        return CellblockError("bad_answer", f"The answer from {self.address} is not HTTP: {text[:60]!r}")
