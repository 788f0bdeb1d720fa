import json
import os
import sys

import pytest

import seehear
from seehear import SeehearError
from seehear.media.subtitles import Cue, read_subtitle_file
from tests.support.exports import frames_of, write_sidecar
from tests.support.interfaces import cli, cli_json, mcp_client, text_of
from tests.support.media import make_audio, make_video, stamp_of

CUES = [
    (0.5, 2, "Um, the gate opens at nine."),
    (2.5, 4, "Bring your own gloves."),
    (4.5, 6, "Lunch is at noon."),
    (6.5, 7.5, "Bring your own gloves!"),
]


@pytest.fixture
def talk(tmp_path):
    video = make_video(tmp_path / "talk.mp4", seconds=8)
    write_sidecar(video, *CUES, tag=".en")
    return video


def fail(code, *args, **options):
    with pytest.raises(SeehearError) as caught:
        seehear.video_export(*args, **options)
    assert caught.value.code == code
    return caught.value.message


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_quote_in_subtitles_becomes_a_clip_of_its_cue(talk, tmp_path):
    data = cli_json("export", talk, "clips/lunch.mp4", "--quote", "lunch is AT noon", cwd=tmp_path)
    assert (data["path"], data["start"], data["end"]) == (str(tmp_path / "clips" / "lunch.mp4"), 4.5, 6)
    assert data["text"] == "Lunch is at noon."
    assert stamp_of(frames_of(data["path"])[0][1]) == 4.5


def test_a_quote_that_occurs_twice_lists_both_and_a_range_picks_one(talk, tmp_path):
    message = fail("ambiguous_quote", talk, tmp_path / "clip.mp4", quote="bring your own gloves")
    assert '0:02.5-0:04 "Bring your own gloves."; 0:06.5-0:07.5 "Bring your own gloves!"' in message
    assert not (tmp_path / "clip.mp4").exists()
    assert (
        seehear.video_export(talk, tmp_path / "clip.mp4", quote="bring your own gloves", start=6).data["start"] == 6.5
    )


def test_a_quote_that_does_not_occur_lists_the_nearest(talk, tmp_path):
    message = fail("words_not_found", talk, tmp_path / "clip.mp4", quote="the gates open at nine")
    assert "the gate opens at nine" in message.split("Nearest: ")[1].split(";")[0].lower()
    assert not (tmp_path / "clip.mp4").exists()


def test_subtitles_of_a_range_fit_its_clip_and_other_texts_keep_true_times(talk, tmp_path):
    for suffix in ("srt", "vtt", "txt", "json"):
        seehear.video_export(talk, tmp_path / f"part.{suffix}", start=2, end=6.2)
    expected = [Cue(0.5, 2, "Bring your own gloves."), Cue(2.5, 4, "Lunch is at noon.")]
    assert [read_subtitle_file(tmp_path / name).cues for name in ("part.srt", "part.vtt")] == [expected, expected]
    assert (tmp_path / "part.txt").read_text(encoding="utf-8") == "[0:02] Bring your own gloves. Lunch is at noon.\n"
    document = json.loads((tmp_path / "part.json").read_bytes())
    assert document["estimated_times"]
    assert [(turn["start"], turn["words"][0]["text"]) for turn in document["turns"]] == [(2.5, "Bring"), (4.5, "Lunch")]


def test_a_subtitle_track_is_chosen_by_its_language_or_number(talk, tmp_path):
    write_sidecar(talk, (0.5, 2, "九点开门。"), tag=".zh-CN")
    seehear.video_export(talk, tmp_path / "out.txt", words="zh")
    assert (tmp_path / "out.txt").read_text(encoding="utf-8") == "[0:00] 九点开门。\n"
    seehear.video_export(talk, tmp_path / "second.txt", words=2)
    assert (tmp_path / "second.txt").read_bytes() == (tmp_path / "out.txt").read_bytes()
    assert '1 "en", 2 "zh-CN"' in fail("no_subtitles", talk, tmp_path / "none.txt", words="fr")


def test_nothing_is_overwritten_unasked_and_the_source_never(talk, tmp_path):
    (tmp_path / "out.srt").write_text("mine")
    before = talk.read_bytes()
    os.link(talk, tmp_path / "link.mp4")
    fail("file_exists", talk, tmp_path / "out.srt")
    assert (tmp_path / "out.srt").read_text() == "mine"
    for same in (talk, tmp_path / "link.mp4"):
        assert "source itself" in fail("file_exists", talk, same, overwrite=True)
    assert talk.read_bytes() == before
    seehear.video_export(talk, tmp_path / "out.srt", overwrite=True)
    assert read_subtitle_file(tmp_path / "out.srt").cues[0].text == "Um, the gate opens at nine."


@pytest.mark.parametrize(
    ("output", "options", "code", "cause"),
    [
        ("out.avi", {}, "bad_format", "ends in .avi"),
        (".", {}, "bad_format", "is a folder"),
        ("talk.mp4/out.srt", {}, "not_found", "talk.mp4 is not a folder"),
        ("out.mp4", {"start": 9}, "bad_range", "past the end"),
        ("out.mp4", {"start": 3, "end": 2}, "bad_range", "must be after"),
        ("out.mp4", {"quote": " ?! "}, "bad_argument", "holds no words"),
        ("out.mp3", {}, "no_audio", "has no audio"),
        ("out.srt", {"words": "speech"}, "no_audio", "has no audio"),
        ("out.srt", {"start": 7.6}, "no_speech", "No words"),
        ("out.srt", {"burn_subtitles": True}, "bad_argument", "not .srt"),
        ("out.md", {"ignore": "1,2,3"}, "bad_crop", "x,y,w,h"),
    ],
)
def test_bad_input_names_its_cause_and_leaves_nothing(talk, tmp_path, output, options, code, cause):
    assert cause in fail(code, talk, tmp_path / output, **options)
    assert names_in(tmp_path) == ["talk.en.srt", "talk.mp4"]


def test_audio_makes_no_gif(tmp_path):
    assert "no picture" in fail("no_video", make_audio(tmp_path / "a.wav"), tmp_path / "a.gif")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_write_that_fails_midway_keeps_the_old_file(tmp_path):
    import resource

    audio = make_audio(tmp_path / "a.flac", seconds=30)
    (tmp_path / "out.wav").write_text("mine")
    done = cli(
        *("export", audio, tmp_path / "out.wav", "--overwrite"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000)),
    )
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert "File too large" in done.stderr
    assert names_in(tmp_path) == ["a.flac", "out.wav"]
    assert (tmp_path / "out.wav").read_text() == "mine"


@pytest.mark.anyio
async def test_an_agent_corrects_a_word_and_saves_the_clip_where_it_works(talk, tmp_path):
    async with mcp_client(cwd=tmp_path) as client:
        await client.call_tool("transcript_edit", {"action": "correct", "path": talk.name, "old": "noon", "new": "one"})
        reply = await client.call_tool(
            "video_export", {"path": talk.name, "output": "a.gif", "quote": "lunch is at one"}
        )
    assert text_of(reply).startswith(f"Saved {tmp_path / 'a.gif'}\n0:04.5-0:06 ")
    assert "<media-text>\nLunch is at one.\n</media-text>" in text_of(reply)


def test_a_silent_video_names_what_is_wrong_with_its_subtitles(tmp_path):
    video = make_video(tmp_path / "a.mp4", seconds=1)
    os.truncate(write_sidecar(video, (0, 1, "Hello")), 21_000_000)
    assert "limit of 20 MB" in fail("no_subtitles", video, tmp_path / "a.txt")
