"""A loopback load balancer in front of a test's Trino, which can refuse requests or lose their answers."""

import ssl
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from harness.server import HOST


@dataclass
class Fault:
    status: int  # 0 cuts the line.
    headers: Mapping[str, str] = field(default_factory=dict)
    reaches_server: bool = False


@contextmanager
def gateway(port: int, fault_for: Callable[[str, bytes], Fault | None], keys: Path | None = None) -> Iterator[int]:
    """Relays to `port`, and gives its own. `fault_for` sees each request's method and body. `keys` turn on TLS."""

    class Relay(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def relay(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            fault = fault_for(self.command, body)
            if fault is None or fault.reaches_server:
                passed = {name: value for name, value in self.headers.items() if name != "Authorization"}
                with closing(HTTPConnection(HOST, port)) as line:
                    line.request(self.command, self.path, body or None, passed)
                    answer = line.getresponse()
                    page = answer.read()
            if fault is None:
                self.answer(answer.status, {}, page)
            elif fault.status:
                self.answer(fault.status, fault.headers, b"")
            else:
                self.close_connection = True

        do_POST = do_GET = do_DELETE = relay

        def answer(self, status: int, headers: Mapping[str, str], body: bytes) -> None:
            self.send_response(status)
            for name, value in {**headers, "Content-Length": str(len(body))}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer((HOST, 0), Relay) as server:
        if keys:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(keys)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


@contextmanager
def watching(project, before_statement):
    """Calls `before_statement` with the text of each that the program sends. It may give a Fault."""
    def fault_for(method, body):
        return before_statement(body.decode()) if method == "POST" else None

    with gateway(project.server.port, fault_for) as port:
        project.configure(port=port)
        try:
            yield
        finally:
            project.configure(port=project.server.port)
