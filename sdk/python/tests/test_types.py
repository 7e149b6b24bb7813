"""Holds cellblock.types to the service's openapi.json."""

import inspect
import json
from typing import Any, Literal, get_args, get_origin, get_type_hints, is_typeddict

import pytest
from rig import CHECKOUT

from cellblock import AsyncCellblock, AsyncJail, AsyncSession, Decision, types
from cellblock._fields import camel

SCHEMAS = json.loads((CHECKOUT / "internal/app/server/openapi.json").read_text())["components"]["schemas"]
SCALARS = {str: "string", int: "integer", float: "number", bool: "boolean"}


def of_schema(schema):
    if "$ref" in schema:
        return of_schema(SCHEMAS[schema["$ref"].rpartition("/")[2]])
    if "enum" in schema:
        return set(schema["enum"])
    if "items" in schema:
        return [of_schema(schema["items"])]
    if "properties" in schema:
        required = schema.get("required", ())
        return {name: (name in required, of_schema(each)) for name, each in schema["properties"].items()}
    if isinstance(values := schema.get("additionalProperties"), dict | bool):
        return {"*": None if values is True else of_schema(values)}
    return schema.get("type")


def of_hint(hint):
    if get_origin(hint) is Literal:
        return set(get_args(hint))
    if get_origin(hint) is list:
        return [of_hint(get_args(hint)[0])]
    if is_typeddict(hint):
        hints = get_type_hints(hint)
        return {camel(name): (name in hint.__required_keys__, of_hint(each)) for name, each in hints.items()}
    if get_origin(hint) is dict:
        return {"*": of_hint(get_args(hint)[1])}
    return None if hint is Any else SCALARS[hint]


@pytest.mark.parametrize(
    "name",
    [
        "Limits",
        "Flow",
        "Frame",
        "Run",
        "RunSummary",
        "WaitingApproval",
        "Verdict",
        "JailLimits",
        "JailInfo",
        "ProcessInfo",
    ],
)
def test_a_type_and_all_that_it_holds(name):
    assert of_hint(getattr(types, name)) == of_schema(SCHEMAS[name])


def test_codes():
    assert of_hint(types.ErrorCode) == of_schema(SCHEMAS["Error"]["properties"]["code"])
    assert of_hint(types.FailureCode) == of_schema(SCHEMAS["Result"]["properties"]["error"]["properties"]["code"])
    assert of_hint(types.Lang) == of_schema(SCHEMAS["Cell"]["properties"]["lang"])


@pytest.mark.parametrize(
    ("schema", "function", "by_other_means"),
    [
        ("SmokeRequest", AsyncCellblock.smoke, set()),
        ("OpenRequest", AsyncCellblock.session, {"flows", "profile", "clock"}),
        ("ForkRequest", AsyncSession.fork, set()),
        ("CellRequest", AsyncCellblock.run, {"flows", "source"}),
        ("JailRequest", AsyncCellblock.jail, set()),
        ("ProcessRequest", AsyncJail.start, set()),
        ("ApprovalRequest", Decision, {"key"}),
    ],
)
def test_each_field_of_a_request_can_be_given(schema, function, by_other_means):
    assert SCHEMAS[schema]["properties"].keys() - map(camel, inspect.signature(function).parameters) == by_other_means
