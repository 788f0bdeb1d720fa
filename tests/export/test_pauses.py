import numpy as np
import pytest

from seehear.export.pauses import find_cut
from seehear.timecode import Span
from tests.support.media import tone

RATE = 16000


def speech_with(*pauses):
    samples = tone(4) + np.random.default_rng(0).normal(0, 0.002, 4 * RATE).astype(np.float32)
    for start, end in pauses:
        samples[round(start * RATE) : round(end * RATE)] *= 0.01
    return samples


@pytest.mark.parametrize("edge", [1.7, 2.0, 2.2])
def test_a_start_goes_a_breath_before_the_word_though_its_time_is_off(edge):
    samples = speech_with((1.4, 2.0), (2.25, 2.31))
    assert find_cut(samples, RATE, edge, Span(1.2, 2.4), is_start=True) == pytest.approx(1.8, abs=0.011)


def test_an_end_goes_to_the_middle_of_a_short_pause():
    assert find_cut(speech_with((2.1, 2.3)), RATE, 2.0, Span(1.8, 2.6), is_start=False) == pytest.approx(2.2, abs=0.011)


def test_a_pause_beyond_the_next_word_is_not_taken():
    assert find_cut(speech_with((2.4, 2.9)), RATE, 2.0, Span(1.8, 2.2), is_start=False) == pytest.approx(2, abs=0.05)


def test_a_cut_stays_where_there_is_no_pause_at_all():
    assert find_cut(speech_with(), RATE, 2.0, Span(1.2, 2.4), is_start=True) == 2.0
