import asyncio
import json
from types import SimpleNamespace

import pytest

from cellblock import AsyncCellblock, anthropic_tool, openai_chat_tool, openai_responses_tool


def double(n: int) -> int:
    """Doubles a number."""
    return 2 * n


CODE = {"code": "console.log('hi'); return await tools.double({n: 2})"}


def test_openai_chat(cb):
    tool = openai_chat_tool(cb, tools=[double])
    function = json.loads(json.dumps(tool.definition))["function"]
    assert (tool.definition["type"], function["name"], function["strict"]) == ("function", "run_code", True)
    assert (function["parameters"]["required"], function["parameters"]["additionalProperties"]) == (["code"], False)
    assert "Doubles a number." in function["description"]
    call = SimpleNamespace(id="c1", function=SimpleNamespace(name="run_code", arguments=json.dumps(CODE)))
    assert tool.handle(call) == {"role": "tool", "tool_call_id": "c1", "content": "hi\n4"}


def test_openai_responses_with_asyncio():
    results = []

    async def main():
        async with AsyncCellblock(pool=0, tools=[double]) as cb:
            tool = await openai_responses_tool(cb, name="js", on_result=results.append)
            assert tool.definition.keys() == {"type", "name", "description", "parameters", "strict"}
            return await tool.handle(
                {"type": "function_call", "id": "f1", "call_id": "c1", "name": "js", "arguments": json.dumps(CODE)}
            )

    assert asyncio.run(main()) == {"type": "function_call_output", "call_id": "c1", "output": "hi\n4"}
    assert [result.value for result in results] == [4]


def test_anthropic_in_a_session(cb):
    with cb.session() as s:
        tool = anthropic_tool(s, tools=[double], description="Mine.")
        assert tool.definition.keys() == {"name", "description", "input_schema"}
        assert tool.definition["description"].startswith("Mine.\n\n```ts\n")

        def use(code):
            return tool.handle({"type": "tool_use", "id": "t1", "name": "run_code", "input": {"code": code}})

        use("const n = await tools.double({n: 2})")
        assert use("n") == {"type": "tool_result", "tool_use_id": "t1", "content": "4", "is_error": False}
        failed = use("n.a.b")
        assert failed["is_error"]
        assert failed["content"].startswith("TypeError: ")


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [("double", "{}", 'no tool "double"'), ("run_code", '{"code": "1', "not JSON"), ("run_code", "[]", "must be")],
)
def test_a_malformed_call_gets_a_reply(cb, name, arguments, words):
    assert (
        words
        in openai_chat_tool(cb).handle({"id": "c1", "function": {"name": name, "arguments": arguments}})["content"]
    )


def test_the_programmers_mistakes_are_exceptions(cb):
    with pytest.raises(TypeError, match="not the whole message"):
        anthropic_tool(cb).handle({"role": "assistant", "content": []})
    with pytest.raises(TypeError, match="no option 'limit'"):
        anthropic_tool(cb, limit={})
