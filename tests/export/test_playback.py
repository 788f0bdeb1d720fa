"""Copies for browsers."""

import av
import pytest

import seehear
from seehear.media.probe import probe
from seehear.operations import find_tool
from tests.support.media import make_video, stamp_of


def list_picture_sizes(path):
    with av.open(str(path)) as container:
        return [packet.size for packet in container.demux(video=0)]


@pytest.mark.parametrize(
    ("name", "options", "is_copied"),
    [
        ("late.mkv", {"start": 100}, True),
        ("stream.flv", {"rate": 44100}, True),
        ("old.avi", {"codec": "libx264"}, False),
        ("disc.mpg", {"fps": 25, "start": 100}, False),
    ],
)
def test_copy_keeps_the_times_and_encodes_only_what_browsers_lack(tmp_path, name, options, is_copied):
    source = make_video(tmp_path / name, seconds=4, audio=True, **options)

    copy = find_tool("playback_copy").run({"path": source}).data["path"]

    info = probe(tmp_path / copy)
    assert (info.format, info.video.codec, info.audio.codec) in [("mp4", "h264", "aac"), ("mp4", "h264", "mp3")]
    assert (list_picture_sizes(copy) == list_picture_sizes(source)) == is_copied
    shown = [stamp_of(seehear.video_frames(path, at=[2.55]).data["frames"][0]["path"]) for path in (source, copy)]
    assert shown[0] == shown[1]
