import asyncio

import pytest

from cellblock import AsyncCellblock, CellblockError, tool


@pytest.mark.parametrize("durable", [False, True])
def test_a_fork_has_the_names_files_and_tools_and_outlives_its_parent(cb, durable):
    calls = []
    group = f"a&b é {durable}"
    tools = {"load": lambda: calls.append(1) or [1, 2]}
    parent = cb.session(durable=durable, tools=tools, files={"a": "text"}, metadata={"group": group})
    parent.run("const rows = await tools.load()")
    with parent.fork(metadata={"plan": "a"}) as a, parent.fork() as b:
        parent.delete()
        assert a.run("rows.push(...await tools.load()); return rows").value == [1, 2, 1, 2]
        assert (b.run("return rows").value, b.read_file("a"), len(calls)) == ([1, 2], b"text", 2)
        assert [run["id"] for run in cb.runs(metadata={"group": group, "plan": "a"})] == [a.id]
    assert len(cb.runs(metadata={"group": group})) == (2 if durable else 0)
    a.delete()
    b.delete()


def test_a_parked_run_is_listed_and_not_forked(cb):
    pay = tool(lambda amount: amount, approval=True, name="pay")
    s = cb.session(durable=True, tools=[pay], metadata={"order": "7"})
    pending = s.run("await tools.pay({amount: 3})").pending
    assert [(each["run"], each["call"]["key"]) for each in cb.approvals(metadata={"order": "7"})] == [
        (s.id, pending.key)
    ]
    with pytest.raises(CellblockError, match="only an idle run"):
        s.fork()
    s.delete()


def test_forks_run_side_by_side():
    async def main():
        async with AsyncCellblock(pool=0) as cb, cb.session() as s:
            await s.run("let n = 1")

            async def attempt(step):
                async with s.fork() as fork:
                    return (await fork.run(f"return n += {step}")).value

            return await asyncio.gather(*map(attempt, range(3)))

    assert asyncio.run(main()) == [1, 2, 3]
