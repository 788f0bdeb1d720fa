import base64
import io

import PIL.Image

import seehear
from tests.support.dsh import Refuse, Say, Use, running_dsh, scripted_model
from tests.support.faces import cli, cli_json
from tests.support.logs import dsh_log, dsh_prompt, items_of, listed

PROMPTS = ["Write a note", "这是什么颜色？", "Sum it up"]


def red_image():
    PIL.Image.new("RGB", (64, 64), "red").save(png := io.BytesIO(), "PNG")
    return {"type": "image", "mimeType": "image/png", "data": base64.b64encode(png.getvalue()).decode()}


def test_a_real_conversation_is_exported_and_rerun_with_the_same_prompts(tmp_path):
    from seehear.tools.replay_rerun import replay_rerun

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
