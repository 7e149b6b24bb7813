"""Real programs for tests to drive."""

import asyncio
import contextlib
import json
import os
import subprocess
import sys
import textwrap
import time
from pathlib import Path

from cellblock import AsyncCellblock, Cellblock

CHECKOUT = Path(__file__).resolve().parents[3]
TOKEN = "a-token-that-is-only-for-these-tests"
# Only a test that is failing waits this long.
PATIENCE = 60


class Service:
    """A shared service, which can be killed and started again at the same address."""

    def __init__(self, folder, *flags):
        self.folder = folder
        self.socket = str(folder / "s")
        self.flags = flags or ("--listen", "unix:" + self.socket)
        self.start()

    def start(self):
        self.process = subprocess.Popen(
            [os.environ["CELLBLOCK_SUPERVISOR"], "serve", "--pool", "2", *self.flags],
            env={**os.environ, "CELLBLOCK_TOKEN": TOKEN, "CELLBLOCK_STATE": str(self.folder / "state")},
            stderr=(log := (self.folder / "log").open("w")),
        )
        log.close()

        def listening():
            text = (self.folder / "log").read_text()
            assert self.process.poll() is None, text
            return [json.loads(line)["url"] for line in text.split("\n")[:-1] if '"listening"' in line]

        (self.url,) = until(listening)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (met := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
    return met


@contextlib.contextmanager
def program(source, *arguments, **options):
    command = [sys.executable, "-u", "-c", textwrap.dedent(source), *map(str, arguments)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def output(source, *arguments, **options):
    """Runs a program that must succeed, with nothing on stderr."""
    with program(source, *arguments, stderr=subprocess.PIPE, **options) as process:
        stdout, stderr = process.communicate(timeout=PATIENCE)
    assert (process.returncode, stderr) == (0, "")
    return stdout


def descendants(pid):
    """Gives each one's name by its pid."""
    processes = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            name, _, rest = stat.read_text().partition("(")[2].rpartition(")")
            processes[int(stat.parent.name)] = name, int(rest.split()[1])
    found, parents = {}, {pid}
    while parents := {child for child, (_, parent) in processes.items() if parent in parents}:
        found.update({child: processes[child][0] for child in parents})
    return found


@contextlib.contextmanager
def ending(pids):
    """Fails unless the block brings these processes to an end."""

    def alive(pid):
        with contextlib.suppress(OSError):
            return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"

    assert any(map(alive, pids))
    yield
    until(lambda: not any(map(alive, pids)))


def run_blocking(client, code, **options):
    with Cellblock(**client) as cb:
        return cb.run(code, **options)


def run_asyncio(client, code, **options):
    async def main():
        async with AsyncCellblock(**client) as cb:
            return await cb.run(code, **options)

    return asyncio.run(main())


FACES = [run_blocking, run_asyncio]
