"""How a cell ended."""

from __future__ import annotations

import json
import re
from typing import Any

from ._tools import Call
from .types import Frame, Outcome, TracedCall

_QUOTE = 200
_MAX_VALUE_TEXT = 32_000


class CellError(str):
    """Why a cell gave no value. It is a str, written for the model that wrote the cell, and has these parts too.

    Attributes:
        type: "raised", "rejected", "killed" or "parked".
        name: The name of what the cell threw, or else the type, capitalised.
        code: Why it was rejected, parked or killed, or the `code` of what it threw.
    """

    type: str
    name: str
    message: str
    code: str | None
    hint: str | None
    line: int | None
    column: int | None


def _error(outcome: Outcome, source: str | None) -> CellError:
    fields = dict(outcome.get("fields", {}))
    code, hint = (fields.pop(key) if isinstance(fields.get(key), str) else None for key in ("code", "hint"))
    code = outcome.get("code") or outcome.get("reason") or code
    name = outcome.get("name") or ("Uncaught" if outcome["type"] == "raised" else outcome["type"].capitalize())
    message, line, column = outcome.get("message", ""), outcome.get("line"), outcome.get("column")

    lines = [(f"{name} ({code}): {message}" if code else f"{name}: {message}").removesuffix(": ")]
    if line:
        lines.append(f"  at line {line}{_quote(source or '', line, column or 1)}")
    if fields:
        lines.append(f"  with {_json(fields, 1000)}")
    lines += [f"  caused by {cause['name']}: {cause['message']}" for cause in outcome.get("cause", [])]
    if hint:
        lines.append(f"Hint: {hint}")
    if outcome.get("realm") == "restored":
        lines.append("What this cell did to variables and files was undone.")
    if outcome.get("realm") == "lost":
        lines.append("The variables of earlier cells are lost.")
    if sent := dict.fromkeys(call["flow"] for call in outcome.get("sent", [])):
        lines.append(f"Calls that it had made may have taken effect: {', '.join(sent)}.")

    error = CellError(_printable("\n".join(lines)))
    error.type, error.name, error.message, error.code = outcome["type"], name, message, code
    error.hint, error.line, error.column = hint or None, line, column
    return error


class Result:
    """A frame that has ended or parked.

    Attributes:
        ok: The cell returned, or reached its end.
        value: What it returned, or else its last expression.
        prints: What it printed, up to print_bytes.
        error: None if it is ok.
        files: The files that it made or changed, by name.
        warnings: What its author should know, though the cell did not fail for it.
        trace: Each call that got a result.
        pending: The call that waits for approval, if the frame is parked for one.
        frame: All that the service said.
    """

    def __init__(self, frame: Frame, source: str | None, files: dict[str, bytes]) -> None:
        outcome = frame["outcome"]
        self.ok: bool = outcome["type"] in ("continue", "complete")
        self.value: Any = outcome.get("value")
        self.prints: str = frame["prints"]
        self.error: CellError | None = None if self.ok else _error(outcome, source)
        self.files: dict[str, bytes] = files
        self.warnings: list[str] = frame.get("warnings", [])
        self.trace: list[TracedCall] = frame.get("trace", [])
        self.pending: Call | None = Call.of(outcome["call"]) if "call" in outcome else None
        self.frame: Frame = frame

    def __str__(self) -> str:
        """The prints, the value or the error, the warnings and the files, as a model should see them."""
        outcome = self.frame["outcome"]
        parts = [self.prints.removesuffix("\n")] if self.prints else []
        if self.error:
            parts.append(str(self.error))
        elif "value" in outcome:
            parts.append(_json(self.value, _MAX_VALUE_TEXT))
        elif "last" in outcome:
            parts.append(outcome["last"])
        parts += [f"Warning: {warning}" for warning in self.warnings]
        if files := ", ".join(f"{name} ({len(data)} bytes)" for name, data in self.files.items()):
            parts.append(_shorten(f"Files written: {files}", 2000))
        return _printable("\n".join(parts)) or "The cell ended with no value, and printed nothing."

    def __repr__(self) -> str:
        ending = f"value={self.value!r:.200}" if self.ok else f"error={self.error!r}"
        return f"Result(ok={self.ok}, {ending}, prints={self.prints!r:.200})"


def _printable(text: str) -> str:
    """Escapes half a surrogate pair, which has no UTF-8."""
    return text.encode(errors="backslashreplace").decode()


def _shorten(text: str, most: int) -> str:
    return f"{text[:most]}… ({len(text) - most} more characters)" if len(text) > most else text


def _json(value: Any, most: int) -> str:
    try:
        text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=lambda data: f"<{len(data)} bytes>")
    except ValueError:
        return "The value has an integer that is too long to show."
    return _shorten(text, most)


def _quote(source: str, line: int, column: int) -> str:
    text = "".join(re.split("\r\n|[\n\r\u2028\u2029]", source)[line - 1 : line])
    start = max(0, min(column - _QUOTE // 2, len(text) - _QUOTE))
    end = start + _QUOTE
    return text.strip() and f": {'…' * (start > 0)}{text[start:end].strip()}{'…' * (end < len(text))}"
