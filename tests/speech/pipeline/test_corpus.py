"""Real voices. Exact error rates, after Whisper's normalisers, are in the benchmarks."""

import json
import re
import subprocess
from difflib import SequenceMatcher

import pytest

import seehear
from seehear.text.script import to_script
from tests.support.shared import corpus, need_programs
from tests.support.speech import need_speech_models


@pytest.fixture(autouse=True)
def _models():
    need_speech_models()


def read_meeting(name):
    path = corpus(f"meetings/{name}.flac")
    return json.loads(path.with_suffix(".turns.json").read_bytes()), seehear.video_read(path).data["transcript"]


def text_in(turns):
    return " ".join(turn["text"] for turn in turns)


def share_heard(reference, turns):
    said, heard = (re.findall(r"[a-z']+|\w", text_in(side).lower()) for side in (reference, turns))
    matches = SequenceMatcher(None, said, heard, autojunk=False).get_matching_blocks()
    return sum(match.size for match in matches) / max(len(said), len(heard))


def label_at(turns, said):
    return max(turns, key=lambda turn: min(turn["end"], said["end"]) - max(turn["start"], said["start"]))["speaker"]


@pytest.mark.parametrize("model", ["auto", "base"])
def test_four_english_speakers_keep_their_labels_and_their_words(use_speech_model, model):
    use_speech_model(model)
    reference, transcript = read_meeting("en_4_speakers")

    pairs = {(said["speaker"], label_at(transcript["turns"], said)) for said in reference}
    assert len(pairs) == len(transcript["speakers"]) == 4
    assert share_heard(reference, transcript["turns"]) > 0.86


def test_a_change_of_language_is_transcribed_with_mandarin_in_the_chosen_script(configure, use_speech_model):
    use_speech_model("base")
    reference, transcript = read_meeting("zh_then_en_then_zh")

    text = text_in(transcript["turns"])
    assert len(transcript["speakers"]) == 2
    assert share_heard(reference, transcript["turns"]) > 0.8
    assert text == to_script(text, "simplified") and "。" in text

    configure(chinese_script="traditional")
    traditional = text_in(read_meeting("zh_then_en_then_zh")[1]["turns"])
    assert traditional != text and to_script(traditional, "simplified") == text


@pytest.mark.parametrize("model", ["auto", "base"])
def test_cries_sneezes_and_machines_give_at_most_one_word_that_is_marked_as_doubtful(use_speech_model, model):
    use_speech_model(model)
    clips = sorted(corpus("sounds").rglob("*.ogg"))

    turns = [turn for clip in clips for turn in seehear.video_read(clip).data["transcript"]["turns"]]

    assert clips
    # One sneeze is "Uh-huh" or nothing, as the processor rounds.
    assert [word["confidence"] < 0.4 for turn in turns for word in turn["words"]] in ([], [True])


def test_two_similar_voices_on_a_phone_line_are_two_and_their_words_are_kept(tmp_path):
    need_programs("ffmpeg")
    meeting = corpus("ami/dev00.flac")
    line = ["-af", "highpass=300,lowpass=3400,volume=20dB", "-ar", "8000", "-c:a", "pcm_mulaw"]
    subprocess.run(["ffmpeg", "-v", "error", "-i", meeting, *line, tmp_path / "call.wav"], check=True)

    turns = seehear.video_read(tmp_path / "call.wav").data["transcript"]["turns"]

    assert {turn["speaker"] for turn in turns} == {"S1", "S2"}
    assert [turn["speaker"] for turn in turns if "marketing expert" in turn["text"].lower()] == ["S2", "S1"]
    assert share_heard(json.loads(meeting.with_suffix(".turns.json").read_bytes()), turns) > 0.7
