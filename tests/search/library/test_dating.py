import os
from datetime import UTC, datetime

import av
import pytest
from PIL import ExifTags, Image
from pillow_heif import register_heif_opener

from seehear.search.db.rows import Medium
from seehear.search.library.dating import find_date
from seehear.store.identity import media_key
from tests.support.media import make_video

EXPORTED = {"creation_time": "2024-07-08T12:30:00.000000Z"}
EXPORTED_HERE = datetime(2024, 7, 8, 12, 30, tzinfo=UTC).astimezone().strftime("%Y-%m-%dT%H:%M")


def date_of(path):
    os.utime(path, (datetime(2025, 6, 1, 12).timestamp(),) * 2)
    return find_date(Medium(str(path), media_key(path), path.stem, 1, "indexed"))


def tag_video(path, tags):
    plain = make_video(path.with_stem("plain"), seconds=0.3)
    options = {"movflags": "use_metadata_tags"} if path.suffix == ".mov" else {}
    with av.open(plain) as source, av.open(path, "w", container_options=options) as output:
        output.metadata.update(tags)
        video = output.add_stream_from_template(source.streams.video[0])
        for packet in source.demux():
            if packet.size:
                packet.stream = video
                output.mux(packet)
    return path


@pytest.mark.parametrize(
    ("name", "tags", "expected"),
    [
        ("2025-01-02 talk.mp4", EXPORTED, EXPORTED_HERE),
        ("talk.mkv", EXPORTED, EXPORTED_HERE),
        ("talk.mkv", EXPORTED | {"DATE_RECORDED": "2023-04-05"}, "2023-04-05T00:00"),
        (
            "talk.mov",
            {"creation_time": "2025-02-03", "com.apple.quicktime.creationdate": "2024-07-08T20:30:00+0800"},
            EXPORTED_HERE,
        ),
        ("2025-01-02 talk.mkv", {"creation_time": "1970-01-01T00:00:01Z"}, "2025-01-02T00:00"),
        ("talk.mp4", {}, "2025-06-01T12:00"),
    ],
)
def test_a_video_is_dated_by_its_most_telling_tag_unless_that_is_unset(tmp_path, name, tags, expected):
    assert date_of(tag_video(tmp_path / name, tags)) == expected


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".heic"])
@pytest.mark.parametrize(
    ("taken", "expected"), [("2022:12:24 18:05:59", "2022-12-24T18:05"), ("0000:00:00 00:00:00", "2025-01-02T00:00")]
)
def test_a_photo_is_dated_by_when_it_was_taken_unless_that_is_unset(tmp_path, suffix, taken, expected):
    register_heif_opener()
    exif = Image.Exif()
    exif[ExifTags.Base.DateTime] = "2024:01:01 09:00:00"
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: taken}
    path = tmp_path / f"2025-01-02 photo{suffix}"
    Image.new("RGB", (64, 64)).save(path, exif=exif.tobytes())
    assert date_of(path) == expected
