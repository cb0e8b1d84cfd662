"""A scripted model on loopback, for OpenAI's chat completions and Anthropic's messages. It keeps each request."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ModelServer(ThreadingHTTPServer):
    """`script(request)` returns a step: {"text"} or {"tool", "input"}, and optionally "status", "finish", "sleep"."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.script = lambda request: {"text": "OK."}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def replies(self, text, **step):
        self.script = lambda request: {"text": text if isinstance(text, str) else json.dumps(text), **step}

    @property
    def seen(self):
        return json.dumps(self.requests, ensure_ascii=False)


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        if not path.endswith(("/messages", "/chat/completions")):
            return self._send(404, "{}")
        self.server.requests.append(request)
        step = self.server.script(request)
        time.sleep(step.get("sleep", 0))
        if "status" in step:
            return self._send(step["status"], json.dumps({"error": {"message": step["text"]}}))
        if path.endswith("/messages"):
            events = _anthropic_events(step, len(self.server.requests))
            return self._send(
                200, "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events), "text/event-stream"
            )
        return self._send(200, json.dumps(_completion(step)))

    def _send(self, status, text, kind="application/json"):
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(text.encode())))
            self.end_headers()
            self.wfile.write(text.encode())


def _completion(step):
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": step["text"]},
        "finish_reason": step.get("finish", "stop"),
    }
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    return {"id": "reply", "created": 0, "model": "scripted", "choices": [choice], "usage": usage}


def _anthropic_events(step, number):
    if "tool" in step:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": step["tool"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step["input"])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step["text"]}
    usage = {"input_tokens": 100, "output_tokens": 10}
    opening = {
        "id": f"msg_{number}",
        "type": "message",
        "role": "assistant",
        "model": "scripted",
        "content": [],
        "usage": usage,
    }
    return [
        {"type": "message_start", "message": opening},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": "tool_use" if "tool" in step else "end_turn"},
            "usage": usage,
        },
        {"type": "message_stop"},
    ]
