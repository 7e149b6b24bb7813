"""Python's values as the JSON that crosses to a cell, and back."""

from __future__ import annotations

import binascii
import enum
import json
import os
import sys
from collections.abc import Iterator, Mapping, MappingView, Sequence, Set
from typing import Any

MAX_BYTES = 16 << 20
_MAX_DEPTH = 128
# The service rounds a longer integer.
_TOO_LONG: int = 10**4096

_encoder = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":"))


class _UnsendableError(Exception):
    def __init__(self, why: str, *, has_place: bool = True) -> None:
        self.why = why
        self.has_place = has_place
        self.path = ""


def dumps(data: Any) -> bytes:
    """Encodes plain data. Half a surrogate pair becomes its JSON escape."""
    return _encoder.encode(data).encode("utf-8", "backslashreplace")


def loads(text: bytes) -> Any:
    hook = _bytes_or_object if b'"$bytes"' in text else None
    try:
        return json.loads(text, object_hook=hook)
    except json.JSONDecodeError:
        raise
    except ValueError:  # int() has a limit on digits
        return json.loads(text, object_hook=hook, parse_int=_long_int)


def _long_int(digits: str) -> int:
    if len(digits) <= 600:
        return int(digits)
    if digits[0] == "-":
        return -_long_int(digits[1:])
    half = len(digits) // 2
    scale: int = 10**half
    return _long_int(digits[:-half]) * scale + _long_int(digits[-half:])


def _bytes_or_object(members: dict[str, Any]) -> Any:
    text = members.get("$bytes")
    if len(members) != 1 or not isinstance(text, str):
        return members
    try:
        data = binascii.a2b_base64(text)
    except ValueError:
        return members
    # The decoder skips what is not base64, and such an object is the cell's own.
    return data if len(text) == (len(data) + 2) // 3 * 4 else members


def plain(value: Any, name: str) -> Any:
    """Gives the value as plain JSON data, or raises a TypeError that names the part at fault."""
    try:
        return _Walk().convert(value, 0)
    except _UnsendableError as error:
        raise TypeError(f"{name}{error.path if error.has_place else ''} {error.why}.") from None


class _Walk:
    def __init__(self) -> None:
        # Each item takes two bytes or more, so this ends an endless generator.
        self.items_left = MAX_BYTES // 2

    def convert(self, value: Any, depth: int) -> Any:
        self.items_left -= 1
        if self.items_left < 0:
            raise _UnsendableError(f"is over the cap of {MAX_BYTES >> 20} MiB for one value", has_place=False)
        kind = type(value)
        if kind is str or kind is bool or value is None:
            return value
        if kind is int:
            if abs(value) >= _TOO_LONG:
                raise _UnsendableError("has more than 4,096 digits")
            return value
        if kind is float:
            return value if value - value == 0 else None
        if depth >= _MAX_DEPTH:
            raise _UnsendableError(f"holds itself, or is nested more than {_MAX_DEPTH} levels deep", has_place=False)
        if kind is not dict and kind is not list:
            value = _simpler(value)
            if not isinstance(value, dict | list | Iterator):
                return self.convert(value, depth + 1)
        place: Any = None
        try:
            if isinstance(value, dict):
                members = {}
                for place, member in value.items():
                    members[place if type(place) is str else self.key(place)] = self.convert(member, depth + 1)
                if len(members) < len(value):
                    place = None
                    raise _UnsendableError("has two keys that are the same as text")
                return members
            items = []
            for place, item in enumerate(value):  # noqa: B007 (the handler reads it)
                items.append(self.convert(item, depth + 1))
            return items
        except _UnsendableError as error:
            if place is not None:
                error.path = f"[{place!r}]{error.path}"
            raise

    def key(self, key: Any) -> str:
        simple = self.convert(key, 0)
        if isinstance(simple, dict | list):
            raise _UnsendableError(f"has a {type(key).__name__} for its key, which must be text or a number")
        return simple if isinstance(simple, str) else _encoder.encode(simple)


def _is(value: Any, module: str, name: str) -> bool:
    """isinstance, without an import: no value is of a module that nobody has imported."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _simpler(value: Any) -> Any:
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, int):
        return int(value)
    if isinstance(value, float):
        return float(value)
    if isinstance(value, bytes | bytearray | memoryview):
        return {"$bytes": binascii.b2a_base64(bytes(value), newline=False).decode()}
    if isinstance(value, Mapping):
        return dict(value)
    if _is(value, "datetime", "date") or _is(value, "datetime", "time"):
        return value.isoformat()
    if _is(value, "datetime", "timedelta"):
        return value.total_seconds()
    if _is(value, "decimal", "Decimal") or _is(value, "uuid", "UUID"):
        return str(value)
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if not isinstance(value, type):
        if hasattr(value, "model_dump"):
            return value.model_dump(by_alias=True)
        if hasattr(value, "__dataclass_fields__"):
            return {field.name: getattr(value, field.name) for field in sys.modules["dataclasses"].fields(value)}
        if hasattr(value, "tolist"):  # arrays, and NumPy's numbers
            return value.tolist()
    if _is(value, "sqlite3", "Row"):
        return dict(value)
    if isinstance(value, Sequence | Set | MappingView | Iterator):
        return iter(value)  # type: ignore[arg-type]
    if core := sys.modules.get("pydantic_core"):  # what model_dump leaves, such as a URL
        try:
            return core.to_jsonable_python(value)
        except core.PydanticSerializationError:
            pass
    raise _UnsendableError(f"is of type {type(value).__name__}, which has no JSON form")
