import pytest

from seehear import SeehearError
from seehear.media.frames import picture_at, thumbnails
from seehear.media.probe import probe
from seehear.media.video import VideoReader
from seehear.timecode import Span
from tests.support.media import frames_at, make_audio, make_video, stamp_of


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", {}),
        ("a.mkv", {}),
        ("a.webm", {}),
        ("a.flv", {}),
        ("a.avi", {}),
        ("a.h264", {}),
        ("a.gif", {}),
        ("a.ts", {"start": 1000}),
        ("late.mkv", {"start": 7}),
        ("late.mp4", {"start": 7}),
        ("mpeg4.avi", {"codec": "mpeg4", "codec_options": {"bf": "2"}}),
        ("mpeg2.ts", {"codec": "mpeg2video", "codec_options": {"bf": "2"}}),
        ("open-gop.mp4", {"codec_options": {"x264-params": "open-gop=1:scenecut=0:b-adapt=0"}, "gop": 18}),
        ("hevc.mp4", {"codec": "libx265", "codec_options": {"x265-params": "log-level=none:pools=none"}}),
        ("fragments.mp4", {"format_options": {"movflags": "frag_keyframe+empty_moov"}}),
        ("live.webm", {"format_options": {"live": "1"}}),
    ],
)
def test_each_time_gives_the_frame_on_screen_with_its_true_time(tmp_path, name, options):
    video = make_video(tmp_path / name, seconds=6, size=(160, 96), **options)
    asked = [5.95, 0, 0.14, 1.7, 1.9, 2, 2.1, 2.1, 3.37, 3.5, 4.6]
    shown = [5.9, 0, 0.1, 1.7, 1.9, 2, 2.1, 2.1, 3.3, 3.5, 4.6]
    frames = frames_at(video, asked)
    assert [stamp_of(frame.image) for frame in frames] == shown
    assert [frame.time for frame in frames] == pytest.approx(shown, abs=0.002)
    assert probe(video).duration == pytest.approx(6, abs=0.25)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_variable_rate_frames_keep_their_presentation_times(tmp_path, name):
    video = make_video(tmp_path / name, times=[0, 0.1, 0.2, 5, 5.1, 20, 20.1])
    frames = frames_at(video, [4.9, 5, 19, 20.05])
    assert [(frame.time, stamp_of(frame.image)) for frame in frames] == [(0.2, 0.2), (5, 5), (5.1, 5.1), (20, 20)]


def test_a_reported_time_gives_the_same_frame_again(tmp_path):
    video = make_video(tmp_path / "a.mp4", fps=30, seconds=1)
    first = frames_at(video, [index / 30 + 0.01 for index in range(30)])
    again = frames_at(video, [frame.time for frame in first])
    assert [stamp_of(frame.image) for frame in again] == [round(index / 30, 2) for index in range(30)]


def test_width_shrinks_a_frame_but_never_enlarges_it(tmp_path):
    video = make_video(tmp_path / "a.mp4", seconds=0.2)
    assert [picture_at(video, 0, width).size for width in (0, 160, 960)] == [
        (320, 240),
        (160, 120),
        (320, 240),
    ]


def test_thumbnails_keep_the_frame_that_stays_on_screen(tmp_path):
    video = make_video(tmp_path / "a.mp4", fps=100, times=[0, 1.01, 1.02, 1.03, 4, 4.01])
    with VideoReader(video) as reader:
        kept = [frame.time for frame in thumbnails(reader, Span(0.5, 5), (32, 24), per_second=10)]
    assert kept == [0, 1.03, 4, 4.01]


def test_sound_alone_has_no_frames(tmp_path):
    with pytest.raises(SeehearError, match="no video stream"):
        frames_at(make_audio(tmp_path / "a.wav"), [0])
