import asyncio
import threading

import pytest
from rig import PATIENCE

from cellblock import AsyncCellblock, AsyncSession, Cellblock, Session, tool


def with_client(test):
    async def main():
        async with AsyncCellblock(pool=1) as cb:
            await asyncio.wait_for(test(cb), PATIENCE)

    return lambda: asyncio.run(main())


@pytest.mark.parametrize(("blocking", "awaited"), [(Cellblock, AsyncCellblock), (Session, AsyncSession)])
def test_the_faces_have_the_same_members(blocking, awaited):
    def public(kind):
        return {name for name in dir(kind) if not name.startswith("_")} - {"last"}

    assert public(blocking) == public(awaited)


@with_client
async def test_async_tools_share_the_loop_and_plain_ones_do_not_block_it(cb):
    loop, released = asyncio.get_running_loop(), threading.Event()

    async def release():
        released.set()
        return asyncio.get_running_loop() is loop

    tools = {"wait": lambda: released.wait(PATIENCE), "release": release}
    results = await asyncio.gather(cb.run("tools.wait()", tools=tools), cb.run("tools.release()", tools=tools))
    assert [result.value for result in results] == [True, True]


@with_client
async def test_cancelling_the_task_cancels_the_cell_and_its_tool(cb):
    begun, ended = asyncio.Event(), asyncio.Event()

    async def hang():
        begun.set()
        try:
            await asyncio.Event().wait()
        finally:
            ended.set()

    async with cb.session(tools=[hang]) as s:
        await s.run("let n = 1")
        task = asyncio.create_task(s.run("n = 2; await tools.hang()"))
        await begun.wait()
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        await ended.wait()
        assert (await s.run("n")).value == 1


@with_client
async def test_a_cancel_from_another_task(cb):
    prints = asyncio.Queue()
    s = await cb.session(on_print=prints.put)
    task = asyncio.create_task(s.run("console.log('begun'); await new Promise((done) => setTimeout(done, 50_000))"))
    assert await prints.get() == "begun\n"
    await s.cancel()
    assert (await task).error.type == "killed"


@with_client
async def test_durable_runs_approvals_and_files(cb):
    tools = {"pay": tool(lambda: b"receipt", approval=True)}
    async with cb.session(durable=True, tools=tools) as s:
        assert (await s.run("require('fs').writeFileSync('r', await tools.pay())")).pending
    async with cb.resume(s.id, tools=tools, on_approval=lambda _: True) as s:
        assert s.last.files == {"r": await s.read_file("r")} == {"r": b"receipt"}
        await s.delete()


def test_a_client_outlasts_an_event_loop():
    cb = AsyncCellblock(pool=0)
    assert [asyncio.run(cb.run(f"{n}")).value for n in range(3)] == [0, 1, 2]
    asyncio.run(cb.close())


def test_the_blocking_face_works_inside_a_loop(cb):
    async def one():
        return 1

    async def main():
        return cb.run("tools.one()", tools=[one]).value

    assert asyncio.run(main()) == 1
