"""Uses the SDK through a balancer that sends each request to another host. The Go tests run it."""

import sys

from cellblock import Cellblock, CellblockError, tool

paid, printed = [], []


def add(a: int, b: int) -> int:
    return a + b


@tool(approval=True)
def pay(amount: int) -> str:
    paid.append(amount)
    return "paid"


with Cellblock(url=sys.argv[1], token=sys.argv[2]) as cb:
    s = cb.session(tools={"add": add, "pay": pay}, durable=True)
    r = s.run(
        "console.log('go'); let n = 0; for (let i = 1; i <= 5; i++) n = await tools.add({a: n, b: i});"
        "const fs = require('fs'); fs.writeFileSync('out', fs.readFileSync('in') + n); return tools.pay({amount: n})",
        files={"in": "sum "},
        on_print=printed.append,
        on_approval=lambda call: True,
    )
    assert (r.value, r.files, paid, printed) == ("paid", {"out": b"sum 15"}, [15], ["go\n"]), (r, paid, printed)
    assert cb.resume(s.id).run("return n").value == 15

    try:
        cb.run("return 1")
    except CellblockError as error:
        assert error.code == "not_found" and "only to the host that opened it" in error.message, error
    else:
        raise AssertionError("a run that is not durable was found on another host")
