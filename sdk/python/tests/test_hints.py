from __future__ import annotations

import contextlib
import enum
import socket
import sqlite3
from array import array
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Generic, Literal, NamedTuple, NewType, TypedDict, TypeVar
from uuid import UUID

import pytest
from pydantic import AnyUrl, BaseModel, Field, field_validator

from cellblock import tool


class Colour(enum.Enum):
    RED = "red"


@dataclass
class Tree:
    name: str
    children: list[Tree] = field(default_factory=list)


T = TypeVar("T")


@dataclass
class Box(Generic[T]):
    item: T


class Point(NamedTuple):
    x: int
    y: int = 0


class Row(TypedDict):
    day: date


class Line(BaseModel):
    sku: str
    count: int = Field(1, gt=0, description="How many.")

    @field_validator("sku")
    @classmethod
    def upper(cls, sku):
        if not sku.isupper():
            raise ValueError("a SKU is in capitals")
        return sku


class Order(BaseModel):
    lines: list[Line]
    due: date | None = None
    scan: bytes = b""


def taking(hint, got):
    def f(value):
        got.append(value)
        return value

    f.__annotations__ = {"value": hint, "return": hint}
    return f


@pytest.mark.parametrize(
    ("hint", "given", "expected"),
    [
        (int, "3", 3),
        (int, "2n ** 70n", 2**70),
        (float, "3", 3.0),
        (float | int, "3", 3),
        (str | None, "null", None),
        (str, "'é😀\\0'", "é😀\0"),
        (Any, "{a: [1]}", {"a": [1]}),
        (bytes, "new Uint8Array([0, 255])", b"\0\xff"),
        (Literal["a", 1], "1", 1),
        (Colour, "'red'", Colour.RED),
        (datetime, "new Date(1500)", datetime(1970, 1, 1, 0, 0, 1, 500_000, timezone.utc)),
        (timedelta, "90", timedelta(seconds=90)),
        (Decimal, "0.1", Decimal("0.1")),
        (UUID, f"'{UUID(int=1)}'", UUID(int=1)),
        (Path, "'a/b'", Path("a/b")),
        (set[int], "[1, 1]", {1}),
        (tuple[int, str], "[1, 'a']", (1, "a")),
        (dict[int, Colour], "{1: 'red'}", {1: Colour.RED}),
        (Box[Colour], "{item: 'red'}", Box(Colour.RED)),
        (NewType("Id", int), "1", 1),
        (Point, "[1]", Point(1, 0)),
        (Row, "{day: '2030-01-31'}", {"day": date(2030, 1, 31)}),
        (Tree, "{name: 'a', children: [{name: 'b'}]}", Tree("a", [Tree("b")])),
        (list[Line], "[{sku: 'A'}]", [Line(sku="A")]),
        (
            Order,
            "{lines: [], due: '2030-01-31', scan: Buffer.from([255])}",
            Order(lines=[], due="2030-01-31", scan=b"\xff"),
        ),
    ],
)
def test_a_value_arrives_as_its_hinted_type_and_can_go_back(cb, hint, given, expected):
    got = []
    result = cb.run(f"await tools.f({{value: await tools.f({{value: {given}}})}})", tools=[taking(hint, got)])
    assert result.error is None
    assert [(type(value), value) for value in got] == [(type(expected), expected)] * 2


@pytest.mark.parametrize(
    ("hint", "given", "words"),
    [
        (int, "'3'", "input.value"),
        (int, "1.5", "input.value"),
        (int, "undefined", "value"),
        (int, "1, other: 2", "other"),
        (Colour, "'blue'", "red"),
        (list[date], "['soon']", "input.value[0] must be a date"),
        (Annotated[int, Field(le=5)], "6", "5"),
        (Order, "{lines: [{sku: 'A', count: 0}]}", "input.value.lines[0].count"),
        (Order, "{lines: [{sku: 'a'}]}", "a SKU is in capitals"),
    ],
)
def test_wrong_input_never_reaches_the_function(cb, hint, given, words):
    got = []
    error = cb.run(f"await tools.f({{value: {given}}})", tools=[taking(hint, got)]).error
    assert (error.code, got) == ("invalid_input", [])
    assert words in error.message


@pytest.mark.parametrize(
    "docstring",
    [
        "Finds it.\n\nArgs:\n    city (str): The city's\n        name.\n    days: How long.",
        "Finds it.\n\nParameters\n----------\ncity : str\n    The city's\n    name.\ndays : int\n    How long.",
        "Finds it.\n\n:param str city: The city's\n    name.\n:param days: How long.\n:type days: int",
    ],
    ids=["Google", "NumPy", "reST"],
)
def test_a_schema_comes_from_hints_and_the_docstring(docstring):
    def find(city: str, days: int = 1) -> list[str]: ...

    find.__doc__ = docstring
    flow = tool(find).flow()
    assert (flow["description"], flow["output"]) == ("Finds it.", {"type": "array", "items": {"type": "string"}})
    assert flow["input"]["required"] == ["city"]
    assert flow["input"]["properties"] == {
        "city": {"type": "string", "description": "The city's name."},
        "days": {"type": "integer", "description": "How long.", "default": 1},
    }


def test_declarations_have_the_types_and_the_descriptions(cb):
    class Receipt(BaseModel):
        total: float

    def place(order: Order, /) -> Receipt:
        """Places an order."""

    text = cb.declarations([place])
    for words in "place(", "Places an order.", "sku: string", "count?: number", "How many.", "total: number":
        assert words in text


def test_a_parameter_with_no_json_form_needs_a_default(cb):
    def needs(link: socket.socket): ...

    def has(link: socket.socket | None = None):
        return link is None

    with pytest.raises(TypeError, match=r"'link'.*no JSON form"):
        cb.run("1", tools=[needs])
    assert cb.run("return tools.has()", tools=[has]).value is True


def test_pydantics_field_as_a_default(cb):
    def f(name: str = Field(min_length=2, pattern="^t"), tags: list[str] = Field(default_factory=list)):  # noqa: B008
        return [name, tags]

    assert cb.run("tools.f({name: 'tea'})", tools=[f]).value == ["tea", []]
    for given in "{}", "{name: 't'}", "{name: 'jam'}":
        assert cb.run(f"tools.f({given})", tools=[f]).error.code == "invalid_input"


def test_a_hint_that_cannot_be_read_takes_any_json(cb):
    def f(value: OnlyForTypeCheckers):  # noqa: F821
        return value

    with pytest.warns(UserWarning, match="'value'.*plain JSON"):
        assert cb.run("tools.f({value: [1]})", tools=[f]).value == [1]


def test_results_of_other_types(cb):
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        database.row_factory = sqlite3.Row
        row = database.execute("select 1 as a").fetchone()
    values = [row, array("i", [1]), range(2), {"a": 1}.keys(), float("nan"), {None: 1}, AnyUrl("a://b")]
    assert cb.run("ctx.input", input=values).value == [{"a": 1}, [1], [0, 1], ["a"], None, {"null": 1}, "a://b"]
    with pytest.raises(TypeError, match="two keys"):
        cb.run("1", input={1: 1, "1": 2})


def test_an_integer_past_pythons_limit_on_digits(cb):
    assert cb.run("return -(10n ** 5000n)").value == -(10**5000)
