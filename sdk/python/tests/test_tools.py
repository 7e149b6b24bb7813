import asyncio
import functools
import threading

import pytest
from rig import PATIENCE

from cellblock import ToolError, current_call, tool

CAUGHT = "try { await tools.f(%s) } catch (e) { return [e.name, e.code, e.message, e.hint] }"


def test_plain_async_and_bound_tools(cb):
    async def double(n: int):
        return 2 * n

    async def count(n: int):
        for each in range(n):
            yield each

    class Shop:
        rate = 3

        @tool(name="cost")
        def price(self, n: int):
            return n * self.rate

    code = "return await Promise.all([tools.double({n: 2}), tools.count({n: 2}), tools.cost({n: 2})])"
    assert cb.run(code, tools=[double, count, Shop().price]).value == [4, [0, 1], 6]
    assert cb.run("return await tools.a.b('x')", tools={"a.b": lambda text, /: text * 2}).value == "xx"


def test_plain_calls_overlap(cb):
    barrier = threading.Barrier(40, timeout=PATIENCE)
    result = cb.run(
        "return Promise.all(Array.from({length: 40}, () => tools.f()))", tools={"f": lambda: barrier.wait()}
    )
    assert sorted(result.value) == list(range(40))


def test_a_cell_goes_on_while_a_call_is_at_work(cb):
    released = asyncio.Event()

    async def slow():
        await released.wait()
        return "slow"

    async def release():
        released.set()

    code = """const slow = tools.slow();
        const winner = await Promise.race([slow, tools.fast()]);
        await tools.release();
        return [winner, await slow]"""
    assert cb.run(code, tools={"slow": slow, "fast": lambda: "fast", "release": release}).value == ["fast", "slow"]


def test_a_tool_that_is_not_concurrent_runs_on_the_callers_thread(cb):
    f = tool(lambda: str(threading.get_ident()), concurrent=False)
    assert cb.run("return Promise.all([tools.f(), tools.f()])", tools={"f": f}).value == [f(), f()]


@pytest.mark.parametrize(
    ("error", "code", "message"),
    [
        (KeyError("id"), "flow_failed", "KeyError: 'id'"),
        (SystemExit(3), "flow_failed", "SystemExit: 3"),
        (ValueError("half \ud800" + "x" * 100_000), "flow_failed", "ValueError: half"),
        (ToolError("No.", code="invalid_input"), "invalid_input", "No."),
    ],
    ids=["any", "exit", "long", "chosen"],
)
def test_an_exception_is_the_cells_tool_error(cb, error, code, message):
    def plain():
        raise error

    async def awaited():
        raise error

    for f in plain, awaited:
        caught = cb.run(CAUGHT % "", tools={"f": f}).value
        assert caught[:2] == ["ToolError", code]
        assert message in caught[2]


def holds_itself():
    loop = []
    loop.append(loop)
    return loop


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: {"rows": [object()]}, "result['rows'][0] is of type object"),
        (lambda: "x" * (17 << 20), "16 MiB"),
        (holds_itself, "holds itself"),
    ],
)
def test_a_result_that_cannot_cross_fails_only_its_call(cb, make, words):
    assert words in cb.run(CAUGHT % "", tools={"f": make}).value[2]


def test_a_call_that_times_out_is_cancelled(cb):
    cancelled = threading.Event()

    async def f():
        try:
            await asyncio.Event().wait()
        finally:
            cancelled.set()

    assert cb.run(CAUGHT % "", tools=[f], limits={"call_ms": 500}).value[1] == "timeout"
    assert cancelled.wait(PATIENCE)


def test_a_cell_cannot_replace_what_a_partial_has_bound(cb):
    f = functools.partial(lambda user, **rest: [user, rest], user="me")
    assert cb.run("return tools.f({a: 1})", tools={"f": f}).value == ["me", {"a": 1}]
    assert cb.run(CAUGHT % "{user: 'root'}", tools={"f": f}).value[1] == "invalid_input"


def test_marks_last_through_wrappers(cb):
    pay = tool(lambda user: "paid", approval=True)
    with pytest.raises(ValueError, match="needs approval"):
        cb.run("1", tools={"pay": functools.partial(pay, user="me")})


def test_a_tool_knows_its_call_and_may_run_a_cell(cb):
    def f(n: int):
        return [current_call().tool, current_call().input, cb.run(f"return {n} + 1").value]

    assert cb.run("return tools.f({n: 1})", tools=[f]).value == ["f", {"n": 1}, 2]
    with pytest.raises(LookupError):
        current_call()


def test_a_tool_cannot_wait_for_its_own_session(cb):
    with cb.session(tools={"f": lambda: s.run("1")}) as s:
        assert "can't use the session" in s.run("await tools.f()").error


@pytest.mark.parametrize(
    ("tools", "words"),
    [([lambda: 1], "has no name"), ([len, len], "Two tools"), ({"f": 1}, "names to functions"), (len, "is a list")],
)
def test_tools_that_are_given_wrongly(cb, tools, words):
    with pytest.raises((TypeError, ValueError), match=words):
        cb.run("1", tools=tools)
