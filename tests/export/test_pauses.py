import numpy as np
import pytest

from seehear.export.pauses import (
    Envelope,
    cut_unwritten_fillers,
    find_cut,
    find_filler_start,
    find_resumption,
    shorten_pauses,
)
from seehear.speech.transcript import Word
from seehear.timecode import Span
from tests.support.media import tone

RATE = 16000


def speech_with(*pauses):
    samples = tone(4) + np.random.default_rng(0).normal(0, 0.002, 4 * RATE).astype(np.float32)
    for start, end in pauses:
        samples[round(start * RATE) : round(end * RATE)] *= 0.01
    return Envelope(0, np.square(samples).reshape(-1, RATE // 100).mean(axis=1))


@pytest.mark.parametrize("edge", [1.7, 2.0, 2.2])
def test_a_start_goes_a_breath_before_the_word_though_its_time_is_off(edge):
    samples = speech_with((1.4, 2.0), (2.25, 2.31))
    assert find_cut(samples, edge, Span(edge, 3.9), [1.2, 2.4], is_start=True) == pytest.approx(1.8, abs=0.011)


def test_an_end_goes_to_the_middle_of_a_short_pause():
    assert find_cut(speech_with((2.1, 2.3)), 2.0, Span(0, 2.0), [1.8, 2.6], is_start=False) == pytest.approx(
        2.2, abs=0.011
    )


def test_a_pause_beyond_the_next_word_is_not_taken():
    assert find_cut(speech_with((2.4, 2.9)), 2.0, Span(0, 2.0), [1.8, 2.2], is_start=False) == pytest.approx(
        2, abs=0.05
    )


def test_a_cut_stays_where_there_is_no_pause_at_all():
    assert find_cut(speech_with(), 2.0, Span(2.0, 4), [1.2, 2.4], is_start=True) == 2.0


def test_a_long_pause_keeps_a_breath_on_either_side_and_a_short_one_stays():
    (cut,) = shorten_pauses(speech_with((0.5, 0.9), (1.5, 3)), [])
    assert (cut.start, cut.end) == pytest.approx((1.7, 2.8), abs=0.011)


def test_a_soft_word_is_no_pause():
    cuts = shorten_pauses(speech_with((0.5, 3.5)), [Word(1.8, 2.1, "so")])
    assert [(round(cut.start, 2), round(cut.end, 2)) for cut in cuts] == [(0.7, 1.6), (2.3, 3.3)]


def test_a_filler_is_cut_up_to_the_next_word_however_short_it_is_timed():
    um, following = Word(1.5, 1.66, "um", flags=("filler",)), Word(2.2, 2.6, "so")
    assert find_resumption(speech_with((1.2, 1.5), (2.1, 2.2)), um, following) == pytest.approx(2.15, abs=0.011)


def test_a_filler_that_is_timed_in_the_breath_before_it_is_still_cut():
    um, following = Word(1.3, 1.4, "um", flags=("filler",)), Word(1.6, 1.9, "so")
    assert find_resumption(speech_with((1.2, 1.5), (1.8, 1.86)), um, following) == pytest.approx(1.83, abs=0.03)


def test_a_lone_vowel_between_two_words_is_cut_unless_it_may_be_one_of_them():
    sound = speech_with((1.0, 1.4), (1.8, 2.2))
    (cut,) = cut_unwritten_fillers(sound, [Word(0.6, 1.1, "and"), Word(2.2, 2.5, "so")])
    assert (cut.start, cut.end) == pytest.approx((1.2, 2.0), abs=0.011)
    assert not list(cut_unwritten_fillers(sound, [Word(0.6, 1.1, "and"), Word(1.9, 2.1, "so")]))


def test_a_filler_that_is_timed_at_the_end_of_its_vowel_starts_earlier():
    assert find_filler_start(speech_with((2.05, 2.6)), Span(2.0, 2.2)) == pytest.approx(1.85, abs=0.011)
    assert find_filler_start(speech_with((1.7, 2.0)), Span(2.0, 2.2)) == 2.0
