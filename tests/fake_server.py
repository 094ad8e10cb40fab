"""A loopback stand-in for an OpenAI-compatible server, with faults on demand.

with FakeServer(lambda body: "Finish[4]") as server:
    server.faults += [Fault(status=429), Fault(after=2, then="stall")]  # one for each coming request
    ServerBackend(server.url)
"""

import json
import re
import select
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PROMPT_TOKENS = 321


@dataclass
class Reply:
    text: str = ""
    reasoning: str = ""
    reasoning_field: str = "reasoning_content"
    call: tuple | None = None  # (name, arguments as JSON text)
    usage: bool = True
    whole: bool = False  # all the text in one chunk


@dataclass
class Fault:
    status: int = 200  # anything else is sent at once, with `body` and `headers`
    body: object = "fault"
    headers: dict = field(default_factory=dict)
    after: int | None = None  # chunks sent before `then` happens; None: before the headers
    then: str = ""  # "stall", "drop", "error" or "garbage"


def text_of(body):
    """All the text in a request's messages."""
    contents = [message.get("content") or "" for message in body["messages"]]
    return "\n".join(c if isinstance(c, str) else "".join(p.get("text", "") for p in c) for c in contents)


class FakeServer(ThreadingHTTPServer):
    """`reply` maps a request's JSON body to a str or a Reply. `delay` is the seconds between chunks."""

    daemon_threads = True
    request_queue_size = 256

    def __init__(self, reply=lambda body: "Finish[4]", *, models=("fake-model",), delay=0.0, key=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.reply, self.models, self.delay, self.key = reply, models, delay, key
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.faults, self.requests = [], []
        self.props = None  # if set, it answers as llama.cpp does
        self.loaded = None  # if set, it lists these models as Ollama does
        self.count = lambda body: PROMPT_TOKENS
        self.active = self.most_active = 0
        self.lock = threading.Lock()
        self.stalling, self.hung_up, self.closing = threading.Event(), threading.Event(), threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        owner = {"owned_by": "llamacpp"} if self.server.props else {}
        if self.server.props and self.path == "/props":
            self._send(200, self.server.props)
        elif self.server.loaded is not None and self.path == "/api/ps":
            self._send(200, {"models": self.server.loaded})
        elif self._admit("/v1/models"):
            self._send(200, {"object": "list", "data": [{"id": name} | owner for name in self.server.models]})

    def do_POST(self):
        server = self.server
        try:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        except ValueError:  # the client gave up while sending
            return
        if not self._admit("/v1/chat/completions"):
            return
        with server.lock:
            server.requests.append(body)
            fault = server.faults.pop(0) if server.faults else Fault()
            server.active += 1
            server.most_active = max(server.most_active, server.active)
        try:
            if fault.status != 200:
                self._send(fault.status, fault.body, fault.headers)
            elif fault.then and fault.after is None:
                self._misbehave(fault)
            else:
                self._stream(body, fault)
        except ConnectionError:
            server.hung_up.set()
        finally:
            with server.lock:
                server.active -= 1

    def _admit(self, path):
        offered = self.headers.get("Authorization")
        if self.path != path:
            self._send(404, {"detail": "Not Found"})
        elif self.server.key and offered != f"Bearer {self.server.key}":
            self._send(401, {"error": {"message": f"Incorrect API key: {offered}"}})
        else:
            return True
        return False

    def _send(self, status, body, headers=None):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/plain" if isinstance(body, str) else "application/json")
        for name, value in {"Content-Length": len(data), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def _stream(self, body, fault):
        reply = self.server.reply(body)
        reply = Reply(reply) if isinstance(reply, str) else reply
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(b": a comment, as proxies send\n\n")
        self._event({"choices": [{"index": 0, "delta": {"role": "assistant", "content": None}}]})
        deltas = _deltas(reply)
        sent = deltas[: body.get("max_tokens") or body["max_completion_tokens"]]
        for count, delta in enumerate(sent):
            if count == fault.after:
                return self._misbehave(fault)
            time.sleep(self.server.delay)
            logprobs = {"content": [{"token": "", "logprob": -0.25}]} if body.get("logprobs") else None
            timings = {"cache_n": PROMPT_TOKENS - 9, "prompt_n": 9} if body.get("timings_per_token") else None
            self._event({"choices": [{"index": 0, "delta": delta, "logprobs": logprobs}], "timings": timings})
        reason = "length" if len(sent) < len(deltas) else "tool_calls" if reply.call else "stop"
        self._event({"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]})
        if reply.usage:
            usage = {"prompt_tokens": self.server.count(body), "completion_tokens": len(sent)}
            self._event({"choices": [], "usage": usage})
        return self.wfile.write(b"data: [DONE]\n\n")

    def _event(self, data):
        self.wfile.write(f"data: {json.dumps(data)}\n\n".encode())

    def _misbehave(self, fault):
        if fault.then == "error":
            self._event({"error": {"message": fault.body, "type": "server_error"}})
        elif fault.then == "garbage":
            self.wfile.write(b"data: {not json\n\n")
        elif fault.then == "stall":
            self.server.stalling.set()
            while not self.server.closing.is_set():
                if select.select([self.connection], [], [], 0.02)[0]:  # readable now means closed
                    raise ConnectionError


def _deltas(reply):
    def words(text):
        return re.findall(r"\s*\S+|\s+", text)

    deltas = [{reply.reasoning_field: word} for word in words(reply.reasoning)]
    deltas += [{"content": word} for word in ([reply.text] if reply.whole else words(reply.text))]
    if reply.call:
        name, arguments = reply.call
        parts = [{"name": name, "arguments": ""}, *({"arguments": word} for word in words(arguments))]
        deltas += [{"tool_calls": [{"index": 0, "function": part}]} for part in parts]
    return deltas
