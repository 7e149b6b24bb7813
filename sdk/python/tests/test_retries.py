import itertools
import json
import time

import pytest
from proxy import POINTS, Proxy
from rig import FACES, PATIENCE, TOKEN, Service, output, run_asyncio, run_blocking, until

from cellblock import AsyncCellblock, Cellblock, CellblockError, tool


@pytest.fixture
def proxy(service):
    with Proxy(service) as running:
        yield running


CELL = """
const fs = require("fs");
console.log("one");
const first = await tools.note({what: fs.readFileSync("in.txt", "utf8")});
console.log("two");
const both = await Promise.all([tools.note({what: "b"}), tools.note({what: "c"})]);
console.log("three");
const paid = [await tools.pay({what: "d"}), await tools.pay({what: "e"}).catch((e) => e.code)];
console.log("four");
fs.appendFileSync("out.txt", "once");
return [first, ...both, ...paid];
"""


def whole_exchange(face, proxy, streams):
    """Uses every route that a run does, and checks that each thing happened once."""
    calls, asked, prints = [], [], []

    def note(what: str):
        calls.append(what)
        return what.upper()

    def on_approval(call):
        asked.append(call.input["what"])
        return call.input["what"] == "d"

    result = face(
        {"url": proxy.url, "token": TOKEN},
        CELL,
        tools={"note": note, "pay": tool(note, approval=True)},
        files={"in.txt": "a"},
        on_approval=on_approval,
        on_print=prints.append if streams else None,
    )
    assert result.value == ["A", "B", "C", "D", "capability_refused"], result
    assert (result.frame["frame"], result.files) == (0, {"out.txt": b"once"})
    assert (sorted(calls), asked) == (["a", "b", "c", "d"], ["d", "e"])
    assert result.prints == "one\ntwo\nthree\nfour\n"
    assert "".join(prints) == (result.prints if streams else "")


@pytest.mark.parametrize(
    ("face", "streams", "point"),
    [(run_blocking, True, point) for point in POINTS] + [(run_asyncio, False, point) for point in POINTS[::3]],
)
def test_a_cut_at_any_point_of_any_request_repeats_nothing(service, proxy, face, streams, point):
    for cut in itertools.count():
        proxy.follow(lambda _, number, cut=cut: point if number == cut else None)
        whole_exchange(face, proxy, streams)
        if len(proxy.requests) <= cut:
            break
    routes = {(request.method, *request.path.split("/")[4:5]) for request in proxy.requests}
    assert routes >= {("POST",), ("PUT", "files"), ("GET", "files"), ("DELETE",)}
    assert routes >= {("POST", "cells"), ("POST", "results"), ("POST", "approval")}
    with Cellblock(service.url, token=TOKEN) as cb:
        assert cb.runs() == []


@pytest.mark.parametrize("point", ["sent", "answered", "half body"])
@pytest.mark.parametrize("face", FACES)
def test_every_other_request_is_cut(proxy, face, point):
    proxy.follow(lambda _, number: None if number % 2 else point)
    whole_exchange(face, proxy, streams=True)


@pytest.mark.parametrize("point", POINTS)
def test_a_session_that_is_not_stored_runs_each_cell_once(proxy, point):
    seen, calls = set(), []

    def first_try(request, _):
        new = request not in seen
        seen.add(request)
        return point if new and request.method == "POST" and not request.path.endswith("/wait") else None

    proxy.follow(first_try)
    with Cellblock(proxy.url, token=TOKEN) as cb, cb.session(tools={"note": lambda n: calls.append(n)}) as s:
        s.run("let count = 0")
        assert [s.run("await tools.note({n: ++count}); return count").value for _ in range(2)] == [1, 2]
    assert calls == [1, 2]


def refusal(status, code, *headers):
    body = json.dumps({"error": {"code": code, "message": "Not now."}})
    return "\r\n".join([f"HTTP/1.1 {status} No", *headers, "Connection: close", "", body]).encode()


def test_retry_after_is_honoured_with_the_same_key(proxy):
    times = []

    def busy_once(_, number):
        times.append(time.monotonic())
        return refusal(503, "overloaded", "Retry-After: 1") if number == 1 else None

    proxy.follow(busy_once)
    with Cellblock(proxy.url, token=TOKEN) as cb:
        assert cb.run("return 1").value == 1
    assert times[2] - times[1] >= 1
    assert proxy.requests[1] == proxy.requests[2]
    assert proxy.requests[1].key


@pytest.mark.parametrize("when", ["3600", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_a_wait_past_retry_ms_is_not_begun(proxy, when):
    proxy.follow(lambda *_: refusal(429, "over_cpu_share", f"Retry-After: {when}"))
    with Cellblock(proxy.url, token=TOKEN) as cb, pytest.raises(CellblockError) as caught:
        cb.run("1")
    assert (caught.value.code, caught.value.status, len(proxy.requests)) == ("over_cpu_share", 429, 1)
    assert caught.value.retry_after_ms >= 3_600_000


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        ("unsent", "unreachable"),
        (b"SSH-2.0-other\r\n\r\n", "bad_answer"),
        (b"HTTP/1.1 200 OK\r\n\r\n<html>Sign in</html>", "bad_answer"),
        (b"HTTP/1.1 200 OK\r\nContent-Length: -1\r\n\r\n", "bad_answer"),
        (b"HTTP/1.1 502 Bad Gateway\r\n\r\n<html>nginx</html>", "bad_answer"),
        (b"HTTP/1.1 301 Moved\r\nLocation: /elsewhere\r\n\r\n", "bad_answer"),
    ],
)
@pytest.mark.parametrize("face", FACES)
def test_what_is_no_service_gives_a_clear_error(proxy, face, answer, code):
    proxy.follow(lambda *_: answer)
    with pytest.raises(CellblockError) as caught:
        face({"url": proxy.url, "retry_ms": 30}, "1")
    assert caught.value.code == code


def test_a_result_outlives_a_restart_of_the_service(tmp_path):
    calls = []

    def restart() -> str:
        calls.append("restart")
        service.kill()
        service.start()
        return "kept"

    with Service(tmp_path) as service, Cellblock(service.url, token=TOKEN, retry_ms=PATIENCE * 1000) as cb:
        with cb.session(durable=True, tools=[restart]) as s:
            s.run("const before = 1")
            assert s.run("console.log('early'); return [before, await tools.restart()]").value == [1, "kept"]
        assert (calls, s.last.prints) == (["restart"], "early\n")


def test_a_run_leaves_nothing_open_in_the_service(service):
    with Cellblock(service.url, token=TOKEN) as cb:
        cb.run("1")
        until(lambda: not cb.runs())
        cb.session().run("1")
    with Cellblock(service.url, token=TOKEN) as cb:
        assert cb.runs() == []


def test_a_wrong_token_is_not_tried_again(proxy):
    with Cellblock(proxy.url, token="wrong") as cb, pytest.raises(CellblockError) as caught:
        cb.run("1")
    assert (caught.value.code, len(proxy.requests)) == ("unauthorized", 1)


@pytest.mark.parametrize("client", [Cellblock, AsyncCellblock])
@pytest.mark.parametrize("url", ["", "localhost:8080", "ftp://localhost", "http://u:p@localhost", "unix:"])
def test_a_url_that_is_not_one(client, url):
    with pytest.raises(ValueError, match="URL"):
        client(url)


def test_a_result_that_the_service_refuses_fails_only_its_call(proxy):
    proxy.follow(lambda request, _: refusal(413, "too_large") if b'"value":"big"' in request.body else None)
    code = "Promise.all(['a', 'big', 'b'].map((text) => tools.echo({text}).catch((e) => e.message)))"
    with Cellblock(proxy.url, token=TOKEN) as cb:
        a, big, b = cb.run(code, tools={"echo": lambda text: text}).value
    assert (a, b) == ("a", "b")
    assert "its result was refused" in big


def test_a_program_that_closes_nothing_leaves_nothing_open(service):
    output(f"import cellblock; s = cellblock.Cellblock({service.url!r}, token={TOKEN!r}).session(); s.run('1')")
    with Cellblock(service.url, token=TOKEN) as cb:
        assert cb.runs() == []
