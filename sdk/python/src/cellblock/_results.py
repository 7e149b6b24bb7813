"""How a cell ended."""

from __future__ import annotations

import json
import re
from typing import Any

from ._tools import Call
from .types import Frame, Outcome, TracedCall

_EXCERPT = 160
_MAX_VALUE_TEXT = 256 << 10


class CellError:
    """Why a cell gave no value. As a string, it is written for the cell's author.

    Attributes:
        type: "raised", "rejected", "killed" or "parked".
        name: The thrown error's name, or else the code or reason, such as "limit_exceeded".
        code: A ToolError's code, or a rejection's.
    """

    def __init__(self, outcome: Outcome, source: str | None) -> None:
        fields = outcome.get("fields", {})
        self.type: str = outcome["type"]
        self.name: str = outcome.get("name") or outcome.get("code") or outcome.get("reason") or "Error"
        self.message: str = outcome.get("message", "")
        self.code: str | None = outcome.get("code") or _text(fields.get("code"))
        self.hint: str | None = _text(fields.get("hint"))
        self.line: int | None = outcome.get("line")
        self.column: int | None = outcome.get("column")
        self.stack: str | None = outcome.get("stack")
        lines = re.split(r"\r\n|\r|\n", source) if source and self.line else []
        self.source_line: str | None = lines[self.line - 1] if self.line and self.line <= len(lines) else None
        self._outcome = outcome

    def __str__(self) -> str:
        outcome = self._outcome
        title = self.name if self.type == "raised" else f"{self.type.capitalize()} ({self.name})"
        lines = [f"{title}: {self.message}".removesuffix(": ")]
        if self.line:
            excerpt = "" if self.source_line is None else ": " + _excerpt(self.source_line, self.column or 1)
            lines.append(f"  at line {self.line}{excerpt}")
        if fields := {name: value for name, value in outcome.get("fields", {}).items() if name != "hint"}:
            lines.append(f"  with {_json(fields)}")
        lines += [f"  caused by {cause['name']}: {cause['message']}" for cause in outcome.get("cause", [])]
        if self.hint:
            lines.append(f"Hint: {self.hint}")
        if realm := outcome.get("realm"):
            lines.append("This cell's changes were undone." if realm == "restored" else "All earlier names are lost.")
        if sent := outcome.get("sent"):
            lines.append(f"It had already called: {', '.join(dict.fromkeys(call['flow'] for call in sent))}.")
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"CellError({str(self)!r})"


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
        self.error: CellError | None = None if self.ok else CellError(outcome, source)
        self.files: dict[str, bytes] = files
        self.warnings: list[str] = frame.get("warnings", [])
        self.trace: list[TracedCall] = frame.get("trace", [])
        self.pending: Call | None = Call.of(outcome["call"]) if "call" in outcome else None
        self.frame: Frame = frame

    def __str__(self) -> str:
        """The prints, the value or the error, the files and the warnings, as a model should see them."""
        outcome = self.frame["outcome"]
        parts = [self.prints.removesuffix("\n")] if self.prints else []
        if self.error:
            parts.append(str(self.error))
        elif "value" in outcome:
            text = _json(self.value)
            cut = f"... ({len(text)} characters in all)" if len(text) > _MAX_VALUE_TEXT else ""
            parts.append(text[:_MAX_VALUE_TEXT] + cut)
        elif "last" in outcome:
            parts.append(outcome["last"])
        if self.files:
            parts.append("Wrote " + ", ".join(f"{name} ({len(data)} bytes)" for name, data in self.files.items()))
        parts += [f"Warning: {warning}" for warning in self.warnings]
        text = "\n".join(parts) or "The cell printed nothing, and has no value."
        return text.encode(errors="backslashreplace").decode()  # half a surrogate pair can't be printed

    def __repr__(self) -> str:
        ending = f"value={self.value!r:.200}" if self.ok else f"error={self.error!r}"
        return f"Result(ok={self.ok}, {ending}, prints={self.prints!r:.200})"


def _text(value: Any) -> str | None:
    return value if isinstance(value, str) and value else None


def _json(value: Any) -> str:
    try:
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=lambda data: f"<{len(data)} bytes>")
    except ValueError:
        return "The value has an integer that is too long to show."


def _excerpt(line: str, column: int) -> str:
    start = max(0, min(column - _EXCERPT // 2, len(line) - _EXCERPT))
    end = start + _EXCERPT
    return ("..." if start else "") + line[start:end].strip() + ("..." if end < len(line) else "")
