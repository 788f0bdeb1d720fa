import hashlib
import json
import tempfile
import tracemalloc

import numpy as np
import pytest

import seehear
from seehear.sound import checksums
from seehear.sound.chroma import Chroma
from seehear.store.database import database_path
from tests.support.interfaces import mcp_client, text_of
from tests.support.media import DEMO, make_audio, make_video
from tests.support.signals import RATE, clicks, evidence_of, noise, sine, voiced, write_floats
from tests.support.speech import need_speech_models

DSP = ["levels", "energy", "spectral_peaks", "band_energy", "chroma", "pitch", "pitch_frames", "onsets", "tempo"]
BAND = [100, 1000]


def all_of(path, *more):
    result = seehear.listen(path, [*DSP, *more], dsp_band_hz=BAND)
    assert json.loads(result.text, parse_constant=pytest.fail) == result.data
    assert result.data["missing_features"] == [], result.text
    return result.data["evidence"]


def test_the_envelope_names_its_source_range_and_shared_parameters(tmp_path):
    path = write_floats(tmp_path / "录音 1.wav", [voiced(220, 3)] * 2)
    data = seehear.listen(path, DSP, from_="0:01", to=2.5, dsp_band_hz=BAND).data
    assert data["status"] == "complete"
    assert data["source"] == {
        "sha256": hashlib.sha256(path.read_bytes()).hexdigest(),
        "format": "wav",
        "sample_rate_hz": RATE,
        "channels": 2,
        "duration_seconds": 3,
    }
    assert data["coverage"] == {"from": 1, "to": 2.5}
    assert data["requested_features"] == data["available_features"] == list(data["evidence"]) == DSP
    assert all({"status", "method", "units", "parameters"} <= block.keys() for block in data["evidence"].values())
    assert {block.get("parameters_ref") for block in data["evidence"].values()} == {None, *data["parameter_sets"]}


@pytest.mark.parametrize("name", ["a.mp3", "a.flac", "a.ogg", "a.m4a", "a.mp4", "a.webm"])
def test_a_tone_is_the_same_in_every_format(tmp_path, name):
    path = tmp_path / name
    make_video(path, audio=True) if path.suffix in (".mp4", ".webm") else make_audio(path)
    evidence = all_of(path)
    assert evidence["spectral_peaks"]["peaks"][0]["hz"] == pytest.approx(440, abs=0.5)
    assert evidence["levels"]["channels"][0]["rms_dbfs"] == pytest.approx(-13.47, abs=0.6)


def test_silence_gets_no_guesses(tmp_path):
    evidence = all_of(write_floats(tmp_path / "silence.wav", np.zeros((2, 3 * RATE))), "signal_image")
    assert evidence["levels"]["channels"][0]["rms_dbfs"] is None
    assert evidence["pitch"]["median_hz"] is evidence["band_energy"]["share"] is None
    assert evidence["tempo"]["candidates"] == evidence["chroma"]["keys"] == evidence["spectral_peaks"]["peaks"] == []
    assert (evidence["onsets"]["count"], evidence["energy"]["quiet_share"]) == (0, 1)


@pytest.mark.parametrize(
    "samples",
    [np.full(1, 0.5), sine(440, 0.01), np.full(RATE, 0.5), np.append(sine(440, 1), [np.nan, np.inf, -1e38])],
    ids=["one sample", "10 ms", "constant", "not finite"],
)
def test_odd_sounds_give_finite_json(tmp_path, samples):
    evidence = all_of(write_floats(tmp_path / "odd.wav", samples), "signal_image")
    assert evidence["levels"]["channels"][0]["peak_dbfs"] > -6.1


def test_channels_in_opposite_phase_are_measured_like_one(tmp_path):
    samples = voiced(220, 8) + clicks(np.arange(0.2, 8, 0.5), 8)
    evidence = all_of(write_floats(tmp_path / "opposed.wav", [samples, -samples]))
    assert evidence["levels"]["stereo_correlation"] == -1
    assert evidence["energy"]["quiet_share"] == 0
    assert evidence["spectral_peaks"]["peaks"][0]["hz"] == pytest.approx(220, abs=0.5)
    assert evidence["pitch"]["median_hz"] == pytest.approx(220, abs=0.5)
    assert evidence["tempo"]["candidates"][0]["bpm"] == pytest.approx(120, rel=0.01)


def test_a_feature_that_breaks_loses_no_other(tmp_path, monkeypatch):
    monkeypatch.setattr(Chroma, "add", lambda _: 1 / 0)
    data = seehear.listen(make_audio(tmp_path / "a.wav"), ["chroma", "spectral_peaks"]).data
    assert (data["status"], data["missing_features"]) == ("partial", ["chroma"])
    assert (data["evidence"]["chroma"]["status"], data["evidence"]["chroma"]["code"]) == ("failed", "feature_failed")
    assert data["evidence"]["spectral_peaks"]["peaks"][0]["note"] == "A4"


@pytest.mark.parametrize("feature", ["events", "transcript"])
def test_settings_switch_a_feature_off(tmp_path, configure, feature):
    configure(**{f"listen_{feature}": False})
    path = make_audio(tmp_path / "a.wav")
    data = seehear.listen(path, [feature, "levels"]).data
    assert (data["status"], data["evidence"][feature]["status"]) == ("partial", "unavailable")
    assert f"listen_{feature} true" in data["evidence"][feature]["reason"]
    assert seehear.listen(path, [feature]).data["status"] == "failed"


def test_the_transcript_has_words_times_and_speakers():
    need_speech_models()
    (turn,) = evidence_of(DEMO, "transcript", to=6)["turns"]
    assert "weather station" in turn["text"].lower()
    assert (turn["speaker"], turn["start"]) == ("S1", pytest.approx(0.4, abs=0.5))


def test_no_scratch_file_outlives_a_call(tmp_path, monkeypatch, home):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    monkeypatch.chdir(scratch)
    all_of(make_audio(tmp_path / "a.mp3"))
    assert list(scratch.iterdir()) == []
    # The home keeps the file's hash and, in its database, the file's id. It keeps no audio.
    kept = [path for path in home.rglob("*") if path.is_file() and not path.name.startswith(database_path().name)]
    assert sum(path.stat().st_size for path in kept) < 200


@pytest.mark.slow
def test_a_longer_range_takes_no_more_memory(tmp_path):
    path = write_floats(tmp_path / "long.wav", noise(240, 8000), 8000)

    def peak_bytes(seconds):
        tracemalloc.start()
        try:
            seehear.listen(path, ["levels", "energy", "spectral_peaks", "pitch", "tempo"], to=seconds)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak_bytes(1)
    assert peak_bytes(240) - peak_bytes(60) < path.stat().st_size / 4


@pytest.mark.anyio
@pytest.mark.slow
async def test_over_mcp_long_series_are_summarised_and_split_mode_offers_four_tools(tmp_path, configure):
    configure(listen_mode="split", listen_events=False, listen_transcript=False)
    path = str(
        write_floats(tmp_path / "long.wav", voiced(220, 90, 8000) + clicks(np.arange(0, 90, 0.4), 90, 8000), 8000)
    )
    async with mcp_client() as client:
        names = {tool.name for tool in (await client.list_tools()).tools}
        dsp = await client.call_tool("audio_dsp", {"path": path, "features": DSP, "dsp_band_hz": BAND})
        others = {
            name: await client.call_tool(f"audio_{name}", {"path": path, "from": 1, "to": 3})
            for name in ("signal", "events", "transcript")
        }
    assert {"audio_signal", "audio_transcript", "audio_events", "audio_dsp"} <= names
    assert "listen" not in names
    data = json.loads(text_of(dsp))
    assert len(text_of(dsp)) <= 12000
    assert (data["status"], data["coverage"]["to"]) == ("complete", 90)
    assert all(
        "Narrow from and to" in data["evidence"][name]["remark"] for name in ("energy", "onsets", "pitch_frames")
    )
    assert [block.mime_type for block in others["signal"].content if block.type == "image"] == ["image/png"]
    assert [json.loads(text_of(reply))["requested_features"] for reply in others.values()] == [
        ["signal_image", "levels"],
        ["events"],
        ["transcript"],
    ]


def test_a_file_is_hashed_once(tmp_path, monkeypatch):
    path = make_audio(tmp_path / "a.wav")
    first = seehear.listen(path, ["levels"]).data["source"]["sha256"]
    monkeypatch.setattr(checksums, "_CHUNK_BYTES", 0)
    assert seehear.listen(path, ["energy"]).data["source"]["sha256"] == first


def test_a_file_that_is_cut_short_is_partial(tmp_path):
    path = make_audio(tmp_path / "a.wav", seconds=4)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    result = seehear.listen(path, ["levels"])
    assert (result.status, result.data["available_features"]) == ("partial", ["levels"])
    assert "should last about 0:04 but ends at 0:02" in result.data["coverage"]["remark"]
