"""Run untrusted JavaScript, with your own functions as its tools.

with Cellblock() as cb:
    print(cb.run("return await tools.add({a: 1, b: 2})", tools={"add": lambda a, b: a + b}).value)
"""

from ._adapters import AsyncMessageTool, MessageTool, anthropic_tool, openai_chat_tool, openai_responses_tool
from ._client import AsyncCellblock
from ._errors import CellblockError, ToolError
from ._results import CellError, Result
from ._session import AsyncSession
from ._sync import Cellblock, Session
from ._tools import Call, Decision, Tool, current_call, tool
from .types import Limits

__version__ = "0.1.0"

__all__ = [
    "AsyncCellblock",
    "AsyncMessageTool",
    "AsyncSession",
    "Call",
    "CellError",
    "Cellblock",
    "CellblockError",
    "Decision",
    "Limits",
    "MessageTool",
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
