import json
import os
from pathlib import Path

import pytest

import seehear
from seehear import SeehearError
from seehear.replay.formats import LOG_FORMATS
from tests.support.logs import (
    BEGAN,
    claude_log,
    claude_row,
    codex_log,
    codex_message,
    codex_prompt,
    codex_row,
    dsh_call,
    dsh_log,
    dsh_prompt,
    dsh_reply,
    dsh_result,
    dsh_rows,
    gemini_log,
    gemini_row,
    items_of,
    jsonl,
    listed,
    opencode_log,
    opencode_message,
    prompts_of,
    saved,
    text_blocks,
)


def test_every_agents_logs_are_listed_newest_first():
    dsh_log("session-1", dsh_prompt("Plan the trip"), dsh_reply("Done"), ("session/title", {"title": "旅行计划"}))
    claude_log("claude-1.jsonl", claude_row("user", "Fix the build"))
    codex_log("codex-1", codex_prompt("Rename it"))
    gemini_log("gemini-1", gemini_row("1", "user", "Test it"), {"$set": {"summary": "Testing"}})
    opencode_log("ses_1", opencode_message("user", "Ship it"))
    assert [(each["id"], each["host"], each["title"], each["messages"], each["cwd"]) for each in listed()] == [
        ("ses_1", "opencode", "Ship it", 1, "/tmp/project"),
        ("gemini-1", "gemini", "Testing", 1, "/tmp/project"),
        ("codex-1", "codex", "Rename it", 1, "/tmp/project"),
        ("claude-1", "claude", "Fix the build", 1, "/tmp/project"),
        ("session-1", "dsh", "旅行计划", 2, "/tmp/project"),
    ]
    assert {each["host"] for each in listed()} == LOG_FORMATS.keys()
    assert [each["id"] for each in listed(query="計劃")] == ["session-1"]
    assert [each["id"] for each in listed(host="claude")] == ["claude-1"]


def test_an_empty_list_says_where_it_looked_and_creates_nothing():
    assert os.environ["DSH_HOME"] in seehear.session_replay("list").text
    assert not Path(os.environ["DSH_HOME"]).exists()


def test_a_log_that_grows_is_listed_afresh():
    dsh_log("session-1", dsh_prompt("One"))
    assert listed()[0]["messages"] == 1
    dsh_log("session-1", dsh_prompt("One"), dsh_reply("Two"))
    assert listed()[0]["messages"] == 2


def test_a_migrated_dsh_log_is_read_in_its_newest_format():
    dsh_log("session-1", dsh_prompt("Old"), name="session.jsonl.zstd")
    dsh_log("session-1", dsh_prompt("Old"), dsh_prompt("New"))
    assert len(listed()) == 1
    assert prompts_of("session-1") == ["Old", "New"]


def test_compressed_and_archived_codex_logs_are_listed_once_each():
    codex_log("idle", codex_prompt("Idle"), compressed=True)
    codex_log("archived", codex_prompt("Archived"), folder="archived_sessions")
    codex_log("resumed", codex_prompt("Before"), compressed=True)
    codex_log("resumed", codex_prompt("Before"), codex_prompt("After"))
    assert sorted((each["id"], prompts_of(each["id"])) for each in listed()) == [
        ("archived", ["Archived"]),
        ("idle", ["Idle"]),
        ("resumed", ["Before", "After"]),
    ]


def test_a_claude_subagent_is_listed_under_its_parent():
    claude_log("claude-1.jsonl", claude_row("user", "Review it"))
    claude_log("claude-1/subagents/agent-a1.jsonl", claude_row("user", "Read main.py", isSidechain=True))
    assert [(each["id"], each["parent"]) for each in listed()] == [("claude-1", None), ("agent-a1", "claude-1")]
    assert "parent agent: Read main.py" in seehear.session_replay("show", "agent-a1").text


def test_injected_context_is_never_what_the_user_typed():
    dsh_log("session-1", dsh_prompt("Rules", source="agent-instructions"), dsh_prompt("Hello"))
    claude_log(
        "claude-1.jsonl",
        claude_row("user", "What came before", isCompactSummary=True),
        claude_row("user", "A skill's text", isMeta=True),
        claude_row("user", text_blocks("<system-reminder>Be brief</system-reminder>") + text_blocks("Hello")),
    )
    codex_log(
        "codex-1",
        codex_message("user", "<environment_context>/tmp</environment_context>"),
        codex_message("user", "Hello"),
        codex_prompt("Hello"),
        codex_row("compacted", message="What came before"),
    )
    assert [prompts_of(id_) for id_ in ("session-1", "claude-1", "codex-1")] == [["Hello"]] * 3
    assert [item["text"] for item in items_of("session-1", kinds=["context"])] == ["Rules"]


def test_a_timeline_is_searched_and_filtered():
    events = [dsh_prompt("List it"), dsh_call("bash", command="ls"), dsh_result("No such 文件", failed=True)]
    dsh_log("session-1", *events, dsh_reply("It is gone", reasoning="Perhaps deleted"))
    assert [item["kind"] for item in items_of("session-1")] == ["user", "tool", "result", "assistant"]
    assert json.loads(items_of("session-1", kinds=["tool"])[0]["argsText"]) == {"command": "ls"}
    assert [item["index"] for item in items_of("session-1", kinds=["error"])] == [2]
    assert [item["index"] for item in items_of("session-1", query="DELETED gone")] == [3]


def test_damage_and_unknown_events_hide_nothing_else(tmp_path):
    head, first, odd, last = map(
        jsonl, ([row] for row in dsh_rows("s", [dsh_prompt("One"), ("future/event", [1]), dsh_prompt("Two")]))
    )
    log = saved(tmp_path / "log.jsonl", head + first + b"\xff\xfe not JSON\n" + odd + last + last[:40])
    shown = seehear.session_replay("show", log)
    assert [item["text"] for item in shown.data["items"]] == ["One", "Two"]
    assert shown.status == "partial"
    assert "line 3" in shown.text


def test_a_compressed_log_that_is_cut_anywhere_keeps_its_whole_frames():
    whole_frames = dsh_log("session-1", dsh_prompt("One")).stat().st_size
    log = dsh_log("session-1", dsh_prompt("One"), dsh_prompt("Two"))
    content = log.read_bytes()
    for size in range(whole_frames, len(content), 7):
        log.write_bytes(content[:size])
        assert prompts_of(log) == ["One"]


def test_one_unreadable_log_does_not_hide_the_others():
    dsh_log("session-1", dsh_prompt("Sound"))
    dsh_log("session-2").write_bytes(b"\x28\xb5\x2f\xfd" + bytes(range(200)))
    assert {each["id"]: "problem" in each for each in listed()} == {"session-1": False, "session-2": True}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_log_saved_on_windows_reads_the_same(tmp_path, encoding):
    text = jsonl(dsh_rows("s", [dsh_prompt("你好")])).decode().replace("\n", "\r\n")
    assert prompts_of(saved(tmp_path / "日志 100%.jsonl", text.encode(encoding))) == ["你好"]


def test_the_start_of_an_id_is_enough_unless_it_is_shared():
    dsh_log("session-abcd1111", dsh_prompt("First"))
    dsh_log("session-abcd2222", dsh_prompt("Second"), createdAt=BEGAN + 1000)
    assert prompts_of("abcd2") == ["Second"]
    with pytest.raises(SeehearError, match="2 ids start with"):
        prompts_of("abcd")
    with pytest.raises(SeehearError, match="No conversation has the id"):
        prompts_of("ffff")


def queue_row(operation, text=None, **more):
    return {"type": "queue-operation", "operation": operation, "sessionId": "claude-1", "content": text, **more}


QUEUED = "Skip the slow tests."
ATTACHED = {"type": "attachment", "attachment": {"type": "queued_command", "prompt": QUEUED}}


@pytest.mark.parametrize(
    "delivery",
    [
        [queue_row("remove", QUEUED, reason="absorbed_mid_turn")],
        [queue_row("remove")],
        [queue_row("remove"), ATTACHED],
        [ATTACHED, queue_row("remove")],
        [queue_row("dequeue"), claude_row("user", QUEUED)],
    ],
    ids=["absorbed", "removed", "attached after", "attached before", "at the turn's end"],
)
def test_a_prompt_that_was_queued_shows_once_before_its_reply(delivery):
    claude_log(
        "c.jsonl", claude_row("user", "Go"), queue_row("enqueue", QUEUED), *delivery, claude_row("assistant", "Ok")
    )
    assert [(item["kind"], item["text"]) for item in items_of("c")] == [
        ("user", "Go"),
        ("user", QUEUED),
        ("assistant", "Ok"),
    ]


def test_attached_files_are_named():
    pdf = {"type": "document", "title": "plan.pdf", "source": {"media_type": "application/pdf", "data": "JVBE"}}
    claude_log("claude-1.jsonl", claude_row("user", [pdf]))
    upload = {"type": "file", "attachment": {"name": "plan.pdf"}}
    dsh_log("session-1", ("user/message", {"content": [upload], "source": {"kind": "user"}}))
    codex_log("codex-1", codex_row("event_msg", type="user_message", message="Look", local_images=["a.png"]))
    assert prompts_of("claude-1") == prompts_of("session-1") == ["[attached: plan.pdf]"]
    assert prompts_of("codex-1") == ["Look\n[attached: a.png]"]


def test_terminal_codes_are_removed_whole_from_every_agents_log(tmp_path):
    output = "\x1b]0;title\x07\x1b[1m2\x1b(B\x1b[m \x1b[38;5;9mfailed\x1b[0m, \x1b]8;;x\x1b\\10\x1b]8;;\x1b\\\x1b[?25h"
    dsh_log("session-1", dsh_result(output))
    claude_log("claude-1.jsonl", claude_row("user", [{"type": "tool_result", "content": output}]))
    wrapped = json.dumps({"output": output, "metadata": {"exit_code": 0}})
    codex_log("codex-1", codex_row("response_item", type="function_call_output", output=wrapped))
    for id_ in ("session-1", "claude-1", "codex-1"):
        assert [item["text"] for item in items_of(id_, query='"failed, 10"')] == ["2 failed, 10"]
        path = seehear.session_replay("export", id_, out=tmp_path / f"{id_}.md").data["path"]
        assert "\n2 failed, 10\n" in Path(path).read_text(encoding="utf-8")


def test_records_of_unknown_kinds_are_counted_in_a_note():
    dsh_log("session-1", dsh_prompt("Hi"), ("future/event", {}), ("future/event", {}), ("step/end", {}))
    claude_log("claude-1.jsonl", claude_row("user", "Hi"), {"type": "future"}, claude_row("user", [{"type": "video"}]))
    codex_log("codex-1", codex_prompt("Hi"), codex_row("future", a=1), codex_row("event_msg", type="later"))
    for id_ in ("session-1", "claude-1", "codex-1"):
        shown = seehear.session_replay("show", id_)
        assert [(note["code"], note["count"]) for note in shown.data["notes"]] == [("unknown_records", 2)]
        assert '"future' in shown.text


@pytest.mark.parametrize("time", [1767603600, 1767603600.0, "1767603600", 1767603600000, 1767603600 * 10**9])
def test_a_unix_time_in_any_unit_is_the_same_moment(time):
    claude_log("claude-1.jsonl", claude_row("user", "Hi", timestamp=time))
    assert listed()[0]["created_at"] == "2026-01-05T09:00:00+00:00"


def test_a_log_that_was_saved_as_one_array_is_refused_with_that_cause(tmp_path):
    with pytest.raises(SeehearError, match="one JSON array"):
        items_of(saved(tmp_path / "log.jsonl", json.dumps([claude_row("user", "Hi")], indent=2).encode()))
