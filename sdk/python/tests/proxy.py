"""An HTTP proxy before a test's own service, which spoils the exchanges that it is told to."""

import contextlib
import http.client
import socket
import socketserver
import threading
from typing import NamedTuple

# In the order in which an exchange passes them.
POINTS = ["unsent", "half sent", "sent", "answered", "half head", "head", "half body", "all but a byte", "delivered"]


class Request(NamedTuple):
    method: str
    path: str
    key: str | None
    body: bytes


class Proxy(socketserver.ThreadingTCPServer):
    """`plan` gets each request and its number, and gives a point to cut at, bytes to answer with, or None."""

    daemon_threads = True

    def __init__(self, service):
        super().__init__(("127.0.0.1", 0), Relay)
        self.service = service
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.guard = threading.Lock()
        self.follow(lambda request, number: None)
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def follow(self, plan):
        self.plan, self.requests = plan, []

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Relay(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(OSError):
            while (line := self.rfile.readline()) and self.relay(line):
                pass

    def relay(self, line):
        headers = http.client.parse_headers(self.rfile)
        body = self.rfile.read(int(headers["Content-Length"]))
        request = Request(*line.decode().split()[:2], headers["Idempotency-Key"], body)
        with self.server.guard:
            self.server.requests.append(request)
            point = self.server.plan(request, len(self.server.requests) - 1)
        if isinstance(point, bytes):
            self.wfile.write(point)
            return False
        if point == "unsent":
            return False

        # The service then ends its answer by closing, and the client is not told so.
        fields = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        data = line + fields.encode() + b"Connection: close\r\n\r\n" + body
        with socket.socket(socket.AF_UNIX) as upstream:
            upstream.connect(self.server.service.socket)
            upstream.sendall(data[: len(data) - len(body) // 2 - 1] if point == "half sent" else data)
            if point in ("half sent", "sent"):
                return False
            with upstream.makefile("rb") as answer:
                head = b"".join(iter(lambda: answer.readline() or b"\r\n", b"\r\n"))
                head = head.replace(b"Connection: close\r\n", b"") + b"\r\n"
                if point is None:
                    self.wfile.write(head)
                    while part := answer.read1():
                        self.wfile.write(part)
                    return True
                whole = head + answer.read()
        ends = {
            "answered": 0,
            "half head": len(head) // 2,
            "head": len(head),
            "half body": (len(head) + len(whole)) // 2,
            "all but a byte": -1,
            "delivered": len(whole),
        }
        self.wfile.write(whole[: ends[point]])
        return False
