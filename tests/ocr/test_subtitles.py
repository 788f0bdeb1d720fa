import struct
from itertools import groupby

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

import seehear
from tests.support.media import make_video

pytest.importorskip("onnxruntime")


def encode_picture(text):
    """White letters with a black outline on a clear ground, as PGS's runs of palette entries."""
    picture = Image.new("L", (700, 130))
    pen = ImageDraw.Draw(picture)
    pen.fontmode = "1"
    pen.multiline_text((20, 8), text, 2, ImageFont.load_default(44), stroke_width=3, stroke_fill=1, spacing=8)
    content = struct.pack(">HH", *picture.size)
    for row in np.asarray(picture).tolist():
        for entry, run in groupby(row):
            content += struct.pack(">BHB", 0, 0xC000 | len(list(run)), entry)
        content += b"\0\0"
    return content


def write_pgs(path, displays):
    content = b""
    for time, text in displays:
        placing = struct.pack(">HBBHH", 0, 0, 0, 600, 900) if text else b""
        segments = [(0x16, struct.pack(">HHBHBBBB", 1920, 1080, 16, 0, 0x80, 0, 0, bool(text)) + placing)]
        if text:
            picture = encode_picture(text)
            segments.append((0x14, bytes([0, 0, 1, 16, 128, 128, 255, 2, 235, 128, 128, 255])))
            segments.append((0x15, b"\0\0\0\xc0" + len(picture).to_bytes(3) + picture))
        for kind, body in [*segments, (0x80, b"")]:
            content += b"PG" + struct.pack(">IIBH", round(time * 90_000), 0, kind, len(body)) + body
    path.write_bytes(content)


@pytest.fixture
def film(tmp_path):
    return make_video(tmp_path / "film.mp4", seconds=6, size=(64, 48))


def test_a_sup_file_is_read_as_timed_text(film):
    write_pgs(film.with_suffix(".en.sup"), [(1, "The gate opens at nine.\nBring gloves!"), (3, "No."), (4.5, "")])
    result = seehear.video_read(film, frames=0)
    cues = [(cue["start"], cue["end"], cue["text"]) for cue in result.data["subtitles"][0]["cues"]]
    assert (result.status, cues) == ("complete", [(1, 3, "The gate opens at nine.\nBring gloves!"), (3, 4.5, "No.")])
    assert "by OCR" in result.text


def test_a_picture_that_cannot_be_read_is_reported(film):
    write_pgs(film.with_suffix(".sup"), [(1, "Hello there"), (2, "\N{SNOWMAN}"), (3, "")])
    result = seehear.video_read(film, frames=0)
    assert (result.status, len(result.data["subtitles"][0]["cues"])) == ("partial", 1)
    assert "1 of the 2 pictures" in result.text


def test_tracks_beyond_the_first_few_are_listed_as_skipped(film):
    for language in ("de", "en", "es", "fr"):
        write_pgs(film.with_suffix(f".{language}.sup"), [(1, "Hello there"), (3, "")])
    data = seehear.video_read(film, frames=0).data
    assert [track["language"] for track in data["subtitles"]] == ["en", "de", "es"]
    assert [track["name"] for track in data["skipped_subtitles"]] == ["film.fr.sup"]
