"""What is done around Whisper: cutting its inputs, judging its text and making words of its tokens."""

import numpy as np
import pytest

from seehear.speech.audio import RATE
from seehear.speech.diarization.segments import Segment
from seehear.speech.engines.hallucinations import has_echo, is_broken, is_hallucination
from seehear.speech.engines.recognizer import Speech
from seehear.speech.engines.utterances import find_utterances
from seehear.speech.engines.whisper_model import Attempt
from seehear.speech.engines.whisper_tokens import encode_text
from seehear.speech.engines.whisper_words import group_words, punctuate_chinese
from seehear.timecode import Span


def attempt(text, confidence=-0.3, no_speech=0.05, finished=True):
    """Return an attempt whose tokens are single bytes."""
    return Attempt(tuple(encode_text(text, ())), confidence, no_speech, finished)


def words_of(text):
    tokens = attempt(text).tokens
    return group_words(tokens, [(Span(place / 4, (place + 1) / 4), 0.9) for place in range(len(tokens))], origin=100)


def clips_of(*runs):
    segments = [Segment((Span(start, end),), (), local_speaker) for start, end, local_speaker in runs]
    return find_utterances(Speech(np.zeros(60 * RATE, np.float32), Span(0, 60), segments))


def test_a_clear_change_of_voice_ends_an_utterance_but_a_pause_or_an_interruption_does_not():
    clips = clips_of((1, 4, 0), (4.8, 8, 0), (7.5, 11, 1), (12, 14, 0))

    assert [(clip.start, clip.end) for clip in clips] == [pytest.approx((0.7, 11.3)), pytest.approx((11.7, 14.3))]


def test_a_monologue_is_cut_without_a_gap_into_what_whisper_takes():
    clips = clips_of((0, 60, 0))

    assert [clip.start for clip in clips] + [60] == [0] + [clip.end for clip in clips]
    assert max(clip.seconds for clip in clips) <= 20


@pytest.mark.parametrize("text", ["", "...", "Thank you for watching. " * 3, "ha" * 9, "谢谢大家" * 5])
def test_empty_or_looping_text_is_tried_again(text):
    assert is_broken(attempt(text))


def test_text_that_was_cut_off_or_ends_in_an_echo_is_tried_again():
    assert is_broken(attempt("And so on", finished=False))
    assert has_echo(attempt("We meet on Monday morning. Monday morning."))


@pytest.mark.parametrize("text", ["No, no, no.", "对对对。", "It was very, very good.", "OK"])
def test_what_people_do_repeat_is_kept(text):
    assert not (is_broken(attempt(text)) or is_hallucination(attempt(text)))


@pytest.mark.parametrize(
    "guess", [attempt("ლ ლ ლ ლ ლ ლ"), attempt("Oh!", confidence=-1.4), attempt("Thank you.", -0.7, no_speech=0.9)]
)
def test_drones_and_guesses_are_hallucinations(guess):
    assert is_hallucination(guess)


def test_punctuation_joins_a_word_and_adds_nothing_to_its_time():
    assert [(word.text, word.start, word.end) for word in words_of(' So, "né".')] == [
        ("So,", 100.25, 100.75),
        ('"né".', 101.5, 102.25),
    ]


def test_mandarin_gets_a_word_for_each_character_and_its_own_punctuation():
    words = punctuate_chinese(words_of("好,去吗?版3.5了"))

    assert [word.text for word in words] == ["好，", "去", "吗？", "版", "3.5", "了。"]
