"""Run untrusted JavaScript, with your own functions as its tools.

with Cellblock() as cb:
    print(cb.run("return await tools.add({a: 1, b: 2})", tools={"add": lambda a, b: a + b}).value)
"""

from ._adapters import AsyncMessageTool, MessageTool, anthropic_tool, openai_chat_tool, openai_responses_tool
from ._client import AsyncCellblock
from ._errors import CellblockError, ToolError
from ._jails import AsyncJail, AsyncProcess, Chunk, ExecResult
from ._results import CellError, Result
from ._session import AsyncSession
from ._sync import Cellblock, Jail, Process, Session
from ._tools import Call, Decision, Tool, current_call, tool
from .types import JailLimits, Limits

__version__ = "0.1.0"

__all__ = [
    "AsyncCellblock",
    "AsyncJail",
    "AsyncMessageTool",
    "AsyncProcess",
    "AsyncSession",
    "Call",
    "CellError",
    "Cellblock",
    "CellblockError",
    "Chunk",
    "Decision",
    "ExecResult",
    "Jail",
    "JailLimits",
    "Limits",
    "MessageTool",
    "Process",
    "Result",
    "Session",
    "Tool",
    "ToolError",
    "anthropic_tool",
    "current_call",
    "openai_chat_tool",
    "openai_responses_tool",
    "tool",
]
