"""Run untrusted JavaScript, with your own functions as its tools.

with Cellblock() as cb:
    print(cb.run("return await tools.add({a: 1, b: 2})", tools={"add": lambda a, b: a + b}).value)
"""

from ._adapters import AsyncCodeTool
from ._client import AsyncCellblock
from ._errors import CellblockError, ServiceError, ToolError, UnavailableError
from ._results import CellError, Result
from ._session import AsyncSession
from ._sync import Cellblock, CodeTool, Session
from ._tools import Call, Decision, Tool, current_call, tool
from .types import Limits

__version__ = "0.1.0"

__all__ = [
    "AsyncCellblock",
    "AsyncCodeTool",
    "AsyncSession",
    "Call",
    "CellError",
    "Cellblock",
    "CellblockError",
    "CodeTool",
    "Decision",
    "Limits",
    "Result",
    "ServiceError",
    "Session",
    "Tool",
    "ToolError",
    "UnavailableError",
    "current_call",
    "tool",
]
