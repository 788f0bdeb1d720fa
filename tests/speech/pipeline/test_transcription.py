"""Real models on synthetic speech."""

from pathlib import Path

import av
import numpy as np
import pytest

import seehear
from seehear import SeehearError
from seehear.models import SEGMENTATION, speech_model
from tests.support import signals
from tests.support.interfaces import cli, mcp_client, text_of
from tests.support.media import DEMO, make_audio
from tests.support.shared import PROJECT, need_models
from tests.support.speech import make_speech, need_speech_models, write_wav

SCRIPT = [
    ("a", "Good morning, everyone. Today we are talking about the weather."),
    ("b", "Thank you. The first tests went very well, and the battery lasts a long time."),
    ("a", "That is very good news. When can we start to sell it?"),
    ("b", "We will be ready at the end of the summer, if nothing goes wrong."),
]


@pytest.fixture
def talk(tmp_path):
    need_speech_models()
    make_speech(tmp_path / "talk.wav", SCRIPT)
    return tmp_path / "talk.wav"


@pytest.fixture
def no_models(configure, tmp_path):
    return lambda: configure(model_cache_dir=tmp_path / "none", models_dir=tmp_path / "none", auto_setup=False)


def transcript_of(path, **arguments):
    return seehear.video_read(path, **arguments).data["transcript"]


def speech_in(text):
    return [line for line in text.splitlines() if line.startswith(("[S", "talk time"))]


def test_the_smallest_model_writes_the_demos_words_at_their_times():
    need_models(speech_model("tiny"), SEGMENTATION)

    transcript = transcript_of(DEMO, frames=0, model="tiny", diarize=False)

    starts = {word["text"].strip(".,"): word["start"] for turn in transcript["turns"] for word in turn["words"]}
    assert (transcript["language"], transcript["model"]) == ("en", "whisper-tiny")
    assert starts["morning"] < 2 and 6 < starts["battery"] < 12 and 13 < starts["money"] < 18


@pytest.mark.anyio
@pytest.mark.parametrize("model", ["auto", "tiny"])
async def test_the_readmes_command_and_an_mcp_client_get_the_same_sheet_and_words(
    configure, use_speech_model, tmp_path, model
):
    use_speech_model(model)
    assert "seehear read demo/demo.mp4" in (PROJECT / "README.md").read_text(encoding="utf-8")
    printed = cli("read", "demo/demo.mp4", cwd=PROJECT).stdout
    configure(home=tmp_path, call_budget_seconds=300)
    async with mcp_client() as client:
        reply = await client.call_tool("video_read", {"path": str(DEMO)})

    assert Path(printed.partition("Contact sheet: ")[2].splitlines()[0]).is_file()
    talk_time, first, second, *_ = speech_in(printed)
    assert "S1" in talk_time and "S2" in talk_time and "S3" not in talk_time
    assert first.startswith("[S1] 0:00") and "weather station" in first
    assert second.startswith("[S2]") and "battery" in second
    assert speech_in(text_of(reply)) == speech_in(printed)
    assert [block.type for block in reply.content].count("image") == 1


def test_turns_have_their_speakers_and_times_and_are_saved_as_srt(tmp_path):
    need_speech_models()
    said = make_speech(tmp_path / "talk.wav", SCRIPT)

    transcript = transcript_of(tmp_path / "talk.wav")

    assert (transcript["language"], [turn["speaker"] for turn in transcript["turns"]]) == ("en", ["S1", "S2"] * 2)
    times = [(turn["start"], turn["end"]) for turn in transcript["turns"]]
    assert np.array(times) == pytest.approx(np.array([turn[:2] for turn in said]), abs=0.6)
    assert transcript["model"] == "parakeet-tdt-0.6b-v3"
    assert "Thank you" in Path(transcript["srt"]).read_text(encoding="utf-8")


def test_what_is_stored_needs_no_model_for_another_range_or_number_of_speakers(talk, no_models):
    whole = transcript_of(talk)
    no_models()

    assert transcript_of(talk) == whole
    assert transcript_of(talk, start=whole["turns"][3]["start"])["turns"] == whole["turns"][3:]
    assert list(transcript_of(talk, speakers=1)["speakers"]) == ["S1"]


@pytest.mark.parametrize("absent", ["voices", "segmentation"])
def test_without_a_speaker_model_the_words_still_come_with_the_reason(talk, configure, tmp_path, absent):
    configure(**{f"{absent}_model_path": tmp_path / "gone.onnx"})

    data = seehear.video_read(talk, language="en").data

    assert "long time" in " ".join(turn["text"] for turn in data["transcript"]["turns"])
    [missing] = data["missing"]
    assert (data["status"], missing["part"]) == ("partial", "speakers")
    assert "gone.onnx" in missing["reason"]


def test_without_the_speech_model_the_frames_still_come_with_the_step_that_mends_it(no_models):
    no_models()

    data = seehear.video_read(DEMO, frames=2).data

    assert (data["status"], len(data["frames"])) == ("partial", 2)
    assert "setup" in data["missing"][0]["reason"]


@pytest.mark.parametrize("by_loudness", [False, True])
@pytest.mark.parametrize("model", ["auto", "base"])
def test_silence_noise_and_instrumental_music_give_no_words(tmp_path, configure, use_speech_model, model, by_loudness):
    use_speech_model(model)
    if by_loudness:
        configure(segmentation_model_path=tmp_path / "gone.onnx")
    silence = np.zeros(3 * signals.RATE)
    parts = [silence, signals.noise(5), silence, signals.cadence(0, "major"), silence, signals.voiced(220, 4)]

    result = seehear.video_read(write_wav(tmp_path / "sounds.wav", np.concatenate(parts)))

    assert result.data["transcript"]["turns"] == []
    assert "no speech" in result.text.lower()


def test_an_unknown_language_is_refused():
    with pytest.raises(SeehearError, match="Unknown language 'klingon'"):
        seehear.video_read(DEMO, language="klingon")


@pytest.mark.parametrize(("hole", "missing"), [(0.1, []), (1.0, ["audio"])])
def test_a_hole_in_the_audio_is_damage_only_if_it_could_hold_a_word(tmp_path, hole, missing):
    need_models(SEGMENTATION)
    with av.open(make_audio(tmp_path / "whole.mka", seconds=4)) as whole, av.open(tmp_path / "holed.mka", "w") as holed:
        stream = holed.add_stream_from_template(whole.streams.audio[0])
        for packet in whole.demux():
            if packet.size:
                delay = hole if packet.pts * packet.time_base > 2 else 0
                packet.pts = packet.dts = packet.pts + round(delay / packet.time_base)
                packet.stream = stream
                holed.mux(packet)

    read = seehear.video_read(tmp_path / "holed.mka", diarize=False)

    assert [part["part"] for part in read.data["missing"]] == missing
