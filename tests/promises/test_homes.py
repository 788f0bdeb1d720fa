"""Every later version opens the homes that earlier ones made. `make_home.py` says what they hold."""

import shutil
from pathlib import Path

import pytest

import seehear
from seehear.settings import load_settings
from seehear.speech.pipeline import stored_transcript
from seehear.speech.revisions import transcribed_media
from tests.promises.make_home import HOMES
from tests.support.display import RED, colour_at
from tests.support.library import first_clip
from tests.support.logs import items_of, listed
from tests.support.page import running_site


@pytest.fixture(autouse=True, params=sorted(folder.name for folder in HOMES.iterdir()))
def version(request, home, configure, tmp_path):
    """The version that made the test's home."""
    # The copies get today's date, as an event that has waited for a month is dropped.
    shutil.copytree(HOMES / request.param, home, copy_function=shutil.copyfile)
    # What is stored must open with no model and none of the original files.
    configure(auto_setup=False, models_dir=tmp_path, model_cache_dir=tmp_path)
    return request.param


def test_the_settings_still_hold():
    settings = load_settings()
    assert (settings.asr_model, settings.frames, settings.screen_mouse) == ("base", 6, True)


def test_subtitles_and_speech_are_still_found():
    assert seehear.video_cache_stats().data["videos"] == 2
    assert first_clip(seehear.library_search("glacier")) == ("lecture", 40)
    assert first_clip(seehear.library_search("London"))[0] == "dialogue"


def test_the_transcript_keeps_its_words_and_speakers(version):
    (medium,) = transcribed_media()
    lines = stored_transcript(medium.key).lines
    # Version 0.1.0 had no names or corrections.
    speaker, last_word = ("S2", "cheap.") if version == "0.1.0" else ("Ada", "dear.")
    assert (lines[0].speaker, lines[-1].speaker) == ("S1", speaker)
    assert lines[-1].text.endswith(last_word)
    assert "train to London" in " ".join(line.text for line in lines)


def test_the_pack_keeps_its_timeline():
    (pack,) = listed(host="pack")
    items = items_of(pack["id"])
    assert [item["kind"] for item in items] == ["user", "tool", "result", "assistant"]
    assert (items[0]["text"], items[-1]["text"]) == ("Count the files", "Seven.")


def test_the_recording_is_listed_and_plays():
    (recording,) = seehear.screen_record("status").data["recordings"]
    assert (recording["state"], round(recording["seconds"])) == ("finished", 1)
    assert colour_at(seehear.video_frames(recording["path"], at=[0.5]).data["frames"][0]["path"], 100, 80) == RED


def test_the_watchs_event_is_still_delivered_once(home):
    (event,) = seehear.screen_watch("wait").data["events"]
    assert (event["box"], colour_at(event["path"], 100, 80)) == ([40, 40, 120, 80], RED)
    assert Path(event["path"]).is_relative_to(home)
    assert seehear.screen_watch("wait").data["events"] == []


def test_the_pages_draft_and_comparison_are_kept(version):
    (pack,) = listed(host="pack")
    (recording,) = seehear.screen_record("status").data["recordings"]
    with running_site() as site:
        draft = site.client.get(f"/api/recordings/{recording['id']}").json()["draft"]
        comparison = site.client.get("/api/conversations/comparison", params={"id": pack["id"]}).json()["comparison"]
    if version == "0.1.0":
        assert (draft, comparison) == (None, None)
    else:
        assert (draft["edited"], comparison["turns"][0]["rerun"]["answer"]) == ("1. Paint it red.", "Eight.")


def test_screen_text_that_belongs_to_no_medium_is_deleted(home):
    cached = home / "cache" / "text" / "ab" / "ab12.json"
    cached.parent.mkdir(parents=True)
    cached.write_text('{"version": 1, "text": "surprise"}')

    seehear.video_cache_stats()

    assert not cached.exists()
