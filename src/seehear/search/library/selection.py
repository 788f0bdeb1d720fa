"""Choosing among the library's media by name, speaker and date."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from pathlib import PureWindowsPath
from typing import Self

from seehear.errors import ErrorCode, UsageError
from seehear.search.db.rows import Medium
from seehear.search.ranking.wording import spell
from seehear.text.dates import parse_days
from seehear.text.writing import fold

_fold = lru_cache(maxsize=20_000)(fold)


@dataclass(frozen=True)
class Selection:
    """What media must have. `since` and `until` are days in ISO form, both included. What is empty asks nothing."""

    name: str = ""
    speaker: str = ""
    since: str = ""
    until: str = ""

    @classmethod
    def parse(cls, name: str = "", speaker: str = "", since: str = "", until: str = "") -> Self:
        """Read the filters as people type them."""
        first = parse_days("since", since, date.today())[0].isoformat() if since.strip() else ""
        last = parse_days("until", until, date.today())[1].isoformat() if until.strip() else ""
        if last and first > last:
            raise UsageError(ErrorCode.BAD_DATE, f"since ({first}) is after until ({last}).", cause="order")
        return cls(name.strip(), speaker.strip(), first, last)

    def apply(self, media: Iterable[Medium]) -> list[Medium]:
        """Return the media that pass. Each word of `name` must be in the title or the file's name."""
        words = _fold(self.name).split()
        return [
            medium
            for medium in media
            if self.since <= medium.date <= (self.until or "9")
            and (not self.speaker or any(map(self.is_speaker, medium.speakers)))
            and (not words or all(word in _fold_names(medium.title, medium.location) for word in words))
        ]

    def is_speaker(self, speaker: str) -> bool:
        """Tell whether someone is meant: by their whole name, or by whole words or characters of it."""
        return not self.speaker or _is_called(speaker, self.speaker)


@lru_cache(maxsize=4096)
def _is_called(speaker: str, wanted: str) -> bool:
    return speaker == wanted or b"" != spell(wanted) in spell(speaker)


@lru_cache(maxsize=20_000)
def _fold_names(title: str, location: str) -> str:
    return fold(f"{title} {location if '://' in location else PureWindowsPath(location).name}")
