"""From segments and their embeddings to speakers."""

import numpy as np
import pytest

from seehear.speech.diarization.clustering import cluster_segments, name_groups
from seehear.speech.diarization.segments import Segment, SegmentLink
from seehear.timecode import Span


def embeddings_of(speakers, alike=0.0):
    """Return noisy samples of voices whose own cosine is `alike`."""
    random = np.random.default_rng(0)
    common, *own = np.linalg.qr(random.normal(size=(192, max(speakers) + 2)))[0].T
    voices = alike**0.5 * common + (1 - alike) ** 0.5 * np.array(own)
    samples = voices[speakers] + 0.5**0.5 * random.normal(size=(len(speakers), 192)) / 192**0.5
    return (samples / np.linalg.norm(samples, axis=1, keepdims=True)).astype(np.float32)


def segment(seconds=2.0, **more):
    return Segment((Span(0, seconds),), (Span(0, seconds),), **more)


def cluster(speakers, segments=None, *, alike=0.0, links=(), worded=None, count=0):
    segments = segments or [segment()] * len(speakers)
    worded = worded or [True] * len(speakers)
    return cluster_segments(segments, embeddings_of(speakers, alike), links, worded, threshold=0.45, count=count)


@pytest.mark.parametrize(("count", "size"), [(1, 20), (2, 6), (7, 1500)])
def test_the_number_of_speakers_is_inferred(count, size):
    speakers = [number % count for number in range(size)]

    found = cluster(speakers)

    assert len(set(found.numbers)) == len(set(zip(found.numbers, speakers, strict=True))) == count
    assert found.other_count is None


@pytest.mark.parametrize("count", [1, 2, 5])
def test_a_given_number_of_speakers_is_kept(count):
    assert len(set(cluster([0, 1, 2] * 10, count=count).numbers)) == count


def test_a_short_sound_or_a_laugh_makes_no_new_speaker():
    assert len(set(cluster([0, 0, 0, 1], [segment()] * 3 + [segment(0.4)]).numbers)) == 1
    assert len(set(cluster([0, 0, 1, 1, 1], worded=[True, True, False, False, False]).numbers)) == 1


@pytest.mark.parametrize("minutes", [5, 60])
def test_someone_who_speaks_for_twelve_seconds_stays_apart_however_long_the_rest_is(minutes):
    speakers = [0] * 15 * minutes + [1] * 6 + [0] * 15 * minutes

    numbers = cluster(speakers, alike=0.4).numbers

    assert len(set(numbers)) == len(set(zip(numbers, speakers, strict=True))) == 2


def test_voices_that_a_phone_line_makes_alike_stay_apart():
    speakers = [0, 1] * 10

    assert len(set(cluster(speakers, alike=0.6).numbers)) == 1
    assert len(set(cluster(speakers, [segment(narrow_band=True)] * 20, alike=0.6).numbers)) == 2


def test_similar_voices_stay_apart_where_the_segmentation_model_heard_two():
    links = [SegmentLink(first, first + 1, same=0, different=1) for first in range(19)]

    assert len(set(cluster([0, 1] * 10, alike=0.6, links=links).numbers)) == 2


def test_the_two_sides_of_a_call_are_two_people_however_alike():
    found = cluster([0] * 6, [segment(channel="1.1"), segment(channel="1.2")] * 3)

    assert found.numbers[:2] * 3 == found.numbers and len(set(found.numbers)) == 2


@pytest.mark.parametrize(("alike", "count", "other"), [(0.51, 2, 1), (0.59, 1, 2)])
def test_a_close_call_names_the_other_count(alike, count, other):
    found = cluster([0, 1] * 30, alike=alike)

    assert (len(set(found.numbers)), found.other_count) == (count, other)


def test_speakers_are_numbered_as_they_appear_and_keep_earlier_names():
    assert name_groups([(5, 1, None), (2, 1, None), (5, 1, None)]) == {5: "S1", 2: "S2"}
    assert name_groups([(9, 1, None), (5, 1, "S1"), (2, 1, "S2"), (5, 1, None)]) == {9: "S3", 5: "S1", 2: "S2"}
