"""A function's parameters as a tool's input."""

from __future__ import annotations

import contextlib
import functools
import inspect
import sys
import warnings
import weakref
from collections.abc import Callable
from typing import Any

from . import _docstring
from ._errors import ToolError
from ._hints import MISSING, Hints, Member, MismatchError, NoFormError, Shape, evaluate


class Signature:
    """It does not hold its function, so that it can be remembered for as long as that lives."""

    def __init__(self, function: Callable[..., Any]) -> None:
        inner, self._fixed = _innermost(function)
        self.is_async = inspect.iscoroutinefunction(function)
        self._name = getattr(inner, "__qualname__", type(inner).__name__)
        body = _body(inner)
        doc = _docstring.parse(inspect.getdoc(inner) or inspect.getdoc(body) if body else inspect.getdoc(inner))
        self.description = doc.description
        try:
            signature = _inspect(function)
        except ValueError:
            raise TypeError(f"The parameters of {self._name} can't be read. Wrap it in a function of yours.") from None
        scope = _scope(inner, body)

        hints = Hints()
        members: dict[str, Member] = {}
        rest: Shape | None = None
        self._positional: list[tuple[str, Any]] = []
        for name, parameter in signature.parameters.items():
            if parameter.kind is parameter.VAR_POSITIONAL or name in self._fixed:
                continue
            default = MISSING if parameter.default is parameter.empty else parameter.default
            if parameter.kind is parameter.POSITIONAL_ONLY:
                self._positional.append((name, default))
            hint = self._hint(parameter, scope)
            try:
                if parameter.kind is not parameter.VAR_KEYWORD:
                    members[name] = hints.member(hint, default, doc.parameters.get(name))
                elif (unpacked := hints.unpacked(hint)) is not None:
                    members.update(unpacked)
                else:
                    rest = hints.shape(hint)
            except NoFormError as error:
                if default is MISSING:  # with a default, it is just not the cell's to give
                    raise TypeError(
                        f"The parameter {name!r} of {self._name} can't come from a cell: {error} has no JSON form. "
                        "Give it a default, or bind it with functools.partial."
                    ) from None

        # A lone positional-only parameter has no name that a caller could use, so it is the whole input.
        self._whole = rest is None and len(members) == 1 and list(members) == [name for name, _ in self._positional]
        self._members = members
        self._shape = next(iter(members.values())).shape if self._whole else hints.record(members, rest)
        schema = self._shape.schema
        if schema and not any(member.required for member in members.values()):
            schema = {**schema, "nullable": True}  # a call with no input
        self.input = hints.document(schema)

        self.output: dict[str, Any] = {}
        returned = inner if isinstance(inner, type) else signature.return_annotation
        if returned is not signature.empty:
            with contextlib.suppress(Exception):  # it only serves declarations
                hints = Hints(output=True)
                self.output = hints.document(hints.shape(evaluate(returned, *scope)).schema)

    def _hint(self, parameter: inspect.Parameter, scope: tuple[dict[str, Any], dict[str, Any]]) -> Any:
        if parameter.annotation is parameter.empty:
            return Any
        try:
            return evaluate(parameter.annotation, *scope)
        except Exception as error:
            warnings.warn(
                f"The hint of {parameter.name!r} in {self._name} can't be read ({error}), so it gets plain JSON.",
                stacklevel=2,
            )
            return Any

    def bind(self, input: Any) -> tuple[list[Any], dict[str, Any]]:
        """Gives the arguments for a call's input, each as its hinted type."""
        try:
            if self._whole:
                (member,) = self._members.values()
                if input is None and not member.required:
                    return [member.fill()] if member.fill else [], {}
                return [self._shape.convert(input)], {}
            kwargs = self._shape.convert({} if input is None else input)
            if taken := self._fixed & kwargs.keys():
                raise MismatchError(f"may not have {min(taken)!r}")
        except MismatchError as error:
            raise ToolError(f"input{error.path} {error.why}", code="invalid_input") from None
        return [kwargs.pop(name, default) for name, default in self._positional], kwargs


def _inspect(function: Callable[..., Any]) -> inspect.Signature:
    if sys.version_info >= (3, 14):
        import annotationlib

        return inspect.signature(function, annotation_format=annotationlib.Format.FORWARDREF)
    return inspect.signature(function)


def _innermost(function: Any) -> tuple[Any, set[str]]:
    """Looks under partials and decorators. What a partial has bound is the host's, and no cell may replace it."""
    fixed: set[str] = set()
    while isinstance(function := inspect.unwrap(function), functools.partial):
        fixed.update(function.keywords)
        function = function.func
    return function, fixed


def _body(inner: Any) -> Any:
    """Gives the Python function whose annotations are the callable's, if there is one."""
    if isinstance(inner, type):
        inner = inner.__init__  # type: ignore[misc]
    elif not inspect.isroutine(inner):
        inner = type(inner).__call__
    inner = inspect.unwrap(getattr(inner, "__func__", inner))
    return inner if inspect.isfunction(inner) else None


def _scope(inner: Any, body: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """Gives the names that annotations in quotes may use."""
    if body is None or isinstance(inner, type):
        module = sys.modules.get(getattr(inner, "__module__", ""))
        return (vars(module) if module else {}), {}
    near: dict[str, Any] = {}
    for kind in reversed(type(getattr(inner, "__self__", inner)).__mro__):
        near.update({name: value for name, value in vars(kind).items() if isinstance(value, type)})
    # A class that is local to the function's maker can be found only while that is running.
    if ".<locals>." in body.__qualname__:
        makers = [part.rpartition(".")[2] for part in body.__qualname__.split(".<locals>.")[:-1]]
        frame = inspect.currentframe()
        while frame := frame and frame.f_back:
            if frame.f_code.co_name in makers and frame.f_globals is body.__globals__:
                near = {**frame.f_locals, **near}
    for name, cell in zip(body.__code__.co_freevars, body.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # not yet assigned
            near[name] = cell.cell_contents
    near.update({parameter.__name__: parameter for parameter in getattr(body, "__type_params__", ())})
    return body.__globals__, near


_functions: weakref.WeakKeyDictionary[Any, Signature] = weakref.WeakKeyDictionary()
# A bound method is made anew at each use.
_methods: weakref.WeakKeyDictionary[Any, Signature] = weakref.WeakKeyDictionary()


def signature_of(function: Callable[..., Any]) -> Signature:
    known, key = (_methods, function.__func__) if inspect.ismethod(function) else (_functions, function)
    try:
        signature = known.get(key)
    except TypeError:  # it can't be hashed, or has no weak references
        return Signature(function)
    if signature is None:
        signature = known[key] = Signature(function)
    return signature
