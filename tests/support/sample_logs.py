"""One short log of each agent, with every kind of record that its reader acts on, and all that can be done with one."""

import json

import seehear
from seehear.tools.replay_rerun import replay_rerun
from tests.support.logs import (
    as_agent,
    claude_row,
    codex_message,
    codex_prompt,
    codex_row,
    dsh_call,
    dsh_prompt,
    dsh_reply,
    dsh_result,
    dsh_rows,
    gemini_row,
    opencode_message,
)

_EDIT = {"file_path": "a.py", "old_string": "token=1", "new_string": "DB_PASSWORD=hunter22"}
_IMAGE = {"type": "image", "source": {"media_type": "image/png", "data": "AAAA"}, "attachment": {"attachmentId": "x"}}
_GEMINI_CALL = {"id": "a", "args": _EDIT, "result": [{"functionResponse": {"response": {"output": "ok"}}}]}
_BASE = {"thread_id": "base", "end_ordinal_exclusive": 2, "end_byte_offset": 9}

SAMPLE_LOGS = {
    "claude": [
        claude_row(
            "user", [{"type": "text", "text": "Fix it"}, _IMAGE, {"type": "document"}], uuid="1", parentUuid=None
        ),
        claude_row("assistant", [{"type": "thinking", "thinking": "Hm"}], uuid="2", parentUuid="1"),
        claude_row(
            "assistant", [{"type": "tool_use", "id": "a", "name": "Edit", "input": _EDIT}], uuid="3", parentUuid="2"
        ),
        {"type": "queue-operation", "operation": "enqueue", "content": "Fix more"},
        {"type": "queue-operation", "operation": "remove", "reason": "absorbed_mid_turn"},
        claude_row("user", [{"type": "tool_result", "tool_use_id": "a", "content": "ok"}], uuid="4", parentUuid="3"),
        {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "Fix more"}},
        claude_row("user", "<command-name>/clear</command-name>", uuid="5", parentUuid="4"),
        claude_row("user", "Fix that", uuid="6", parentUuid=None),
        {"type": "last-prompt", "leafUuid": "4", "explicit": True},
        {"type": "custom-title", "customTitle": "Fixing"},
    ],
    "codex": [
        codex_row("session_meta", id="t", cwd="/tmp/project", history_base=_BASE, source={"subagent": {}}),
        codex_message("user", "Fix it"),
        codex_prompt("Fix it"),
        codex_row("response_item", type="function_call", name="edit", call_id="a", arguments=json.dumps(_EDIT)),
        codex_row("event_msg", type="exec_command_end", call_id="a", exit_code=1, result={"Ok": {}}),
        codex_row("response_item", type="function_call_output", call_id="a", output='{"output":"no","metadata":{}}'),
        codex_row(
            "event_msg", type="user_message", message="Fix that", images=["data:image/png;base64,AA"], kind="plain"
        ),
        codex_row("event_msg", type="thread_rolled_back", num_turns=1),
        codex_row("event_msg", type="task_complete", error={"message": "Failed"}),
    ],
    "gemini": [
        {"sessionId": "g", "projectHash": "0", "kind": "subagent"},
        {"$set": {"messages": [gemini_row("0", "user", "<session_context>")], "summary": "Fixing"}},
        gemini_row("1", "user", [{"text": "Fix it"}, {"inlineData": {"mimeType": "image/png", "data": "AAAA"}}]),
        gemini_row("2", "gemini", "", thoughts=[{"subject": "Hm"}], toolCalls=[_GEMINI_CALL]),
        gemini_row("3", "user", "Fix that", displayContent=[{"text": "Fix @that"}]),
        {"$rewindTo": "3"},
        gemini_row("4", "error", "Failed"),
    ],
    "opencode": [
        {"opencode_session": {"id": "o", "title": "Fixing", "reverted_to": "3"}},
        opencode_message("user", "Fix it", {"type": "file", "mime": "image/png", "url": "data:image/png;base64,AAAA"}),
        opencode_message("assistant", {"type": "tool", "tool": "edit", "state": {"status": "error", "input": _EDIT}}),
        opencode_message("user", "Fix that", {"type": "text", "text": "A file", "synthetic": True}, id="3"),
        opencode_message("assistant", {"type": "reasoning", "text": "Hm"}, error={"data": {"message": "Failed"}}),
    ],
    "dsh": list(
        dsh_rows(
            "s",
            [
                ("agent/inbox/spliced", {"target": "next-turn", "start": 0, "inserted": [dsh_prompt("Fix it")[1]]}),
                ("turn/start", {"turn": 1}),
                ("user/message", {"content": ["Fix it", _IMAGE], "source": {"kind": "user"}}),
                dsh_call("edit", **_EDIT),
                dsh_result("ok"),
                dsh_prompt("Fix that"),
                (*dsh_reply(""), {"surfaceOp": {"op": "replace", "start": 5, "end": 5}}),
                ("turn/end", {"reason": {"kind": "error", "error": {"message": "Failed"}}}),
            ],
        )
    ),
}


def use_log(log, folder):
    """Show, export and plan the log in every way. Return the prompts that would be rerun from it and from its pack."""
    json.dumps(seehear.session_replay("show", log, paired=True, highlight="fix").data)
    as_agent(folder, "show", log, query="fix", kinds=["user", "tool", "error", "context"])
    for name in ("a.md", "a.html", "a.replay.json"):
        seehear.session_replay(
            "export", log, out=folder / name, overwrite=True, images=True, redact=name != "a.replay.json"
        )
    return [replay_rerun(each, dry_run=True).data["prompts"] for each in (log, folder / "a.replay.json")]
