"""Which changes are events, on drawn screens and a clock of the test's own."""

from itertools import pairwise

import pytest
from PIL import Image, ImageDraw, ImageFont

from seehear.geometry import Rect
from seehear.screen.desktop import Screenshot
from seehear.screen.watch.tiles import Sample
from seehear.screen.watch.trigger import Trigger


def screen(*patches, text="", size=(1280, 720), font_size=14):
    """Each patch is a box and its grey level."""
    image = Image.new("L", size, 250)
    draw = ImageDraw.Draw(image)
    draw.text((20, 20), text, fill=30, font=ImageFont.load_default(font_size))
    for (x, y, width, height), grey in patches:
        image.paste(grey, (x, y, x + width, y + height))
    return Sample.of(Screenshot(Rect(0, 0, *size), size, bytearray(image.convert("RGBA").tobytes())))


def events(samples, interval=0.5, threshold=0.02):
    trigger = Trigger(samples[0], threshold)
    fed = [(step * interval, trigger.feed(step * interval, sample)) for step, sample in enumerate(samples[1:], 1)]
    return [(time, change) for time, change in fed if change]


@pytest.mark.parametrize("shape", [(1, 18), (2, 40), (9, 19), (20, 42), (9, 2)], ids=str)
def test_text_cursor_of_any_shape_is_no_event(shape):
    assert events([screen(text="$ ls"), screen(((61, 23, *shape), 0), text="$ ls")] * 15) == []


@pytest.mark.parametrize("size", [(1280, 720), (3840, 2160)], ids=str)
@pytest.mark.parametrize("line", ["Build failed: 3 errors", "Done"])
def test_one_new_line_of_small_text_is_one_event(size, line):
    before, after = screen(text="$ make", size=size), screen(text=f"$ make\n{line}", size=size)

    [(_, change)] = events([before] + [after] * 10)

    assert change.box.overlap(Rect(20, 40, 30, 10))
    assert change.box.height <= 32


def test_toast_that_slides_in_is_reported_once_it_rests():
    steps = [screen(((x, 600, 300, 80), 60)) for x in (1200, 1120, 1040, 960)]

    [(_, change)] = events([screen(), *steps, *steps[-1:] * 20], interval=0.26)

    assert (change.box, change.settled) == ((960, 600, 304, 80), True)


def test_higher_threshold_ignores_a_line_and_keeps_a_toast():
    line, toast = screen(text="Done"), screen(((960, 600, 300, 80), 60), text="Done")
    assert [time for time, _ in events([screen(), *[line] * 6, *[toast] * 6], threshold=0.3)] == [4.0]


def test_alert_that_keeps_blinking_is_an_event_and_a_single_flash_is_none():
    off, on = screen(), screen(((960, 600, 304, 80), 60))

    assert [change.box for _, change in events([off, on] * 10, interval=0.26)] == [(960, 600, 304, 80)]
    assert events([off, on, *[off] * 20], interval=0.26) == []


def playing(step, *patches):
    return screen(((40, 40, 320, 180), step * 40 % 200), *patches, size=(960, 540))


def test_constant_motion_gives_ever_rarer_events():
    film = [playing(step) for step in range(5)]

    times = [time for time, _ in events(film * 48)]

    assert 3 <= len(times) <= 8
    assert min(later - earlier for earlier, later in pairwise(times)) >= 5


def test_toast_beside_a_playing_video_is_reported_at_once():
    toast = (640, 440, 304, 80)
    film = [playing(step) for step in range(5)] * 10 + [playing(step, (toast, 60)) for step in range(5)]

    time, change = events(film)[-1]

    assert change.box == toast
    assert time <= 26
