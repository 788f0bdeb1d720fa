"""Seeded signals, measured against what they were made from."""

import numpy as np
import pytest

from tests.support.signals import cadence, clicks, evidence_of, noise, sine, voiced, write_floats

RATES = (8000, 16000, 22050, 44100, 48000, 96000)
NOTES = ("C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B")


@pytest.fixture
def measure(tmp_path):
    def measured(feature, samples, rate=22050, **arguments):
        return evidence_of(write_floats(tmp_path / "sound.wav", samples, rate), feature, **arguments)

    return measured


def seeded(seed):
    return np.random.default_rng(seed), RATES[seed % len(RATES)]


@pytest.mark.parametrize("seed", range(8))
def test_each_channels_level_is_within_a_twentieth_of_a_decibel(measure, seed):
    dice, rate = seeded(seed)
    peaks_db = dice.uniform(-80, -1, seed + 1)
    channels = [sine(dice.uniform(100, 3000), 1, rate, 10 ** (level / 20)) for level in peaks_db]
    found = measure("levels", channels, rate)["channels"]
    assert [channel["peak_dbfs"] for channel in found] == pytest.approx(peaks_db, abs=0.05)
    assert [channel["rms_dbfs"] for channel in found] == pytest.approx(peaks_db - 3.01, abs=0.05)


@pytest.mark.parametrize("seed", range(12))
def test_spectral_peaks_are_within_half_a_hertz_and_strongest_first(measure, seed):
    dice, rate = seeded(seed)
    hertz, seconds = dice.permutation(np.array([45, 900, 2500]) + dice.uniform(0, 800, 3)), dice.uniform(0.5, 3)
    samples = sum(sine(hz, seconds, rate, gain) for hz, gain in zip(hertz, (0.4, 0.1, 0.02), strict=True))
    peaks = measure("spectral_peaks", samples + noise(seconds, rate, seed) / 30, rate)["peaks"]
    assert len(peaks) == 12
    assert [peak["hz"] for peak in peaks[:3]] == pytest.approx(hertz, abs=0.5)


@pytest.mark.parametrize("seed", range(24))
def test_pitch_is_within_five_cents(measure, seed):
    dice, rate = seeded(seed)
    hertz = (60.5, 995)[seed] if seed < 2 else 60 * (1000 / 60) ** dice.random()
    samples = voiced(hertz, 0.7, rate, (1, *dice.random(seed % 5))) + noise(0.7, rate, seed) / 30
    found = measure("pitch", samples * 10 ** dice.uniform(-1.5, 0), rate)
    assert abs(1200 * np.log2(found["median_hz"] / hertz)) < 5
    assert found["voiced_share"] > 0.9


@pytest.mark.parametrize("seed", range(12))
def test_the_tempo_of_clicks_is_within_one_percent(measure, seed):
    dice, rate = np.random.default_rng(seed), RATES[seed % 5]
    bpm = (40, 240)[seed] if seed < 2 else dice.uniform(50, 220)
    samples = clicks(np.arange(dice.random(), 15, 60 / bpm), 15, rate) + noise(15, rate, seed) / 100
    assert measure("tempo", samples, rate)["candidates"][0]["bpm"] == pytest.approx(bpm, rel=0.01)


@pytest.mark.parametrize("mode", ["major", "minor"])
@pytest.mark.parametrize("tonic", range(12))
def test_a_cadence_is_in_its_key(measure, tonic, mode):
    detune = np.random.default_rng(tonic).uniform(-30, 30)
    found = measure("chroma", cadence(60 + tonic - 12 * (tonic > 6), mode, detune))
    assert (found["keys"][0]["key"], found["keys"][0]["mode"]) == (NOTES[tonic], mode)
    assert found["tuning_cents"] == pytest.approx(detune, abs=6)


@pytest.mark.parametrize("seed", range(4))
def test_onsets_of_a_range_keep_the_files_times(measure, seed):
    dice, rate = seeded(seed + 1)
    times = 0.2 + np.cumsum(dice.uniform(0.15, 0.9, 14))
    start = (times[2] + times[3]) / 2
    found = measure("onsets", clicks(times, 14, rate) + noise(14, rate, seed) / 100, rate, from_=start)
    assert [onset["time"] for onset in found["onsets"]] == pytest.approx(times[3:], abs=0.02)


@pytest.mark.parametrize("seed", range(4))
def test_noise_has_no_pitch_tempo_or_key(measure, seed):
    samples = noise(10, seed=seed)
    if seed % 2:
        samples = np.fft.irfft(np.fft.rfft(samples) / np.sqrt(np.arange(len(samples) // 2 + 1) + 100)) * 100
    pitch, tempo, chroma = (measure(feature, samples) for feature in ("pitch", "tempo", "chroma"))
    assert (pitch["median_hz"], tempo["candidates"], chroma["keys"]) == (None, [], [])
    assert [block["remark"].split(":")[0] for block in (pitch, tempo, chroma)] == ["no pitch", "no tempo", "no key"]


def test_clicks_at_random_times_have_no_tempo(measure):
    times = np.cumsum(np.random.default_rng(1).uniform(0.1, 0.9, 30))
    assert measure("tempo", clicks(times, times[-1] + 1))["candidates"] == []


def test_half_and_double_tempo_are_marked(measure):
    candidates = measure("tempo", clicks(np.arange(0, 12, 0.5), 12))["candidates"]
    related = {candidate.get("relation"): candidate["bpm"] for candidate in candidates}
    assert (related["half"], related["double"]) == pytest.approx((60, 240), rel=0.01)


@pytest.mark.parametrize("rate", [44100, 48000])
def test_loudness_of_the_ebu_reference_tone_ignores_silence(measure, rate):
    samples = np.append(sine(1000, 20, rate, 10 ** (-23 / 20)), np.zeros(3 * rate))
    assert measure("levels", [samples, samples], rate)["loudness"]["integrated_lufs"] == pytest.approx(-23, abs=0.1)


def test_true_peak_is_found_between_the_samples(measure):
    samples = 0.5 * np.sin(np.pi / 2 * np.arange(48000) + np.pi / 4) * np.hanning(48000)
    found = measure("levels", samples, 48000)
    assert found["channels"][0]["peak_dbfs"] == pytest.approx(-9.03, abs=0.05)
    assert found["true_peak_dbtp"] == pytest.approx(-6.02, abs=0.3)


def test_clipping_and_offset_are_counted_per_channel(measure):
    clipped = np.append(sine(100, 1), sine(100, 1, amplitude=2).clip(-1, 1))
    left, right = measure("levels", [clipped, sine(100, 2) + 0.1])["channels"]
    assert left["clipped_samples"] == pytest.approx(22050 * 2 / 3, rel=0.01)
    assert left["first_clip_time"] == pytest.approx(1, abs=0.01)
    assert (right["clipped_samples"], right["dc_offset"]) == (0, pytest.approx(0.1, abs=1e-4))


def test_energy_finds_the_pause_and_the_dynamic_range(measure):
    found = measure("energy", np.concatenate([sine(400, 2), sine(400, 1, amplitude=0.0005), sine(400, 1)]))
    assert found["quiet_intervals"] == [pytest.approx({"from": 2, "to": 3}, abs=0.06)]
    assert found["dynamic_range_db"] == pytest.approx(60, abs=0.1)
    assert found["rms_dbfs"][10] == pytest.approx(-9.03, abs=0.1)


@pytest.mark.parametrize("gain", [1, 0.001])
def test_quiet_is_judged_against_the_recordings_own_level_and_noise(measure, gain):
    sound = np.concatenate([sine(400, 2), sine(400, 1, amplitude=0), sine(400, 1)])
    found = measure("energy", gain * (sound + np.random.default_rng(0).normal(0, 0.03, len(sound))))
    assert found["quiet_intervals"] == [pytest.approx({"from": 2, "to": 3}, abs=0.06)]


def test_band_energy_is_the_share_of_power(measure):
    found = measure("band_energy", sine(100, 2, amplitude=0.4) + sine(1000, 2, amplitude=0.2), dsp_band_hz=[300, 3400])
    assert found["share"] == pytest.approx(0.2, abs=0.002)


def test_a_melody_is_split_into_named_notes(measure):
    melody = np.concatenate([voiced(hertz, 0.4) for hertz in (261.63, 329.63, 440)])
    notes = measure("pitch", melody)["notes"]
    assert [note["note"] for note in notes] == ["C4", "E4", "A4"]
    assert [note["from"] for note in notes] == pytest.approx([0, 0.4, 0.8], abs=0.05)
    frame = measure("pitch_frames", melody)["frames"][100]
    assert (frame["time"], frame["hz"]) == (1, pytest.approx(440, abs=1))
    assert frame["candidates"][0]["confidence"] > 0.9
    assert measure("spectral_peaks", sine(440, 1))["peaks"][0]["note"] == "A4"
