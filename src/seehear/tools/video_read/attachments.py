"""The pictures of a page: the contact sheet, and a readable crop of each change."""

from pathlib import Path

from PIL import Image

from seehear.context import current_call
from seehear.diagnostics import tolerate
from seehear.media.pictures import picture_from_file
from seehear.operations import ResultBudget
from seehear.result import Picture
from seehear.tools.video_read.pipeline import MediaContents

_SHEET_SHARE = 0.5
_SHEET_SHARE_BESIDE_CROPS = 0.15
_CROPS_SHARE = 0.6
# Small print is unreadable at under half its size. Crops that then do not fit go to the next page.
_MIN_CROP_AREA = 0.25


def attach_sheet(contents: MediaContents, budget: ResultBudget) -> list[Picture]:
    """Return the contact sheet, if it is wanted, and count it against `budget`."""
    if contents.sheet and _wants_pictures(contents):
        share = _SHEET_SHARE_BESIDE_CROPS if contents.selection.changes else _SHEET_SHARE
        # A deleted cache is filled again at the end of the call.
        with tolerate(FileNotFoundError):
            picture = picture_from_file(contents.sheet, max_pixels=budget.pixels_each(1) * share)
            budget.try_add_image(picture.width, picture.height)
            return [picture]
    return []


def attach_crops(contents: MediaContents, budget: ResultBudget) -> dict[Path, Picture]:
    """Return the picture of each crop. Small ones keep their size, and the large ones share the room that is left."""
    paths = [frame.crop for frame in contents.selection.frames if frame.crop and _wants_pictures(contents)]
    pictures: dict[Path, Picture] = {}
    room = budget.pixels_each(1) * _CROPS_SHARE
    most = room
    with tolerate(FileNotFoundError):
        for path in sorted(paths, key=_count_pixels):
            least = min(_MIN_CROP_AREA * _count_pixels(path), most)
            pictures[path] = picture_from_file(path, max_pixels=max(room / (len(paths) - len(pictures)), least))
            room -= pictures[path].width * pictures[path].height
    return pictures


def _wants_pictures(contents: MediaContents) -> bool:
    return contents.options.images and current_call().caller.interface != "cli"


def _count_pixels(path: Path) -> int:
    with Image.open(path) as image:
        return image.width * image.height
