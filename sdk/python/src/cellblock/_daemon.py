"""The client's own daemon, which ends when the pipe to its stdin closes."""

from __future__ import annotations

import contextlib
import os
import sys
import threading
from collections.abc import Mapping
from typing import Any, NamedTuple

from ._errors import CellblockError
from ._values import dumps, plain

StrPath = str | os.PathLike[str]

_LOG_BYTES = 4096
_STOP_SECONDS = 5
# A socket's path has 108 bytes at most.
_MAX_TEMPORARY_BYTES = 70


class Settings(NamedTuple):
    program: str
    arguments: list[str]
    config: bytes | None
    environment: dict[str, str]


def settings(
    config: Mapping[str, Any] | StrPath | None,
    sections: dict[str, Any],
    store: StrPath | None,
    pool: int | None,
    program: StrPath | None,
) -> Settings:
    """Fixes the daemon's settings now, since it may be started after the working directory has changed."""
    program = _program(program)
    arguments = [] if pool is None else ["--pool", str(pool)]
    environment = {} if store is None else _store(store)
    sections = {name: section for name, section in sections.items() if section is not None}
    if config is not None and not isinstance(config, Mapping):
        if sections:
            raise ValueError(f"With a config file, put {' and '.join(sections)} in that file.")
        return Settings(program, [*arguments, "--config", os.path.abspath(config)], None, environment)
    if twice := sections.keys() & (config or {}).keys():
        raise ValueError(f"{' and '.join(sorted(twice))} is given both by itself and in config.")
    merged = plain({**(config or {}), **sections}, "config")
    _anchor(merged)
    return Settings(program, arguments, dumps(merged) if merged else None, environment)


def _store(store: StrPath) -> dict[str, str]:
    """A URL may hold a password, so it goes in the environment. The daemon refuses a scheme that it does not know."""
    if isinstance(store, str) and "://" in store:
        return {"CELLBLOCK_STORE": store}
    return {"CELLBLOCK_STATE": os.path.abspath(store), "CELLBLOCK_STORE": ""}


def _anchor(config: dict[str, Any]) -> None:
    """Makes paths start from the working directory, and not from the folder of the temporary config file."""

    def entries(section: str) -> list[Any]:
        found = config.get(section)
        return list(found.values()) if isinstance(found, dict) else []

    def absolute(path: Any) -> Any:
        if isinstance(path, str) and not path.startswith(("${", "http://", "https://")):
            return os.path.join(os.getcwd().replace("${", "$${"), path)
        return path

    def anchor(owner: Any, key: str) -> None:
        if isinstance(owner, dict) and key in owner:
            owner[key] = absolute(owner[key])

    for program in [*entries("mcpServers"), *entries("flows"), config.get("checkpoint")]:
        if isinstance(program, dict) and "command" in program:
            program.setdefault("cwd", ".")
            anchor(program, "cwd")
            jail = program.get("jail")
            for key in ("ro", "rw"):
                if isinstance(jail, dict) and isinstance(jail.get(key), list):
                    # An empty path is left for the daemon to refuse, or it would grant the working directory.
                    jail[key] = [path and absolute(path) for path in jail[key]]
    for api in entries("openapi"):
        anchor(api, "spec")
    anchor(config, "packages")
    anchor(config, "kit")


def _program(given: StrPath | None) -> str:
    if path := os.fspath(given or os.environ.get("CELLBLOCK_SUPERVISOR", "")):
        return os.path.abspath(path) if os.sep in path else path
    if sys.platform != "linux":
        raise CellblockError(
            "daemon_failed",
            "Cellblock's daemon runs only on Linux. On macOS and Windows, run `supervisor serve` on a Linux host "
            "or in a container, and give its URL: Cellblock(url=..., token=...).",
        )
    packaged = os.path.join(os.path.dirname(__file__), "bin", "supervisor")
    if not os.path.exists(packaged):
        raise CellblockError(
            "daemon_failed",
            "This package carries no daemon. Install the wheel for this machine, set CELLBLOCK_SUPERVISOR "
            "to the supervisor program, or give a service's URL: Cellblock(url=..., token=...).",
        )
    return packaged


def _kit() -> dict[str, str]:
    # importlib.util is slow to import, and does only this.
    for finder in sys.meta_path:
        spec = finder.find_spec("cellblock_kit", None) if hasattr(finder, "find_spec") else None
        for folder in (spec and spec.submodule_search_locations) or ():
            return {"CELLBLOCK_ASSETS": os.path.join(folder, "assets")}
    return {}


def _private_folder() -> str:
    name = "cellblock-" + os.urandom(6).hex()
    preferred = os.path.abspath(os.environ.get("TMPDIR") or "/tmp")
    if len(os.fsencode(preferred)) > _MAX_TEMPORARY_BYTES or not os.access(preferred, os.W_OK):
        preferred = "/tmp"
    os.mkdir(folder := os.path.join(preferred, name), 0o700)
    return folder


def _remove(folder: str) -> None:
    with contextlib.suppress(OSError):
        for name in os.listdir(folder):
            os.unlink(os.path.join(folder, name))
        os.rmdir(folder)


def _follow(process: Any, log: bytearray, folder: str) -> None:
    """Keeps the end of the daemon's log, and clears up after it. It must not hold the Daemon."""
    with process.stderr:
        while data := process.stderr.read(_LOG_BYTES):
            log[:] = (log + data)[-_LOG_BYTES:]
    process.wait()
    _remove(folder)


class Daemon:
    """A started daemon. It also ends when this is collected."""

    _pipes: tuple[Any, ...] = ()

    def __init__(self, settings: Settings) -> None:
        import subprocess

        folder = _private_folder()
        self.socket = os.path.join(folder, "api.sock")
        self.ready = False
        self._config = os.path.join(folder, "config.json")
        self._log = bytearray()
        self._starting = threading.Lock()
        command = [settings.program, "serve", "--attached", "--listen", "unix:" + self.socket, "--profile", "standard"]
        try:
            if settings.config:
                with open(self._config, "wb") as file:
                    file.write(settings.config)
                command += ["--config", self._config]
            # Its own session keeps a terminal's Ctrl-C from it.
            self._process: Any = subprocess.Popen(
                command + settings.arguments,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env={**_kit(), **os.environ, **settings.environment},
                start_new_session=True,
            )
        except OSError as error:
            _remove(folder)
            raise CellblockError("daemon_failed", f"Cellblock's daemon can't be started: {error}") from error
        self._pipes = self._process.stdin, self._process.stdout
        self._follower = threading.Thread(
            target=_follow, args=(self._process, self._log, folder), name="cellblock log", daemon=True
        )
        with contextlib.suppress(RuntimeError):  # an exiting interpreter starts no threads
            self._follower.start()

    def wait(self) -> None:
        """Returns once the daemon takes requests."""
        with self._starting:
            if self.ready:
                return
            if self._process.stdout.closed or not self._process.stdout.readline():
                self.stop()
                raise self.failure("could not start")
            with contextlib.suppress(FileNotFoundError):
                os.unlink(self._config)  # it may hold secrets
            self.ready = True

    def ended(self) -> bool:
        return self._process.returncode is not None

    def failure(self, what: str) -> CellblockError:
        code = self._process.returncode
        how = f"signal {-code}" if code and code < 0 else f"exit code {code}"
        return CellblockError(
            "daemon_failed", f"Cellblock's daemon {what} ({how}). {self._log.decode(errors='replace')}".strip()
        )

    def stop(self) -> None:
        self._process.stdin.close()
        if self._follower.is_alive():
            self._follower.join(_STOP_SECONDS)
        if self._follower.is_alive():
            self._process.kill()
            self._follower.join(_STOP_SECONDS)
        self._close_pipes()

    def disown(self) -> None:
        """In a forked child, lets go of the parent's daemon, which the child's pipe would keep alive."""
        self._close_pipes()
        self._process.stderr.close()
        self._process.returncode = 0

    def _close_pipes(self) -> None:
        for pipe in self._pipes:
            pipe.close()

    __del__ = _close_pipes
