"""A run that takes one cell after another."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Generator, Mapping
from typing import Any

from . import _fields
from ._errors import CellblockError
from ._frame import FrameDriver, decide
from ._prints import Prints
from ._results import Result
from ._service import BRIEF_SECONDS, Request, Service, post
from ._tools import AnyTool, Decision, OnApproval, OnPrint, Tools, calls_under_way, catalog, flows
from ._values import plain
from .types import File, Lang, Limits, Run


async def declarations(service: Service, tools: dict[str, AnyTool]) -> str:
    text: bytes = await service.send(post("/v1/declarations", {"flows": flows(tools), "profile": "standard"}, raw=True))
    return text.decode()


class AsyncSession:
    """One realm, whose top-level names last from cell to cell. Await it, or use it with `async with`.

    Attributes:
        last: The result of the latest cell. After `resume`, that is the one that it finished or found.
    """

    def __init__(
        self,
        service: Service,
        opening: dict[str, Any] | str,
        tools: dict[str, AnyTool],
        on_print: OnPrint | None,
        on_approval: OnApproval | None,
        files: Mapping[str, _fields.Content] | None = None,
        parent: AsyncSession | None = None,
    ) -> None:
        """`opening` is the fields of a new run or of a fork of `parent`, or the id of a run to resume."""
        self.last: Result | None = None
        self._service = service
        self._opening = opening
        self._tools = self._frame_tools = tools
        self._on_print = on_print
        self._on_approval = on_approval
        self._files = files
        self._id: str | None = None
        self._path = ""
        # It outlives this session; and it is in the store, as it must also be for an approval.
        self._kept: bool = isinstance(opening, str) or bool(opening.get("durable"))
        self._stored: bool = self._kept or on_approval is not None
        self._parent = parent
        # A resumed run has the flows that it was stored with, and the tools may have changed since.
        self._sends_flows: bool = parent._sends_flows if parent else isinstance(opening, str)
        self._closed = False
        self._abandoned = False
        self._source: str | None = None
        self._turn = service.runtime.lock()
        self._process = os.getpid()

    @property
    def id(self) -> str:
        """What `resume` needs."""
        if self._id is None:
            raise RuntimeError("The session is not open yet. Await it, or use it with `async with`.")
        return self._id

    async def _open(self) -> AsyncSession:
        async with self._my_turn():
            await self._ensure_open()
        return self

    async def _ensure_open(self) -> None:
        if self._id is not None:
            return
        if isinstance(self._opening, str):
            await self._resume(self._opening)
            return
        if parent := self._parent:
            async with parent._my_turn():
                await parent._prepare()
                run: Run = await self._service.send(post(parent._path + "/fork", self._opening))
            self._stored, self._kept = run["durable"], parent._kept and run["durable"]
            self.last, self._parent = parent.last, None
        else:
            self._check_approvals(self._tools)
            fields = {**self._opening, "profile": "standard", "durable": self._stored, "flows": flows(self._tools)}
            run = await self._service.send(post("/v1/runs", fields))
        self._id, self._path = run["id"], "/v1/runs/" + _fields.segment(run["id"])
        if not self._kept and (self._stored or self._service.shared):
            self._service.leftovers.add(self._path)
        try:
            await self._write(self._files)
        except BaseException:
            self._closed = True
            self._service.runtime.spawn(self._service.discard(self._path))
            raise

    async def _resume(self, id: str) -> None:
        self._path = "/v1/runs/" + _fields.segment(id)
        run: Run = await self._service.send(Request("GET", self._path))
        self._id, self._stored = id, run["durable"]
        driver = self._driver(Prints(run["frame"]["prints"] if "frame" in run else ""))
        driver.missed_prints = run["state"] != "idle"
        if self._service.shared:  # the own daemon has shown its calls to no other process
            driver.distrust(run["calls"])
        await self._drive(driver, run)

    def _check_approvals(self, tools: dict[str, AnyTool]) -> None:
        for name, tool in tools.items():
            if tool.approval and not self._stored:
                raise ValueError(
                    f"The tool {name!r} needs approval, for which the run must be stored. "
                    "Open it with on_approval, or as a durable session."
                )

    def _check(self) -> None:
        if self._closed:
            raise CellblockError("closed", "The session is closed.")
        if self._process != os.getpid():
            raise RuntimeError("The session belongs to the process that this one was forked from. Open another.")

    def _my_turn(self) -> contextlib.AbstractAsyncContextManager[Any]:
        self._check()
        if self._inside_own_tool():
            raise RuntimeError("A tool can't use the session whose cell is waiting for it. Use another, or run().")
        return self._turn

    def _inside_own_tool(self) -> bool:
        return any(path == self._path for path, _ in calls_under_way.get())

    async def _prepare(self) -> None:
        self._check()
        await self._ensure_open()
        if self._abandoned:  # its cell may have arrived after the first cancel
            await self._cancel(None)
            self._abandoned = False

    def _driver(
        self, prints: Prints, on_print: OnPrint | None = None, on_approval: OnApproval | None = None
    ) -> FrameDriver:
        on_print, on_approval = on_print or self._on_print, on_approval or self._on_approval
        return FrameDriver(self._service, self._path, self._stored, self._frame_tools, on_print, on_approval, prints)

    async def _drive(self, driver: FrameDriver, first: Request | Run) -> Result | None:
        try:
            run = await driver.drive(first)
        except GeneratorExit:
            raise
        except BaseException:
            # Nobody is left to answer its calls. A durable frame whose service failed may still be resumed.
            self._abandoned = True
            if driver.parked:  # a cancel leaves it so, and it can still be decided
                self.last = Result(driver.parked, self._source, {})
            with contextlib.suppress(CellblockError):
                await self._cancel(BRIEF_SECONDS)
            raise
        if "frame" not in run:
            return None
        files = {file["path"]: await self._read(file["path"]) for file in run["frame"].get("files", [])}
        self.last = Result(run["frame"], self._source, files)
        return self.last

    async def _result(self, driver: FrameDriver, request: Request) -> Result:
        if (result := await self._drive(driver, request)) is None:
            raise CellblockError("conflict", "The run is idle, and the service no longer has this cell's frame.")
        return result

    async def run(
        self,
        code: str,
        *,
        tools: Tools | None = None,
        input: Any = None,
        files: Mapping[str, _fields.Content] | None = None,
        limits: Limits | None = None,
        on_print: OnPrint | None = None,
        on_approval: OnApproval | None = None,
        lang: Lang | None = None,
        name: str | None = None,
        markdown: bool = False,
    ) -> Result:
        """Runs the next cell. Cells that are given at the same time take turns.

        Args:
            tools: More tools, for this cell alone.
            input: ctx.input, from this cell on.
            files: Files to write first.
            limits: For this cell alone.
            name: Stands for the cell in stacks.
            markdown: The code is a model's reply, and its fences are the cell.
        """
        more = catalog(tools)
        self._check_approvals(more)
        all_tools = {**self._tools, **more}
        fields = {
            "source": _fields.source(code),
            "input": plain(input, "input"),
            "limits": _fields.limits(limits) or None,
            "flows": flows(all_tools) if more or self._sends_flows else None,
            "lang": lang,
            "name": name,
            "markdown": markdown or None,
        }
        async with self._my_turn():
            await self._prepare()
            await self._write(files)
            if self.last is None or self.last.pending is None:  # else it is refused, and that frame's stay
                self._frame_tools, self._source = all_tools, code
            return await self._result(
                self._driver(Prints(), on_print, on_approval), post(self._path + "/cells", fields, waits=True)
            )

    async def decide(self, approve: bool, *, by: str | None = None, reason: str | None = None) -> Result:
        """Approves or denies the call that the run is parked for, and goes on with its frame."""
        async with self._my_turn():
            await self._prepare()
            # The key is that of the call which the caller has seen, so no other can be decided.
            if self.last is None or self.last.pending is None:
                raise CellblockError("conflict", "No call is waiting for approval.")
            request = decide(self._path, self.last.pending.key, Decision(approve, by, reason))
            prints = Prints()
            prints.next_stretch(self.last.prints)
            driver = self._driver(prints)
            driver.missed_prints = isinstance(self._opening, str)
            return await self._result(driver, request)

    def fork(self, *, metadata: Mapping[str, str] | None = None, seed: int | None = None) -> AsyncSession:
        """Opens a session with this one's names, files and tools, which is durable if this one is.

        No tool is called again, and the fork outlives its parent. With asyncio, it is made when it is awaited.

        Args:
            metadata: Added to this session's.
            seed: For the fork of a session that has one. Default: a new one, drawn at random.
        """
        self._check()
        opening = {"metadata": _fields.metadata(metadata), "seed": seed}
        return AsyncSession(self._service, opening, self._tools, self._on_print, self._on_approval, parent=self)

    async def cancel(self) -> None:
        """Kills the frame under way, if there is one. The realm is then as it was before that frame."""
        self._check()
        if self._id is not None:
            await self._cancel(None)

    async def _cancel(self, patience: float | None) -> None:
        await self._service.send(post(self._path + "/cancel", {}), patience=patience)

    async def write_file(self, name: str, content: _fields.Content) -> None:
        """Writes text, bytes, or what a Path or an open file holds, under /data."""
        async with self._my_turn():
            await self._prepare()
            await self._write({name: content})

    async def _write(self, files: Mapping[str, _fields.Content] | None) -> None:
        for name, content in (files or {}).items():
            path = f"{self._path}/files/{_fields.segment(name)}"
            await self._service.send(Request("PUT", path, _fields.content(name, content), raw=True))

    async def _ready_to_read(self) -> None:
        self._check()
        if self._id is None:
            await self._open()

    async def read_file(self, name: str) -> bytes:
        """Reads a file as the last frame left it."""
        await self._ready_to_read()
        return await self._read(name)

    async def _read(self, name: str) -> bytes:
        data: bytes = await self._service.send(Request("GET", f"{self._path}/files/{_fields.segment(name)}", raw=True))
        return data

    async def list_files(self) -> list[File]:
        """Lists the files under /data, each with its size."""
        await self._ready_to_read()
        files: list[File] = (await self._service.send(Request("GET", self._path + "/files")))["files"]
        return files

    async def declarations(self, tools: Tools | None = None) -> str:
        """Gives these tools, the session's and the service's own as TypeScript, for a prompt."""
        return await declarations(self._service, {**self._tools, **catalog(tools)})

    async def close(self) -> None:
        """Ends the run, unless it is durable or was resumed."""
        closed, self._closed = self._closed, True
        if self._id and not (closed or self._kept or self._service.closed) and self._process == os.getpid():
            await self._service.discard(self._path)

    async def delete(self) -> None:
        """Ends the run, and removes a durable one from the store."""
        self._closed = True
        if self._id is not None:
            await self._service.delete(self._path)
        elif isinstance(self._opening, str):
            await self._service.delete("/v1/runs/" + _fields.segment(self._opening))

    def _close_soon(self) -> None:
        if self._id is not None and not self._closed:
            self._service.runtime.spawn(self.close())

    def __await__(self) -> Generator[Any, None, AsyncSession]:
        return self._open().__await__()

    async def __aenter__(self) -> AsyncSession:
        return await self._open()

    async def __aexit__(self, *_: object) -> None:
        await self.close()
