"""What their logs hold beyond the plain conversations that tests/hosts has them write."""

import os
from pathlib import Path

import pytest

import seehear
from seehear import SeehearError
from tests.support.logs import (
    as_agent,
    gemini_log,
    gemini_row,
    items_of,
    listed,
    opencode_log,
    opencode_message,
    prompts_of,
)


def said_in(id_):
    return [(item["text"], item.get("withdrawn", False)) for item in items_of(id_)]


def test_gemini_s_copy_of_its_history_is_skipped_and_a_prompt_typed_twice_is_kept():
    copies = [gemini_row("3", "user", "Go on"), gemini_row("4", "gemini", [{"text": "One"}], model=None)]
    summary = gemini_row("7", "user", "<state_snapshot>So far</state_snapshot>")
    gemini_log(
        "gemini-1",
        gemini_row("1", "user", "Go on"),
        *[gemini_row("2", "gemini", "One")] * 2,
        *copies,
        {"$set": {"messages": copies}},
        {"sessionId": "gemini-1", "projectHash": "0"},
        gemini_row("5", "user", "Go on"),
        gemini_row("6", "gemini", "Two"),
        {"$set": {"messages": [summary, gemini_row("8", "user", "Go on")]}},
    )
    assert [item["text"] for item in items_of("gemini-1")] == ["Go on", "One", "Go on", "Two"]
    assert [item["text"] for item in items_of("gemini-1", kinds=["context"])] == [summary["content"]]
    assert seehear.session_replay("show", "gemini-1").data["notes"] == []


def test_what_was_rewound_or_undone_is_withdrawn():
    rows = [gemini_row("1", "user", "Keep"), gemini_row("2", "user", "Oops"), gemini_row("3", "gemini", "Done")]
    gemini_log("gemini-1", *rows, {"$rewindTo": "2"}, gemini_row("4", "user", "Better"))
    messages = [
        opencode_message("user", "Keep"),
        opencode_message("user", "Oops"),
        opencode_message("assistant", "Done"),
    ]
    opencode_log("ses_1", *messages, revert={"messageID": "ses_1-1"})
    assert said_in("ses_1") == [("Keep", False), ("Oops", True), ("Done", True)]
    assert said_in("gemini-1") == [*said_in("ses_1"), ("Better", False)]


def test_subagents_are_listed_under_their_parents():
    gemini_log("gemini-1", gemini_row("1", "user", "Review it"))
    gemini_log(
        "gemini-2", gemini_row("1", "user", "<loaded_context>Rules</loaded_context>\nRead it"), parent="gemini-1"
    )
    opencode_log("ses_1", opencode_message("user", "Review it"))
    opencode_log("ses_2", opencode_message("user", "Read it"), parent="ses_1")
    assert prompts_of("gemini-2") == prompts_of("ses_2") == ["Read it"]
    assert {each["cwd"] for each in listed()} == {"/tmp/project"}
    assert [(each["id"], each["parent"]) for each in listed()] == [
        ("ses_1", None),
        ("ses_2", "ses_1"),
        ("gemini-1", None),
        ("gemini-2", "gemini-1"),
    ]


def test_each_conversation_in_opencode_s_database_is_a_log_of_its_own(tmp_path):
    first = opencode_message("user", "One", {"type": "text", "text": "A file's content", "synthetic": True})
    opencode_log("ses_1", first, cwd=str(tmp_path))
    opencode_log("ses_2", opencode_message("user", "Elsewhere"))
    paths = {each["id"]: each["path"] for each in listed()}
    opencode_log("ses_1", first, opencode_message("user", "Two"), cwd=str(tmp_path))
    assert prompts_of(paths["ses_1"]) == ["One", "Two"]
    for _ in range(2):
        seehear.session_replay("export", "ses_1", out=tmp_path / "a.md", overwrite=True)
    assert "Two" in (tmp_path / "a.md").read_text(encoding="utf-8")

    assert [each["id"] for each in as_agent(tmp_path, "list").data["sessions"]] == ["ses_1"]
    for reference in ("ses_2", paths["ses_2"], os.environ["OPENCODE_DB"]):
        with pytest.raises(SeehearError, match=r"not one of|not a log"):
            as_agent(tmp_path, "show", reference)


def test_a_database_that_cannot_be_read_is_named_and_hides_no_other_log():
    Path(os.environ["OPENCODE_DB"]).write_text("Not a database at all, but long enough to have a header. " * 9)
    gemini_log("gemini-1", gemini_row("1", "user", "Hello"))
    text = seehear.session_replay("list").text
    assert "Hello" in text
    assert "file is not a database" in str(listed())
