import re

import av
import numpy as np
import pytest

from seehear.media.audio import read_audio
from seehear.media.probe import probe
from seehear.timecode import Span
from tests.support.media import make_audio, make_video, tone

RATE = 16000


def write_at_variable_rate(path, codec, samples):
    with av.open(str(path), "w", container_options={"write_xing": "0"} if codec == "libmp3lame" else {}) as output:
        stream = output.add_stream(codec, RATE, layout="mono", options={"flags": "+qscale", "global_quality": "236"})
        frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "fltp", "mono")
        frame.sample_rate = RATE
        output.mux([*stream.encode(frame), *stream.encode()])
    return path


@pytest.mark.parametrize(("name", "codec"), [("a.mp3", "libmp3lame"), ("a.aac", "aac")])
@pytest.mark.parametrize("noise_first", [True, False])
def test_sound_of_variable_bit_rate_with_no_header_is_read_to_its_true_end(tmp_path, name, codec, noise_first):
    parts = [np.random.default_rng(0).normal(0, 0.2, 6 * RATE), np.zeros(12 * RATE)]
    path = write_at_variable_rate(
        tmp_path / name, codec, np.concatenate([*parts[:: 1 if noise_first else -1], tone(2)])
    )
    info = probe(path)
    assert (info.duration, info.damage) == (pytest.approx(20, abs=0.2), None)
    ending = np.concatenate(list(read_audio(path, Span(18.3, 19.8))), axis=1)[0]
    assert np.abs(np.fft.rfft(ending)).argmax() / 1.5 == pytest.approx(440, abs=1)


@pytest.mark.parametrize("name", ["a.mp3", "a.flac"])
def test_a_sound_file_that_is_cut_short_says_what_it_should_last(tmp_path, name):
    path = make_audio(tmp_path / name, seconds=20)
    assert probe(path).damage is None
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    info = probe(path)
    assert info.duration == pytest.approx(10, abs=1.5)
    assert re.search(r"should last 0:(20|19\.9) ", info.damage)


@pytest.mark.parametrize("codec", ["ac3", "eac3"])
@pytest.mark.parametrize("rate", [44100, 48000])
def test_raw_dolby_audio_has_its_length(tmp_path, codec, rate):
    info = probe(make_audio(tmp_path / f"a.{codec}", seconds=3, rate=rate, codec=codec))
    assert (info.duration, info.damage) == (pytest.approx(3, abs=0.1), None)


def test_one_wild_timestamp_does_not_stretch_the_file(tmp_path):
    path = make_video(tmp_path / "a.flv", seconds=3, size=(64, 48), audio=True)
    with av.open(str(path)) as container:
        last_tag = [packet.pos for packet in container.demux(audio=0) if packet.size][-1]
    data = bytearray(path.read_bytes())
    data[last_tag + 7] = 0x2B
    path.write_bytes(data)
    assert probe(path).duration == pytest.approx(3, abs=0.3)
