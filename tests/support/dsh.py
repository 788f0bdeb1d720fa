"""Real dsh, talking to a scripted model on loopback and to nothing else.

with scripted_model() as model:                  # prepares DSH_HOME; seehear's own dsh calls now work too
    model.will(Use("bash", command="ls"), Say("Done."))
    with running_dsh(folder) as dsh:
        dsh.run("List the files")
    model.prompts(), model.tool_results(), model.requests
"""

import json
import os
import threading
import uuid
from collections import deque
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

TEXT_ONLY_MODEL, VISION_MODEL = "deepseek-v4-flash", "deepseek-flash"

_REACHING_OUTSIDE = (
    "session-telemetry-otel",
    "session-log-deepseek",
    "plugin-package-inventory-deepseek",
    "tool-web",
    "web-search-deepseek",
    "web-deepseek-api",
    "web-fetch-http",
)


@dataclass
class Say:
    """A reply that ends the turn."""

    text: str
    reasoning: str = ""

    def blocks(self):
        if self.reasoning:
            yield {"type": "thinking", "thinking": ""}, {"type": "thinking_delta", "thinking": self.reasoning}
        yield {"type": "text", "text": ""}, {"type": "text_delta", "text": self.text}


class Use:
    """A reply that calls a tool."""

    def __init__(self, tool, /, **arguments):
        self.tool, self.arguments = tool, arguments

    def blocks(self):
        opening = {"type": "tool_use", "id": f"call_{uuid.uuid4().hex}", "name": self.tool, "input": {}}
        yield opening, {"type": "input_json_delta", "partial_json": json.dumps(self.arguments)}


class Refuse:
    """A failure of the model, of a kind that dsh does not retry."""


class ScriptedModel:
    """Gives the replies in order, then "ok". A reply may be a function, which is called when its turn comes."""

    def __init__(self):
        self.requests = []
        self._replies = deque()

    def will(self, *replies):
        self._replies.extend(replies)

    def reply_to(self, request):
        # A request without tools is a side job, such as finding a title.
        if not request.get("tools"):
            return Say("ok")
        self.requests.append(request)
        reply = self._replies.popleft() if self._replies else Say("ok")
        return reply() if callable(reply) else reply

    def user_blocks(self):
        """What the latest request holds in the user's role, dsh's own context included."""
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


def _events(reply):
    """One reply in the Anthropic Messages stream format."""
    usage = {"input_tokens": 1, "output_tokens": 1}
    yield "message_start", {"message": {"id": "scripted", "role": "assistant", "model": "scripted", "usage": usage}}
    for index, (opening, delta) in enumerate(reply.blocks()):
        yield "content_block_start", {"index": index, "content_block": opening}
        yield "content_block_delta", {"index": index, "delta": delta}
        yield "content_block_stop", {"index": index}
    ending = "tool_use" if isinstance(reply, Use) else "end_turn"
    yield "message_delta", {"delta": {"stop_reason": ending}, "usage": usage}
    yield "message_stop", {}


class _Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        body = b"".join(self._pieces())
        if not self.path.endswith("/messages"):
            # Without a file service, dsh sends images inline.
            return self._answer(404, "application/json", "{}")
        reply = self.server.model.reply_to(json.loads(body))
        if isinstance(reply, Refuse):
            error = {"type": "invalid_request_error", "message": "The script refuses."}
            return self._answer(400, "application/json", json.dumps({"error": error}))
        stream = [f"event: {name}\ndata: {json.dumps({'type': name, **rest})}\n\n" for name, rest in _events(reply)]
        return self._answer(200, "text/event-stream", "".join(stream))

    def _pieces(self):
        if length := self.headers["Content-Length"]:
            yield self.rfile.read(int(length))
            return
        size = None
        while size != 0:
            size = int(self.rfile.readline(), 16)
            yield self.rfile.read(size)
            self.rfile.readline()

    def _answer(self, status, content_type, text):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@contextmanager
def scripted_model():
    """Until the block ends, every dsh that starts in the test's DSH_HOME talks to this model alone."""
    pytest.importorskip("deepseek_harness", reason="the extra `dsh` is not installed")
    home = Path(os.environ["DSH_HOME"])
    home.mkdir(parents=True, exist_ok=True)
    with (home / "cordis.patch.yml").open("a", encoding="utf-8") as patch_file:
        patch_file.writelines(f"- id: {row}\n  disabled: true\n" for row in _REACHING_OUTSIDE)
    with ThreadingHTTPServer(("127.0.0.1", 0), _Endpoint) as server, pytest.MonkeyPatch.context() as patch:
        server.model = ScriptedModel()
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        patch.setenv("DEEPSEEK_BASE_URL", f"http://127.0.0.1:{server.server_port}")
        patch.setenv("DEEPSEEK_API_KEY", "scripted")
        patch.setenv("DSH_TELEMETRY_DISABLED", "1")
        patch.setenv("no_proxy", "127.0.0.1,localhost")
        # A dsh that the developer has installed must not stand in for the SDK's.
        patch.setattr("seehear.hosts.dsh_conversation.users_own_dsh", lambda: None)
        try:
            yield server.model
        finally:
            server.shutdown()


@contextmanager
def running_dsh(folder, model=VISION_MODEL, **options):
    """The SDK's `DeepSeekHarness`, started. Use it inside `scripted_model`."""
    from seehear.hosts.dsh_conversation import started_harness

    assert os.environ["DEEPSEEK_BASE_URL"].startswith("http://127.0.0.1:")
    Path(folder).mkdir(parents=True, exist_ok=True)
    with started_harness(cwd=str(folder), model=model, **options) as harness:
        yield harness
