import pytest
from rig import TOKEN, output, program

from cellblock import Cellblock, CellblockError, Decision, tool

pay = tool(lambda amount: f"paid {amount}", approval=True, name="pay")
PAYMENTS = """
const pay = (amount) => (console.log("paying"), tools.pay({amount}).catch((e) => e.code));
return [await pay(1), await pay(2)];
"""


def test_a_later_process_resumes_names_and_files(cb):
    """The daemon of `cb` is older than the run."""
    source = """
        from cellblock import Cellblock
        s = Cellblock(pool=0).session(durable=True, tools={"f": lambda: "old"}, files={"a": "text"})
        s.run("const got = await tools.f(); got")
        print(s.id)
    """
    with cb.resume(output(source), tools={"f": lambda: "new"}) as s:
        assert s.last.value == "old"
        assert s.run("[got, await tools.f(), require('fs').readFileSync('a', 'utf8')]").value == ["old", "new", "text"]
        assert s.id in [run["id"] for run in cb.runs()]
        s.delete()
    with pytest.raises(CellblockError, match="not_found"):
        cb.resume(s.id)


@pytest.mark.parametrize("idempotent", [False, True])
@pytest.mark.parametrize("shared", [False, True])
def test_a_program_that_is_killed_in_a_call_is_resumed(cb, service, shared, idempotent):
    where = {"url": service.url, "token": TOKEN} if shared else {"pool": 0}
    source = f"""
        from cellblock import Cellblock, tool
        def hang():
            print(s.id)
            input()
        tools = {{"first": lambda: 1, "hang": tool(hang, idempotent={idempotent})}}
        s = Cellblock(**{where}).session(durable=True, tools=tools)
        s.run("console.log('early'); return [await tools.first(), await tools.hang().catch((e) => e.message)]")
    """
    with program(source) as process:
        id = process.stdout.readline()
    calls = []
    tools = {"first": lambda: calls.append("first"), "hang": tool(lambda: calls.append("hang"), idempotent=idempotent)}
    with Cellblock(service.url, token=TOKEN) as remote:
        s = (remote if shared else cb).resume(id, tools=tools)
        first, second = s.last.value
        s.delete()
    assert (s.last.prints, first, calls) == ("early\n", 1, ["hang"] if idempotent else [])
    assert second is None if idempotent else "unknown" in second


def test_approvals_by_callback(cb):
    asked = []

    async def on_approval(call):
        asked.append((call.tool, call.input))
        return Decision(call.input["amount"] < 2, by="ops")

    with cb.session(tools=[pay], on_approval=on_approval) as s:
        prints = []
        assert s.run(PAYMENTS, on_print=prints.append).value == ["paid 1", "capability_refused"]
        assert "".join(prints) == s.last.prints == "paying\npaying\n"
    assert asked == [("pay", {"amount": 1}), ("pay", {"amount": 2})]
    assert s.id not in [run["id"] for run in cb.runs()]


@pytest.mark.parametrize("answer", ["no", None, 1])
def test_only_true_approves(cb, answer):
    calls = []
    with pytest.raises(TypeError, match="A decision is"):
        cb.run(
            "await tools.f()", tools={"f": tool(lambda: calls.append(1), approval=True)}, on_approval=lambda _: answer
        )
    assert calls == []


def test_a_session_goes_on_after_its_callback_raises(cb):
    calls = []
    f = tool(lambda: calls.append(1), approval=True)
    with cb.session(tools={"f": f}, on_approval=lambda _: 1 / 0) as s:
        with pytest.raises(ZeroDivisionError):
            s.run("await tools.f()")
        assert s.last.pending.tool == "f"
        assert s.decide(False).error.code == "capability_refused"
        assert (s.run("2").value, calls) == (2, [])


def test_a_parked_run_is_decided_by_a_later_client(tmp_path):
    with Cellblock(store=tmp_path, pool=0) as cb, cb.session(durable=True, tools=[pay]) as s:
        parked = s.run(PAYMENTS)
        assert (parked.ok, parked.error.type, parked.pending.input) == (False, "parked", {"amount": 1})
        with pytest.raises(CellblockError, match="conflict"):
            s.run("1")
    with Cellblock(store=tmp_path, pool=0) as cb, cb.resume(s.id, tools=[pay]) as s:
        assert s.last.pending == parked.pending
        assert s.decide(True, by="ops").pending.input == {"amount": 2}
        assert s.decide(False).value == ["paid 1", "capability_refused"]
        assert s.last.prints == "paying\npaying\n"
        with pytest.raises(CellblockError, match="No call is waiting"):
            s.decide(True)


def test_a_store_can_be_a_url(tmp_path, monkeypatch):
    nowhere = f"postgres://me:hunter2@/runs?host={tmp_path}"
    with Cellblock(store=nowhere, pool=0) as cb:
        assert cb.run("return 1").value == 1
    with pytest.raises(CellblockError, match="must look like postgres://") as refusal:
        Cellblock(store=nowhere.replace("postgres", "mysql", 1), pool=0).run("1")
    assert "hunter2" not in str(refusal.value)
    monkeypatch.setenv("CELLBLOCK_STORE", nowhere)
    with Cellblock(store=tmp_path, pool=0) as cb, cb.session(durable=True) as s:
        assert s.run("return 1").value == 1
    assert (tmp_path / "runs.db").exists()
