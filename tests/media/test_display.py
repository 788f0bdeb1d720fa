from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from seehear.media.frames import picture_at
from seehear.media.probe import probe
from tests.support.media import make_video, marker_corner, pixels_of, stamped


@pytest.mark.parametrize(
    ("rotation", "mirror", "corner", "size"),
    [
        (0, False, "top-left", (320, 240)),
        (90, False, "bottom-left", (240, 320)),
        (180, False, "bottom-right", (320, 240)),
        (-90, False, "top-right", (240, 320)),
        (0, True, "top-right", (320, 240)),
        (90, True, "bottom-right", (240, 320)),
        (180, True, "bottom-left", (320, 240)),
        (-90, True, "top-left", (240, 320)),
    ],
)
def test_rotated_and_mirrored_video_is_shown_as_a_player_does(tmp_path, rotation, mirror, corner, size):
    video = make_video(tmp_path / "a.mp4", seconds=0.2, rotation=rotation, mirror=mirror)
    image, facts = picture_at(video), probe(video).video
    assert (marker_corner(image), image.size) == (corner, size)
    assert (facts.width, facts.height, facts.mirrored) == (*size, mirror)


def test_a_photo_follows_its_exif_orientation(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    stamped(0).save(tmp_path / "photo.jpg", exif=exif)
    image = picture_at(tmp_path / "photo.jpg")
    assert (marker_corner(image), image.size) == ("top-right", (240, 320))


def test_non_square_pixels_are_stretched(tmp_path):
    video = make_video(tmp_path / "a.mp4", seconds=0.2, codec_fields={"sample_aspect_ratio": Fraction(4, 3)})
    assert picture_at(video).size == (427, 240)


def test_a_clear_ground_becomes_white(tmp_path):
    Image.new("RGBA", (40, 40), (0, 0, 0, 0)).save(tmp_path / "a.png")
    assert pixels_of(picture_at(tmp_path / "a.png")).min() == 255


def planes_video(path, luma, pixel_format, **options):
    """A grey video with exactly these luma values."""
    neutral = 512 if luma.dtype == np.uint16 else 128
    planes = np.vstack([luma, np.full((len(luma) // 2, luma.shape[1]), neutral, luma.dtype)])

    def draw(_):
        frame = av.VideoFrame(luma.shape[1], len(luma), pixel_format)
        for plane, values in zip(frame.planes, np.split(planes.ravel(), [luma.size, luma.size * 5 // 4]), strict=True):
            plane.update(values.tobytes())
        return frame

    fields = {"pix_fmt": pixel_format, **options.pop("codec_fields", {})}
    return make_video(path, seconds=0.3, draw=draw, codec_fields=fields, **options)


@pytest.mark.parametrize(
    # ITU-R BT.2408: black, an 18% grey card, paper white, and two highlights.
    ("kind", "transfer", "signals"),
    [("PQ", 16, [0, 0.38, 0.58, 0.65, 0.75]), ("HLG", 18, [0, 0.38, 0.75, 0.87, 1])],
)
def test_hdr_is_tone_mapped_without_clipping_highlights(tmp_path, kind, transfer, signals):
    luma = np.repeat(np.round(64 + 876 * np.array([signals] * 64)).astype(np.uint16), 64, axis=1)
    tags = {"color_trc": transfer, "color_primaries": 9, "colorspace": 9}
    video = planes_video(tmp_path / "a.mp4", luma, "yuv420p10le", codec_fields=tags)
    black, grey, white, bright, brightest = pixels_of(picture_at(video))[32, 32::64, 1]
    assert probe(video).video.hdr == kind
    assert black < 3
    assert 90 < grey < 125
    assert 215 < white < bright < brightest < 255


@pytest.mark.parametrize(("full_range", "expected"), [(False, (0, 255)), (True, (16, 235))])
def test_the_range_of_levels_is_honoured(tmp_path, full_range, expected):
    luma = np.repeat(np.array([[16, 235]] * 64, np.uint8), 64, axis=1)
    video = planes_video(
        tmp_path / "a.webm", luma, "yuv420p", codec="libvpx-vp9", codec_fields={"color_range": 1 + full_range}
    )
    assert list(pixels_of(picture_at(video))[32, 32::64, 0]) == pytest.approx(expected, abs=3)


def test_interlaced_video_shows_no_comb(tmp_path):
    luma = np.full((96, 192), 16, np.uint8)
    luma[0::2, 20:60] = luma[1::2, 100:140] = 235
    video = planes_video(tmp_path / "a.ts", luma, "yuv420p", codec_options={"flags": "+ildct+ilme", "crf": "5"})
    rows = pixels_of(picture_at(video))[8:-8, :, 0].astype(int)
    assert probe(video).video.interlaced
    assert np.abs(np.diff(rows, axis=0)).max() < 30
    assert rows.max() > 220
