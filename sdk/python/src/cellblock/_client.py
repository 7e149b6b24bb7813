"""The client, as asyncio programs use it. The blocking face wraps this one."""

from __future__ import annotations

import os
from collections.abc import Generator, Iterable, Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from . import _daemon, _fields
from ._http import Address, parse_url
from ._jails import AsyncJails
from ._results import Result
from ._runtime import Runtime
from ._service import Request, Service, post
from ._session import AsyncSession, declarations
from ._tools import OnApproval, OnPrint, Tools, catalog
from ._values import plain
from .types import FindingKind, Lang, Limits, RunSummary, Verdict, WaitingApproval

if TYPE_CHECKING:
    from datetime import datetime
    from ssl import SSLContext


class AsyncCellblock(AsyncJails):
    """A client for asyncio. It starts a daemon of its own, unless it is given a service's URL.

    Args:
        url: A shared service, as http://, https:// or unix:PATH.
        token: The tenant's, for that service.
        tools: Tools for every run.
        limits: Limits for every run.
        mcp_servers: MCP servers by name, as in the config file.
        fetch: The URLs that cells may fetch, or the config file's section.
        packages: A folder whose npm dependencies cells may import.
        store: The folder for durable runs, or a postgres:// URL.
        pool: How many workers to keep ready.
        config: A config file's path, or its contents.
        supervisor: The daemon's program, in place of the packaged one.
        retry_ms: How long a request is tried again after it first fails.
        ssl: For a private authority or a client certificate.
    """

    def __init__(
        self,
        url: str | None = None,
        *,
        token: str | None = None,
        tools: Tools | None = None,
        limits: Limits | None = None,
        mcp_servers: Mapping[str, Mapping[str, Any]] | None = None,
        fetch: Iterable[str] | Mapping[str, Any] | None = None,
        packages: _daemon.StrPath | None = None,
        store: _daemon.StrPath | None = None,
        pool: int | None = None,
        config: Mapping[str, Any] | _daemon.StrPath | None = None,
        supervisor: _daemon.StrPath | None = None,
        retry_ms: float = 30_000,
        ssl: SSLContext | None = None,
    ) -> None:
        self._tools = catalog(tools)
        self._limits = _fields.limits(limits)
        where: Address | _daemon.Settings
        if url is None:
            if token is not None or ssl is not None:
                raise ValueError("token and ssl are for a shared service. Give its url too.")
            if fetch is not None and not isinstance(fetch, Mapping):
                fetch = {"allow": [fetch] if isinstance(fetch, str) else list(fetch)}
            sections = {"mcpServers": mcp_servers, "fetch": fetch, "packages": packages and os.fspath(packages)}
            where = _daemon.settings(config, sections, store, pool, supervisor)
        else:
            own = dict(mcp_servers=mcp_servers, fetch=fetch, packages=packages, store=store, pool=pool, config=config)
            if given := [name for name, value in dict(own, supervisor=supervisor).items() if value is not None]:
                raise ValueError(
                    f"{', '.join(given)} can't be given with a url: a shared service has its own config file, "
                    "and never runs a client's command."
                )
            where = parse_url(url, ssl)
            token = token and token.strip()
            if token and not token.isprintable():
                raise ValueError("The token has a line break or another control character in it.")
        self._service = Service(self._runtime(), where, token, retry_ms / 1000)

    def _runtime(self) -> Runtime:
        from ._asyncio import Asyncio

        return Asyncio()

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
        seed: int | None = None,
        now: datetime | str | None = None,
    ) -> Result:
        """Runs one cell in a new realm. Whatever the cell does, that is a result and not an exception.

        Args:
            tools: Functions that the cell may call, as a list or a dict by name.
            input: ctx.input.
            files: By name: text, bytes, a Path or an open file.
            on_print: Gets the prints as they come.
            on_approval: Decides on each call of a tool that needs approval.
            name: Stands for the cell in stacks.
            markdown: The code is a model's reply, and its fences are the cell.
            seed: Makes Math.random and crypto repeatable.
            now: Pins the clock.
        """
        session = self.session(
            tools=tools, input=input, files=files, limits=limits, on_approval=on_approval, seed=seed, now=now
        )
        try:
            return await session.run(code, on_print=on_print, lang=lang, name=name, markdown=markdown)
        finally:
            session._close_soon()

    def session(
        self,
        *,
        tools: Tools | None = None,
        input: Any = None,
        files: Mapping[str, _fields.Content] | None = None,
        limits: Limits | None = None,
        durable: bool = False,
        on_print: OnPrint | None = None,
        on_approval: OnApproval | None = None,
        seed: int | None = None,
        now: datetime | str | None = None,
        metadata: Mapping[str, str] | None = None,
    ) -> AsyncSession:
        """Opens a realm for several cells. A durable one is stored, so that a later process can resume it."""
        opening = {
            "durable": durable,
            "input": plain(input, "input"),
            "limits": {**self._limits, **_fields.limits(limits)} or None,
            "seed": seed,
            "now": _fields.instant(now),
            "metadata": _fields.metadata(metadata),
        }
        return AsyncSession(self._service, opening, {**self._tools, **catalog(tools)}, on_print, on_approval, files)

    def resume(
        self,
        id: str,
        *,
        tools: Tools | None = None,
        on_print: OnPrint | None = None,
        on_approval: OnApproval | None = None,
    ) -> AsyncSession:
        """Opens a run again, and first goes on with any frame that it left unfinished."""
        if not isinstance(id, str):
            raise TypeError(f"A run's id is a str, not {type(id).__name__}.")
        return AsyncSession(self._service, id.strip(), {**self._tools, **catalog(tools)}, on_print, on_approval)

    async def runs(self, *, metadata: Mapping[str, str] | None = None) -> list[RunSummary]:
        """Lists the open and the stored runs that have all of this metadata, oldest first."""
        return await self._list("runs", metadata)

    async def approvals(self, *, metadata: Mapping[str, str] | None = None) -> list[WaitingApproval]:
        """Lists the calls that wait for approval, in runs that have all of this metadata."""
        return await self._list("approvals", metadata)

    async def _list(self, what: str, metadata: Mapping[str, str] | None) -> list[Any]:
        query = {"meta." + key: value for key, value in (_fields.metadata(metadata) or {}).items()}
        found: list[Any] = []
        while True:
            page = await self._service.send(Request("GET", f"/v1/{what}?{urlencode(query)}".rstrip("?")))
            found += page[what]
            if "next" not in page:
                return found
            query["cursor"] = page["next"]

    async def declarations(self, tools: Tools | None = None) -> str:
        """Gives these tools, the client's and the service's own as TypeScript, for a prompt."""
        return await declarations(self._service, {**self._tools, **catalog(tools)})

    async def smoke(
        self,
        source: str,
        *,
        name: str | None = None,
        interact: bool | None = None,
        fail_on: Iterable[FindingKind] | None = None,
        markup: bool | None = None,
        fixtures: Mapping[str, Any] | None = None,
        wrapper: str | None = None,
        props: Mapping[str, Any] | None = None,
        env: Mapping[str, str] | None = None,
        limits: Limits | None = None,
    ) -> Verdict:
        """Renders a React component or an HTML page, or checks an SVG or a Mermaid diagram.

        Of the limits, it takes time_ms and memory_bytes.
        """
        fields = {
            "source": _fields.source(source),
            "name": name,
            "interact": interact,
            "failOn": [fail_on] if isinstance(fail_on, str) else fail_on,
            "markup": markup,
            "fixtures": fixtures,
            "wrapper": wrapper,
            "props": props,
            "env": env,
            "limits": _fields.limits(limits) or None,
        }
        verdict: Verdict = await self._service.send(post("/v1/smoke", plain(fields, "The argument"), waits=True))
        return verdict

    async def close(self) -> None:
        """Ends the sessions that are not durable, and the client's own daemon."""
        await self._service.close()

    async def __aenter__(self) -> AsyncCellblock:
        try:
            await self._service.start()
        except BaseException:
            await self.close()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def __await__(self) -> Generator[Any, None, AsyncCellblock]:
        return self.__aenter__().__await__()
