"""Small agent logs, written where each agent would keep them."""

import base64
import io
import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import zstandard

import seehear
from seehear.context import Call, Caller, calling

BEGAN = 1_790_000_000_000


def jsonl(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


def saved(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def text_blocks(text):
    return [{"type": "text", "text": text}]


def dsh_prompt(text, source="user"):
    return "user/message", {"content": text_blocks(text), "source": {"kind": source}}


def dsh_reply(text, reasoning=""):
    return "assistant/message", {"message": {"content": [{"type": "reasoning", "text": reasoning}, *text_blocks(text)]}}


def dsh_call(name, call_id="c1", **arguments):
    return "tool/call", {"callId": call_id, "name": name, "arguments": json.dumps(arguments)}


def dsh_result(text, failed=False, call_id="c1"):
    return "tool/result", {"message": {"source": {"callId": call_id}, "content": text_blocks(text), "isError": failed}}


def dsh_rows(id_, events, **header):
    yield {"type": "session", "version": 4, "id": id_, "createdAt": BEGAN, "cwd": "/tmp/project", **header}
    for seq, (kind, data, *envelope) in enumerate(events):
        yield {"type": kind, "seq": seq, "time": header.get("createdAt", BEGAN) + seq, "data": data, **dict(*envelope)}


def dsh_log(id_, *events, name="session.v4.jsonl.zstd", **header):
    """One zstd frame a row, as dsh appends them."""
    frames = [zstandard.compress(jsonl([row])) for row in dsh_rows(id_, events, **header)]
    return saved(Path(os.environ["DSH_HOME"], "sessions", "--tmp-project--", id_, name), b"".join(frames))


def claude_row(role, content, **more):
    stamp = {"sessionId": "claude-1", "cwd": "/tmp/project", "timestamp": "2026-10-01T10:00:00.000Z"}
    return {"type": role, "message": {"role": role, "content": content}, **stamp, **more}


def claude_image(picture):
    png = io.BytesIO()
    picture.save(png, "PNG")
    source = {"type": "base64", "media_type": "image/png", "data": base64.b64encode(png.getvalue()).decode()}
    return {"type": "image", "source": source}


def claude_log(name, *rows):
    return saved(Path(os.environ["CLAUDE_CONFIG_DIR"], "projects", "-tmp-project", name), jsonl(rows))


def codex_row(kind, /, **payload):
    return {"timestamp": "2026-10-02T10:00:00.000Z", "type": kind, "payload": payload}


def codex_log(id_, *rows, folder="sessions/2026/10/02", compressed=False):
    content = jsonl([codex_row("session_meta", id=id_, cwd="/tmp/project"), *rows])
    name = f"rollout-2026-10-02T10-00-00-{id_}.jsonl{'.zst' if compressed else ''}"
    return saved(Path(os.environ["CODEX_HOME"], folder, name), zstandard.compress(content) if compressed else content)


def gemini_row(id_, kind, content, **more):
    row = {"id": id_, "timestamp": "2026-10-03T10:00:00.000Z", "type": kind, "content": content}
    return row | ({"model": "gemini"} if kind == "gemini" else {}) | more


def gemini_log(id_, *rows, parent=""):
    project = Path(os.environ["GEMINI_CLI_HOME"], ".gemini", "tmp", "project")
    saved(project / ".project_root", b"/tmp/project")
    header = {"sessionId": id_, "projectHash": "0", "kind": "subagent" if parent else "main"}
    return saved(project / "chats" / parent / f"session-2026-10-03T10-00-{id_}.jsonl", jsonl([header, *rows]))


def opencode_message(role, *parts, **more):
    parts = [{"type": "text", "text": part} if isinstance(part, str) else part for part in parts]
    return {"role": role, "time": {"created": 1_792_000_000_000}, "parts": parts, **more}


def opencode_log(id_, *messages, parent=None, revert=None, cwd="/tmp/project"):
    """Write a conversation, or write it again with more messages. Their ids are its own, with their number."""
    with closing(sqlite3.connect(os.environ["OPENCODE_DB"])) as database, database:
        for table, columns in {
            "session": "parent_id, directory, title, revert",
            "message": "session_id, data",
            "part": "session_id, message_id, data",
        }.items():
            times = "time_created DEFAULT 1, time_updated DEFAULT 1"
            database.execute(f"CREATE TABLE IF NOT EXISTS {table} (id PRIMARY KEY, {columns}, {times})")
        session = id_, parent, cwd, "New session - 2026-10-04T10:00:00.000Z", revert and json.dumps(revert)
        database.execute("REPLACE INTO session VALUES (?, ?, ?, ?, ?, 1, 1)", session)
        for number, message in enumerate(messages):
            key = f"{id_}-{number}"
            database.execute("REPLACE INTO message VALUES (?, ?, ?, 1, 1)", (key, id_, json.dumps(message)))
            parts = [(f"{key}-{index}", id_, key, json.dumps(part)) for index, part in enumerate(message["parts"])]
            database.executemany("REPLACE INTO part VALUES (?, ?, ?, ?, 1, 1)", parts)


def items_of(reference, **options):
    return seehear.session_replay("show", reference, **{"limit": 10_000} | options).data["items"]


def prompts_of(reference):
    return [item["text"] for item in items_of(reference) if item["kind"] == "user"]


def listed(**options):
    return seehear.session_replay("list", **options).data["sessions"]


def codex_prompt(text):
    return codex_row("event_msg", type="item_completed", item={"type": "UserMessage", "content": text_blocks(text)})


def codex_message(role, text):
    return codex_row("response_item", type="message", role=role, content=[{"type": "input_text", "text": text}])


def as_agent(project, action, *arguments, **options):
    """Call `session_replay` as an agent does that works in `project`."""
    with calling(Call(Caller("mcp", str(project)))):
        return seehear.session_replay(action, *arguments, **options)
