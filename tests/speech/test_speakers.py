"""From activity to utterances, and from voices to labels."""

import numpy as np
import pytest

from seehear.speech.audio import RATE
from seehear.speech.diarization.activity import FRAME_SECONDS
from seehear.speech.diarization.clustering import group_voices, name_groups
from seehear.speech.diarization.utterances import find_utterances
from seehear.speech.pipeline.cores import share_cores


def utterances_of(*tracks, seconds=60):
    times = np.arange(round(seconds / FRAME_SECONDS)) * FRAME_SECONDS
    activity = np.array([np.any([(times >= start) & (times < end) for start, end in runs], axis=0) for runs in tracks])
    return find_utterances(activity, np.zeros(seconds * RATE, np.float32))


def spans_of(utterances):
    return [(round(utterance.start, 1), round(utterance.end, 1)) for utterance in utterances]


def voices_of(speakers):
    random = np.random.default_rng(0)
    voices = random.normal(size=(max(speakers) + 1, 192))[speakers] + 0.5 * random.normal(size=(len(speakers), 192))
    return (voices / np.linalg.norm(voices, axis=1, keepdims=True)).astype(np.float32)


def test_a_change_of_voice_ends_an_utterance_and_a_short_pause_does_not():
    utterances = utterances_of([(1, 4), (4.8, 8), (12, 14)], [(7.5, 11)])

    assert spans_of(utterances) == [(1, 8), (7.5, 11), (12, 14)]
    assert [len(utterance.phrases) for utterance in utterances] == [2, 1, 1]
    assert utterances[0].clip.end <= utterances[1].clip.start


def test_a_monologue_is_cut_without_a_gap_into_what_whisper_takes():
    spans = spans_of(utterances_of([(0, 59)]))

    assert [start for start, _ in spans] + [59] == [0] + [end for _, end in spans]
    assert max(end - start for start, end in spans) < 27


@pytest.mark.parametrize(("count", "voices"), [(1, 20), (2, 6), (7, 1500)])
def test_the_number_of_speakers_is_inferred(count, voices):
    speakers = [number % count for number in range(voices)]

    groups = group_voices(voices_of(speakers), [3] * voices, threshold=0.45)

    assert len(set(groups)) == len(set(zip(groups, speakers, strict=True))) == count


@pytest.mark.parametrize("count", [1, 2, 5])
def test_a_given_number_of_speakers_is_kept(count):
    assert len(set(group_voices(voices_of([0, 1, 2] * 10), [3] * 30, threshold=0.45, count=count))) == count


def test_a_short_sound_founds_no_speaker():
    assert len(set(group_voices(voices_of([0, 0, 0, 1]), [4, 4, 4, 0.6], threshold=0.45))) == 1


def test_speakers_are_numbered_as_they_appear_and_keep_earlier_names():
    assert name_groups([5, 2, 5], [1, 1, 1], [None] * 3) == ["S1", "S2", "S1"]
    assert name_groups([9, 5, 2, 5], [1, 1, 1, 1], [None, "S1", "S2", None]) == ["S3", "S1", "S2", "S1"]


@pytest.mark.parametrize("cores", [1, 2, 4, 6, 8, 12, 16, 64])
def test_every_core_is_used_and_none_twice(cores):
    share = share_cores(cores)

    assert share.lanes * share.threads == cores
