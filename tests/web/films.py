"""Small media with words that need no model."""

from seehear.search import library
from tests.support.library import write_subtitles
from tests.support.media import make_video
from tests.support.page import open_page

CUES = [
    (0, 3, "The kettle is on the stove."),
    (4, 7, "A bicycle leans on the wall."),
    (70, 74, "The lighthouse blinks."),
]


def make_film(path, cues=CUES, **options):
    """A Matroska file with its subtitles inside."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return make_video(path, **{"seconds": 80, "fps": 1, "subtitles": {"eng": cues}} | options)


def make_film_with_sidecars(path, sidecars, **options):
    """`sidecars` maps an ending such as `.zh.srt` to its cues."""
    for ending, cues in sidecars.items():
        write_subtitles(path.with_name(path.stem + ending), cues)
    return make_video(path, **{"seconds": 80, "fps": 1} | options)


def open_only_medium(page, site, query=""):
    (medium,) = library.known_media()
    open_page(page, site, f"library/{medium.key}{query}")
