"""A model that says what the test tells it to, served in each wire format that an agent speaks."""

import json
import threading
import uuid
from collections import deque
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Say:
    """A reply that ends the turn."""

    text: str
    reasoning: str = ""


class Use:
    """A reply that calls a tool."""

    def __init__(self, tool, /, **arguments):
        self.tool, self.arguments, self.id = tool, arguments, f"call_{uuid.uuid4().hex}"


class Refuse:
    """A failure of the model, of a kind that dsh does not retry."""


class ScriptedModel:
    """Gives the replies in order, then "ok". A reply may be a function, which is called when its turn comes."""

    def __init__(self):
        self.requests = []
        self.downloads = {}
        """For each path that the server also answers a GET on, a function that returns the bytes."""
        self._replies = deque()

    def will(self, *replies):
        self._replies.extend(replies)

    def reply_to(self, request):
        # A request without tools is a side job, such as finding a title. Codex lists its tools in its input.
        if not request.get("tools") and "input" not in request:
            return Say("ok")
        self.requests.append(request)
        reply = self._replies.popleft() if self._replies else Say("ok")
        return reply() if callable(reply) else reply

    def user_blocks(self):
        """What dsh's latest request holds in the user's role, its own context included."""
        contents = [message["content"] for message in self.requests[-1]["messages"] if message["role"] == "user"]
        return [
            block
            for content in contents
            for block in ([{"type": "text", "text": content}] if isinstance(content, str) else content)
        ]

    def prompts(self):
        return [block["text"] for block in self.user_blocks() if block["type"] == "text"]

    def tool_results(self):
        """Each has `content`, a list of blocks, and perhaps `is_error`."""
        return [block for block in self.user_blocks() if block["type"] == "tool_result"]

    def last_result_text(self):
        return "\n".join(block["text"] for block in self.tool_results()[-1]["content"] if block["type"] == "text")

    def tool_names(self):
        return [tool["name"] for tool in self.requests[-1]["tools"]]


def _anthropic_messages(reply):
    if isinstance(reply, Use):
        opening = {"type": "tool_use", "id": reply.id, "name": reply.tool, "input": {}}
        blocks = [(opening, {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)})]
    else:
        thought = {"type": "thinking", "thinking": ""}, {"type": "thinking_delta", "thinking": reply.reasoning}
        blocks = [thought] if reply.reasoning else []
        blocks.append(({"type": "text", "text": ""}, {"type": "text_delta", "text": reply.text}))
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{uuid.uuid4().hex}", "role": "assistant", "model": "scripted", "content": [], "usage": usage}
    yield {"type": "message_start", "message": message}
    for index, (opening, delta) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": opening}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    ending = "tool_use" if isinstance(reply, Use) else "end_turn"
    yield {"type": "message_delta", "delta": {"stop_reason": ending}, "usage": usage}
    yield {"type": "message_stop"}


def _openai_responses(reply):
    if isinstance(reply, Use):
        item = {"type": "custom_tool_call", "call_id": reply.id, "name": reply.tool, **reply.arguments}
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": reply.text}]}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": f"resp_{uuid.uuid4().hex}", "usage": usage}}


def _openai_chat(reply):
    if isinstance(reply, Use):
        function = {"name": reply.tool, "arguments": json.dumps(reply.arguments)}
        delta = {"tool_calls": [{"index": 0, "id": reply.id, "type": "function", "function": function}]}
    else:
        delta = {"content": reply.text, "reasoning_content": reply.reasoning}
    ending = "tool_calls" if isinstance(reply, Use) else "stop"
    yield {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": ending}]}


def _gemini_content(reply):
    if isinstance(reply, Use):
        parts = [{"functionCall": {"id": reply.id, "name": reply.tool, "args": reply.arguments}}]
    else:
        parts = [{"text": reply.reasoning, "thought": True}] * bool(reply.reasoning) + [{"text": reply.text}]
    usage = {"promptTokenCount": 1, "totalTokenCount": 2}
    yield {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": usage,
    }


_WIRE_FORMATS = {
    "/messages": _anthropic_messages,
    "/responses": _openai_responses,
    "/chat/completions": _openai_chat,
    ":streamGenerateContent": _gemini_content,
}


class _Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        body = b"".join(self._pieces())
        path = self.path.partition("?")[0]
        list_events = next((adapter for ending, adapter in _WIRE_FORMATS.items() if path.endswith(ending)), None)
        if not list_events:
            # Without a file service, dsh sends images inline.
            return self._answer(404, "application/json", b"{}")
        reply = self.server.model.reply_to(json.loads(body))
        if isinstance(reply, Refuse):
            error = {"type": "invalid_request_error", "message": "The script refuses."}
            return self._answer(400, "application/json", json.dumps({"error": error}).encode())
        stream = "".join(
            (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
            for event in list_events(reply)
        )
        return self._answer(200, "text/event-stream", stream.encode())

    def do_GET(self):
        if read := self.server.model.downloads.get(self.path):
            return self._answer(200, "video/mp4", read())
        return self._answer(404, "application/json", b"{}")

    def _pieces(self):
        if length := self.headers["Content-Length"]:
            yield self.rfile.read(int(length))
            return
        size = None
        while size != 0:
            size = int(self.rfile.readline(), 16)
            yield self.rfile.read(size)
            self.rfile.readline()

    def _answer(self, status, content_type, body):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving_model(listener):
    """A scripted model that answers on a listening socket, at its `.address`."""
    with ThreadingHTTPServer(listener.getsockname(), _Endpoint, bind_and_activate=False) as server:
        server.socket.close()
        server.socket, server.model = listener, ScriptedModel()
        server.model.address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server.model
        finally:
            server.shutdown()
