"""Exceptions. A cell's own failure is none of them: it is a result."""

from __future__ import annotations

from typing import Literal, get_args

from .types import ErrorCode, FailureCode

Code = ErrorCode | Literal["unreachable", "bad_answer", "daemon_failed", "closed"]


class CellblockError(Exception):
    """The service refused a request, or could not be reached.

    Attributes:
        code: One of the service's, or of the client's four.
        status: The HTTP status, if there was one.
        retry_after_ms: How long the service asked the client to wait.
    """

    def __init__(
        self, code: Code, message: str, status: int | None = None, retry_after_ms: float | None = None
    ) -> None:
        super().__init__(code, message, status, retry_after_ms)
        self.code = code
        self.message = message
        self.status = status
        self.retry_after_ms = retry_after_ms

    def __str__(self) -> str:
        return f"{self.message} ({self.code})"


class ToolError(Exception):
    """Raise it in a tool to choose the message, code and hint of the cell's ToolError."""

    def __init__(self, message: str, *, code: FailureCode = "flow_failed", hint: str | None = None) -> None:
        if code not in get_args(FailureCode):
            raise ValueError(f"A ToolError's code is one of {', '.join(get_args(FailureCode))}, not {code!r}.")
        super().__init__(message)
        self.code = code
        self.hint = hint
