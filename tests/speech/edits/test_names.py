import math
from dataclasses import replace

import pytest

from seehear.speech.edits.names import anchor_name, match_names
from seehear.speech.edits.records import VoiceSample
from seehear.speech.edits.voices import match_voices
from seehear.speech.transcript import Line, Transcript
from seehear.timecode import Span


def transcript(labels, **fields):
    """Ten seconds of speech for each digit, by the speaker of that number."""
    lines = tuple(Line(10 * place, 10 * place + 10, "words", f"S{digit}") for place, digit in enumerate(labels))
    return Transcript(Span(0, 10 * len(labels)), lines, **{"diarized": True, **fields})


def names_in(later, *namings):
    return {label: naming.new for label, naming in match_names(later, namings).items()}


@pytest.mark.parametrize(
    ("later", "names"),
    [
        ("12121212", {"S1": "Ann"}),
        ("21212121", {"S2": "Ann"}),
        ("1212121233331111", {"S1": "Ann"}),
        ("12121232", {"S1": "Ann"}),
        ("12321232", {}),
        ("11111111", {}),
    ],
    ids=["same", "swapped", "longer", "one line moved", "split in half", "merged with another"],
)
def test_a_name_follows_the_person_or_is_dropped(later, names):
    assert names_in(transcript(later), anchor_name(transcript("12121212"), ["S1"], "S1", "Ann")) == names


def test_two_labels_with_one_name_keep_it_when_they_become_one_and_can_be_renamed_together():
    first = transcript("123123")
    namings = [anchor_name(first, [label], label, "Ann") for label in ("S1", "S3")]
    assert names_in(transcript("121121"), *namings) == {"S1": "Ann"}
    assert names_in(first, *namings, anchor_name(first, ["S1", "S3"], "Ann", "Anne")) == {"S1": "Anne", "S3": "Anne"}


def test_the_main_speakers_name_is_not_given_to_everyone_when_speakers_are_not_told_apart():
    naming = anchor_name(transcript("1111111112"), ["S1"], "S1", "Ann")
    assert names_in(transcript("1111111111", diarized=False), naming) == {}


def test_a_name_stays_on_its_audio_track():
    naming = anchor_name(transcript("11", tracks=(1,)), ["S1"], "S1", "Ann")
    assert names_in(transcript("11", tracks=(2,)), naming) == {}


def direction(degrees):
    return math.cos(math.radians(degrees)), math.sin(math.radians(degrees))


def test_only_a_voice_that_is_clearly_one_remembered_person_gets_a_name():
    heard = transcript("123", embedding_model="m", embeddings={"S1": direction(5), "S2": direction(70), "S3": (0, -1)})
    samples = [
        VoiceSample(name, "m", 60, direction(degrees)) for name, degrees in (("Ann", 0), ("Bea", 60), ("Cy", 85))
    ]
    assert match_voices(heard, samples) == {"S1": "Ann"}
    assert match_voices(replace(heard, embedding_model="other"), samples) == {}
    assert match_voices(replace(heard, lines=(Line(0, 2, "Hi.", "S1"),)), samples) == {}
