"""Videos with subtitles drawn into the picture."""

from PIL import ImageDraw, ImageFont

from tests.support.lectures import scenery
from tests.support.media import make_video

SIZE = (640, 360)
LINES = [
    (0.5, 2.0, "Meet me at the old bridge"),
    (2.0, 2.5, "Which one?"),
    (2.5, 4.0, "The ticket costs 45 dollars"),
    (4.0, 5.5, "The ticket costs 48 dollars"),
    (6.5, 8.5, "Students pay half the price\nif they bring a card"),
]


def footage(time):
    """A camera's pan."""
    left = round(time * 40) % 1300
    return scenery(3).crop((left, 0, left + SIZE[0], SIZE[1]))


def write(picture, text, place=(320, 340), *, anchor="md", size=22, ink="white", outline=2):
    font = ImageFont.load_default(size)
    pen = ImageDraw.Draw(picture)
    pen.text(place, text, ink, font, anchor, align="center", stroke_width=outline, stroke_fill="black")
    return picture


def subtitled(lines=LINES, ground=footage, **style):
    """Return a `draw` for `make_video`."""

    def draw(time):
        return write(ground(time), next((text for start, end, text in lines if start <= time < end), ""), **style)

    return draw


def make_subtitled(path, lines=LINES, ground=footage, **options):
    return make_video(path, **{"seconds": lines[-1][1] + 0.5, "draw": subtitled(lines, ground), **options})
