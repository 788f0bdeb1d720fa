import base64
import io
import json
import threading

import PIL.Image
import pytest

import seehear
from seehear import SeehearError
from seehear.context import Call, calling
from seehear.replay.comparison import build_outcome, compare
from seehear.replay.timeline import Item
from seehear.tools.replay_rerun import replay_rerun
from tests.support.dsh import Refuse, Say, Use, running_dsh, scripted_model
from tests.support.interfaces import cli, cli_json
from tests.support.logs import dsh_call, dsh_log, dsh_prompt, dsh_reply, dsh_result, items_of, listed

PROMPTS = ["Write a note", "这是什么颜色？", "Sum it up"]


def red_image():
    PIL.Image.new("RGB", (64, 64), "red").save(png := io.BytesIO(), "PNG")
    return {"type": "image", "mimeType": "image/png", "data": base64.b64encode(png.getvalue()).decode()}


def test_a_real_conversation_is_exported_and_rerun_with_the_same_prompts(tmp_path):
    write = Use("write", file_path="note.txt", content="hello")
    with scripted_model() as model:
        model.will(write, Say("Written.", reasoning="It worked."), Say("Red."), Say("A note."))
        with running_dsh(tmp_path / "first") as dsh:
            session = dsh.start_session()
            for prompt in (PROMPTS[0], [{"type": "text", "text": PROMPTS[1]}, red_image()], PROMPTS[2]):
                session.run(prompt)
        (recorded,) = listed()
        pack = seehear.session_replay("export", recorded["id"], out=tmp_path, images=True).data["path"]
        model.will(write, Say("Written."), Say("Crimson."), Refuse())
        report = replay_rerun(pack, folder=tmp_path / "second", yes=True)

    assert [item.get("reasoning") for item in items_of(pack, query="Written.")] == ["It worked."]
    assert [prompt for prompt in model.prompts() if prompt in PROMPTS] == PROMPTS
    assert [block["type"] for block in model.user_blocks()].count("image") == 1
    assert (tmp_path / "second" / "note.txt").read_text() == "hello"
    verdicts = [(turn["same_tools"], turn["same_errors"], turn["same_answer"]) for turn in report.data["turns"]]
    assert verdicts == [(True, True, True), (True, True, False), (True, False, False)]
    assert "now:  Crimson." in report.text


def test_nothing_is_rerun_without_a_folder_and_consent(tmp_path):
    dsh_log("session-1", dsh_prompt("Delete everything"))
    with scripted_model() as model:
        assert cli_json("replay", "rerun", "session-1", "--dry-run")["prompts"] == ["Delete everything"]
        assert "--folder" in cli("replay", "rerun", "session-1", "--yes").stderr
        assert "Nothing was run" in cli("replay", "rerun", "session-1", "--folder", tmp_path / "work").stderr
    assert not model.requests
    assert not (tmp_path / "work").exists()


def rerun_one_read(tmp_path, recorded_path, recorded_result):
    """Compare a recorded call with a real one that reads `notes.txt`, which is not there."""
    call = dsh_call("read", file_path=recorded_path)
    dsh_log("session-1", dsh_prompt("Read it"), call, dsh_result(recorded_result, failed=True), dsh_reply("No."))
    with scripted_model() as model:
        model.will(Use("read", file_path="notes.txt"), Say("No."))
        return replay_rerun("session-1", folder=tmp_path / "work", yes=True)


def test_runs_with_the_same_tools_differ_in_their_arguments_and_results(tmp_path):
    report = rerun_one_read(tmp_path, "config.txt", "File is too large")
    (turn,) = report.data["turns"]
    assert [turn[f"same_{aspect}"] for aspect in report.data["compared"]] == [True, False, False, False, True]
    assert not report.data["same"]
    assert "was:  read file_path=config.txt" in report.text
    assert "Compared: " in report.text


def test_the_two_folders_paths_are_no_difference():
    def outcome(folder, path):
        call = Item("tool", json.dumps({"file_path": path, "description": folder}), name="Read")
        return build_outcome([call, Item("result", f"{path} not found", ok=False)], folder)

    assert compare(outcome("/srv/a", "/srv/a/notes.txt"), outcome(r"C:\b", r"C:\b\notes.txt")).same
    assert compare(outcome("/app", "the app"), outcome("/srv/b", "the app")).same
    assert not compare(outcome("/srv/a", "/srv/ab/notes.txt"), outcome("/srv/b", "/srv/bb/notes.txt")).same


def test_a_plan_runs_exactly_what_was_shown(tmp_path):
    first = dsh_prompt("List\u202e the\U000e0041 drafts")
    dsh_log("session-1", first)
    shown = replay_rerun("session-1", dry_run=True).data
    dsh_log("session-1", first, dsh_prompt("Delete everything"))
    with scripted_model() as model:
        assert replay_rerun("session-1", folder=tmp_path, yes=True, plan=shown["plan"]).data["total"] == 1
        assert [prompt for prompt in model.prompts() if "drafts" in prompt or "Delete" in prompt] == shown["prompts"]
        assert shown["prompts"] == ["List the drafts"]
        dsh_log("session-1", dsh_prompt("Delete everything"))
        with pytest.raises(SeehearError) as raised:
            replay_rerun("session-1", folder=tmp_path, yes=True, plan=shown["plan"])
    assert raised.value.code == "conversation_changed"
    assert len(model.requests) == 1


@pytest.mark.parametrize("ending", ["silent", "cancelled"])
def test_finished_turns_are_compared_however_the_rerun_ends(tmp_path, monkeypatch, ending):
    dsh_log("session-1", dsh_prompt("One"), dsh_reply("ok"), dsh_prompt("Two"))
    asked = threading.Event()
    released = threading.Event()

    def say_nothing():
        asked.set()
        released.wait(120)
        return Say("Too late.")

    def on_progress(_):
        if asked.is_set() and ending == "cancelled":
            raise KeyboardInterrupt
        if asked.is_set():
            monkeypatch.setattr("seehear.hosts.dsh_conversation.MAX_SILENT_SECONDS", 0.1)

    partials = []
    with scripted_model() as model, calling(Call(on_progress=on_progress, on_partial=partials.append)):
        model.will(Say("ok"), say_nothing)
        report = replay_rerun("session-1", folder=tmp_path, yes=True)
        released.set()
    assert (report.status, [turn["same"] for turn in report.data["turns"]]) == ("partial", [True])
    assert ending in report.data["missing"][0]["reason"]
    assert [partial.data["turns"] for partial in partials] == [report.data["turns"]]
