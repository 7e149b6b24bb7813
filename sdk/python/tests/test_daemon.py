import os
import shutil
import signal
import ssl
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from rig import CHECKOUT, FACES, TOKEN, Service, descendants, ending, output, program, until

from cellblock import Cellblock, CellblockError

MCP = {"local": {"command": sys.executable, "args": [str(Path(__file__).with_name("mcp_server.py"))]}}


@pytest.fixture
def scratch():
    """A folder that any user may enter, with a path short enough for a socket."""
    with tempfile.TemporaryDirectory(prefix="sdk test ", dir="/tmp") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_the_daemon_and_its_workers_end_with_the_program(scratch, how):
    source = f"""
        from cellblock import Cellblock
        cb = Cellblock(pool=1, mcp_servers={MCP})
        cb.run("console.log('spinning'); for (;;);", limits={{"time_ms": 600_000, "total_ms": 600_000}}, on_print=print)
    """
    with program(source, env={**os.environ, "TMPDIR": str(scratch)}, stderr=subprocess.DEVNULL) as process:
        assert process.stdout.readline() == "spinning\n"
        (folder,) = scratch.iterdir()
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
        started = descendants(process.pid)
        assert {"supervisor", "cellworker"} < set(started.values())
        with ending([process.pid, *started]):
            process.send_signal(how)
    assert list(scratch.iterdir()) == []


def test_a_forked_child_does_not_keep_the_daemon_alive():
    source = """
        import os, warnings
        from cellblock import Cellblock
        warnings.simplefilter("ignore", DeprecationWarning)  # of forking beside threads
        cb = Cellblock(pool=0)
        cb.run("1")
        if os.fork() == 0:
            print(os.getpid(), cb.run("2").value)
            input()
            print(cb.run("3").value)
            os._exit(0)
        os.wait()
    """
    with program(source) as process:
        child, value = map(int, process.stdout.readline().split())
        with ending(descendants(process.pid).keys() - {child, *descendants(child)}):
            process.kill()
        assert (value, process.communicate("\n")[0]) == (2, "3\n")


def test_a_daemon_that_dies_is_reported_and_replaced():
    before = descendants(os.getpid())
    with Cellblock(pool=0) as cb:
        (daemon,) = (
            pid for pid, name in descendants(os.getpid()).items() if name == "supervisor" and pid not in before
        )
        with pytest.raises(CellblockError, match="signal 9") as caught:
            cb.run("await tools.f()", tools={"f": lambda: os.kill(daemon, signal.SIGKILL)})
        assert caught.value.code == "daemon_failed"
        assert cb.run("1").value == 1
    until(lambda: "supervisor" not in [name for pid, name in descendants(os.getpid()).items() if pid not in before])


def test_mcp_servers_run_in_the_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Cellblock(mcp_servers=MCP, pool=0) as cb:
        assert cb.run("tools.local.where()").value == str(tmp_path)
        assert "where(" in cb.declarations()


def test_a_jail_starts_from_the_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(MCP["local"]["args"][0], "server.py")
    server = {"command": "python3", "args": ["server.py"], "jail": {"ro": [Path("server.py")]}}
    with Cellblock(mcp_servers={"local": server}, pool=0) as cb:
        assert cb.run("tools.local.where()").value == str(tmp_path)
    server["jail"] = {}
    with pytest.raises(CellblockError, match="No such file"), Cellblock(mcp_servers={"local": server}) as cb:
        cb.run("1")


def test_a_shared_service_takes_no_command(service):
    with pytest.raises(ValueError, match="never runs a client's command"):
        Cellblock(service.url, mcp_servers=MCP)


def test_fetch_is_given_in_code(tmp_path):
    with Service(tmp_path, "--listen", "127.0.0.1:0") as service, Cellblock(fetch=[service.url + "/healthz"]) as cb:
        assert cb.run("(await fetch(ctx.input + '/healthz')).json()", input=service.url).value == {"status": "ok"}
        assert not cb.run("fetch(ctx.input + '/metrics')", input=service.url).ok


@pytest.mark.parametrize(
    ("options", "words"),
    [({"config": {"limitz": {}}}, "limitz"), ({"supervisor": "/no/such/program"}, "/no/such/program")],
)
@pytest.mark.parametrize("face", FACES)
def test_a_daemon_that_cannot_start_says_why(face, options, words):
    with pytest.raises(CellblockError, match=words) as caught:
        face(options, "1")
    assert caught.value.code == "daemon_failed"


@pytest.mark.parametrize(("platform", "words"), [("darwin", "macOS and Windows"), ("linux", "carries no daemon")])
def test_without_a_daemon_the_error_says_to_give_a_url(monkeypatch, platform, words):
    monkeypatch.delenv("CELLBLOCK_SUPERVISOR")
    monkeypatch.setattr(sys, "platform", platform)
    with pytest.raises(CellblockError, match=words + ".*url="):
        Cellblock()


def test_https(tmp_path):
    key, cert = tmp_path / "key", tmp_path / "cert"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    extension = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command.split(), *extension, "-keyout", key, "-out", cert], check=True, capture_output=True)
    data = os.urandom(300_000)
    with Service(tmp_path, "--listen", "127.0.0.1:0", "--tls-cert", cert, "--tls-key", key) as service:
        where = {"url": service.url, "token": TOKEN}
        for face in FACES:
            trusting = {**where, "ssl": ssl.create_default_context(cafile=cert)}
            assert face(trusting, "tools.f()", tools={"f": lambda: data}).value == data
            with pytest.raises(CellblockError, match="certificate"):
                face(where, "1")


def test_a_first_run_imports_nothing_slow():
    source = """
        import sys
        from cellblock import Cellblock
        def add(a: int, b: int) -> int: return a + b
        assert Cellblock(pool=0).run("tools.add({a: 1, b: 2})", tools=[add]).value == 3
        print(sys.modules.keys() & {"asyncio", "dataclasses", "email", "http", "logging", "pydantic", "ssl"})
    """
    assert output(source) == "set()\n"


def test_an_ordinary_user_needs_only_the_package(scratch):
    supervisor = Path(os.environ["CELLBLOCK_SUPERVISOR"])
    programs = shutil.copytree(CHECKOUT / "sdk/python/src/cellblock", scratch / "cellblock") / "bin"
    core = Path(subprocess.check_output([supervisor, "setup"], text=True).strip())
    shutil.copytree(core, programs / "assets" / core.name)
    for name in "supervisor", "cellworker":
        shutil.copy(supervisor.with_name(name), programs)
    for path in scratch.rglob("*"):
        path.chmod(0o755)
    user = os.geteuid() or 12345
    (home := scratch / "home").mkdir()
    os.chown(home, user, -1)
    source = f"""
        # This Python may be where the user can't read it, so what is imported lazily comes first.
        import inspect, os, subprocess
        if os.geteuid() == 0:
            import cellblock
            os.setgroups([]); os.setgid({user}); os.setuid({user})
        from cellblock import Cellblock
        with Cellblock(pool=0) as cb, cb.session(durable=True, tools={{"uid": lambda: os.geteuid()}}) as s:
            print(s.run("tools.uid()"))
    """
    assert output(source, cwd=home, env={"HOME": str(home), "PATH": "", "PYTHONPATH": str(scratch)}) == f"{user}\n"


def test_a_config_file(tmp_path):
    (tmp_path / "config.json").write_text('{"flows": {"echo": {"command": "cat"}}}')
    with Cellblock(config=tmp_path / "config.json", pool=0) as cb:
        assert cb.run("tools.echo({a: 1})").value == {"a": 1}
    with pytest.raises(ValueError, match="put mcpServers in that file"):
        Cellblock(config=tmp_path / "config.json", mcp_servers=MCP)
