"""A Chat Completions server on loopback, which can fail in every way that `try` explains."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support import DEADLINE

KEY = "sk-very-secret"
NASTY = '=1+1 <script>alert(1)</script> </div>&amp; \x1b[2J _x0041_ "'


class Handler(BaseHTTPRequestHandler):
    """Says back what it is sent, unless the last word of that asks for something else."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(request | {"key": self.headers["authorization"], "path": self.path})
        content = request["messages"][-1]["content"]
        text = content if isinstance(content, str) else content[-1]["text"]
        word = text.split()[-1]
        if word.isdigit() and int(word) >= 400:
            self.send(int(word), "application/json", json.dumps({"error": {"message": f"No, with {KEY}."}}))
        elif word == "strict" and "stream_options" in request:
            self.send(400, "application/json", json.dumps({"error": {"message": "Unknown: stream_options"}}))
        elif word == "terse" and "stream_options" in request:
            self.send(422, "application/json", json.dumps({"detail": [{"msg": "Extra inputs are not permitted"}]}))
        elif word == "still" and request.get("stream"):
            self.send(400, "application/json", json.dumps({"error": {"message": "This model cannot stream."}}))
        elif '"shapeless"' in text and "response_format" in request:
            self.send(400, "application/json", json.dumps({"error": "Unknown: response_format"}))
        elif word == "region":
            self.send(403, "application/json", json.dumps([{"error": {"message": "Not in your region."}}]))
        elif word == "unknown":
            self.send(404, "application/json", json.dumps({"error": {"message": "That model does not exist."}}))
        elif word == "page":
            self.send(200, "text/html", "<html>Sign in</html>")
        elif word == "junk":
            self.send(200, "text/event-stream", 'data: {"choices": 5}\n\n')
        elif word in ("whole", "still"):
            whole = {"choices": [{"message": {"content": text}, "finish_reason": "stop"}]}
            self.send(200, "application/json", json.dumps(whole))
        elif word != "hangup":
            self.stream(NASTY if word == "nasty" else "" if word == "empty" else text, word)

    def send(self, status, kind, body):
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(body.encode())

    def stream(self, text, word):
        def event(data):
            self.wfile.write(f"data: {json.dumps(data)}\n\n".encode())

        self.send(200, "text/event-stream", "")
        for piece in (text[:2], text[2:]):
            event({"choices": [{"delta": {"content": piece}}]})
        if word == "hang":
            self.server.hanging.release()
            self.server.go_on.wait(DEADLINE)
        elif word == "done":
            self.wfile.write(b"data: [DONE]\r\n\r\n")
        elif word == "crash":
            event({"error": {"message": "Out of memory."}})
        elif word != "drop":
            reason = {"long": "length", "abort": "abort", "eos": "eos"}.get(word, "stop")
            event({"choices": [{"delta": {}, "finish_reason": reason}]})
            event({"choices": [], "usage": {"prompt_tokens": 1200, "completion_tokens": 7}})

    def log_message(self, *args):
        pass


@contextmanager
def model_server():
    """`environment` points promptc at it. A `hang` answer releases `hanging`, and waits for `go_on`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.hanging, server.go_on = [], threading.Semaphore(0), threading.Event()
        address = f"http://127.0.0.1:{server.server_port}/v1"
        server.environment = {"OPENAI_BASE_URL": address, "OPENAI_API_KEY": KEY, "PROMPTC_MODEL": "small"}
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.go_on.set()
            server.shutdown()
