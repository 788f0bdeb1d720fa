"""Files past a limit are refused by a process that has too little memory and time to do otherwise."""

import json
import os
import socket
import struct
import subprocess
import sys
import zlib
from fractions import Fraction

import pytest
from PIL import Image

import seehear
from seehear import SeehearError
from tests.support.media import make_video

CAPPED = """
import json, resource, sys, psutil, seehear
import seehear.tools.video_read.pipeline, seehear.burnt_in.pipeline, chardet, pysubs2
cap = psutil.Process().memory_info().vms + 400_000_000
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
for path in sys.argv[1:]:
    try:
        print(json.dumps(seehear.video_read(path, frames=0 if "subtitle" in path else 1, transcript=False).text))
    except seehear.SeehearError as error:
        print(json.dumps(f"{error.code}: {error.message}"))
"""
TIMING = b"1\n00:00:00,000 --> 00:00:00,100\n"


def blank_png(path, width, height):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0)
    rows = zlib.compress(bytes(((width + 7) // 8 + 1) * height), 1)
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b""))
    return path


def patched(path, marker, offset, size_format, *size):
    Image.new("RGB", (16, 16)).save(path)
    data = bytearray(path.read_bytes())
    struct.pack_into(size_format, data, data.index(marker) + offset, *size)
    path.write_bytes(data)
    return path


def stretched(path):
    """Small as stored, and eight times as wide on screen."""
    return make_video(path, seconds=0.1, size=(8192, 16), codec_fields={"sample_aspect_ratio": Fraction(8)})


def with_sidecar(path, suffix, content, size=None):
    path.with_suffix(suffix).write_bytes(content)
    os.truncate(path.with_suffix(suffix), size or len(content))
    return make_video(path, seconds=0.2, size=(32, 32))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
def test_huge_pictures_and_subtitles_are_refused_under_a_cap_on_memory_and_time(tmp_path_factory):
    folder = tmp_path_factory.mktemp("capped")
    long_track = {"eng": [(n / 100, 1, "x" * 1_000_000) for n in range(21)]}
    expected = {
        blank_png(folder / "wide.png", 15000, 15000): "over the limit of 80 megapixels",
        patched(folder / "phone.jpg", b"\xff\xc0", 5, ">HH", 9000, 12000): "is 12000x9000, over the limit",
        blank_png(folder / "tall.png", 8, 70000): "65,000 pixels a side",
        patched(folder / "a.jpg", b"\xff\xc0", 5, ">HH", 16000, 16000): "80 megapixels",
        patched(folder / "a.gif", b"GIF", 6, "<HH", 16000, 16000): "80 megapixels",
        stretched(folder / "stretched.mp4"): "65,000 pixels a side",
        with_sidecar(folder / "subtitle1.mp4", ".srt", TIMING, size=4_000_000_000): "limit of 20 MB",
        with_sidecar(folder / "subtitle2.mp4", ".bcc", b'{"body":' + b"[" * 1_000_000): "not Bilibili JSON",
        with_sidecar(folder / "subtitle3.mp4", ".srt", TIMING + b"<v {\\ &\n \n" * 50_000): "Subtitles (",
        make_video(folder / "subtitle4.mkv", size=(32, 32), subtitles=long_track): "limit of 20 MB",
    }
    answers = subprocess.check_output([sys.executable, "-c", CAPPED, *expected]).splitlines()
    for answer, (path, message) in zip(answers, expected.items(), strict=True):
        assert message in json.loads(answer), path.name


@pytest.mark.parametrize(
    "script",
    [
        "ffconcat version 1.0\nfile 'real.ts'\n",
        "ffconcat version 1.0\nfile '{url}'\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{url}\n#EXT-X-ENDLIST\n",
        "#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\n{url}.m3u8\n",
        "v=0\no=- 0 0 IN IP4 127.0.0.1\ns=a\nc=IN IP4 127.0.0.1\nt=0 0\nm=video {port} RTP/AVP 96\n",
    ],
)
def test_a_playlist_posing_as_media_opens_no_file_and_no_url(tmp_path, script):
    make_video(tmp_path / "real.ts", seconds=0.2)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        for name in ("a.mp4", "a.m3u8", "a.jpg", "a.mp3"):
            (tmp_path / name).write_text(script.format(url=f"http://127.0.0.1:{port}/a.ts", port=port))
            with pytest.raises(SeehearError) as refusal:
                seehear.video_read(tmp_path / name)
            assert refusal.value.code == "not_media"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
