"""The list of media: filtered by name, sorted, and described a page at a time."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, Literal

from seehear.search import library
from seehear.text.writing import fold
from seehear.web import uploads
from seehear.web.known_media import find_local_file

MediaOrder = Literal["newest", "oldest", "name", "longest"]

_SHOWN_FIELDS = (
    "key",
    "location",
    "title",
    "duration",
    "covered",
    "damage",
    "note",
    "is_url",
    "is_still",
    "may_have_picture",
    "untried_kinds",
)


def filter_by_name(media: Sequence[library.Medium], name: str) -> list[library.Medium]:
    """Return the media whose title or file name holds each word of `name`, in any case, width or Chinese script."""
    if not (words := _fold(name).split()):
        return list(media)
    names = (_fold(f"{medium.title} {_shorten(medium)}") for medium in media)
    return [medium for medium, own in zip(media, names, strict=True) if all(word in own for word in words)]


def sort_media(media: Sequence[library.Medium], order: MediaOrder) -> list[library.Medium]:
    """Sort media that are given oldest first."""
    if order in ("newest", "oldest"):
        return list(media if order == "oldest" else reversed(media))
    keys: dict[str, Callable[[library.Medium], Any]] = {
        "name": lambda medium: _split_numbers(_fold(medium.title)),
        "longest": lambda medium: -medium.duration,
    }
    return sorted(media, key=keys[order])


def describe_medium(medium: library.Medium) -> dict[str, Any]:
    """Return what a card shows, with the medium's state on disk now."""
    states = library.states_of(medium)
    # The words of a file that has changed would be shown beside pictures that they do not belong to.
    path = None if "changed" in states else find_local_file(medium)
    return {name: getattr(medium, name) for name in _SHOWN_FIELDS} | {
        "states": states,
        "kinds": sorted(medium.kinds),
        "path": path and str(path),
        "is_upload": uploads.is_upload(medium.location),
        "copies": [copy.location for copy in library.media_with_key(medium.key) if copy.location != medium.location],
    }


def _shorten(medium: library.Medium) -> str:
    return medium.location if medium.is_url else re.split(r"[\\/]", medium.location)[-1]


_fold = lru_cache(maxsize=20_000)(fold)


def _split_numbers(name: str) -> list[str | int]:
    """Split a name so that "part 2" sorts before "part 10"."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"([0-9]{1,18})", name))]
