"""A lecture with a webcam in its corner, and a terminal recording, whose contents are known."""

import math
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from tests.support.media import make_video, slide

WEBCAM = (490, 250, 140, 100)
SLIDES = [
    (0, ("Caching",)),
    (2, ("Caching", "Hit rate")),
    (4, ("Caching", "Hit rate", "Eviction")),
    (6, ("Kubernetes", "Pods and nodes")),
    (9, ("Caching", "Hit rate", "Eviction")),
    (12, ("Summary", "Use Istio")),
]
"""When each picture goes up. The first slide builds up, and comes back at 0:09."""

LECTURE_SECONDS = 15


@cache
def scenery(seed, size=(2000, 360)):
    """A picture as smooth and as busy as a camera's."""
    coarse = np.random.default_rng(seed).integers(0, 256, (size[1] // 30, size[0] // 30, 3), np.uint8)
    return Image.fromarray(coarse).resize(size, Image.Resampling.BICUBIC)


def speaker(sway, size=WEBCAM[2:]):
    """A head before a wall that stands still."""
    picture = scenery(7).crop((0, 0, *size))
    left, top = size[0] * (0.35 + 0.1 * sway), size[1] * 0.2
    ImageDraw.Draw(picture).ellipse((left, top, left + size[0] * 0.3, top + size[1] * 0.6), "#e0b090", "black", 3)
    return picture


def draw_lecture(time, sway=lambda time: math.sin(3 * time), corner=WEBCAM[:2]):
    picture = slide(*[lines for start, lines in SLIDES if start <= time][-1])
    picture.paste(speaker(sway(time)), corner)
    return picture


def make_lecture(path, **options):
    return make_video(path, **{"seconds": LECTURE_SECONDS, "draw": draw_lecture, **options})


SESSION = [
    (0, ["$ ls", "deploy.sh notes.txt", "$"]),
    (2, ["$ ls", "deploy.sh notes.txt", "$ ./deploy.sh", "error: region eu1 is full", "$"]),
    (3, ["Deploying the release", "$"]),
    (5, ["Deploying the release", "$ echo $?", "0", "$"]),
]
"""When each screen shows. The error stays for one second."""


def draw_terminal(lines, font, size=(960, 540), ground="#1e1e28", ink="#dcdcdc"):
    picture = Image.new("RGB", size, ground)
    for row, line in enumerate(lines):
        ImageDraw.Draw(picture).text((12, 10 + row * round(font.size * 1.3)), line, ink, font)
    return picture


def make_terminal_recording(path, font=None):
    font = font or ImageFont.load_default(18)
    screens = {start: draw_terminal(lines, font) for start, lines in SESSION}
    return make_video(path, seconds=8, draw=lambda time: screens[max(start for start in screens if start <= time)])


def draw_test_run(time, ground="black"):
    """An editor whose corner scrolls a log for four seconds, and says FAILED at the seventh."""
    picture = slide("Editor", size=(1280, 720))
    lines = [f"tests/test_{number * 7919 % 1000}.py {'.' * (number * 5 % 23)}" for number in range(60)]
    shown = [*lines[round(min(max(time - 1, 0), 4) * 10) :][:9], "FAILED tests/test_total.py" * (time >= 7)]
    ink = "white" if ground == "black" else "black"
    picture.paste(draw_terminal(shown, ImageFont.load_default(18), (400, 250), ground, ink), (0, 470))
    return picture
