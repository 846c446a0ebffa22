"""The real server and a scripted model, on loopback."""

import hashlib
import json
import os
import re
import subprocess
import threading
import time
import urllib.request
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import moderatord

PHONE = "13812345678"
ENVELOPE = {"id": "r1", "created": 1, "model": "theirs"}
RULES = """rules:
- {builtin: dsml}
- {builtin: dangerous_commands}
- {builtin: injection}
- {builtin: pii, scope: [input, output, tool_call, tool_result]}
- {id: fraud, keywords: [代开发票, 🔫], replacement: No., guidance: Leave invoices out.}
review: {max_retries: 2, fallback_from: 2, failure_text: Ask a person.}
"""


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return result


@contextmanager
def fails(code, reason=""):
    with pytest.raises(moderatord.Error) as caught:
        yield
    assert (caught.value.code.name, caught.value.reason) == (code, reason), caught.value


def dsml_call(name, parameter, value):
    return (
        f'<｜DSML｜function_calls><｜DSML｜invoke name="{name}"><｜DSML｜parameter name="{parameter}" string="true">'
        f"{value}</｜DSML｜parameter></｜DSML｜invoke></｜DSML｜function_calls>"
    )


def native_call(name, arguments, call_id=""):
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


def key(secret, role="check", **rights):
    return {"name": secret, "sha256": hashlib.sha256(secret.encode()).hexdigest(), "role": role, **rights}


class Server:
    def __init__(self, binary, folder, *flags, config=None):
        log = folder / "log"
        if config:
            (folder / "config.yaml").write_text(json.dumps(config))
            flags += (f"--config={folder}/config.yaml",)
        command = [binary, "--grpc-addr=127.0.0.1:0", "--http-addr=127.0.0.1:0", f"--store={folder}/store", *flags]
        environment = {name: value for name, value in os.environ.items() if not name.startswith("MODERATORD_")}
        with log.open("wb") as output:
            self.process = subprocess.Popen(command, stdout=output, stderr=output, env=environment)

        def banner():
            assert self.process.poll() is None, log.read_text("utf-8")
            return re.search(r"gRPC +(\S+).*\n +HTTP +(\S+).*\n", log.read_text("utf-8", "replace"))

        self.address, self.url = wait_for(banner).groups()

    def _http(self, method, path, body=None):
        request = urllib.request.Request(self.url + path, body and json.dumps(body).encode(), method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            return json.load(response)

    def publish(self, name, source):
        self._http("PUT", f"/v1/rule-sets/{name}", {"source": source})

    def records(self, conversation_id="", at_least=0):
        """On a busy machine a record can reach the store after its answer, so say how many to wait for."""

        def enough():
            page = self._http("GET", f"/v1/audit/records?page_size=1000&conversation_id={conversation_id}")
            return len(page["records"]) >= at_least and page

        return wait_for(enough)["records"]

    def kill(self):
        self.process.kill()
        self.process.wait()


@contextmanager
def serve_model(answer):
    """Yields the base URL of a model that writes what answer(request) yields: a completion, or chunks."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            streaming = request.get("stream")
            with suppress(ConnectionError):
                self.send_response(200)
                self.send_header("Content-Type", "text/event-stream" if streaming else "application/json")
                self.end_headers()
                for part in map(json.dumps, answer(request)):
                    self.wfile.write((f"data: {part}\n\n" if streaming else part).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()


def completion(finish_reason="stop", **message):
    return {"choices": [{"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", **message}}]}


def chunk(**delta):
    return {"choices": [{"index": 0, "delta": delta}]}


def as_chat(message, streamed, finish_reason="stop"):
    """A completion, or chunks of one character each."""
    usage = {"usage": {"prompt_tokens": 3, "completion_tokens": 4, "total_tokens": 7}}
    if not streamed:
        return [ENVELOPE | completion(finish_reason, **message) | usage | {"object": "chat.completion"}]
    parts = [chunk(role="assistant")]
    for name in ("reasoning_content", "content"):
        parts += [chunk(**{name: character}) for character in message.get(name) or ""]
    for index, call in enumerate(message.get("tool_calls") or ()):
        parts.append(chunk(tool_calls=[native_call(call["function"]["name"], "", call["id"]) | {"index": index}]))
        for character in call["function"]["arguments"]:
            parts.append(chunk(tool_calls=[{"index": index, "function": {"arguments": character}}]))
    parts += [{"choices": [{"index": 0, "delta": {}, "finish_reason": finish_reason}]}, {"choices": []} | usage]
    return [ENVELOPE | part | {"object": "chat.completion.chunk"} for part in parts]
