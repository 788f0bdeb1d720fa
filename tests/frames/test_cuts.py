import numpy as np
import pytest
from PIL import Image

from seehear.frames.cuts import CutDetector
from tests.support.media import slide


def small(image):
    return np.asarray(image.convert("L").resize((160, 90), Image.Resampling.BOX))


FIRST, SECOND = small(slide("Agenda", "Sales are up")), small(slide("Agenda", "Costs went down"))


def landscape(seed):
    coarse = np.random.default_rng(seed).integers(0, 256, (9, 100), np.uint8)
    return np.asarray(Image.fromarray(coarse).resize((1000, 90), Image.Resampling.BICUBIC))


def find_cuts(pictures):
    detector = CutDetector()
    for time, grey in pictures:
        detector.feed(time, grey)
    detector.finish()
    return list(detector.take_until(np.inf))


def cuts_in(picture_at, frames=100):
    return find_cuts((frame / 25, picture_at(frame)) for frame in range(frames))


def test_a_pan_is_no_cut_but_a_new_shot_within_it_is():
    shots = landscape(1), landscape(2)
    assert cuts_in(lambda frame: shots[frame >= 50][:, frame * 4 : frame * 4 + 160]) == [2]


def test_animation_that_holds_each_drawing_twice_has_no_cuts():
    shot = landscape(1)
    assert cuts_in(lambda frame: shot[:, frame // 2 * 8 : frame // 2 * 8 + 160]) == []


def test_a_flash_is_no_cut():
    shot = landscape(1)[:, :160]
    assert cuts_in(lambda frame: np.full_like(shot, 255) if frame == 50 else shot) == []


def test_a_slide_that_changes_one_line_is_a_cut_beside_a_moving_speaker():
    inset = landscape(3)

    def picture_at(frame):
        picture = (SECOND if frame >= 75 else FIRST).copy()
        picture[-20:, -30:] = inset[:20, frame // 2 : frame // 2 + 30]
        return picture

    assert cuts_in(picture_at) == [3]


def blend(first, second, share):
    share = np.clip(share, 0, 1)
    return np.round(first * (1 - share) + second * share).astype(np.uint8)


@pytest.mark.parametrize("frames", [12, 25, 50])
def test_a_dissolve_between_moving_shots_is_one_cut_within_it(frames):
    def picture_at(frame):
        first, second = (landscape(seed)[:, frame // 6 : frame // 6 + 160] for seed in (1, 2))
        return blend(first, second, (frame - 50) / frames)

    (cut,) = cuts_in(picture_at, 150)
    assert 2 < cut < 2 + frames / 25


@pytest.mark.parametrize("level", [0, 255])
def test_a_fade_through_black_or_white_is_one_cut(level):
    def picture_at(frame):
        return blend(level, landscape(1 + (frame > 50))[:, frame * 2 : frame * 2 + 160], abs(frame - 50.5) / 10)

    assert cuts_in(picture_at) == [pytest.approx(2.05, abs=0.1)]


def test_dimming_the_lights_is_no_cut():
    shot = landscape(1)[:, :160]
    assert cuts_in(lambda frame: blend(shot, shot // 3, (frame - 40) / 20)) == []


def test_slides_stored_as_one_frame_each_are_all_cuts():
    assert find_cuts([(0, FIRST), (10, SECOND), (20, FIRST), (21, FIRST)]) == [10, 20]
