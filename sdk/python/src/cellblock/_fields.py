"""A caller's arguments as a request's fields."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import IO, TYPE_CHECKING, Any

from ._values import plain
from .types import Limits

if TYPE_CHECKING:
    from datetime import datetime

Content = str | bytes | bytearray | memoryview | os.PathLike[str] | IO[bytes] | IO[str]


def camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(map(str.capitalize, rest))


_LIMITS = {spelling: camel(name) for name in Limits.__annotations__ for spelling in (name, camel(name))}


def limits(given: Mapping[str, Any] | None) -> dict[str, Any]:
    for name in given or ():
        if name not in _LIMITS:
            raise ValueError(f"There is no limit {name!r}. The limits are {', '.join(Limits.__annotations__)}.")
    return {_LIMITS[name]: plain(value, name) for name, value in (given or {}).items() if value is not None}


def instant(now: datetime | str | None) -> str | None:
    if now is None or isinstance(now, str):
        return now
    if now.utcoffset() is None:
        raise ValueError("now needs a time zone, such as tzinfo=timezone.utc.")
    return now.isoformat()


def source(code: str) -> str:
    if not isinstance(code, str):
        raise TypeError(f"Source must be a str, not {type(code).__name__}.")
    return code


def content(name: object, given: Content) -> bytes:
    if isinstance(given, os.PathLike):
        with open(given, "rb") as file:
            return file.read()
    data = given.read() if hasattr(given, "read") else given
    if isinstance(data, str):
        return data.encode(errors="surrogateescape")
    if isinstance(data, bytes | bytearray | memoryview):
        return bytes(data)
    raise TypeError(f"The file {name!r} must be text, bytes, a Path or an open file, not {type(data).__name__}.")


def segment(name: str | os.PathLike[str]) -> str:
    """Escapes a name whole, slashes and dots included, so that it can't be taken for another route."""
    if not (data := os.fspath(name).encode()):
        raise ValueError("A name may not be empty.")
    return "".join(chr(byte) if byte < 128 and chr(byte).isalnum() else f"%{byte:02X}" for byte in data)


def metadata(pairs: Mapping[str, str] | None) -> dict[str, str] | None:
    for key, value in (pairs or {}).items():
        if not isinstance(key, str) or not isinstance(value, str):
            raise TypeError(f"Metadata maps a str to a str, not {key!r} to {type(value).__name__}.")
    return dict(pairs) if pairs else None
