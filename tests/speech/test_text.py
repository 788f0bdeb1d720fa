"""What is done with Whisper's text: judging it, cutting it into lines, and joining those into turns."""

import numpy as np
import pytest

from seehear import SeehearError
from seehear.speech.audio import RATE
from seehear.speech.diarization.utterances import Utterance
from seehear.speech.engines.hallucinations import has_echo, is_broken, is_junk
from seehear.speech.engines.whisper import Attempt
from seehear.speech.engines.whisper_decoder import Words
from seehear.speech.languages import language_code
from seehear.speech.lines import lines_of
from seehear.speech.srt import srt_text
from seehear.speech.transcript import Line, Transcript, merge_turns
from seehear.timecode import Span
from tests.support.media import tone


def attempt(text, confidence=-0.3, no_speech=0.05, finished=True):
    return Attempt(text, confidence, no_speech, finished)


def lines_for(text, language, sound=None):
    sound = tone(8) if sound is None else sound
    span = Span(10, 10 + len(sound) / RATE)
    return lines_of(Utterance(span.start, span.end, span, ((span,),)), sound, Words(language, text))


@pytest.mark.parametrize("text", ["", "...", "Thank you for watching. " * 3, "ha" * 9, "谢谢大家" * 5])
def test_empty_or_looping_text_is_tried_again(text):
    assert is_broken(attempt(text))


def test_text_that_was_cut_off_or_ends_in_an_echo_is_tried_again():
    assert is_broken(attempt("And so on", finished=False))
    assert has_echo(attempt("We meet on Monday morning. Monday morning."))


@pytest.mark.parametrize("text", ["No, no, no.", "对对对。", "It was very, very good.", "OK"])
def test_what_people_do_repeat_is_kept(text):
    assert not (is_broken(attempt(text)) or is_junk(attempt(text)))


@pytest.mark.parametrize(
    "guess", [attempt("ლ ლ ლ ლ ლ ლ"), attempt("Oh!", confidence=-1.4), attempt("Thank you.", -0.7, no_speech=0.9)]
)
def test_drones_and_guesses_are_junk(guess):
    assert is_junk(guess)


def test_a_line_starts_in_the_pause_before_its_sentence():
    sound = np.concatenate([tone(2.5), np.zeros(RATE), tone(3)]).astype(np.float32)

    first, second = lines_for("Mr. Hale came home late. Nobody had waited up for him.", "en", sound)

    assert (first.text, second.text) == ("Mr. Hale came home late.", "Nobody had waited up for him.")
    assert (first.start, first.end, second.end) == (10, second.start, 16.5)
    assert 12.5 < second.start < 13.5


def test_a_long_sentence_is_cut_at_its_clauses():
    text = ", ".join(["this clause goes on for a good while"] * 6) + "."

    lines = lines_for(text, "en")

    assert " ".join(line.text for line in lines) == text
    assert all(len(line.text) <= 100 and line.start < line.end for line in lines)


def test_mandarin_gets_its_own_punctuation():
    lines = lines_for("今天天气很好, 我们去公园吗? 版本3.5已经发布了", "zh")

    assert [line.text for line in lines] == ["今天天气很好，我们去公园吗？", "版本3.5已经发布了。"]


def test_turns_join_one_speakers_lines_with_spaces_only_where_the_script_has_them():
    lines = [Line(0, 1, "One."), Line(1, 2, "Two."), Line(2, 3, "你好。", "S2"), Line(3, 4, "再见。", "S2")]

    turns = merge_turns([*lines, Line(9, 10, "Later.", "S2")])

    assert [(turn.start, turn.end, turn.text) for turn in turns] == [
        (0, 2, "One. Two."),
        (2, 4, "你好。再见。"),
        (9, 10, "Later."),
    ]


def test_srt_names_speakers_only_where_there_are_several():
    first, second = Line(0.5, 3661.0004, "Hello."), Line(3662, 3663, "Hi.", "S2")

    assert srt_text(Transcript(Span(0, 4000), (first,))) == "1\n00:00:00,500 --> 01:01:01,000\nHello.\n\n"
    assert "\n[S2] Hi.\n" in srt_text(Transcript(Span(0, 4000), (first, second)))


@pytest.mark.parametrize("name", ["zh", "zh-CN", "ZH_tw", "Simplified Chinese", "中文", " mandarin "])
def test_a_language_is_known_as_people_type_it(name):
    assert language_code(name) == "zh"


def test_an_unknown_language_gets_a_suggestion():
    with pytest.raises(SeehearError, match="Did you mean german"):
        language_code("Germna")
