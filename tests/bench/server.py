"""A loopback Chat Completions server that answers any request with the same stream of tokens."""

import contextlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

FIRST, LAST = "zfirsttoken", "zlasttoken"
TOKENS = 1000
PAUSE = 0.002  # Unpaced tokens would arrive in a few batches and hide the cost of drawing each.


class Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        with contextlib.suppress(ConnectionError):  # A trial ends its program once it has seen enough.
            for token in (FIRST, *(f" word{i}" + "\n\n" * (i % 60 == 59) for i in range(TOKENS)), f" {LAST}"):
                self.event({"content": token}, None)
                time.sleep(PAUSE)
            self.event({}, "stop")
            self.wfile.write(b"data: [DONE]\n\n")

    def event(self, delta, finish):
        chunk = {"id": "bench", "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}
        self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serve():
    """Run the server, and yield the text of a models.json that points at it."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        # The window is so large that no session has to be compacted first.
        model = {"id": "stream", "reasoning": True, "contextWindow": 10**9, "maxTokens": 8192}
        provider = {"baseUrl": f"http://127.0.0.1:{server.server_port}/v1", "api": "openai-completions"}
        try:
            yield json.dumps({"providers": {"bench": provider | {"apiKey": "none", "models": [model]}}})
        finally:
            server.shutdown()
