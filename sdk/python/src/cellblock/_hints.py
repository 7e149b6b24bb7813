"""A type hint as a JSON Schema, and as a conversion from JSON to that type."""

from __future__ import annotations

import collections
import contextlib
import enum
import os
import re
import sys
import types
import typing
from collections import abc
from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, Union, get_args, get_origin

from . import _docstring
from ._values import dumps, plain

Schema = dict[str, Any]

MISSING: Any = object()

_BYTES: Schema = {"type": "object", "required": ["$bytes"], "properties": {"$bytes": {"type": "string"}}}
_BOUNDS = {
    "gt": "exclusiveMinimum",
    "ge": "minimum",
    "lt": "exclusiveMaximum",
    "le": "maximum",
    "multiple_of": "multipleOf",
}


class NoFormError(Exception):
    """No JSON stands for this type."""


class MismatchError(Exception):
    def __init__(self, why: str) -> None:
        self.why = why
        self.path = ""


class Shape(NamedTuple):
    schema: Schema
    # It checks too, so that a union can try each of its types.
    convert: Callable[[Any], Any]


class Member(NamedTuple):
    shape: Shape
    required: bool
    # Gives a default that Python would not supply.
    fill: Callable[[], Any] | None = None


_ANY = Shape({}, lambda value: value)


def evaluate(hint: Any, far: dict[str, Any], near: dict[str, Any]) -> Any:
    """Resolves the parts of a hint that are in quotes."""
    holder = types.SimpleNamespace(__annotations__={"hint": hint})
    return typing.get_type_hints(holder, far, near, include_extras=True)["hint"]


def _at(place: str | int, shape: Shape, value: Any) -> Any:
    try:
        return shape.convert(value)
    except MismatchError as error:
        error.path = (f"[{place}]" if isinstance(place, int) else f".{place}") + error.path
        raise


def _need(value: Any, kinds: tuple[type, ...], what: str) -> Any:
    if type(value) not in kinds:
        raise MismatchError(f"must be {what}")
    return value


def _scalar(schema: Schema, kinds: tuple[type, ...], what: str, make: Callable[[Any], Any]) -> Shape:
    def convert(value: Any) -> Any:
        try:
            return make(_need(value, kinds, what))
        except (ValueError, ArithmeticError):
            raise MismatchError(f"must be {what}, and is {value!r:.80}") from None

    return Shape(schema, convert)


def _whole(number: float) -> int:
    if number != int(number):
        raise ValueError(number)
    return int(number)


def _iso(text: str) -> str:
    """Python 3.10 reads neither Z nor most lengths of fraction."""
    return re.sub(r"\.(\d+)", lambda digits: "." + digits[1][:6].ljust(6, "0"), re.sub(r"[Zz]$", "+00:00", text))


def _is(kind: type, module: str, name: str) -> bool:
    return issubclass(kind, getattr(sys.modules.get(module), name, ()))


def _named(hint: Any, *names: str) -> bool:
    """Knows typing's forms by name, since typing_extensions has its own of each."""
    return any(
        hint is getattr(sys.modules.get(module), name, MISSING)
        for module in ("typing", "typing_extensions")
        for name in names
    )


def _is_field(value: Any) -> bool:
    return _is(type(value), "pydantic.fields", "FieldInfo")


class Hints:
    """Makes the shapes of one schema, whose named types are defined once so that they may hold themselves."""

    def __init__(self, *, output: bool = False) -> None:
        self._output = output
        self._definitions: dict[str, Schema] = {}
        self._known: dict[Any, Shape] = {}
        self._variables: dict[Any, Any] = {}

    def document(self, schema: Schema) -> Schema:
        return {**schema, "$defs": self._definitions} if self._definitions else schema

    def shape(self, hint: Any) -> Shape:
        origin, arguments = get_origin(hint), get_args(hint)
        kind = origin or hint
        if hint is Any or hint is object or isinstance(hint, str | typing.ForwardRef):
            return _ANY
        if hint is None or hint is type(None):
            return _scalar({"type": "null"}, (type(None),), "null", lambda _: None)
        if isinstance(hint, TypeVar):
            return self.shape(self._variables.get(hint) or hint.__bound__ or Any)
        if origin is Annotated:
            return self._annotated(hint)
        if origin is Union or origin is types.UnionType:
            return self._union(arguments)
        if _named(origin, "Literal"):
            return self._choice(arguments)
        if _named(origin, "Required", "NotRequired", "ReadOnly", "Final"):
            return self.shape(arguments[0])
        if _named(hint, "LiteralString"):
            return self.shape(str)
        if _named(type(kind), "TypeAliasType"):
            module = vars(sys.modules[kind.__module__])
            return self._define(hint, lambda: self.shape(evaluate(kind.__value__, module, {})))
        if hasattr(hint, "__supertype__"):
            return self.shape(hint.__supertype__)
        if not isinstance(kind, type):
            raise NoFormError(repr(hint))
        if hasattr(kind, "__get_pydantic_core_schema__") or hasattr(kind, "__pydantic_validator__"):
            return self._pydantic(hint)
        if issubclass(kind, enum.Enum):
            return self._choice(tuple(kind))
        if hasattr(kind, "__dataclass_fields__") or hasattr(kind, "__required_keys__"):
            return self._define(hint, lambda: self._class(kind))
        if issubclass(kind, tuple) and hasattr(kind, "_fields"):
            return self._define(hint, lambda: self._named_tuple(kind))
        if shape := self._simple(kind) or self._container(kind, arguments):
            return shape
        raise NoFormError(kind.__qualname__)

    def member(self, hint: Any, default: Any = MISSING, description: str | None = None) -> Member:
        fill = None
        if default is None:
            hint = Union[hint, None]  # noqa: UP007 (not every hint has the operator)
        if _is_field(field := default):
            hint, default = Annotated[hint, field], MISSING
            if not field.is_required():
                fill = lambda: field.get_default(call_default_factory=True)  # noqa: E731
                default = MISSING if field.default_factory else field.default
        shape = self.shape(hint)
        schema = {"description": description, **shape.schema} if description else dict(shape.schema)
        if default is not MISSING and default is not None and not isinstance(default, abc.Iterator):
            with contextlib.suppress(TypeError):
                schema["default"] = plain(default, "default")
        return Member(Shape(schema, shape.convert), default is MISSING and fill is None, fill)

    def unpacked(self, hint: Any) -> dict[str, Member] | None:
        """Gives the members of `**kwargs: Unpack[SomeTypedDict]`."""
        return self._members(get_args(hint)[0]) if _named(get_origin(hint), "Unpack") else None

    def record(self, members: dict[str, Member], rest: Shape | None = None) -> Shape:
        schema: Schema = {
            "type": "object",
            "properties": {name: member.shape.schema for name, member in members.items()},
            "required": [name for name, member in members.items() if member.required],
            "additionalProperties": False if rest is None else rest.schema or True,
        }

        def convert(value: Any) -> dict[str, Any]:
            converted = {}
            for name, item in _need(value, (dict,), "an object").items():
                if (shape := members[name].shape if name in members else rest) is None:
                    raise MismatchError(f"may not have {name!r}")
                converted[name] = _at(name, shape, item)
            for name, member in members.items():
                if name not in value and member.required:
                    raise MismatchError(f"needs {name!r}")
                if name not in value and member.fill:
                    converted[name] = member.fill()
            return converted

        return Shape(schema, convert)

    def _simple(self, kind: Any) -> Shape | None:
        def text(form: str, what: str, make: Callable[[str], Any]) -> Shape:
            return _scalar({"type": "string", "format": form}, (str,), what, make)

        if kind is bool:
            return _scalar({"type": "boolean"}, (bool,), "true or false", bool)
        if issubclass(kind, int):
            return _scalar({"type": "integer"}, (int, float), "a whole number", lambda n: kind(_whole(n)))
        if issubclass(kind, float):
            return _scalar({"type": "number"}, (int, float), "a number", kind)
        if issubclass(kind, str):
            return _scalar({"type": "string"}, (str,), "a string", kind)
        if issubclass(kind, bytes | bytearray | memoryview):
            return _scalar(_BYTES, (bytes,), "a Uint8Array", kind)
        if _is(kind, "datetime", "datetime"):
            return text("date-time", "an ISO 8601 date and time", lambda t: kind.fromisoformat(_iso(t)))
        if _is(kind, "datetime", "date"):  # a Date crosses with its time
            return text("date", "a date such as 2030-01-31", lambda t: kind.fromisoformat(t.partition("T")[0]))
        if _is(kind, "datetime", "time"):
            return text("time", "a time such as 09:30", lambda t: kind.fromisoformat(_iso(t)))
        if _is(kind, "datetime", "timedelta"):
            schema = {"type": "number", "description": "In seconds."}
            return _scalar(schema, (int, float), "a number of seconds", lambda n: kind(seconds=n))
        if _is(kind, "uuid", "UUID"):
            return text("uuid", "a UUID", kind)
        if _is(kind, "decimal", "Decimal"):
            forms = "string" if self._output else ["string", "number"]
            return _scalar({"type": forms}, (str, int, float), "a decimal number", lambda n: kind(str(n)))
        if issubclass(kind, os.PathLike):
            return _scalar({"type": "string"}, (str,), "a path", str if kind is os.PathLike else kind)
        return None

    def _container(self, kind: Any, arguments: tuple[Any, ...]) -> Shape | None:
        abstract = kind.__module__ == "collections.abc"
        if issubclass(kind, abc.Mapping):
            keys, values = (
                (*arguments, int if kind is collections.Counter else Any, Any)[:2] if arguments else (Any, Any)
            )
            return self._mapping(dict if abstract else kind, self.shape(keys), self.shape(values))
        if kind is tuple and arguments and arguments[-1] is not ...:
            return self._tuple([] if arguments == ((),) else [self.shape(item) for item in arguments], None, tuple)
        concrete = issubclass(kind, list | tuple | set | frozenset | collections.deque)
        if not concrete and not (abstract and issubclass(kind, abc.Iterable | abc.AsyncIterable)):
            return None
        item = self.shape(arguments[0]) if arguments else _ANY
        make = kind if concrete else set if issubclass(kind, abc.Set) else iter if kind is abc.Iterator else list

        def convert(value: Any) -> Any:
            items = [_at(index, item, each) for index, each in enumerate(_need(value, (list,), "an array"))]
            try:
                return make(items)
            except TypeError:
                raise MismatchError("may hold no arrays or objects") from None

        return Shape({"type": "array", "items": item.schema}, convert)

    def _mapping(self, kind: Any, keys: Shape, values: Shape) -> Shape:
        def key(name: str) -> Any:
            try:
                return _at(name, keys, name)
            except MismatchError as error:  # JSON's keys are text, whatever they stand for
                for number in int, float:
                    with contextlib.suppress(ValueError, MismatchError):
                        return keys.convert(number(name))
                error.why = f"is a key that {error.why}"
                raise

        def convert(value: Any) -> Any:
            items = {key(name): _at(name, values, item) for name, item in _need(value, (dict,), "an object").items()}
            return kind(None, items) if kind is collections.defaultdict else kind(items)

        return Shape({"type": "object", "additionalProperties": values.schema or True}, convert)

    def _tuple(self, items: list[Shape], least: int | None, make: Callable[[list[Any]], Any]) -> Shape:
        counts = range(len(items) if least is None else least, len(items) + 1)

        def convert(value: Any) -> Any:
            if len(_need(value, (list,), "an array")) not in counts:
                raise MismatchError(f"must have {len(items)} items")
            return make([_at(index, items[index], each) for index, each in enumerate(value)])

        schema = {"type": "array", "minItems": counts[0], "maxItems": len(items)}
        return Shape({**schema, "prefixItems": [item.schema for item in items]} if items else schema, convert)

    def _named_tuple(self, kind: Any) -> Shape:
        hints = self._class_hints(kind)
        items = [self.shape(hints.get(name, Any)) for name in kind._fields]
        return self._tuple(items, len(items) - len(kind._field_defaults), lambda values: kind(*values))

    def _choice(self, options: tuple[Any, ...]) -> Shape:
        forms = [plain(option, "An option") for option in options]

        def convert(value: Any) -> Any:
            for option, form in zip(options, forms, strict=True):
                if form == value and isinstance(form, bool) == isinstance(value, bool):
                    return option
            raise MismatchError(f"must be one of {dumps(forms).decode()}")

        return Shape({"enum": forms}, convert)

    def _union(self, options: tuple[Any, ...]) -> Shape:
        shapes, formless = [], None
        for option in sorted(options, key=lambda option: option is float):  # 3 stays an int if it may
            try:
                shapes.append(self.shape(option))
            except NoFormError as error:
                formless = error
        if formless and (self._output or all(shape.schema == {"type": "null"} for shape in shapes)):
            raise formless

        def convert(value: Any) -> Any:
            errors = []
            for shape in shapes:
                try:
                    return shape.convert(value)
                except MismatchError as error:
                    errors.append(error)
            raise max(errors, key=lambda error: len(error.path))

        schemas = [shape.schema for shape in shapes]
        if all(schema.keys() == {"type"} and isinstance(schema["type"], str) for schema in schemas):
            return Shape({"type": list(dict.fromkeys(schema["type"] for schema in schemas))}, convert)
        return Shape({"anyOf": schemas} if all(schemas) else {}, convert)

    def _annotated(self, hint: Any) -> Shape:
        inner, *notes = get_args(hint)
        for note in list(notes):
            if _is_field(note):
                notes += [note.description, *note.metadata]
        if any(hasattr(note, "__get_pydantic_core_schema__") for note in notes):
            shape = self._pydantic(hint)
        else:
            shape = self.shape(inner)
        schema = dict(shape.schema)
        for note in notes:
            if description := note if isinstance(note, str) else getattr(note, "documentation", None):
                schema["description"] = description
            for name, keyword in _BOUNDS.items():
                if isinstance(bound := getattr(note, name, None), int | float):
                    schema[keyword] = bound
            for end in "min", "max":
                if isinstance(length := getattr(note, end + "_length", None), int):
                    units = {"string": ["Length"], "array": ["Items"]}.get(str(schema.get("type")))
                    schema.update({end + unit: length for unit in units or ["Length", "Items", "Properties"]})
            if pattern := getattr(note, "pattern", None):
                schema["pattern"] = getattr(pattern, "pattern", pattern)
        return Shape(schema, shape.convert)

    def _define(self, hint: Any, make: Callable[[], Shape]) -> Shape:
        if hint in self._known:
            return self._known[hint]
        kind = get_origin(hint) or hint
        name = stem = re.sub(r"\W", "_", kind.__name__, flags=re.ASCII)
        while name in self._definitions:
            name = f"{stem}{len(self._definitions)}" if name == stem else name + "_"
        before = dict(self._definitions), dict(self._known)
        self._definitions[name] = {}
        self._known[hint] = Shape({"$ref": "#/$defs/" + name}, lambda value: made.convert(value))
        outer = self._variables
        given = [outer.get(argument, Any) if isinstance(argument, TypeVar) else argument for argument in get_args(hint)]
        self._variables = dict(zip(getattr(kind, "__parameters__", ()), given, strict=False))
        try:
            made = make()
        except NoFormError:
            self._definitions, self._known = before
            raise
        finally:
            self._variables = outer
        self._definitions[name] = made.schema
        return self._known[hint]

    def _class_hints(self, kind: Any) -> dict[str, Any]:
        # A local class is in no module, so it may be named only by itself and by those that hold it.
        near = {known.__name__: known for known in self._known if isinstance(known, type)}
        near.update({parameter.__name__: parameter for parameter in getattr(kind, "__type_params__", ())})
        try:
            return typing.get_type_hints(kind, localns=near, include_extras=True)
        except NameError as error:
            raise NoFormError(f"{kind.__qualname__}, in which {error},") from None

    def _members(self, kind: Any) -> dict[str, Member]:
        hints, notes = self._class_hints(kind), _docstring.parse(kind.__doc__).parameters
        members = {}
        if hasattr(kind, "__required_keys__"):
            for name, hint in hints.items():
                # The class itself can't see these marks in an annotation that is in quotes.
                mark = get_origin(get_args(hint)[0] if get_origin(hint) is Annotated else hint)
                required = _named(mark, "Required") or (
                    name in kind.__required_keys__ and not _named(mark, "NotRequired")
                )
                members[name] = self.member(hint, MISSING, notes.get(name))._replace(required=required)
            return members
        dataclasses = sys.modules["dataclasses"]
        fields = {field.name for field in dataclasses.fields(kind)}
        for name, field in kind.__dataclass_fields__.items():
            hint = hints[name]
            if isinstance(hint, dataclasses.InitVar) and not self._output:
                hint = hint.type
            elif name not in fields or not (field.init or self._output):
                continue
            default = MISSING if field.default is dataclasses.MISSING else field.default
            member = self.member(hint, default, field.metadata.get("description") or notes.get(name))
            required = self._output or (member.required and field.default_factory is dataclasses.MISSING)
            members[name] = member._replace(required=required)
        return members

    def _class(self, kind: Any) -> Shape:
        record = self.record(self._members(kind))
        # A dataclass with no docstring is given its signature for one.
        if kind.__doc__ and not kind.__doc__.startswith(kind.__name__ + "("):
            record.schema["description"] = _docstring.parse(kind.__doc__).description

        def convert(value: Any) -> Any:
            try:
                return kind(**record.convert(value))
            except ValueError as error:
                raise MismatchError(f"is not a valid {kind.__name__}: {error}") from None

        return Shape(record.schema, convert)

    def _pydantic(self, hint: Any) -> Shape:
        import pydantic

        mode: Literal["serialization", "validation"] = "serialization" if self._output else "validation"
        try:
            adapter = pydantic.TypeAdapter(hint)
            for suffix in "", str(len(self._definitions)):
                schema = _with_bytes(adapter.json_schema(mode=mode, ref_template="#/$defs/{model}" + suffix))
                own = {name + suffix: definition for name, definition in schema.pop("$defs", {}).items()}
                if all(self._definitions.get(name, definition) == definition for name, definition in own.items()):
                    break
        except pydantic.PydanticUserError as error:
            raise NoFormError(f"{getattr(hint, '__name__', hint)} ({error.message.splitlines()[0]})") from None
        self._definitions.update(own)

        def convert(value: Any) -> Any:
            try:
                try:
                    text = dumps(value)
                except TypeError:  # it holds bytes
                    return adapter.validate_python(value)
                return adapter.validate_json(text)  # where a strict model takes text for a date
            except pydantic.ValidationError as error:
                first = error.errors()[0]
                mismatch = MismatchError(f"is not valid: {first['msg']}")
                mismatch.path = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in first["loc"])
                raise mismatch from None

        return Shape(schema, convert)


def _with_bytes(schema: Any) -> Any:
    """Puts our form of bytes in the place of pydantic's."""
    if isinstance(schema, list):
        return [_with_bytes(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    if schema.get("type") == "string" and schema.get("format") == "binary":
        return {**_BYTES, **{key: schema[key] for key in schema.keys() & {"description"}}}
    return {key: _with_bytes(item) for key, item in schema.items()}
