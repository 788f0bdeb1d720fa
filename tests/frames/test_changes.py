import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from seehear.frames.changes import ChangeDetector, working_size

SIZE = (1920, 1080)
TOAST = (1500, 960, 1800, 1040)


def screen(*, lines=(), cursor=False, pointer=None, toast=False, spinner=None):
    image = Image.new("L", SIZE, 245)
    pen = ImageDraw.Draw(image)
    for row, line in enumerate(("$ make test", *lines)):
        pen.text((40, 40 + 20 * row), line, 40, ImageFont.load_default(14))
    if cursor:
        pen.rectangle((40, 600, 49, 619), 0)
    if pointer:
        pen.polygon([pointer, (pointer[0], pointer[1] + 19), (pointer[0] + 12, pointer[1] + 13)], 0)
    if toast:
        pen.rectangle(TOAST, 200)
    if spinner is not None:
        pen.arc((900, 500, 964, 564), spinner, spinner + 270, 0, 6)
    return np.asarray(image.resize(working_size(SIZE), Image.Resampling.BOX))


def changes_in(timed_pictures, **options):
    detector = ChangeDetector(SIZE, **options)
    found = [change for time, grey in timed_pictures for change in detector.feed(time, grey, time)]
    return found + detector.finish()


def played(seconds, picture_at):
    return ((tick / 10, picture_at(tick)) for tick in range(seconds * 10))


def edges(box):
    return box[0], box[1], box[0] + box[2], box[1] + box[3]


def test_a_blinking_cursor_and_a_moving_pointer_are_no_change():
    assert (
        changes_in(played(4, lambda tick: screen(cursor=tick % 10 < 5, pointer=(300 + 40 * min(tick, 20), 300)))) == []
    )


def test_a_toast_shown_for_a_second_is_caught_with_its_box():
    shown, gone = changes_in(played(4, lambda tick: screen(cursor=tick % 8 < 4, toast=10 <= tick < 20)))
    assert shown.began == 1 < shown.time < 2 == gone.began
    assert edges(shown.box) == pytest.approx(TOAST, abs=12)


def test_one_short_line_of_small_text_is_caught():
    (change,) = changes_in(played(2, lambda tick: screen(lines=["2 passed"] * (tick >= 5))))
    assert edges(change.box) == pytest.approx((40, 62, 98, 76), abs=12)


def test_typing_is_one_change_once_it_stops():
    line = "git commit --message done"
    (change,) = changes_in(played(3, lambda tick: screen(lines=[line[: tick * 2]])))
    assert 1.2 < change.time < 2


@pytest.mark.parametrize("degrees_a_tick", [15, 40, 72])
def test_a_spinner_does_not_hide_a_toast(degrees_a_tick):
    found = changes_in(played(6, lambda tick: screen(spinner=tick * degrees_a_tick, toast=30 <= tick < 40)))
    assert [change.began for change in found if edges(change.box) == pytest.approx(TOAST, abs=12)] == [3, 4]


def test_a_picture_held_between_sparse_frames_counts_as_settled():
    found = changes_in([(0, screen()), (3, screen(toast=True)), (4, screen())])
    assert [(change.time, change.frame) for change in found] == [(3, 3), (4, 4)]


def test_constant_motion_is_reported_at_intervals_as_not_settled():
    noise = np.random.default_rng(0)
    found = changes_in(played(12, lambda _: noise.integers(0, 256, (360, 640), np.uint8)))
    first, second = found[:2]
    assert (first.settled, second.settled) == (False, False)
    assert first.time < 7
    assert second.time - first.time == pytest.approx(5, abs=0.11)


def test_min_share_ignores_a_line_but_not_a_toast():
    pictures = [(0, screen()), (1, screen(lines=["2 passed"])), (2, screen(toast=True))]
    assert [change.time for change in changes_in(pictures, min_share=0.005)] == [2]
