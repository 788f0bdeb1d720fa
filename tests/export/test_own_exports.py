"""seehear knows its own exports, and never takes one for its medium's subtitles."""

import shutil

import numpy as np
import pytest

import seehear
from seehear.export.formats import FORMATS
from seehear.store.exports import is_own_export
from tests.support.exports import write_sidecar
from tests.support.logs import dsh_log, dsh_prompt
from tests.support.media import DEMO, make_video
from tests.support.speech import need_speech_models


@pytest.fixture
def talk(tmp_path):
    video = make_video(tmp_path / "talk.mp4", seconds=6, audio=np.zeros(96_000, np.float32))
    write_sidecar(video, (0.5, 2, "The gate opens at nine."), (3, 5.5, "Lunch is at noon."), tag=".en")
    return video


def tracks_of(path):
    tracks = seehear.video_read(path, frames=0, transcript=False).data["subtitles"]
    return [[(cue["start"], cue["text"]) for cue in track["cues"]] for track in tracks]


def test_an_export_beside_its_video_spoils_neither_search_nor_burning_nor_an_undo(tmp_path):
    need_speech_models()
    video = shutil.copy(DEMO, tmp_path / "u.mp4")
    shutil.copy(seehear.video_read(video, frames=0).data["transcript"]["srt"], tmp_path / "u.read.srt")
    seehear.transcript_edit("correct", video, "battery", "flywheel")
    seehear.video_export(video, tmp_path / "u.srt")
    seehear.video_export(video, tmp_path / "u.cost.srt", start=13, end=30)
    seehear.transcript_edit("undo", video)
    seehear.video_index(tmp_path)

    [clip] = seehear.library_search("solar panel", max_clips=1).data["clips"]
    assert (clip["kind"], clip["match"]["start"] > 13) == ("speech", True)
    assert "battery" in seehear.library_search("battery lasts six months").data["clips"][0]["text"].lower()
    assert not any("flywheel" in clip["text"] for clip in seehear.library_search("flywheel").data["clips"])
    burnt = seehear.video_export(video, tmp_path / "out" / "burnt.gif", end=3, burn_subtitles=True, width=160)
    assert "words from the transcript" in burnt.text


def test_a_copy_of_an_export_is_skipped_until_the_user_changes_it(talk, tmp_path):
    exported = seehear.video_export(talk, tmp_path / "out" / "lunch.srt", start=2.5).data["path"]
    copy = shutil.copy(exported, tmp_path / "talk.lunch.srt")

    assert len(tracks_of(talk)) == 1
    assert "seehear exported it" in seehear.video_read(talk, frames=0, transcript=False).text
    copy.write_text(copy.read_text().replace("noon", "one"))
    assert [(0.5, "Lunch is at one.")] in tracks_of(talk)


def test_an_export_is_known_beside_a_copy_of_its_video(talk, tmp_path):
    seehear.video_export(talk, tmp_path / "copy" / "talk.srt", start=2.5)

    assert tracks_of(shutil.copy(talk, tmp_path / "copy")) == []


def test_subtitles_of_a_range_belong_to_its_clip(talk, tmp_path):
    for name in ("lunch.mp4", "lunch.srt"):
        seehear.video_export(talk, tmp_path / name, start=2.5)

    assert tracks_of(tmp_path / "lunch.mp4") == [[(0.5, "Lunch is at noon.")]]


def test_converted_subtitles_count_once_their_original_is_gone(talk, tmp_path):
    original = tracks_of(talk)
    seehear.video_export(talk, tmp_path / "talk.vtt")
    assert tracks_of(talk) == original

    (tmp_path / "talk.en.srt").unlink()
    assert tracks_of(talk) == original


@pytest.mark.parametrize("format", FORMATS, ids=lambda format: format.suffix)
def test_every_format_is_written_and_known_until_it_is_changed(talk, tmp_path, format):
    path = tmp_path / "out" / f"part.{format.suffix}"
    seehear.video_export(talk, path, end=2.5, width=64)

    assert format.kind == "clip" or format.suffix == "docx" or "gate" in path.read_text(encoding="utf-8")
    assert is_own_export(path)
    path.write_bytes(path.read_bytes() + b"\n")
    assert not is_own_export(path)


def test_an_exported_conversation_is_known_too(tmp_path):
    dsh_log("session-1", dsh_prompt("Plan the trip"))
    seehear.session_replay("export", "session-1", out=tmp_path / "trip.md")

    assert is_own_export(tmp_path / "trip.md")
