import av
import numpy as np
import pytest

import seehear
from seehear.media.audio import read_audio
from seehear.media.probe import probe
from seehear.timecode import Span
from tests.support.media import make_audio, tone

RATE = 16000


def spoilt(path):
    """Eight seconds whose tone rises at the sixth, with the packets of the third and fourth overwritten."""
    make_audio(path, np.concatenate([tone(6, 440), tone(2, 880)]))
    data = bytearray(path.read_bytes())
    with av.open(str(path)) as container:
        for packet in container.demux():
            if packet.size and 2 <= packet.pts * packet.time_base < 4:
                place = data.index(bytes(packet), packet.pos)
                data[place : place + packet.size] = b"\xff" * packet.size
    path.write_bytes(data)
    return path


@pytest.mark.parametrize("name", ["a.m4a", "a.mka"])
def test_damaged_packets_become_a_reported_silence_and_later_sound_keeps_its_time(tmp_path, name):
    gaps = []
    sound = np.concatenate(list(read_audio(spoilt(tmp_path / name), Span(0, 8), on_gap=gaps.append)), axis=1)[0]

    def hertz_from(start):
        return np.abs(np.fft.rfft(sound[round(start * RATE) :][: RATE // 2])).argmax() * 2

    assert [(gap.start, gap.end) for gap in gaps] == [pytest.approx((2, 4), abs=0.15)]
    assert not sound[round(2.2 * RATE) : round(3.8 * RATE)].any()
    assert (hertz_from(5.4), hertz_from(6.1)) == (440, 880)


def test_listen_lists_the_damaged_stretch(tmp_path):
    coverage = seehear.listen(spoilt(tmp_path / "a.m4a"), ["levels"]).data["coverage"]
    assert coverage["gaps"] == [pytest.approx({"from": 2, "to": 4}, abs=0.15)]


def test_a_chosen_stream_is_read_with_its_channels_apart(tmp_path):
    path = tmp_path / "a.mka"
    with av.open(str(path), "w") as output:
        tracks = {"Desktop": np.stack([tone(1, 200)]), "Mic": np.stack([tone(1, 400), tone(1, 600)])}
        streams = [output.add_stream("flac", RATE, layout=layout) for layout in ("mono", "stereo")]
        for stream, title in zip(streams, tracks, strict=True):
            stream.metadata["title"] = title
        for stream, samples in zip(streams, tracks.values(), strict=True):
            frame = av.AudioFrame.from_ndarray(samples, "fltp", stream.layout.name)
            frame.sample_rate = RATE
            frame.pts = 0
            output.mux([*stream.encode(frame), *stream.encode()])
    listed = probe(path).audio_streams
    assert [(stream.title, stream.channels, stream.main) for stream in listed] == [
        ("Desktop", 1, True),
        ("Mic", 2, False),
    ]
    channels = np.concatenate(list(read_audio(path, Span(0, 1), stream_index=listed[1].index)), axis=1)
    assert np.abs(np.fft.rfft(channels, RATE)).argmax(axis=1).tolist() == [400, 600]
