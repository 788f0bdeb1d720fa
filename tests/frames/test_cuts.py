import numpy as np
from PIL import Image

from seehear.frames.cuts import find_cuts
from tests.support.media import slide


def small(image):
    return np.asarray(image.convert("L").resize((160, 90), Image.Resampling.BOX))


FIRST, SECOND = small(slide("Agenda", "Sales are up")), small(slide("Agenda", "Costs went down"))


def landscape(seed):
    coarse = np.random.default_rng(seed).integers(0, 256, (9, 100), np.uint8)
    return np.asarray(Image.fromarray(coarse).resize((1000, 90), Image.Resampling.BICUBIC))


def cuts_in(picture_at, frames=100):
    return list(find_cuts((frame / 25, picture_at(frame)) for frame in range(frames)))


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


def test_a_fade_between_slides_is_one_cut_at_its_end():
    def picture_at(frame):
        share = np.clip((frame - 30) / 20, 0, 1)
        return np.round(FIRST * (1 - share) + SECOND * share).astype(np.uint8)

    assert cuts_in(picture_at) == [2]


def test_slides_stored_as_one_frame_each_are_all_cuts():
    assert list(find_cuts([(0, FIRST), (10, SECOND), (20, FIRST), (21, FIRST)])) == [10, 20]
