"""Files that hold several recordings, or less than their headers say."""

from itertools import groupby
from mmap import ACCESS_READ, mmap

import av
import numpy as np
import pytest

from seehear.media.audio import read_audio
from seehear.media.probe import probe
from seehear.media.structure.parts import find_layout
from seehear.media.structure.sizes import MATROSKA_CLUSTER
from seehear.media.structure.stamps import read_ts_stamps
from seehear.timecode import Span
from tests.support.media import frames_at, make_audio, make_video, stamp_of, stamped, tone

RATE = 16000
FRAGMENTED = {"movflags": "frag_keyframe+empty_moov+default_base_moof"}
VIDEO_KINDS = {
    "a.ts": {},
    "a.m2ts": {},
    "a.mpg": {"fps": 25},
    "a.mp4": {},
    "fragmented.mp4": {"format_options": FRAGMENTED},
    "a.mkv": {},
    "live.webm": {"format_options": {"live": "1"}},
    "a.flv": {},
    "a.avi": {"codec": "mpeg4"},
    "a.nut": {},
}
AUDIO_KINDS = {
    "a.wav": None,
    "a.flac": None,
    "a.mp3": None,
    "a.ogg": None,
    "a.m4a": None,
    "a.aac": None,
    "a.webm": None,
    "a.aiff": "pcm_s16be",
    "a.caf": "pcm_s16le",
    "a.au": "pcm_s16be",
    "a.w64": "pcm_s16le",
    "a.wma": "wmav2",
    "a.wv": "wavpack",
}


def record(path, number, seconds=3, size=(160, 96), **options):
    """The bytes of a video that shows `number` hundred plus its own time, and hums at 300 Hz for each."""
    options = VIDEO_KINDS[path.name] | options
    audio = tone(seconds, 300 * (number + 1))

    def draw(time):
        return stamped(100 * number + time, size)

    return make_video(path, seconds=seconds, draw=draw, audio=audio, gop=10, **options).read_bytes()


def record_audio(path, hertz, seconds=3, rate=RATE):
    samples = tone(seconds, hertz, rate)
    if (codec := AUDIO_KINDS[path.name]) != "wmav2":
        return make_audio(path, samples, rate=rate, codec=codec).read_bytes()
    with av.open(str(path), "w") as output:
        stream = output.add_stream(codec, rate, layout="mono", bit_rate=32000)
        frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
        frame.sample_rate = rate
        frame.pts = 0
        output.mux([*stream.encode(frame), *stream.encode()])
    return path.read_bytes()


def hertz_at(path, time):
    samples = np.concatenate(list(read_audio(path, Span(time, time + 0.5), rate=RATE)), axis=1)[0]
    return np.abs(np.fft.rfft(samples, RATE // 2)).argmax() * 2


def list_tones(path):
    """The tone of each second, from one pass through the whole file."""
    samples = np.concatenate(list(read_audio(path, Span(0, probe(path).duration), rate=RATE)), axis=1)[0]
    seconds = samples[: len(samples) // RATE * RATE].reshape(-1, RATE)
    return [int(np.abs(np.fft.rfft(second)).argmax().round(-1)) for second in seconds]


def shown_at(path, *times):
    return [stamp_of(frame.image) for frame in frames_at(path, list(times))]


@pytest.mark.parametrize("name", VIDEO_KINDS)
def test_joined_videos_are_read_in_order(tmp_path, name):
    path = tmp_path / name
    path.write_bytes(b"".join(record(path, number) for number in range(3)))
    info = probe(path)
    assert (info.duration, info.parts, info.damage) == (pytest.approx(9, abs=0.7), 3, None)
    assert "3 recordings" in info.note
    assert shown_at(path, 0.5, 2.5, 4.5, 8) == pytest.approx([0.5, 2.5, 101.5, 202], abs=0.7)
    assert [hertz_at(path, time) for time in (1, 4.5, 8)] == pytest.approx([300, 600, 900], abs=4)
    assert [hertz for hertz, _ in groupby(list_tones(path))] == [300, 600, 900]


@pytest.mark.parametrize("name", AUDIO_KINDS)
def test_joined_audio_is_read_in_order_though_its_rate_changes(tmp_path, name):
    path = tmp_path / name
    path.write_bytes(record_audio(path, 300) + record_audio(path, 600, rate=RATE if name == "a.aac" else 22050))
    info = probe(path)
    assert (info.duration, info.damage) == (pytest.approx(6, abs=0.4), None)
    assert list_tones(path)[:5] == [300, 300, 300, 600, 600]
    assert hertz_at(path, 5) == pytest.approx(600, abs=4)


@pytest.mark.parametrize("name", ["a.ts", "a.mp4", "a.mkv", "a.flv"])
def test_a_recording_of_another_size_is_decoded_with_its_own_settings(tmp_path, name):
    path = tmp_path / name
    path.write_bytes(record(path, 0) + record(path, 1, size=(320, 240), codec_options={"profile": "baseline"}))
    assert shown_at(path, 1, 4.5) == pytest.approx([1, 101.5], abs=0.4)


@pytest.mark.parametrize(
    ("name", "first_packet", "lead"),
    [("live.webm", MATROSKA_CLUSTER, 0), ("fragmented.mp4", b"moof", 4), ("a.flv", b"\0\0\0\0\0\0\0\x17\x01", 4)],
)
def test_times_that_restart_with_no_new_header_run_on(tmp_path, name, first_packet, lead):
    path = tmp_path / name
    first, second = record(path, 0), record(path, 1)
    path.write_bytes(first + second[second.index(first_packet) - lead :])
    assert (probe(path).duration, probe(path).damage) == (pytest.approx(6, abs=0.5), None)
    assert shown_at(path, 1, 5) == pytest.approx([1, 102], abs=0.5)


def test_times_that_leap_by_hours_are_closed_up(tmp_path):
    path = tmp_path / "a.ts"
    path.write_bytes(record(path, 0) + record(path, 1, start=7200))
    assert probe(path).duration == pytest.approx(6, abs=0.4)
    assert hertz_at(path, 4.5) == 600


def test_a_transport_stream_that_goes_on_under_other_stream_numbers_is_read(tmp_path):
    path = tmp_path / "a.ts"
    path.write_bytes(record(path, 0) + record(path, 1, format_options={"mpegts_start_pid": "512"}))
    assert (hertz_at(path, 4.5), shown_at(path, 4.5)) == (600, pytest.approx([101.5], abs=0.4))


@pytest.mark.parametrize("name", ["a.ts", "a.flac", "a.ogg", "a.flv"])
@pytest.mark.parametrize("seconds", [(2, 120), (120, 2), (60, 60)])
def test_a_join_is_found_in_a_file_that_is_only_sampled(tmp_path, name, seconds):
    path = tmp_path / name
    noise = np.random.default_rng(0).normal(0, 0.2, 120 * 48000)
    codec = {"a.ogg": "flac", "a.flac": "flac", "a.ts": "mp2", "a.flv": "pcm_s16le"}[name]
    rate = 11025 if name == "a.flv" else RATE
    parts = [make_audio(path, noise[: length * rate], rate=rate, codec=codec).read_bytes() for length in seconds]
    assert len(find_layout(path).parts) == 1
    path.write_bytes(b"".join(parts))
    assert [part.end for part in find_layout(path).parts] == [len(parts[0]), len(parts[0]) + len(parts[1])]


def test_a_clock_that_spells_the_sync_byte_starts_no_packet(tmp_path):
    path = make_video(tmp_path / "a.ts", seconds=40, fps=25, size=(160, 96), gop=1, codec="mpeg2video")
    with path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as data:
        stamps = list(read_ts_stamps(data, 0, 0, len(data)))
    assert (len(stamps), {stamp.stream for stamp in stamps}) == (1000, {256})


def test_video_in_another_codec_is_reported_and_its_audio_read(tmp_path):
    path = tmp_path / "a.mkv"
    path.write_bytes(record(path, 0) + record(path, 1, codec="mpeg4"))
    assert "0:03-0:06 has video of another kind" in probe(path).damage
    assert hertz_at(path, 4.5) == 600


@pytest.mark.parametrize("name", ["a.mkv", "a.flv", "a.wav"])
def test_a_recording_that_was_cut_off_and_appended_to_is_read_on_and_reported(tmp_path, name):
    path = tmp_path / name
    parts = [record_audio(path, 300 * (n + 1), 6) if name == "a.wav" else record(path, n, 6) for n in (0, 1)]
    path.write_bytes(parts[0][: len(parts[0]) // 2] + parts[1])
    info = probe(path)
    assert "cut short" in info.damage
    assert (info.duration, hertz_at(path, 7)) == (pytest.approx(9, abs=1), 600)


def test_video_whose_decoder_cannot_change_its_size_is_reported(tmp_path):
    path = tmp_path / "a.avi"
    path.write_bytes(record(path, 0) + record(path, 1, size=(320, 240)))
    assert "video of another kind" in probe(path).damage


def test_audio_that_stops_before_a_join_leaves_no_gap_to_report(tmp_path):
    path = tmp_path / "a.mkv"
    path.write_bytes(make_video(path, seconds=3, audio=tone(2)).read_bytes() + record(path, 1))
    gaps = []
    samples = np.concatenate(list(read_audio(path, Span(0, 5), rate=RATE, on_gap=gaps.append)), axis=1)
    assert (samples.shape[1], gaps) == (5 * RATE, [])


def test_samples_past_what_a_wav_header_counts_are_read(tmp_path):
    path = make_audio(tmp_path / "a.wav", tone(1, 300))
    path.write_bytes(path.read_bytes() + (tone(5, 600) * 32767).astype("<i2").tobytes())
    assert (probe(path).duration, probe(path).damage, hertz_at(path, 5)) == (pytest.approx(6, abs=0.01), None, 600)


@pytest.mark.parametrize("name", ["a.aiff", "a.m4a", "a.caf"])
def test_bytes_that_no_header_describes_are_reported(tmp_path, name):
    path = tmp_path / name
    path.write_bytes(record_audio(path, 300) + np.random.default_rng(0).bytes(50_000))
    assert "50,000 bytes after 0:03" in probe(path).damage


@pytest.mark.parametrize("name", ["a.wav", "a.mp3", "a.flac", "a.ogg", "a.m4a"])
@pytest.mark.parametrize("trailer", [b"TAG" + b"x" * 125, bytes(5000), b"ID3\4\0\0\0\0\x10\0" + b"x" * 2048])
def test_tags_and_padding_after_a_recording_are_no_fault(tmp_path, name, trailer):
    path = tmp_path / name
    path.write_bytes(record_audio(path, 300) + trailer)
    info = probe(path)
    assert (info.duration, info.damage, info.note) == (pytest.approx(3, abs=0.2), None, None)


@pytest.mark.parametrize("name", [name for name in AUDIO_KINDS if name not in ("a.aac", "a.m4a", "a.wv")])
def test_audio_that_is_cut_short_says_so(tmp_path, name):
    path = tmp_path / name
    whole = record_audio(path, 300, 4)
    assert probe(path).damage is None
    path.write_bytes(whole[: len(whole) * 85 // 100])
    assert "cut short" in probe(path).damage
    assert 2.5 < probe(path).duration < 3.8


@pytest.mark.parametrize("name", [name for name in VIDEO_KINDS if name not in ("a.mp4", "a.mpg", "a.nut")])
def test_video_that_is_cut_short_says_so(tmp_path, name):
    path = tmp_path / name
    whole = record(path, 0, 4)
    assert probe(path).damage is None
    path.write_bytes(whole[: len(whole) * 77 // 100])
    assert "cut short" in probe(path).damage


@pytest.mark.parametrize("name", ["a.flac", "a.ogg"])
@pytest.mark.parametrize("is_zeroed", [True, False])
def test_a_hole_is_reported_where_packets_are_numbered(tmp_path, name, is_zeroed):
    path = tmp_path / name
    whole = record_audio(path, 300, 10)
    first, last = len(whole) * 4 // 10, len(whole) * 6 // 10
    path.write_bytes(whole[:first] + bytes((last - first) * is_zeroed) + whole[last:])
    assert "has a hole" in probe(path).damage
    assert probe(path).duration == pytest.approx(10, abs=0.1)
