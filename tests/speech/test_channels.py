"""Which tracks and channels are read apart."""

from types import SimpleNamespace

import numpy as np
import pytest

from seehear import SeehearError
from seehear.speech.audio import RATE
from seehear.speech.channels import separate_channels
from seehear.speech.tracks import choose_tracks
from tests.support.live import voice
from tests.support.sound_server import leak as echo_of


def burst(start, end, seed):
    audio = np.zeros(10 * RATE, np.float32)
    audio[start * RATE : end * RATE] = np.random.default_rng(seed).normal(0, 0.1, (end - start) * RATE)
    return audio


ANNA, BEN, MUSIC = burst(0, 5, 1), burst(4, 9, 2), burst(0, 10, 3)


def channels_of(*tracks):
    return separate_channels({number: np.atleast_2d(track) for number, track in enumerate(tracks, 1)})


@pytest.mark.parametrize(
    "channels",
    [[ANNA + BEN] * 2, [ANNA + 0.7 * BEN, 0.7 * ANNA + BEN], [ANNA + BEN + 0.3 * MUSIC, ANNA + BEN], [ANNA, -ANNA]],
)
def test_ordinary_stereo_is_one_signal(channels):
    assert list(channels_of(channels).audio) == [""]


@pytest.mark.parametrize("leak", [0, 0.15])
def test_channels_with_different_people_are_read_apart_without_the_leak(leak):
    left, right = channels_of([ANNA + leak * BEN, BEN + leak * ANNA]).audio.values()

    assert left[RATE : 5 * RATE].std() > 0.09 > 0.001 > left[6 * RATE :].std()
    assert right[4 * RATE : 8 * RATE].std() > 0.09 > 0.001 > right[: 3 * RATE].std()


def test_the_users_side_keeps_their_voice_and_loses_the_loudspeakers_echo():
    system = np.resize(
        voice("The numbers for the third quarter are due on Friday, so please send them.", rate=RATE), 12 * RATE
    )
    answer = voice("Yes, I will do that.", "b", RATE)
    own = np.pad(answer, (8 * RATE, 4 * RATE - len(answer)))
    microphone = own + echo_of(system, RATE) + np.random.default_rng(0).normal(0, 0.001, len(own))

    tracks = {number: np.float32([track]) for number, track in enumerate([microphone + system, microphone, system], 1)}
    sides = separate_channels(tracks, has_sides=True).audio

    assert list(sides) == ["You", "System"]
    assert not sides["You"][: 7 * RATE].any()
    assert sides["You"] @ own > 0.9 * own @ own


def test_a_brief_answer_on_the_other_channel_is_kept():
    answer = np.where(np.arange(len(BEN)) // (RATE // 5) == 35, BEN, 0)

    _, right = channels_of([ANNA, answer]).audio.values()

    assert right.std() == pytest.approx(answer.std(), rel=0.05)


@pytest.mark.parametrize(
    ("tracks", "read"),
    [
        ([0 * ANNA, BEN], (2,)),
        ([ANNA, BEN], (1, 2)),
        ([np.roll(ANNA + BEN, 300) / 2, ANNA, BEN], (2, 3)),
        ([ANNA + BEN, BEN], (1,)),
        ([ANNA + 0.05 * BEN, BEN], (1, 2)),
    ],
    ids=["silent", "two people", "mix and its parts", "mix and one part", "loudspeaker in the room"],
)
def test_every_voice_is_read_once(tracks, read):
    assert channels_of(*tracks).tracks == read


def test_tracks_marked_as_dubs_are_read_only_when_chosen():
    marks = [("eng", ()), ("ger", ()), ("en", ("comment",)), (None, ("dub",)), ("und", ())]
    streams = [SimpleNamespace(language=code, disposition=flags, main=code == "eng") for code, flags in marks]

    assert list(choose_tracks(streams, None)) == [1, 3, 5]
    assert list(choose_tracks(streams, 2)) == [2]
    with pytest.raises(SeehearError, match="from 1 to 5"):
        choose_tracks(streams, 6)
