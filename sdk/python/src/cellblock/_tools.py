"""A user's functions as a cell's tools."""

from __future__ import annotations

import contextvars
import copy
import functools
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, ParamSpec, TypeVar, overload

from ._errors import ToolError
from ._runtime import Runtime
from ._values import MAX_BYTES, dumps, plain
from .types import Flow, FlowCall

if TYPE_CHECKING:
    from typing import TypedDict

    from typing_extensions import Unpack

    class _Options(TypedDict, total=False):
        name: str | None
        description: str | None
        input: Mapping[str, Any] | None
        output: Mapping[str, Any] | None
        concurrent: bool
        idempotent: bool
        approval: bool
        pauses_clock: bool


P = ParamSpec("P")
R = TypeVar("R")

_MAX_MESSAGE = 8192


class Call(NamedTuple):
    """A cell's call of a tool. Its key is the same if a durable run sends it again."""

    tool: str
    input: Any
    key: str

    @classmethod
    def of(cls, call: FlowCall) -> Call:
        return cls(call["flow"], call.get("input"), call["key"])


class Decision(NamedTuple):
    """An answer to a request for approval, with what the run's record should say of it."""

    approve: bool
    by: str | None = None
    reason: str | None = None


class Tool(Generic[P, R]):
    """A function with its marks, as `tool` makes it. It can still be called as the function."""

    def __init__(
        self,
        function: Callable[P, R],
        *,
        name: str | None = None,
        description: str | None = None,
        input: Mapping[str, Any] | None = None,
        output: Mapping[str, Any] | None = None,
        concurrent: bool = True,
        idempotent: bool = False,
        approval: bool = False,
        pauses_clock: bool = False,
    ) -> None:
        if not callable(function):
            raise TypeError(f"A tool is a function, not {function!r}.")
        functools.update_wrapper(self, function, updated=())
        self.function = function
        self.name = name
        self.description = description
        self.input = input
        self.output = output
        self.concurrent = concurrent
        self.idempotent = idempotent
        self.approval = approval
        self.pauses_clock = pauses_clock

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self.function(*args, **kwargs)

    def __get__(self, instance: object, owner: type | None = None) -> Tool[..., R]:
        if not hasattr(self.function, "__get__"):
            return self
        bound: Tool[..., R] = copy.copy(self)
        bound.function = vars(bound)["__wrapped__"] = self.function.__get__(instance, owner)
        return bound

    def flow(self) -> Flow:
        """What the service is told of the tool."""
        from ._signature import signature_of

        signature = signature_of(self.function)
        flow: Flow = {
            "description": signature.description if self.description is None else self.description,
            "input": signature.input if self.input is None else plain(self.input, "input"),
            "concurrent": self.concurrent,
            "idempotent": self.idempotent,
            "approval": self.approval,
            "pausesClock": self.pauses_clock,
        }
        if output := signature.output if self.output is None else plain(self.output, "output"):
            flow["output"] = output
        return flow


AnyTool = Tool[..., Any]
Tools = Mapping[str, Callable[..., Any]] | Iterable[Callable[..., Any]]
OnPrint = Callable[[str], object]
OnApproval = Callable[[Call], bool | Decision | Awaitable[bool | Decision]]


@overload
def tool(function: Callable[P, R], /, **options: Unpack[_Options]) -> Tool[P, R]: ...
@overload
def tool(**options: Unpack[_Options]) -> Callable[[Callable[P, R]], Tool[P, R]]: ...
def tool(function: Any = None, /, **options: Any) -> Any:
    """Gives a function marks, or another name, description or JSON Schema. It is also a decorator.

    Args:
        name: Its name in a list of tools.
        description: In place of the docstring.
        input: A JSON Schema in place of the one from the parameters' hints.
        output: A JSON Schema in place of the one from the return hint.
        concurrent: Its calls may overlap. This is the default.
        idempotent: A durable run may call it again if its result was lost.
        approval: Each call waits for a decision.
        pauses_clock: Its time does not count towards total_ms.
    """
    if function is None:
        return functools.partial(tool, **options)
    if isinstance(function, Tool):
        kept = {name: value for name, value in vars(function).items() if not name.startswith("__")}
        return Tool(**{**kept, **options})
    return Tool(function, **options)


def _marked(function: Callable[..., Any]) -> AnyTool:
    """Finds marks under partials and decorators too: losing `approval` there would let calls through."""
    if isinstance(function, Tool):
        return function
    inner: Any = function
    for _ in range(100):
        inner = inner.func if isinstance(inner, functools.partial) else getattr(inner, "__wrapped__", None)
        if inner is None:
            break
        if isinstance(inner, Tool):
            outer = copy.copy(inner)
            outer.function = function
            return outer
    return Tool(function)


def catalog(tools: Tools | None) -> dict[str, AnyTool]:
    if tools is None:
        return {}
    if isinstance(tools, Mapping):
        for name, function in tools.items():
            if not isinstance(name, str) or not callable(function):
                raise TypeError(f"tools maps names to functions, and has {name!r}: {function!r}.")
        return {name: _marked(function) for name, function in tools.items()}
    if isinstance(tools, str) or not isinstance(tools, Iterable):
        raise TypeError(f"tools is a list of functions, or a dict of them by name, not {tools!r}.")
    named: dict[str, AnyTool] = {}
    for marked in map(_marked, tools):
        inner = marked.function
        while isinstance(inner, functools.partial):
            inner = inner.func
        name = marked.name or str(getattr(inner, "__name__", "<>"))
        if name.startswith("<"):
            raise ValueError(f"{inner!r} has no name. Give tools as a dict by name.")
        if name in named:
            raise ValueError(f"Two tools are named {name!r}. Give tools as a dict by name.")
        named[name] = marked
    return named


def flows(tools: dict[str, AnyTool]) -> dict[str, Flow]:
    return {name: marked.flow() for name, marked in tools.items()}


# The calls that this code is inside, outermost first, each with its run's path.
calls_under_way: contextvars.ContextVar[tuple[tuple[str, Call], ...]] = contextvars.ContextVar("calls", default=())


def current_call() -> Call:
    """In a tool, gives the call that it is carrying out."""
    if not (calls := calls_under_way.get()):
        raise LookupError("current_call() is only for use inside a tool that a cell has called.")
    return calls[-1][1]


def failure(key: str, message: str, code: str = "flow_failed", hint: str | None = None) -> bytes:
    error = {"code": code, "message": message[:_MAX_MESSAGE], "hint": str(hint or "")[:_MAX_MESSAGE]}
    return dumps({"key": key, "error": error})


def _success(key: str, value: Any) -> bytes:
    text = dumps(plain(value, "The tool's result"))
    if len(text) > MAX_BYTES:
        raise ToolError(
            f"The tool's result is {len(text)} bytes of JSON, over the cap of {MAX_BYTES >> 20} MiB for one value.",
            hint="Ask for less at a time.",
        )
    return b'{"key":%b,"value":%b}' % (dumps(key), text)


async def carry_out(runtime: Runtime, tool: AnyTool, call: FlowCall, path: str) -> bytes:
    """Calls the tool, and gives the JSON of its result, whatever became of it."""
    from ._signature import signature_of

    key = call["key"]

    def attempt() -> bytes | Awaitable[Any]:
        args, kwargs = signature.bind(call.get("input"))
        value = tool.function(*args, **kwargs)
        if hasattr(value, "__anext__"):
            return _collect(value)
        return value if isinstance(value, Awaitable) else _success(key, value)

    token = calls_under_way.set((*calls_under_way.get(), (path, Call.of(call))))
    try:
        signature = signature_of(tool.function)
        result = attempt() if signature.is_async else await runtime.offload(attempt)
        return result if isinstance(result, bytes) else _success(key, await runtime.resolve(result))
    except ToolError as error:
        return failure(key, str(error), error.code, error.hint)
    except (Exception, SystemExit) as error:
        import logging

        logging.getLogger("cellblock").debug("The tool %s failed.", call["flow"], exc_info=True)
        return failure(key, f"{type(error).__name__}: {error}".removesuffix(": "))
    finally:
        calls_under_way.reset(token)


async def _collect(items: Any) -> list[Any]:
    collected = []
    async for item in items:
        collected.append(item)
        if len(collected) > MAX_BYTES // 2:
            break  # it is over the cap already
    return collected
