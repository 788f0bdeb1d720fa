import pytest
from PIL import Image, ImageOps

from seehear.search.ranking.siglip import trim_bars
from tests.support.scenes import draw_house


@pytest.mark.parametrize("frame", [(640, 240), (320, 500), (320, 240)])
def test_bars_on_either_axis_are_cut_off(frame):
    assert trim_bars(ImageOps.pad(draw_house(), frame)).tobytes() == draw_house().tobytes()


def test_a_picture_that_is_dark_on_one_side_or_all_over_is_kept_whole():
    night = ImageOps.pad(draw_house(), (320, 400), centering=(0.5, 1))

    assert trim_bars(night).size == (320, 400)
    assert trim_bars(Image.new("RGB", (64, 48))).size == (64, 48)
