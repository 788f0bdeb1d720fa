"""Reading for a purpose: slides beside speech, and a terminal for a model that takes no pictures."""

import re
import subprocess
import sys
from dataclasses import replace

import pytest

import seehear
from seehear.context import Call, Caller, calling
from seehear.mcp.calls import as_reply
from seehear.settings import load_settings
from seehear.speech import pipeline as speech
from seehear.speech.transcript import Line, Transcript, estimate_words
from tests.support.lectures import WEBCAM, make_lecture, make_terminal_recording, scenery
from tests.support.media import make_video, pixels_of, slide
from tests.support.shared import corpus

pytest.importorskip("onnxruntime")


@pytest.fixture(scope="module")
def lecture(tmp_path_factory):
    return make_lecture(tmp_path_factory.mktemp("lecture") / "lecture.mp4", audio=True)


@pytest.fixture(scope="module")
def terminal(tmp_path_factory):
    return make_terminal_recording(tmp_path_factory.mktemp("terminal") / "terminal.mp4")


@pytest.fixture
def heard(monkeypatch):
    """Stands in for the speech engine with known words, and keeps what it was asked."""
    asked = {}

    def say(start, end, text, doubtful=""):
        words = estimate_words(text, start, end)
        return Line(
            start, end, text, words=tuple(replace(w, confidence=0.1 if w.text == doubtful else 1) for w in words)
        )

    def transcribe(source, span, **arguments):
        asked.update(arguments)
        lines = (say(1, 4, "Mind the hit rate."), say(4, 8, "aa bb cc dd"), say(12.5, 14, "Use Istio.", "Istio."))
        return Transcript(span, lines, (span,), "known", diarized=True, other_speaker_count=2)

    monkeypatch.setattr(speech, "transcribe", transcribe)
    return asked


def test_the_timeline_puts_each_word_under_its_slide(lecture, heard):
    result = seehear.video_read(lecture, mode="scenes", timeline=True, ocr=True)
    assert [(entry.get("frame"), entry["text"]) for entry in result.data["timeline"]] == [
        (0, "Caching\nHit rate\nEviction"),
        (None, "Mind the hit rate. aa bb"),
        (1, "Kubernetes\nPods and nodes"),
        (None, "cc dd"),
        (0, ""),
        (2, "Summary\nUse Istio"),
        (None, "Use Istio."),
    ]
    assert re.findall(r"Eviction\n|aa bb|Pods and|cc dd|1 again", result.text.partition("Timeline")[2]) == [
        "Eviction\n",
        "aa bb",
        "Pods and",
        "cc dd",
        "1 again",
    ]
    assert result.data["frames"][0]["spans"] == [{"start": 0, "end": 6}, {"start": 9, "end": 12}]


def test_subtitles_take_the_place_of_a_transcript_in_the_timeline(tmp_path):
    cues = [(0.5, 2.5, "First words"), (3.2, 5.5, "Second words")]
    video = make_video(
        tmp_path / "a.mkv", seconds=6, draw=lambda time: slide("AB"[time >= 3] * 9), subtitles={"eng": cues}
    )
    result = seehear.video_read(video, mode="scenes", timeline=True)
    assert [entry["kind"] for entry in result.data["timeline"]] == ["frame", "subtitle"] * 2
    assert result.text.count("Second words") == 1


def test_the_users_terms_and_then_the_slides_jargon_reach_the_engine(lecture, heard):
    seehear.video_read(lecture, mode="scenes", ocr=True, vocabulary="Ada Lovelace, gRPC", audio_track=1)
    assert heard["vocabulary"][:2] == ["Ada Lovelace", "gRPC"]
    assert {"Caching", "Kubernetes", "Istio", "Hit rate"} <= set(heard["screen_terms"])
    assert not {"and", "Use", "rate"} & set(heard["screen_terms"])
    assert heard["audio_track"] == 1


def test_doubts_are_marked_with_the_calls_that_settle_them_and_words_are_in_the_data_alone(lecture, heard):
    result = seehear.video_read(lecture, frames=0)
    turn = result.data["transcript"]["turns"][-1]
    assert (turn["text"], [word["confidence"] for word in turn["words"]]) == ("Use Istio.", [1, 0.1])
    assert "Use Istio(?).\n" in result.text
    assert "frames=0, speakers=2)" in result.text
    assert "frames=0, vocabulary=['TERM'])" in result.text
    assert str(turn["words"][0]["end"]) not in result.text


def test_the_text_has_the_same_turns_as_the_data_around_an_interjection(lecture, monkeypatch):
    lines = (Line(0, 2, "We ship", "S1"), Line(1.8, 2.1, "Yeah.", "S2"), Line(2.1, 4, "in March.", "S1"))
    monkeypatch.setattr(speech, "transcribe", lambda source, span, **_: Transcript(span, lines, (span,), diarized=True))
    result = seehear.video_read(lecture, frames=0)
    texts = [turn["text"] for turn in result.data["transcript"]["turns"]]
    assert re.findall(r"^\[S\d\] \S+  (.*)", result.text, re.MULTILINE) == texts == ["We ship in March.", "Yeah."]


def test_an_ignored_webcam_makes_no_change(lecture):
    changes = seehear.video_read(lecture, mode="changes", ignore=WEBCAM, transcript=False).data["changes"]
    assert [change["began"] for change in changes] == [2, 4, 6, 9, 12]


def test_a_flashing_error_is_read_as_what_appeared_and_vanished_without_pictures(terminal):
    result = seehear.video_read(terminal, mode="changes", ocr=True, images=False)
    _, error, cleared, status = result.data["frames"]
    assert (result.images, error["vanished"]) == ([], [])
    assert "error: region eu1 is full" in error["appeared"]
    assert "error: region eu1 is full" in cleared["vanished"]
    assert status["appeared"][:2] == ["$ echo $?", "0"]
    assert result.text.count("Deploying the release") == 1


def test_a_brief_change_gets_a_frame_before_larger_ones(tmp_path):
    def draw(time):
        picture = slide()
        picture.paste("black", (20, 20, 20 + 150 * int(time / 4), 200))
        if 6 <= time < 7:
            picture.paste("red", (400, 300, 600, 320))
        return picture

    video = make_video(tmp_path / "a.mp4", seconds=14, draw=draw)
    assert [int(frame["time"]) for frame in seehear.video_read(video, mode="changes", frames=1).data["frames"]] == [6]


@pytest.mark.slow
def test_crops_of_whole_screens_stay_readable_and_within_the_budget(tmp_path):
    screens = [slide(*[letter * 20] * 6, size=(1920, 1080)) for letter in "abcdefghijklmn"]
    video = make_video(tmp_path / "a.mkv", times=list(range(14)), fps=1, draw=lambda time: screens[time])
    arguments, scales = {"path": video, "mode": "changes", "frames": 14}, []
    while arguments:
        with calling(Call(Caller("mcp"))):
            result = seehear.video_read(**arguments)
        assert len(as_reply(result, load_settings()).content) == 1 + len(result.images)
        scales += [
            picture.width / pixels_of(picture.path).shape[1] for picture in result.images if "crop" in picture.path.name
        ]
        arguments = result.data["cursor"] and {**arguments, "cursor": result.data["cursor"]}
    assert (len(scales), min(scales) >= 0.49) == (13, True)


def test_only_a_screen_recording_gets_the_hint(terminal, tmp_path):
    def pillarboxed(time):
        picture = slide(background="black")
        picture.paste(scenery(1).crop((0, 0, 200, 360)), (220, 0))
        return picture

    footage = make_video(tmp_path / "a.mp4", draw=pillarboxed)
    assert ["mode='changes'" in seehear.video_read(path).text for path in (terminal, footage)] == [True, False]


@pytest.mark.parametrize(("name", "hinted"), [("screencast/claude_replay_demo.mp4", True), ("scenes/bikes.mp4", False)])
def test_the_hint_is_right_for_real_files(name, hinted):
    assert ("mode='changes'" in seehear.video_read(corpus(f"video/{name}")).text) == hinted


def test_the_setting_leaves_pictures_out_and_the_argument_brings_them_back(terminal, configure):
    configure(images=False)
    assert seehear.video_read(terminal, frames=1).images == seehear.video_frames(terminal, at=1).images == []
    assert len(seehear.video_frames(terminal, at=1, images=True).images) == 1


def test_a_forced_track_is_noted_and_the_speech_is_still_transcribed(tmp_path, heard):
    video = make_video(tmp_path / "a.mp4", seconds=15, size=(64, 48), audio=True)
    (tmp_path / "a.en.forced.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nNO ENTRY\n")
    result = seehear.video_read(video, frames=0, timeline=True)
    (track,) = result.data["subtitles"]
    assert (track["stands_for_speech"], track["note"] in result.text, "NO ENTRY" in result.text) == (False, True, True)
    assert result.data["timeline"][0]["text"].startswith("Mind the hit rate.")


CLEARING = """
import sys, threading, seehear.store.cache_folders as folders
done = threading.Event()
threading.Thread(target=lambda: (sys.stdin.read(), done.set())).start()
print(flush=True)
while not done.wait(0.01):
    folders.clear_cache_folders()
"""


@pytest.mark.slow
def test_reads_succeed_while_another_process_keeps_clearing_the_cache(terminal):
    with subprocess.Popen([sys.executable, "-c", CLEARING], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as clearing:
        clearing.stdout.readline()
        results = [seehear.video_read(terminal, frames=3, mode=mode) for mode in ("even", "scenes", "changes") * 2]
    assert [(result.status, bool(result.images)) for result in results] == [("complete", True)] * 6
    assert clearing.returncode == 0
