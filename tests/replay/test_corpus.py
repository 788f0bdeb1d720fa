"""Logs that the agents themselves wrote. The expected prompts were read from the raw rows."""

import base64

import pytest

import seehear
from seehear.replay.catalogue import find_session
from seehear.replay.rerun import plan_turns
from tests.support.logs import items_of, listed, prompts_of
from tests.support.shared import corpus

PROMPT_STARTS = {
    "claude_code/short.jsonl": ["mix phx.server doesnt seem to start"],
    "claude_code/subagent.jsonl": ["/example:create-beads websearch to learn", "create the beads"],
    "claude_code/tool_heavy.jsonl": ["start phoenix in background", "scrolling back in xterm.js"],
    "codex/agent_sessions_large.jsonl": ["Start", "Step 1", "Step 2", "Step 3", "Step 4", "Step 5"],
    "codex/agent_sessions_small.jsonl": ["List the files", *["[trimmed for fixture]"] * 3],
    "dsh/approval-composer.session.jsonl": ["Write a file named notes.txt"],
    "dsh/compaction-recovery.session.jsonl": ["Establish a durable compaction premise"],
    "dsh/goal-multi-turn-actions.session.jsonl": [],
    "dsh/subagent-mixed.session.jsonl": ["Remember this fact for later", "Do these two delegations"],
    "dsh/workspace-edit.session.jsonl": ["A file named greeting.txt"],
}
MIXED_PROMPTS = [
    "Read notes.txt and summarise it.",
    "请看一下屏幕，告诉我你看到了什么。",
    "Open missing.mp4",
    "This request will fail.",
    "What colour is this?",
    "/export-report for this week",
]


@pytest.fixture(params=["0.1.2rc1", "0.1.5rc1", "0.2.1rc2"])
def sessions(request, monkeypatch):
    """Those of one release of dsh, by their first prompt."""
    monkeypatch.setenv("DSH_HOME", str(corpus(f"agent_logs/dsh_home_{request.param}")))
    return {prompts_of(session["id"])[0].partition(":")[0]: session for session in listed()}


@pytest.mark.parametrize(("name", "starts"), PROMPT_STARTS.items())
def test_a_log_gives_what_the_user_typed_and_nothing_else(name, starts):
    prompts = prompts_of(corpus(f"agent_logs/{name}"))
    assert [prompt[: len(start)] for prompt, start in zip(prompts, starts, strict=True)] == starts


def test_every_dsh_release_gives_prompts_errors_and_images(sessions):
    mixed = sessions[MIXED_PROMPTS[0]]
    items = items_of(mixed["id"])
    assert prompts_of(mixed["id"]) == MIXED_PROMPTS
    assert mixed["cwd"] == "/tmp/demo"
    assert [item["ok"] for item in items if item["kind"] == "result"] == [True, True, False]
    assert [item["turn"] for item in items if item.get("error")] == [4]
    images = [base64.b64decode(image["data"]) for item in items for image in item.get("images", [])]
    assert [image[1:4] for image in images] == [b"PNG"] * 3


def test_compaction_neither_hides_nor_adds_a_prompt(sessions):
    assert [prompt[:6] for prompt in prompts_of(sessions["Part 1"]["id"])] == [f"Part {n}" for n in range(1, 6)]


def test_subagents_follow_their_parent_without_its_history(sessions):
    order = list(sessions)
    at = order.index("Delegate counting the lines.")
    assert order[at + 1 : at + 3] == ["Count the lines in notes.txt", "Check the count again"]
    assert prompts_of(sessions[order[at]]["id"]) == ["Delegate counting the lines.", "Now fork and double-check."]
    for prompt in order[at + 1 : at + 3]:
        assert sessions[prompt]["parent"] == sessions[order[at]]["id"]
        assert prompts_of(sessions[prompt]["id"]) == [prompt]


def test_export_import_export_changes_no_byte(tmp_path):
    logs = sorted(corpus("agent_logs").glob("*/**/*.jsonl*"))
    assert len(logs) >= 25
    for number, log in enumerate(logs):
        first, second = tmp_path / f"{number}a.replay.json", tmp_path / f"{number}b.replay.json"
        seehear.session_replay("export", log, out=first)
        seehear.session_replay("export", seehear.session_replay("import", first).data["id"], out=second)
        assert first.read_bytes() == second.read_bytes(), log
        assert len(items_of(first)) == len(items_of(log)), log


def test_no_real_log_has_a_withdrawn_turn_an_unknown_record_or_a_call_without_its_result():
    for log in sorted(corpus("agent_logs").glob("*/**/*.jsonl*")):
        shown = seehear.session_replay("show", log, limit=10_000).data
        assert shown["notes"] == [], log
        if "codex" not in log.parts:
            assert all("call_index" in item for item in shown["items"] if item["kind"] == "result"), log


def test_a_turn_that_a_plugin_started_is_not_the_answer_to_the_last_prompt(sessions):
    turns = plan_turns(find_session(sessions[MIXED_PROMPTS[0]]["id"]))
    assert turns[-1].original.answer == "Exported."
    assert turns[0].original.tools == ["read"]
