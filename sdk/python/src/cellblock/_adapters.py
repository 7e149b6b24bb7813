"""Running code as a model's tool, in the OpenAI and Anthropic message formats."""

from __future__ import annotations

import json
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from ._results import Result

_DESCRIPTION = """\
Runs JavaScript or TypeScript in a sandbox, and gives back what it prints and returns. Top-level `await` and `return` \
work. {names} Keep big data in variables, and print or return only what you need.
The only way out of the sandbox is `await tools.name(input)`. A failed call throws a ToolError with `code`, `message` \
and `hint`. Calls may overlap, as with Promise.all.

```ts
{declarations}
```"""


class Definitions:
    def __init__(self, name: str, description: str) -> None:
        self.name = name
        self.description = description

    @property
    def schema(self) -> dict[str, Any]:
        """The JSON Schema of the tool's input."""
        code = {"type": "string", "description": "The source to run."}
        return {"type": "object", "properties": {"code": code}, "required": ["code"], "additionalProperties": False}

    # These are Any so that they pass for each vendor's own types.

    @property
    def openai_chat(self) -> Any:
        """An item of `tools` for OpenAI's Chat Completions."""
        return {"type": "function", "function": self._function()}

    @property
    def openai_responses(self) -> Any:
        """An item of `tools` for OpenAI's Responses."""
        return {"type": "function", **self._function()}

    @property
    def anthropic(self) -> Any:
        """An item of `tools` for Anthropic's Messages."""
        return {"name": self.name, "description": self.description, "input_schema": self.schema}

    def _function(self) -> dict[str, Any]:
        return {"name": self.name, "description": self.description, "parameters": self.schema, "strict": True}


class AsyncCodeTool(Definitions):
    """A tool for a model: its definition in each vendor's format, and a handler for its calls."""

    def __init__(self, run: Callable[[str], Awaitable[Result]], name: str, declarations: str, *, persistent: bool):
        names = "Top-level names last from one use to the next." if persistent else "Each use starts afresh."
        super().__init__(name, _DESCRIPTION.format(names=names, declarations=declarations.strip()))
        self._run = run

    async def handle(self, call: Any) -> Any:
        """Runs a model's call, given as a dict or as its vendor's object, and gives the reply in the same format.

        An item of `tool_calls` gives a `tool` message, a `function_call` item a `function_call_output`,
        and a `tool_use` block a `tool_result` block. A call that is not well formed gets a reply that says so.
        """
        kind = _get(call, "type")
        if kind == "tool_use":
            text, ok = await self._answer(_get(call, "name"), _get(call, "input"))
            return {"type": "tool_result", "tool_use_id": _get(call, "id"), "content": text, "is_error": not ok}
        if kind == "function_call":
            text, _ = await self._answer(_get(call, "name"), _get(call, "arguments"))
            return {"type": "function_call_output", "call_id": _get(call, "call_id"), "output": text}
        if (function := _get(call, "function")) is not None:
            text, _ = await self._answer(_get(function, "name"), _get(function, "arguments"))
            return {"role": "tool", "tool_call_id": _get(call, "id"), "content": text}
        raise TypeError(f"handle takes a tool call, a function_call item or a tool_use block, not {call!r:.200}.")

    async def _answer(self, name: Any, arguments: Any) -> tuple[str, bool]:
        if name != self.name:
            return f"There is no tool named {name!r}. Use {self.name}, whose code can call `tools`.", False
        if isinstance(arguments, str):
            try:
                arguments = json.loads(arguments, strict=False)  # models leave line breaks unescaped
            except (ValueError, RecursionError) as error:
                return f"The arguments are not JSON: {error}.", False
        if not isinstance(code := _get(arguments, "code"), str):
            return 'The arguments must be an object whose "code" is a string.', False
        result = await self._run(code)
        return str(result), result.ok


def _get(holder: Any, name: str) -> Any:
    return holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None)
