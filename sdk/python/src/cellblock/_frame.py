"""Sees one frame through: carries out its calls, asks for its approvals, and passes on its prints.

One request at a time watches the run, and only its answers are acted on. While tools are at
work it names their calls as `working`, and results that are ready meanwhile are posted beside it.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable

from ._errors import CellblockError
from ._prints import Prints
from ._runtime import Job
from ._service import Request, Service, post
from ._tools import AnyTool, Call, Decision, OnApproval, OnPrint, carry_out, failure
from ._values import MAX_BYTES, dumps
from .types import FlowCall, Frame, Run

_MAX_RESULTS = 256
# Most tools are done by then, and their results then need no second request.
_QUICK_SECONDS = 0.002


def decide(path: str, key: str, decision: bool | Decision) -> Request:
    if isinstance(decision, bool):
        decision = Decision(decision)
    # Anything else might be true by accident, as "no" is.
    if not isinstance(decision, Decision) or not isinstance(decision.approve, bool):
        raise TypeError(f"A decision is True, False or a Decision of one, not {decision!r}.")
    return post(path + "/approval", {"key": key, **decision._asdict()}, waits=True)


class FrameDriver:
    def __init__(
        self,
        service: Service,
        path: str,
        stored: bool,
        tools: dict[str, AnyTool],
        on_print: OnPrint | None,
        on_approval: OnApproval | None,
        prints: Prints,
    ) -> None:
        # Set if the frame may have been replayed unseen, so that only the run's record has all its prints.
        self.missed_prints = False
        # The frame, while it waits for a decision.
        self.parked: Frame | None = None
        self._service = service
        self._runtime = service.runtime
        self._path = path
        self._stored = stored
        self._tools = tools
        self._on_print = on_print
        self._on_approval = on_approval
        self._prints = prints
        # Each item is what a job leaves for the caller's thread to do.
        self._inbox = self._runtime.inbox()
        # The request that began the frame, while a repeat of it would bring all the prints.
        self._cell: Request | None = None
        self._run: Run | None = None
        self._over = False
        self._watcher: Job | None = None
        self._poster: Job | None = None
        self._decisions: dict[str, Request] = {}
        # By the call's key: every call that was begun, with its index; those at work; results to
        # post; and posted ones, which a service that restarts may have lost.
        self._begun: dict[str, int] = {}
        self._at_work: dict[str, Job] = {}
        self._ready: dict[str, bytes] = {}
        self._posted: dict[str, bytes] = {}

    def distrust(self, calls: list[FlowCall]) -> None:
        """Fails those of the calls that another process may have carried out, unless a repeat is harmless."""
        for call in calls:
            tool = self._tools.get(call["flow"])
            if tool and not tool.idempotent:
                self._begun[call["key"]] = call["index"]
                self._ready[call["key"]] = failure(
                    call["key"],
                    "The program that hosts this tool ended while the call waited, so its effect is unknown.",
                    hint="Check whether it took effect before you call it again.",
                )

    async def drive(self, first: Request | Run) -> Run:
        """Gives the run once it is idle, or waits for an approval that nobody here can give."""
        try:
            if isinstance(first, Request):
                self._cell = first if first.path.endswith("/cells") else None
                await self._watch(first, {})
            else:
                self._prints.in_step = False
                await self._see(first)
            while True:
                while not self._inbox.empty():
                    await self._take_event()
                if self._watcher:
                    if self._ready and not self._poster:
                        self._poster = self._runtime.spawn(self._report(self._post_beside(self._batch())))
                    await self._take_event()
                elif ended := await self._move():
                    return ended
        finally:
            self._over = True
            for job in (self._watcher, self._poster, *self._at_work.values()):
                if job:
                    job.cancel()

    async def _move(self) -> Run | None:
        run = self._run
        assert run is not None
        if run["state"] in ("idle", "approval"):
            if "frame" not in run:
                return run
            frame = run["frame"].copy()
            frame["prints"] = await self._all_prints(run)
            self.parked = frame if run["state"] == "approval" else None
            await self._show(self._prints.rest(frame["prints"]))
            if not self.parked or not self._on_approval:
                return {**run, "frame": frame}
            call = frame["outcome"]["call"]
            if call["key"] not in self._decisions:
                self._decisions[call["key"]] = await self._ask(call, self._on_approval)
                self._prints.next_stretch(frame["prints"])
            self._cell = self.parked = None
            await self._watch(self._decisions[call["key"]], {})
        elif run["state"] == "interrupted" and (self._at_work or self._poster):
            await self._take_event()  # a wait would have the frame go on without their results
        elif self._ready:
            batch = self._batch()
            await self._watch(self._results(batch, self._working(batch)), batch)
        elif not (self._at_work and await self._take_event(_QUICK_SECONDS)):
            await self._watch(self._wait(), {})
        return None

    async def _all_prints(self, run: Run) -> str:
        frame = run["frame"]
        if run["state"] == "approval":
            decided = frame["outcome"]["call"]["key"] in self._decisions  # and the decision was lost
            return self._prints.earlier + ("" if decided else frame["prints"])
        if not (self._stored and self.missed_prints):
            return self._prints.earlier + frame["prints"]
        record = await self._service.send(Request("GET", self._path + "/frames"))
        return str(record["frames"][frame["frame"]].get("prints", ""))

    async def _ask(self, call: FlowCall, on_approval: OnApproval) -> Request:
        decision = await self._runtime.offload(lambda: on_approval(Call.of(call)))
        if isinstance(decision, Awaitable):
            decision = await self._runtime.resolve(decision)
        return decide(self._path, call["key"], decision)

    async def _take_event(self, timeout: float | None = None) -> bool:
        event = await self._inbox.get(timeout)
        if event is not None:
            await event()
        return event is not None

    async def _report(self, work: Awaitable[Callable[[], Awaitable[None]]]) -> None:
        try:
            self._inbox.put(await work)
        except Exception as error:

            async def fail(error: Exception = error) -> None:
                raise error

            self._inbox.put(fail)

    def _working(self, answered: dict[str, bytes]) -> list[str]:
        calls = self._run["calls"] if self._run else []
        return [call["key"] for call in calls if call["key"] not in answered and call["key"] not in self._ready]

    def _wait(self) -> Request:
        if self._on_print and not self._prints.in_step and self._cell:
            return self._cell
        return post(self._path + "/wait", {"working": self._working({})}, waits=True)

    def _batch(self) -> dict[str, bytes]:
        batch: dict[str, bytes] = {}
        size = 0
        for key in list(self._ready)[:_MAX_RESULTS]:
            size += len(self._ready[key])
            if batch and size > MAX_BYTES:
                break
            batch[key] = self._ready.pop(key)
        if self._stored:
            self._posted.update(batch)
        return batch

    def _results(self, batch: dict[str, bytes], working: list[str]) -> Request:
        body = b'{"results":[%b],"working":%b}' % (b",".join(batch.values()), dumps(working))
        return Request("POST", self._path + "/results", body, waits=True)

    async def _watch(self, request: Request, batch: dict[str, bytes]) -> None:
        if not self._at_work and not self._ready:
            await self._see(await self._exchange(self._streaming(request, self._show), batch))
            return

        async def forward(text: str) -> None:
            self._inbox.put(lambda: self._show(text))

        async def watch() -> Callable[[], Awaitable[None]]:
            run = await self._exchange(self._streaming(request, forward), batch)
            return lambda: self._see(run)

        self._watcher = self._runtime.spawn(self._report(watch()))

    def _streaming(self, request: Request, show: Callable[[str], Awaitable[None]]) -> Request:
        if request is self._cell:
            self._prints.restart()
        if not self._on_print or not self._prints.in_step:
            return request
        return request._replace(on_print=lambda text: show(self._prints.streamed(text)))

    async def _post_beside(self, batch: dict[str, bytes]) -> Callable[[], Awaitable[None]]:
        # With nothing working, the answer comes at once unless no call is left to answer.
        await self._exchange(self._results(batch, []), batch, watches=False)

        async def posted() -> None:
            self._poster = None

        return posted

    async def _exchange(self, request: Request, batch: dict[str, bytes], *, watches: bool = True) -> Run:
        look = Request("GET", self._path)

        def again(lost: Request) -> Request:
            if self._over:
                raise CellblockError("closed", "The frame was given up.")
            self.missed_prints = True
            if not watches:
                return lost
            if self._run is None and self._cell:
                self._prints.restart()
                return lost
            self._prints.in_step = False
            # After a restart, a wait would have the frame go on without the results that are here.
            return lost._replace(on_print=None) if batch or lost.path.endswith("/approval") else look

        try:
            run: Run = await self._service.send(request, again=again)
        except CellblockError as error:
            if error.code == "conflict" and (batch or (self._run and request.path.endswith("/approval"))):
                # An earlier try was taken, or the call has timed out.
                run = await self._service.send(look)
                if not batch and self._run and run.get("frame") == self._run.get("frame"):
                    raise
            elif batch and error.status in (400, 413, 429) and not request.key:
                run = await self._post_singly(batch, error)
            else:
                raise
        return run

    async def _post_singly(self, batch: dict[str, bytes], refusal: CellblockError) -> Run:
        """Makes a result that the service won't take that call's failure, and no other's."""
        if len(batch) == 1:
            (key,) = batch
            batch = {key: failure(key, f"The tool ran, but its result was refused: {refusal.message}")}
            return await self._exchange(self._results(batch, [])._replace(key=key), batch, watches=False)
        for key, result in batch.items():
            run = await self._exchange(self._results({key: result}, []), {key: result}, watches=False)
        return run

    async def _see(self, run: Run) -> None:
        before, self._run, self._watcher = self._run, run, None
        if run["state"] == "interrupted":
            self._cell, self._prints.in_step, self.missed_prints = None, False, True
            if not before or before["state"] != "interrupted":
                self._ready.update(self._posted)
            return
        waiting = {call["key"]: call for call in run["calls"]}
        if run["state"] != "running" or not self._stored:  # a frame that is being replayed lists none
            for key in self._at_work.keys() - waiting.keys():
                self._at_work.pop(key).cancel()
        if waiting:
            earliest = min(call["index"] for call in run["calls"])
            self._posted = {key: result for key, result in self._posted.items() if self._begun[key] >= earliest}
        for key, call in waiting.items():
            if key in self._posted and not self._poster:
                self._ready[key] = self._posted[key]
            elif key not in self._begun:
                await self._begin(call)

    async def _begin(self, call: FlowCall) -> None:
        key, tool = call["key"], self._tools.get(call["flow"])
        self._begun[key] = call["index"]
        if tool is None:
            self._ready[key] = failure(key, f"The program that resumed this run has no tool {call['flow']!r}.")
        elif self._runtime.blocks and not tool.concurrent:
            self._ready[key] = await carry_out(self._runtime, tool, call, self._path)
        else:
            self._at_work[key] = self._runtime.spawn(self._work(tool, call))

    async def _work(self, tool: AnyTool, call: FlowCall) -> None:
        key = call["key"]

        async def done() -> None:
            if self._at_work.pop(key, None):
                self._ready[key] = result

        try:
            result = await carry_out(self._runtime, tool, call, self._path)
        except BaseException as error:  # cancelled, perhaps by the tool's own doing
            result = failure(key, type(error).__name__)
        self._inbox.put(done)

    async def _show(self, text: str) -> None:
        if text and self._on_print:
            await self._service.notify(self._on_print, text)
