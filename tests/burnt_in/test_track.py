"""Burnt-in subtitles as users meet them: read, searched, exported, and correcting the transcript."""

import shutil
import subprocess

import numpy as np
import pytest

import seehear
from seehear.media.subtitles import read_subtitle_file
from seehear.models import EMBEDDING
from seehear.settings import cache_dir
from seehear.speech.db import list_keys
from tests.support.burnt_in import LINES, make_subtitled
from tests.support.interfaces import cli_json, mcp_client, text_of
from tests.support.media import slide
from tests.support.shared import corpus, need_models, need_programs
from tests.support.speech import RATE, need_speech_models, spoken

TICKETS = [
    (0.3, 1.9, "今天我们去看大桥"),
    (2.0, 2.9, "门票多少钱"),
    (3.0, 4.6, "每人四十五元"),
    (4.7, 5.5, "太贵了吧"),
    (5.6, 7.4, "学生可以半价"),
    (7.5, 9.8, "记得带上证件"),
]
SAID = ["Please call Catherine about the budget today.", "She has the numbers for the new office."]
SHOWN = ["Please call Kathrynn about the budget today", "She has the numbers for the new office"]


def make_talk(path, shown):
    """A talk in which each sentence has four seconds."""
    need_speech_models()
    sound = np.concatenate([np.pad(spoken(text), (0, 4 * RATE - len(spoken(text)))) for text in SAID]) / 32768
    lines = [(4 * number, 4 * number + 3.5, text) for number, text in enumerate(shown)]
    return make_subtitled(path, lines, audio=sound, rate=RATE)


def transcript_of(path, **options):
    return " ".join(turn["text"] for turn in seehear.video_read(path, frames=0, **options).data["transcript"]["turns"])


def test_a_silent_film_is_searched_and_exported_by_its_subtitles(tmp_path):
    need_programs("ffmpeg")
    need_models(EMBEDDING)
    stamps = [[f"00:00:{time:06.3f}".replace(".", ",") for time in line[:2]] for line in TICKETS]
    blocks = [f"{n}\n{start} --> {end}\n{TICKETS[n][2]}\n" for n, (start, end) in enumerate(stamps)]
    (tmp_path / "lines.srt").write_text("\n".join(blocks), encoding="utf-8")
    burn = ["-vf", "subtitles=lines.srt:force_style='FontSize=28'", "-an", "film.mp4"]
    subprocess.run(["ffmpeg", "-v", "error", "-i", corpus("video/scenes/bikes.mp4"), *burn], cwd=tmp_path, check=True)
    film = tmp_path / "film.mp4"

    seehear.video_index([film], ocr=True)
    cli_json("export", film, tmp_path / "out.srt")

    for start, end, text in (TICKETS[1], TICKETS[4]):
        best = seehear.library_search(text).data["clips"][0]
        assert best["kind"] == "subtitles"
        assert (best["match"]["start"], best["match"]["end"]) == pytest.approx((start, end), abs=0.11)
    # libass may draw 门 in its Japanese form, which is all but 内.
    exported = [cue.text.replace("内", "门") for cue in read_subtitle_file(tmp_path / "out.srt").cues]
    assert exported == [text for _, _, text in TICKETS]


@pytest.mark.anyio
@pytest.mark.slow
async def test_an_agent_reads_the_track_unless_it_is_off(tmp_path):
    film = str(make_subtitled(tmp_path / "film.mp4"))
    async with mcp_client() as client:
        read = text_of(await client.call_tool("video_read", {"path": film, "frames": 0}))
        off = text_of(await client.call_tool("video_read", {"path": film, "frames": 0, "burnt_in": "off"}))
    assert "Subtitles (burnt-in, read by OCR)" in read
    assert "The ticket costs 48 dollars" in read
    assert "ticket" not in off


def test_a_line_is_corrected_quoted_and_forgotten(tmp_path):
    film = make_subtitled(tmp_path / "film.mp4")
    seehear.video_read(film, frames=0)
    seehear.transcript_edit("correct", path=film, old="old bridge", new="Old Bridge")

    assert seehear.video_read(film, frames=0).data["subtitles"][0]["cues"][0]["text"] == "Meet me at the Old Bridge"
    clip = seehear.video_export(film, tmp_path / "clip.mp4", quote="The ticket costs 48 dollars").data
    assert (clip["start"], clip["end"]) == pytest.approx(LINES[3][:2], abs=0.3)
    cli_json("index", film, "--forget", "--yes")
    assert list_keys() == set()


def test_a_new_subtitle_makes_no_new_slide_and_is_not_its_text(tmp_path):
    film = make_subtitled(tmp_path / "talk.mp4", ground=lambda time: slide("Prices" if time < 4.7 else "Discounts"))

    assert seehear.video_read(film, mode="scenes").data["cuts"] == [4.7]
    assert len(seehear.video_read(film, mode="changes").data["changes"]) == 1
    seehear.video_export(film, tmp_path / "notes.md")
    notes = (tmp_path / "notes.md").read_text(encoding="utf-8")
    assert notes.count("![") == 2
    assert [notes.count(text.splitlines()[0]) for _, _, text in LINES] == [1] * len(LINES)


def test_the_transcript_takes_the_wording_everywhere_and_keeps_it_without_the_cache(tmp_path):
    need_models(EMBEDDING)
    talk = make_talk(tmp_path / "talk.mp4", SHOWN)
    heard = transcript_of(talk, burnt_in="off")
    assert "Kathrynn" not in heard
    assert "call Kathrynn about" in transcript_of(talk, subtitles=False)
    assert "Kathrynn" not in transcript_of(talk, verbatim=True)
    assert transcript_of(talk, burnt_in="off") == heard

    shutil.rmtree(cache_dir())

    seehear.video_export(talk, tmp_path / "talk.txt")
    assert "call Kathrynn about" in (tmp_path / "talk.txt").read_text(encoding="utf-8")
    seehear.transcript_edit("correct", path=talk, old="Kathrynn", new="Kathryn")
    assert "call Kathryn about" in transcript_of(talk)
    seehear.video_index([talk])
    assert "call Kathryn about" in seehear.library_search("budget", kinds=["speech"]).data["clips"][0]["text"]


def test_a_translation_neither_changes_the_transcript_nor_becomes_its_vocabulary(tmp_path):
    talk = make_talk(tmp_path / "talk.mp4", ["Ruf bitte heute wegen des Geldes an", "Sie kennt alle Zahlen dafuer"])
    data = seehear.video_read(talk, frames=2, ocr=True).data
    assert "Geldes" in data["frames"][0]["text"]
    assert data["transcript"]["vocabulary"] == []
    assert transcript_of(talk) == transcript_of(talk, burnt_in="off")
