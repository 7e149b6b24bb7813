import asyncio
import hashlib
import itertools
import json
import os
import signal

import pytest
from proxy import POINTS, Proxy
from rig import TOKEN, Service, descendants, ending, program

from cellblock import AsyncCellblock, Cellblock, CellblockError


def sh(script):
    return ["sh", "-c", script]


def refusal(call, *arguments, **options):
    with pytest.raises(CellblockError) as caught:
        call(*arguments, **options)
    return caught.value.code


@pytest.fixture(scope="module")
def granted(environment, tmp_path_factory):
    folder = tmp_path_factory.mktemp("jails")
    (folder / "config.json").write_text(json.dumps({"jails": {"limits": {"memoryBytes": 64 << 20}}}))
    with Service(folder, "--listen", f"unix:{folder}/s", "--config", folder / "config.json") as running:
        yield running


def test_exec_gives_output_and_outcome(cb, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    script = 'cat - in.txt; printf "$A\\377" >&2; echo made > "$0/made"; exit 3'
    r = cb.exec([*sh(script), tmp_path], rw=".", files={"in.txt": "é"}, stdin="in ", env={"A": "a"})
    assert (r.ok, r.code, r.stdout, r.stderr, r.stderr_bytes) == (False, 3, "in é", "a\ufffd", b"a\xff")
    assert (tmp_path / "made").read_text() == "made\n"
    assert cb.exec(["sleep", "999"], time_ms=20).outcome["reason"] == "deadline"
    assert cb.exec(["true"]).ok
    assert refusal(cb.exec, ["no-such-program"]) == "invalid_request"
    with pytest.raises(TypeError, match="a list"):
        cb.exec("ls -l")
    with pytest.raises(ValueError, match="no limit 'steps'"):
        cb.jail(limits={"steps": 1})
    assert cb.jails() == []


def test_streams_larger_than_the_service_keeps(cb):
    data, told = os.urandom(5 << 20), []
    with cb.jail() as jail:
        assert hashlib.sha256(jail.exec(["cat"], stdin=data).stdout_bytes).digest() == hashlib.sha256(data).digest()
        assert jail.exec(["true"], stdin=data).ok
        r = jail.exec(["yes", "é"], max_output_bytes=300_000, on_output=lambda text, stream: told.append(text))
        assert (r.ok, r.truncated, r.outcome["type"]) == (False, True, "killed")
        assert "".join(told) == r.stdout == "é\n" * 100_000
        with pytest.raises(ZeroDivisionError):
            jail.exec(sh("echo; sleep 999"), on_output=lambda *_: 1 / 0)
        assert jail.processes() == []


def test_a_jail_is_found_again_by_another_client(granted):
    with Cellblock(granted.url, token=TOKEN) as first:
        kept = first.jail(metadata={"user": "a&b é", "empty": ""}, keep=True)
        first.jail()
        kept.write_file(
            "../tmp/a b/run", "#!/bin/sh\ntrap 'echo bye; exit' TERM; cat; while sleep .01; do :; done", mode=0o755
        )
        started = kept.start(["./a b/run"], stdin="one ", open_stdin=True)
        assert refusal(first.jail, ro="/etc") == "not_granted"
    with Cellblock(granted.url, token=TOKEN) as second:
        assert [j["id"] for j in second.jails()] == [kept.id]
        assert (len(second.jails({"user": "a&b é", "empty": ""})), second.jails({"user": "a"})) == (1, [])
        with second.get_jail(kept.id) as jail:
            assert jail.policy["limits"]["memoryBytes"] == 64 << 20
            assert refusal(jail.read_file, "/tmp/a b/run", max_bytes=5) == "too_large"
            process = jail.process(started.id)
            process.write(b"two ")
            process.close_stdin()
            assert next(process.output(4)) == ("stdout", 4, b"two ")
            assert process.wait(1)["state"] == "running"
            process.kill(signal.SIGTERM)
            assert b"".join(chunk.data for chunk in process.output(2)) == b"e two bye\n"
        assert jail.status()["state"] == "open"
        jail.destroy()
        assert refusal(second.get_jail, kept.id) == "not_found"


def test_jails_are_off_without_a_grant(service):
    with Cellblock(service.url, token=TOKEN) as cb:
        assert refusal(cb.exec, ["true"]) == "not_granted"


def test_asyncio_runs_them_together_and_cancels():
    async def main():
        async with AsyncCellblock(pool=0) as cb, cb.jail() as jail:
            await jail.exec(["mkfifo", "f"])
            read, _ = await asyncio.gather(jail.exec(["cat", "f"]), jail.exec(sh("cat > f"), stdin="x" * (2 << 20)))
            assert len(read.stdout) == 2 << 20
            up = asyncio.Event()
            task = asyncio.create_task(jail.exec(sh("echo; sleep 999"), on_output=lambda *_: up.set()))
            await up.wait()
            task.cancel()
            await asyncio.wait([task])
            assert await jail.processes() == []
            assert [chunk.data async for chunk in (await jail.start(["echo"])).output()] == [b"\n"]

    asyncio.run(main())


def converse(url):
    with Cellblock(url, token=TOKEN) as cb:
        with cb.jail(files={"f": "a"}) as jail:
            process = jail.start(sh("echo once >> f; cat >> f"), open_stdin=True)
            process.write("in")
            process.close_stdin()
            assert process.wait()["outcome"]["code"] == 0
            assert jail.exec(sh("echo again >> f; cat f")).stdout == jail.read_file("f").decode() == "aonce\ninagain\n"
            assert len(jail.processes()) == 1
        assert cb.jails() == []


@pytest.mark.parametrize("point", POINTS)
def test_a_cut_at_any_point_of_any_request_repeats_nothing(granted, point):
    with Proxy(granted) as proxy:
        for cut in itertools.count():
            proxy.follow(lambda _, number, cut=cut: point if number == cut else None)
            converse(proxy.url)
            if len(proxy.requests) <= cut:
                break
    assert cut >= 12


SLEEPER = """
    import sys
    from cellblock import Cellblock
    jail = Cellblock(pool=0).jail()
    print(next(jail.start(["sh", "-c", "echo up; exec sleep 999"]).output()).data.decode(), end="")
    sys.stdin.read()
"""


def test_a_jail_ends_with_a_program_that_is_killed():
    with program(SLEEPER) as process:
        assert process.stdout.readline() == "up\n"
        with ending(descendants(process.pid)):
            process.kill()
