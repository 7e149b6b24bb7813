"""Exceptions. A cell's own failure is none of them: it is a result."""

from __future__ import annotations

from typing import get_args

from .types import FailureCode


class CellblockError(Exception):
    """The client could not do what it was asked."""


class UnavailableError(CellblockError):
    """The daemon could not be started or has ended, or the service could not be reached."""


class ServiceError(CellblockError):
    """The service refused a request. `code` is one of `cellblock.types.ErrorCode`, or "http" if a proxy answered."""

    def __init__(self, code: str, message: str, status: int | None = None, retry_after: float | None = None) -> None:
        super().__init__(code, message, status, retry_after)
        self.code = code
        self.message = message
        self.status = status
        self.retry_after = retry_after

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"


class ToolError(Exception):
    """Raise it in a tool to choose the message, code and hint of the cell's ToolError."""

    def __init__(self, message: str, *, code: FailureCode = "flow_failed", hint: str | None = None) -> None:
        if code not in get_args(FailureCode):
            raise ValueError(f"A ToolError's code is one of {', '.join(get_args(FailureCode))}, not {code!r}.")
        super().__init__(message)
        self.code = code
        self.hint = hint
