"""The endpoint on a loopback port, for curl and other clients. Nothing is logged."""

import asyncio
import socket
import sys
from http import HTTPStatus

import httpx2
from tornado import httputil
from tornado.httpserver import HTTPServer

from noclib.errors import NocError
from noclib.offline.api import wire
from noclib.offline.api.wire import Violation
from noclib.offline.endpoint import BASE_URL, Endpoint

HOST = "127.0.0.1"
REASONS = {status.value: status.phrase for status in HTTPStatus}


def listen(port: int) -> socket.socket:
    """A listening socket on loopback. Port 0 takes any free one."""
    try:
        listener = socket.create_server((HOST, port))
    except OSError:
        raise NocError(
            f"Port {port} is in use, or not allowed. Choose another, or take a free one with "
            "--port 0."
        ) from None
    listener.setblocking(False)
    return listener


async def serve(endpoint: Endpoint, listener: socket.socket) -> None:
    """Answer until cancelled."""
    # Tornado's own refusal of a large body is a bare 400, so `_Call` keeps the limit instead.
    server = HTTPServer(_Calls(endpoint), max_body_size=sys.maxsize)
    server.add_socket(listener)
    try:
        await asyncio.Event().wait()
    finally:
        server.stop()
        await server.close_all_connections()


class _Calls(httputil.HTTPServerConnectionDelegate):
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint

    def start_request(self, server_conn: object, request_conn: httputil.HTTPConnection) -> "_Call":
        return _Call(self.endpoint, request_conn)


class _Call(httputil.HTTPMessageDelegate):
    """One request. An answer that is sent before its end makes Tornado close the connection."""

    def __init__(self, endpoint: Endpoint, connection: httputil.HTTPConnection) -> None:
        self.endpoint = endpoint
        self.connection = connection
        self.body = bytearray()

    def headers_received(
        self,
        start_line: httputil.RequestStartLine | httputil.ResponseStartLine,
        headers: httputil.HTTPHeaders,
    ) -> None:
        assert isinstance(start_line, httputil.RequestStartLine)
        self.method, self.target, _ = start_line
        self.headers = headers
        try:
            length = int(headers.get("content-length", "0"))
        except ValueError:
            length = -1
        if length < 0:
            self._refuse(Violation("bad_length", "Content-Length must be a number of bytes."))
        elif length > wire.MAX_BODY_BYTES:
            self._refuse(Violation.of_status("too_large", 413))

    def data_received(self, chunk: bytes) -> None:
        self.body += chunk
        if len(self.body) > wire.MAX_BODY_BYTES:  # a chunked body states no length
            self._refuse(Violation.of_status("too_large", 413))

    def finish(self) -> None:
        headers = [(k.encode(), v.encode("latin-1")) for k, v in self.headers.get_all()]
        try:
            url = httpx2.URL(BASE_URL).copy_with(raw_path=self.target.encode("ascii"))
        except (httpx2.InvalidURL, UnicodeError):
            self._refuse(Violation.of_status("unknown_path", 404))
            return
        request = httpx2.Request(self.method, url, headers=headers, content=bytes(self.body))
        self.body.clear()
        try:
            response = self.endpoint.handle(request)
        except NocError as error:  # the practice model says what it cannot do
            self._refuse(Violation("needs_a_real_model", str(error)))
            return
        except Exception as error:  # only its name is told, as its text could quote a header
            message = f"The offline endpoint failed with {type(error).__name__}."
            self._refuse(Violation("endpoint_fault", message, status=500))
            return
        self.endpoint.exchanges.clear()  # nobody reads them here, and each can be large
        self._send(response)

    def _refuse(self, violation: Violation) -> None:
        response = wire.respond(httpx2.Request(self.method, BASE_URL), violation)
        response.headers["connection"] = "close"
        self._send(response)

    def _send(self, response: httpx2.Response) -> None:
        status, content = response.status_code, response.read()
        headers = httputil.HTTPHeaders({**response.headers, "content-length": str(len(content))})
        headers.pop("transfer-encoding", None)
        line = httputil.ResponseStartLine("HTTP/1.1", status, REASONS.get(status, "Error"))
        self.connection.write_headers(line, headers, None if self.method == "HEAD" else content)
        self.connection.finish()
