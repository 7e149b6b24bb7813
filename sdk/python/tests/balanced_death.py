"""Kills a run's host in the middle of a cell, which must end as if nothing had happened. The Go tests run it."""

import os
import signal
import sys

from cellblock import Cellblock

url, token, run, pid = sys.argv[1:]
asked, printed = [], []


def ask(n: int) -> int:
    asked.append(n)
    return n


def on_print(text):
    printed.append(text)
    os.kill(int(pid), signal.SIGKILL)


with Cellblock(url=url, token=token) as cb:
    source = """const a = await tools.ask({n: 1}); console.log('now');
        await new Promise(r => setTimeout(r, 500)); return a + 1"""
    r = cb.resume(run, tools={"ask": ask}).run(source, on_print=on_print)
    assert (r.value, asked, printed) == (2, [1], ["now\n"]), (r, asked, printed)
