import io
import json
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timezone

import pytest
from rig import PATIENCE

from cellblock import Cellblock, CellblockError, ToolError, tool


def test_the_first_things_that_a_user_writes():
    def add(a: int, b: int) -> int: return a + b  # fmt: skip

    with Cellblock() as cb:
        r = cb.run("return await tools.add({a: 1, b: 2})", tools={"add": add})
        assert (r.ok, r.value, r.prints, r.error, r.files) == (True, 3, "", None, {})
        with cb.session(tools={"add": add}) as s:
            s.run("const n = 1")
            assert s.run("return n").value == 1
    with pytest.raises(CellblockError, match="closed"):
        cb.run("1")


def test_options_reach_the_cell(cb):
    now = datetime(2030, 1, 2, tzinfo=timezone.utc)
    assert cb.run("[ctx.input, new Date()]", input={"a": b"\1"}, now=now).value == [
        {"a": b"\1"},
        "2030-01-02T00:00:00.000Z",
    ]
    first, same, other = (cb.run("Math.random()", seed=seed).value for seed in (0, 0, 1))
    assert first == same != other
    assert cb.run("Here:\n```ts\nreturn 1 as number\n```\nDone.", markdown=True).value == 1
    assert "sum.ts" in cb.run("null!.x", lang="ts", name="sum.ts").frame["outcome"]["stack"]


def test_an_error_reads_well_and_goes_into_a_message(cb):
    def price():
        raise ToolError("Sold out.", hint="Try tea.")

    result = cb.run("console.log('so far');\nawait tools.price();", tools=[price])
    error = result.error
    assert error.splitlines() == [
        "ToolError (flow_failed): Sold out.",
        "  at line 2: await tools.price();",
        '  with {"flow":"price"}',
        "Hint: Try tea.",
    ]
    assert (result.ok, error.type, error.name, error.line, error.hint) == (False, "raised", "ToolError", 2, "Try tea.")
    assert str(result) == "so far\n" + error
    assert json.loads(json.dumps({"content": error})) == {"content": str(error)}
    assert pickle.loads(pickle.dumps(result)).error.code == "flow_failed"


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("const a = 1;\r\nlet = = 2", "at line 2: let = = 2"),
        ("throw new Error('outer', {cause: new TypeError('inner')})", "caused by TypeError: inner"),
        ("throw 'text'", "text"),
        (" " * 5000 + "null.x;" + "0;" * 5000, "null.x"),
        ("for (;;);", "steps"),
    ],
    ids=["syntax", "cause", "not an error", "long line", "limit"],
)
def test_each_kind_of_failure_is_a_result(cb, code, words):
    error = cb.run(code, limits={"steps": 100}).error
    assert words in error
    assert len(error) < 500


def test_a_result_as_text(cb):
    assert str(cb.run("console.log(1); return {a: 'é', b: Buffer.alloc(3)}")) == '1\n{"a":"é","b":"<3 bytes>"}'
    assert str(cb.run("return 'x'.repeat(1e5)")).endswith("x… (68002 more characters)")
    assert str(cb.run("const a = 1")) == "The cell ended with no value, and printed nothing."


def test_limits_are_given_in_code():
    code = "await tools.f(); await tools.f(); return 'done'"
    with Cellblock(limits={"calls": 1}, tools={"f": lambda: 1}, pool=0) as cb:
        assert "calls" in cb.run(code).error
        assert cb.run(code, limits={"calls": 5000, "time_ms": 3_600_000}).value == "done"
        with cb.session() as s:
            assert s.run(code, limits={"calls": 2}).ok
            assert not s.run(code).ok
        with pytest.raises(ValueError, match="no limit 'timeout'"):
            cb.run(code, limits={"timeout": 1})


def test_files_and_bytes(cb, tmp_path):
    every = bytes(range(256)) * 1000
    (tmp_path / "p").write_bytes(b"\xef\xbb\xbfa\r\n")
    files = {"a b/é?#%.bin": every, "text": "é", "path": tmp_path / "p", "open": io.BytesIO(b"")}
    code = "const fs = require('fs'); for (const name of ctx.input) fs.copyFileSync(name, name + '.2')"
    assert cb.run(code, files=files, input=list(files)).files == {
        "a b/é?#%.bin.2": every,
        "text.2": "é".encode(),
        "path.2": b"\xef\xbb\xbfa\r\n",
        "open.2": b"",
    }


def test_a_sessions_files(cb):
    with cb.session(files={"a": "1"}) as s:
        s.write_file("b", b"22")
        assert s.run("require('fs').appendFileSync('a', '!')").files == {"a": b"1!"}
        assert s.list_files() == [{"path": "a", "bytes": 2}, {"path": "b", "bytes": 2}]
        assert s.read_file("b") == b"22"
        with pytest.raises(CellblockError, match="not_found"):
            s.read_file("c")
        with pytest.raises(CellblockError, match="invalid_request"):
            s.write_file("../../cells", "x")


def test_a_file_over_the_limit_is_refused(cb):
    with pytest.raises(CellblockError, match="too_large"):
        cb.run("1", files={"big": bytes(8 << 20)}, limits={"file_bytes": 1000})


def test_a_cell_may_bring_tools_and_input(cb):
    with cb.session(tools={"a": lambda: "a"}, input=1) as s:
        assert s.run("[await tools.a(), await tools.b(), ctx.input]", tools={"b": lambda: "b"}, input=2).value == [
            "a",
            "b",
            2,
        ]
        assert s.run("await tools.b()").error.code == "unknown_flow"
    assert s.id not in [run["id"] for run in cb.runs()]


def test_prints_come_while_the_cell_runs_and_it_can_be_cancelled(cb):
    printed = threading.Event()
    with cb.session(limits={"time_ms": 600_000, "total_ms": 600_000}) as s, ThreadPoolExecutor() as pool:
        s.run("let n = 1")
        endless = pool.submit(s.run, "n = 2; console.log('begun'); for (;;);", on_print=lambda _: printed.set())
        assert printed.wait(PATIENCE)
        s.cancel()
        assert (endless.result().error.type, endless.result().prints) == ("killed", "begun\n")
        assert "undone" in endless.result().error
        assert s.run("n").value == 1


@pytest.mark.parametrize("where", ["on_print", "tool"])
def test_an_interrupt_cancels_the_cell(cb, where):
    def interrupt(*_):
        raise KeyboardInterrupt

    with cb.session(tools={"f": tool(interrupt, concurrent=False)}) as s:
        s.run("let n = 1")
        with pytest.raises(KeyboardInterrupt):
            s.run("n = 2; console.log(n); await tools.f()", on_print=interrupt if where == "on_print" else None)
        assert s.run("n").value == 1


def test_threads_share_a_client_and_take_turns_in_a_session(cb):
    with ThreadPoolExecutor(8) as pool, cb.session(tools={"f": lambda n: n}) as s:
        alone = pool.map(lambda n: cb.run("tools.f({n: ctx.input})", input=n, tools={"f": lambda n: n}), range(16))
        assert [result.value for result in alone] == list(range(16))
        s.run("let n = 0")
        assert sorted(result.value for result in pool.map(s.run, ["tools.f({n: n++})"] * 16)) == list(range(16))


def test_smoke_renders(cb):
    verdict = cb.smoke("export default ({name}) => <b>{name}</b>", props={"name": "tea"}, markup=True)
    assert verdict["status"] == "ok"
    assert "<b>tea</b>" in verdict["markup"]
    verdict = cb.smoke("export default () => <b>{missing.x}</b>", fail_on=["blank-page"])
    assert (verdict["status"], verdict["phase"]) == ("failed", "render")


def test_prints_past_their_limit_keep_both_ends_and_are_streamed_once(cb):
    streamed = []
    code = "for (let n = 0; n < 500; n++) console.log(n)"
    prints = cb.run(code, limits={"print_bytes": 1000}, on_print=streamed.append).prints
    assert (prints[:4], prints[-4:], "omitted" in prints) == ("0\n1\n", "499\n", True)
    assert "".join(streamed).split() == [str(n) for n in range(500)]
