"""The library's media as the page shows them: sorted, and described with their words."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate
from operator import attrgetter
from typing import Any, Literal

from seehear.context import current_settings
from seehear.search import library
from seehear.search.db.rows import FIRST_TRANSLATION
from seehear.speech.edits.phrases import locate_words
from seehear.speech.pipeline import stored_transcript
from seehear.speech.pipeline.variants import recall_indexed_request
from seehear.speech.transcript import Line
from seehear.store.cache_folders import playable_copy
from seehear.text.writing import fold
from seehear.web import uploads
from seehear.web.known_media import find_local_file

MediaOrder = Literal["added", "newest", "oldest", "name", "longest"]

_SHOWN_FIELDS = (
    "key",
    "location",
    "title",
    "date",
    "duration",
    "covered",
    "damage",
    "note",
    "stand_in",
    "is_url",
    "is_still",
    "may_have_picture",
    "untried_kinds",
)


def sort_media(media: Sequence[library.Medium], order: MediaOrder) -> list[library.Medium]:
    keys: dict[MediaOrder, Callable[[library.Medium], Any]] = {
        "added": attrgetter("stored_at"),
        "newest": attrgetter("recorded"),
        "oldest": attrgetter("recorded"),
        "name": lambda medium: _split_name(medium.title),
        "longest": attrgetter("duration"),
    }
    return sorted(media, key=keys[order], reverse=order not in ("oldest", "name"))


def describe_medium(medium: library.Medium) -> dict[str, Any]:
    """Return what a card shows, with the medium's state on disk now."""
    states = library.states_of(medium)
    # The words of a file that has changed would be shown beside pictures that they do not belong to.
    path = None if "changed" in states else find_local_file(medium)
    return {name: getattr(medium, name) for name in _SHOWN_FIELDS} | {
        "states": states,
        "kinds": sorted(medium.kinds),
        "path": path and str(path),
        "is_converted": playable_copy(medium.key).exists(),
        "is_upload": uploads.is_upload(medium.location),
        "copies": [copy.location for copy in library.media_with_key(medium.key) if copy.location != medium.location],
    }


@lru_cache(maxsize=20_000)
def _split_name(name: str) -> list[str | int]:
    """Split a name so that "part 2" sorts before "part 10"."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"([0-9]{1,18})", fold(name)))]


def describe_tracks(medium: library.Medium) -> list[dict[str, Any]]:
    """Return the tracks that have lines: the speech, each subtitle language and the screen.

    `timed` says whether a track's word times were measured.
    """
    stored = defaultdict(list)
    for line in library.stored_lines(medium.key):
        stored[line.kind, line.track].append(Line(line.start, line.end, line.text, line.speaker))
    tracks: dict[tuple[str, int], dict[str, Any]] = {
        (track.kind, track.number): {
            "label": track.label,
            "timed": False,
            "is_translation": track.number >= FIRST_TRANSLATION,
            "lines": stored[track.kind, track.number],
        }
        for track in medium.tracks
        if track.kind != "visual"
    }
    # The library holds no word times.
    transcript = stored_transcript(medium.key)
    if transcript and (("speech", 0) not in tracks or transcript.covered_seconds >= medium.covered - 1):
        tracks["speech", 0] = {
            "label": transcript.language,
            "timed": not transcript.estimated_times,
            "other_speaker_count": transcript.other_speaker_count,
            "lines": [line if transcript.diarized else replace(line, speaker="") for line in transcript.lines],
        }
    return [
        track | {"kind": kind, "number": number, "lines": [_describe_line(line, kind) for line in track["lines"]]}
        for (kind, number), track in tracks.items()
        if track["lines"]
    ]


def describe_speech_options(medium: library.Medium) -> dict[str, Any]:
    """Return the language, vocabulary and number of speakers that are in force for a medium."""
    settings = current_settings()
    asked = recall_indexed_request(medium.key, medium.location)
    language, vocabulary, speakers = asked or (settings.language, (), settings.speakers)
    return {"language": language, "vocabulary": vocabulary, "speakers": speakers}


def _describe_line(line: Line, kind: str) -> dict[str, Any]:
    """Describe a line. Each word is its first and last offset in the text, its times, and whether it is doubtful."""
    located = locate_words(line) if kind != "screen" else []
    if max(line.text, default="") > "\uffff":
        # A browser counts such a character as two.
        offsets = [0, *accumulate(1 + (character > "\uffff") for character in line.text)]
        located = [(offsets[first], offsets[last], word) for first, last, word in located]
    words = [(first, last, word.start, word.end, word.is_doubtful) for first, last, word in located]
    return {"start": line.start, "end": line.end, "text": line.text, "speaker": line.speaker, "words": words}
