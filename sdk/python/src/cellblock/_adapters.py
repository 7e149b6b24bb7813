"""One tool that runs a model's code, in the message formats of OpenAI and Anthropic."""

from __future__ import annotations

import json
from collections.abc import Callable, Coroutine, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict, overload

from ._client import AsyncCellblock
from ._runtime import finish
from ._session import AsyncSession
from ._sync import Cellblock, Session
from ._tools import catalog

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._fields import Content
    from ._results import Result
    from ._tools import OnApproval, OnPrint, Tools
    from .types import Limits

    class _Options(TypedDict, total=False):
        name: str
        description: str
        on_result: Callable[[Result], object]
        tools: Tools
        input: Any
        files: Mapping[str, Content]
        limits: Limits
        on_print: OnPrint
        on_approval: OnApproval


_CELL_OPTIONS = ("tools", "input", "files", "limits", "on_print", "on_approval")
_DESCRIPTION = """\
Run JavaScript or TypeScript in a sandbox. {realm}

- Top-level await and return work. You get what the code logs with console.log, and what it returns, as JSON.
- Call the tools below as await tools.name(input), as many as you need and with Promise.all if they are independent. \
A failed call throws a ToolError.
- Return only what you need: long output is cut.
- There is no network but through the tools. import and require work for Node's fs (in /data), path and crypto, and \
for lodash, date-fns, papaparse, zod and the like."""


class AsyncMessageTool(NamedTuple):
    """A MessageTool for asyncio, whose `handle` is awaited."""

    name: str
    definition: Any
    handle: Callable[[Any], Coroutine[Any, Any, Any]]


class MessageTool(NamedTuple):
    """A tool for a model. Its parts are Any, so that they pass for each vendor's own types.

    Attributes:
        definition: For the request's `tools`.
        handle: Runs one of the model's calls, as a dict or as its vendor's object, and gives what to send back.
    """

    name: str
    definition: Any
    handle: Callable[[Any], Any]


class _Format:
    """Makes the tool in one vendor's format, for a client or a session of either face."""

    def __init__(
        self,
        define: Callable[[str, str, dict[str, Any]], Any],
        read: Callable[[Any], tuple[Any, Any, Any]],
        reply: Callable[[str, str, bool], Any],
    ) -> None:
        self._define, self._read, self._reply = define, read, reply

    @overload
    def __call__(self, runner: Cellblock | Session, **options: Unpack[_Options]) -> MessageTool: ...
    @overload
    def __call__(
        self, runner: AsyncCellblock | AsyncSession, **options: Unpack[_Options]
    ) -> Coroutine[Any, Any, AsyncMessageTool]: ...
    def __call__(self, runner: Any, **options: Any) -> Any:
        if isinstance(runner, AsyncCellblock | AsyncSession):
            return self._make(runner, **options)
        if not isinstance(runner, Cellblock | Session):
            raise TypeError(f"The tool needs a client or a session, not {runner!r:.200}.")
        made = finish(self._make(runner._inner, **options))
        return MessageTool(made.name, made.definition, lambda call: finish(made.handle(call)))

    async def _make(
        self,
        runner: AsyncCellblock | AsyncSession,
        name: str = "run_code",
        description: str | None = None,
        on_result: Callable[[Result], object] | None = None,
        **cell: Any,
    ) -> AsyncMessageTool:
        if unknown := cell.keys() - _CELL_OPTIONS:
            raise TypeError(f"The tool has no option {min(unknown)!r}.")
        cell["tools"] = catalog(cell.get("tools"))

        async def handle(call: Any) -> Any:
            id, called, arguments = self._read(call)
            if not isinstance(id, str):
                raise TypeError("handle takes one call of the model's, with its id, and not the whole message.")
            try:
                code = _code(name, called, arguments)
            except ValueError as error:
                return self._reply(id, str(error), False)
            result = await runner.run(code, **cell)
            if on_result:
                await runner._service.notify(on_result, result)
            return self._reply(id, str(result), result.ok)

        if description is None:
            description = _DESCRIPTION.format(
                realm="Top-level names and files stay for later calls."
                if isinstance(runner, AsyncSession)
                else "Each call starts afresh: no name or file stays for the next."
            )
        description += f"\n\n```ts\n{(await runner.declarations(cell['tools'])).rstrip()}\n```"
        source = {"type": "string", "description": "JavaScript or TypeScript."}
        schema = {"type": "object", "properties": {"code": source}, "required": ["code"], "additionalProperties": False}
        return AsyncMessageTool(name, self._define(name, description, schema), handle)


def _code(name: str, called: Any, arguments: Any) -> str:
    """Gives a call's source, or raises a ValueError that tells the model what is wrong with the call."""
    if called != name:
        raise ValueError(f'There is no tool "{called}". To call a function of the sandbox, write code for {name}.')
    if isinstance(arguments, str):
        try:
            arguments = json.loads(arguments, strict=False)  # models leave line breaks unescaped
        except (ValueError, RecursionError) as error:
            raise ValueError(f"Nothing ran, because the arguments are not JSON: {error}") from None
    if not isinstance(code := _get(arguments, "code"), str):
        raise ValueError('Nothing ran, because the arguments must be {"code": "..."}.')
    return code


def _get(holder: Any, *path: str) -> Any:
    for name in path:
        holder = holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None)
    return holder


def _function(name: str, description: str, schema: dict[str, Any]) -> dict[str, Any]:
    return {"name": name, "description": description, "parameters": schema, "strict": True}


openai_chat_tool = _Format(
    define=lambda *parts: {"type": "function", "function": _function(*parts)},
    read=lambda call: (_get(call, "id"), _get(call, "function", "name"), _get(call, "function", "arguments")),
    reply=lambda id, text, _: {"role": "tool", "tool_call_id": id, "content": text},
)
"""For Chat Completions. `handle` takes an item of a message's `tool_calls`, and gives a message."""

openai_responses_tool = _Format(
    define=lambda *parts: {"type": "function", **_function(*parts)},
    read=lambda call: (_get(call, "call_id"), _get(call, "name"), _get(call, "arguments")),
    reply=lambda id, text, _: {"type": "function_call_output", "call_id": id, "output": text},
)
"""For the Responses API. `handle` takes a `function_call` of the output, and gives an item of the next input."""

anthropic_tool = _Format(
    define=lambda name, description, schema: {"name": name, "description": description, "input_schema": schema},
    read=lambda block: (_get(block, "id"), _get(block, "name"), _get(block, "input")),
    reply=lambda id, text, ok: {"type": "tool_result", "tool_use_id": id, "content": text, "is_error": not ok},
)
"""For Anthropic's Messages. `handle` takes a `tool_use` block, and gives a block of the next user message."""
