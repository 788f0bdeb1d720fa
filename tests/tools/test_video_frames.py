import io

import numpy as np
import pytest
from PIL import Image

import seehear
from seehear import SeehearError
from seehear.context import Call, Caller, calling
from seehear.models.catalogue import PICTURES
from seehear.operations.budget import image_tokens, text_tokens
from tests.support.media import make_audio, make_video, marker_corner, pixels_of, stamp_of
from tests.support.shared import corpus, need_models


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return make_video(tmp_path_factory.mktemp("stills") / "a.mp4", seconds=5)


def test_stills_are_exact_full_size_and_in_the_order_asked(video):
    result = seehear.video_frames(video, at=["0:03.35", 0.7, "1s", 5])
    frames = result.data["frames"]
    assert [frame["time"] for frame in frames] == [stamp_of(frame["path"]) for frame in frames] == [3.3, 0.7, 1, 4.9]
    assert [stamp_of(io.BytesIO(picture.data)) for picture in result.images] == [3.3, 0.7, 1, 4.9]
    assert pixels_of(frames[0]["path"]).shape == (240, 320, 3)
    assert "at=['0:03.3', '0:00.7', '0:01', '0:04.9'], ocr=True)" in result.text


@pytest.mark.parametrize("at", ["1.5,2", "[1.5, 2]", '["0:01.5", "2"]', "1.5，2", ["00:00:01,500", 2]])
def test_times_are_taken_as_models_write_them(video, at):
    assert [frame["time"] for frame in seehear.video_frames(video, at=at).data["frames"]] == [1.5, 2]


@pytest.mark.parametrize("crop", ["0,0,128,96", "0, 0, 128.0, 96", [0, 0, 128, 96], "0，0，128，96"])
def test_a_crop_is_those_pixels_of_the_whole_still(video, crop):
    whole, part = (seehear.video_frames(video, at=1, crop=box).data["frames"][0]["path"] for box in (None, crop))
    assert np.abs(pixels_of(part).astype(int) - pixels_of(whole)[:96, :128]).mean() < 1


def test_a_crop_counts_displayed_pixels_and_stops_at_the_edge(tmp_path):
    result = seehear.video_frames(make_video(tmp_path / "a.mp4", seconds=1, rotation=90), at=0, crop="0,160,999,999")
    (frame,) = result.data["frames"]
    assert (frame["width"], frame["height"], marker_corner(frame["path"])) == (240, 160, "bottom-left")
    assert "crop 0,160,240,160" in result.text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"at": []}, "1 to 8 times, not 0"),
        ({"at": [1] * 9}, "1 to 8 times, not 9"),
        ({"at": [1, 6]}, r"at \(0:06\) is past the end: the file lasts 0:05"),
        ({}, "Or give query"),
        ({"at": 1, "query": "a cat"}, "not both"),
        ({"at": -1}, "not a time"),
        ({"at": 1, "crop": "1,2,3"}, "x,y,w,h"),
        ({"at": 1, "crop": "0,0,0,10"}, "x,y,w,h"),
        ({"at": 1, "crop": "320,0,10,10"}, "outside the picture, which is 320x240"),
    ],
)
def test_a_wrong_request_names_the_cause(video, arguments, message):
    with pytest.raises(SeehearError, match=message):
        seehear.video_frames(video, **arguments)


def test_a_query_gives_the_frame_that_shows_it_and_says_when_none_does():
    need_models(PICTURES)
    video = corpus("video/scenes/bikes.mp4")
    found = seehear.video_frames(video, query="a cyclist with a helmet")
    absent = seehear.video_frames(video, query="a polar bear on the ice")
    assert (found.data["found"], absent.data["found"]) == (True, False)
    assert 3.04 <= found.data["frames"][0]["time"] < 5.48
    assert len(found.images) == len(found.data["frames"])


def test_audio_has_no_stills(tmp_path):
    with pytest.raises(SeehearError, match="has audio but no picture"):
        seehear.video_frames(make_audio(tmp_path / "a.wav"), at=0)


@pytest.mark.parametrize("count", [1, 8])
def test_large_noisy_stills_are_attached_as_large_as_fits_and_saved_whole(tmp_path, count):
    noise = np.random.default_rng(0).integers(0, 256, (1400, 2200, 3), np.uint8)
    Image.fromarray(noise).save(tmp_path / "a.bmp")
    with calling(Call(Caller("mcp"))):
        result = seehear.video_frames(tmp_path / "a.bmp", at=[0] * count)
    assert pixels_of(result.data["frames"][0]["path"]).shape == noise.shape
    assert len(result.images) == count
    assert all(len(picture.data) <= 1_000_000 and 1000 < picture.width <= 1568 for picture in result.images)
    assert text_tokens(result.text) + sum(image_tokens(p.width, p.height) for p in result.images) <= 9000
