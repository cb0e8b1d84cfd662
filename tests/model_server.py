"""A scripted model on loopback, for the APIs of OpenAI, Anthropic, Google and Ollama. It keeps each request."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ModelServer(ThreadingHTTPServer):
    """`script(request)` returns a step: {"text"} or {"tool", "input"}, and optionally "status", "finish", "sleep".

    A 429 asks the client to wait for an hour, as a spent quota does.
    """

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
        if path.endswith(":countTokens"):
            return self._send(200, '{"totalTokens": 100}')
        stream = next((events for ending, events in _STREAMS.items() if path.endswith(ending)), None)
        if not stream:
            return self._send(404, "{}")
        self.server.requests.append(request)
        step = self.server.script(request)
        time.sleep(step.get("sleep", 0))
        if "status" in step:
            return self._send(step["status"], json.dumps({"error": {"message": step["text"]}}))
        if stream is _ollama_events:
            return self._send(200, json.dumps(stream(step, 0)[0]))
        if stream is _chat_events and not request.get("stream"):
            return self._send(200, json.dumps(_completion(step)))
        events = stream(step, len(self.server.requests))
        if path.endswith(":generateContent"):
            return self._send(200, json.dumps(events[0]))
        lines = [(f"event: {e['type']}\n" if "type" in e else "") + f"data: {json.dumps(e)}\n\n" for e in events]
        return self._send(200, "".join(lines) + "data: [DONE]\n\n" * (stream is _chat_events), "text/event-stream")

    def _send(self, status, text, kind="application/json"):
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(text.encode())))
            if status == 429:
                self.send_header("Retry-After", "3600")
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


def _chat_events(step, number):
    delta = {"role": "assistant", "content": step.get("text")}
    if "tool" in step:
        function = {"name": step["tool"], "arguments": json.dumps(step["input"])}
        delta["tool_calls"] = [{"index": 0, "id": f"call{number}", "type": "function", "function": function}]
    base = {"id": f"reply-{number}", "created": 0, "model": "scripted"}
    ending = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if "tool" in step else "stop"}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    return [base | {"choices": [{"index": 0, "delta": delta}]}, base | {"choices": [ending], "usage": usage}]


def _responses_events(step, number):
    if "tool" in step:
        item = {"type": "function_call", "call_id": f"call_{number}", "name": step["tool"]}
        item |= {"arguments": json.dumps(step["input"]), "namespace": step.get("namespace")}
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step["text"]}]}
    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    return [
        {"type": "response.created", "response": {"id": f"resp_{number}"}},
        {"type": "response.output_item.done", "output_index": 0, "item": item | {"id": f"item_{number}"}},
        {"type": "response.completed", "response": {"id": f"resp_{number}", "status": "completed", "usage": usage}},
    ]


def _gemini_events(step, number):
    part = {"functionCall": {"name": step["tool"], "args": step["input"]}} if "tool" in step else {"text": step["text"]}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": {"promptTokenCount": 100, "totalTokenCount": 110}}]


def _ollama_events(step, number):
    message = {"role": "assistant", "content": step["text"]}
    return [{"model": "scripted", "message": message, "done": True, "prompt_eval_count": 100, "eval_count": 10}]


_STREAMS = {
    "/api/chat": _ollama_events,
    "/messages": _anthropic_events,
    "/chat/completions": _chat_events,
    "/responses": _responses_events,
    ":streamGenerateContent": _gemini_events,
    ":generateContent": _gemini_events,
}
