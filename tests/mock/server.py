"""The loopback server: checks each request, records it and plays the next scripted reply."""

import json
import select
import socket
import socketserver
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler

from . import streams
from .histories import history_violations
from .rules import ANTHROPIC, CHAT, GEMINI, RESPONSES, violations

_ROUTES = {"/v1/messages": ANTHROPIC, "/v1/chat/completions": CHAT, "/v1/responses": RESPONSES}
_KEY_HEADERS = {ANTHROPIC: "x-api-key", GEMINI: "x-goog-api-key"}


@dataclass
class Reply:
    text: str = ""
    thinking: str = ""
    calls: list = field(default_factory=list)  # (name, arguments); a string is sent as it is
    status: int = 200  # any other status answers with `error` instead of a stream
    error: str = ""
    headers: dict = field(default_factory=dict)
    stop: str | None = None  # "length", or a stop reason in the API's own words
    hold: bool = False  # after the text, wait for a disconnect or for MockServer.release()
    cut: bool = False  # close the connection before the terminal event
    stream_error: str = ""  # after the text, fail inside the stream


@dataclass
class Request:
    api: str | None  # None for the model listing and for unknown paths
    path: str
    headers: object  # case-insensitive
    body: object


class MockServer:
    """Serves while used as a context manager. With `key=None` it asks for no key, like a local server.

    With `for_other_agent` it checks only the conversation, and keeps the script from requests for a title.
    """

    def __init__(self, key="test-key-0123456789", for_other_agent=False):
        self.key = key
        self.violations = history_violations if for_other_agent else violations
        self._for_other_agent = for_other_agent
        self.models = ["mock-model", "mock-other"]
        self.script = []
        self.requests = []  # refused ones too
        self.refusals = []
        self.disconnects = 0
        self._accepted = 0
        self._holds = []
        self._closed = False
        self._lock = threading.Lock()

    def __enter__(self):
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.mock = self
        self.url = f"http://127.0.0.1:{self._server.server_address[1]}"
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *exc_info):
        self._closed = True
        self.release()
        # A last connection wakes the accept loop, so it needs no polling.
        with socket.create_connection(self._server.server_address):
            self._thread.join()
        self._server.server_close()

    def base_url(self, api):
        return self.url if api == ANTHROPIC else f"{self.url}/v1"

    def release(self):
        """Let every held reply finish. Requests that arrive later are not affected."""
        with self._lock:
            for released in self._holds:
                released.set()
            self._holds.clear()

    def _serve(self):
        while not self._closed:
            self._server.handle_request()

    def _accept(self, request):
        # One step, so that a test that has seen the request can release it.
        with self._lock:
            self._accepted += 1
            is_aside = self._for_other_agent and not request.body.get("tools")
            reply = self.script.pop(0) if self.script and not is_aside else Reply(f"ack {self._accepted}")
            released = threading.Event()
            if reply.hold:
                self._holds.append(released)
            self.requests.append(request)
        return reply, released


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def handle(self):
        self.mock = self.server.mock
        try:
            self.handle_one_request()
        except ConnectionError:
            pass  # Clients may hang up at any moment.

    def do_GET(self):
        request = Request(None, self.path, self.headers, None)
        api = ANTHROPIC if "anthropic-version" in self.headers or "x-api-key" in self.headers else CHAT
        if self.path.partition("?")[0] != "/v1/models":
            self._refuse(request, api, 404, f"no such endpoint: GET {self.path}")
        elif problem := self._header_problem(api):
            self._refuse(request, api, *problem)
        else:
            self.mock.requests.append(request)
            self._send_json(200, _listing(api, self.mock.models))

    def do_POST(self):
        path = self.path.partition("?")[0]
        api = GEMINI if path.endswith(":streamGenerateContent") else _ROUTES.get(path)
        try:
            body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))).decode())
        except ValueError:
            body = None
        request = Request(api, self.path, self.headers, body)
        if api is None:
            self._refuse(request, CHAT, 404, f"no such endpoint: POST {self.path}")
        elif problem := self._header_problem(api):
            self._refuse(request, api, *problem)
        elif found := ["the body is not valid JSON"] if body is None else self.mock.violations(api, body):
            self._refuse(request, api, 400, "; ".join(found))
        else:
            reply, released = self.mock._accept(request)
            if reply.status == 200:
                self._stream(api, body, reply, released)
            else:
                self._send_json(
                    reply.status, streams.error_body(api, reply.status, reply.error), reply.headers
                )

    def _header_problem(self, api):
        key = self.mock.key
        bearer = self.headers["authorization"] == f"Bearer {key}"
        in_own_header = api in _KEY_HEADERS and self.headers[_KEY_HEADERS[api]] == key
        if key and not (bearer or in_own_header):
            return 401, "invalid x-api-key" if api == ANTHROPIC else "Incorrect API key provided"
        if api == ANTHROPIC and "anthropic-version" not in self.headers:
            return 400, "anthropic-version: header is required"
        if self.command == "POST" and self.headers.get_content_type() != "application/json":
            return 400, "content-type: must be application/json"
        return None

    def _refuse(self, request, api, status, message):
        self.mock.refusals.append(message)
        self.mock.requests.append(request)
        self._send_json(status, streams.error_body(api, status, message))

    def _begin(self, status, headers):
        self.send_response(status)
        for name, value in {**headers, "connection": "close"}.items():
            self.send_header(name, value)
        self.end_headers()

    def _send_json(self, status, value, headers=None):
        data = json.dumps(value).encode()
        self._begin(
            status, {"content-type": "application/json", "content-length": len(data), **(headers or {})}
        )
        self.wfile.write(data)

    def _stream(self, api, body, reply, released):
        holding = reply.hold
        try:
            headers = {"content-type": "text/event-stream", "transfer-encoding": "chunked"}
            self._begin(200, headers | reply.headers)
            for number, event in enumerate(streams.events(api, body, reply)):
                if event is streams.AFTER_TEXT:
                    if holding and not self._wait(released):
                        return
                    holding = False
                    if reply.stream_error:
                        self._send_event(api, number, *streams.error_event(api, reply.stream_error))
                        break
                elif event is not streams.BEFORE_END:
                    self._send_event(api, number, *event)
                elif reply.cut:
                    return
            self.wfile.write(b"0\r\n\r\n")
        finally:
            # Also reached when the client leaves while the text is still being written.
            if holding:
                with self.mock._lock:
                    self.mock.disconnects += 1

    def _wait(self, released):
        """True once released; False if the client hangs up first."""
        while not released.wait(0.005):
            if select.select([self.connection], [], [], 0)[0] and not self.connection.recv(1):
                return False
        return True

    def _send_event(self, api, number, name, data):
        if api == RESPONSES:
            data = {**data, "sequence_number": number}
        text = data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)
        head = f"event: {name}\n" if name else ""
        # A scripted lone surrogate goes out as its JSON escape.
        chunk = f"{head}data: {text}\n\n".encode(errors="backslashreplace")
        self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))


def _listing(api, names):
    if api != ANTHROPIC:
        data = [{"id": name, "object": "model", "created": 1, "owned_by": "mock"} for name in names]
        return {"object": "list", "data": data}
    facts = {"type": "model", "created_at": "2026-01-01T00:00:00Z", "capabilities": None}
    facts |= {"max_input_tokens": 200_000, "max_tokens": 64_000}
    return {"data": [{"id": name, "display_name": name, **facts} for name in names], "has_more": False}
