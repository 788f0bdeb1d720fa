"""Files with several tracks or channels, through real codecs."""

import subprocess

import pytest

from seehear.sources.resolution import open_source
from seehear.speech.pipeline import transcribe
from tests.support.shared import need_programs
from tests.support.speech import make_speech, need_speech_models


@pytest.fixture
def record(tmp_path):
    """Return a function that writes the outputs of a filter over two people who partly talk at once."""
    need_speech_models()
    need_programs("ffmpeg")
    make_speech(tmp_path / "a.wav", [("a", "Good morning, everyone. We planted apples in the garden."), 4])
    make_speech(tmp_path / "b.wav", [2, ("b", "Thank you. The battery lasts a very long time."), 2])

    def write(graph, *outputs):
        maps = [word for output in outputs for word in ("-map", output)]
        command = ["ffmpeg", "-v", "error", "-i", "a.wav", "-i", "b.wav", "-filter_complex", graph, *maps]
        subprocess.run([*command, "-c:a", "aac", "-t", "8", "out.mkv"], cwd=tmp_path, check=True)
        return open_source(tmp_path / "out.mkv")

    return write


def topics_of(transcript):
    return [(turn.speaker, "morning" in turn.text, "long time" in turn.text) for turn in transcript.turns]


def test_the_two_channels_of_a_call_are_two_overlapping_speakers(record):
    transcript = transcribe(record("[0][1]join=inputs=2:channel_layout=stereo[call]", "[call]"))

    assert topics_of(transcript) == [("S1", True, False), ("S2", False, True)]
    assert transcript.turns[1].start < transcript.turns[0].end


def test_each_track_is_read_but_not_their_mix_and_one_can_be_chosen(record):
    source = record("[0][1]amix[mix]", "[mix]", "0:a", "1:a")

    every, chosen = transcribe(source), transcribe(source, audio_track=3)

    assert (every.tracks, topics_of(every)) == ((2, 3), [("S1", True, False), ("S2", False, True)])
    assert (chosen.tracks, topics_of(chosen)) == ((3,), [("S1", False, True)])
