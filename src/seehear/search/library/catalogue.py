"""What the library holds, and the state of each item."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Literal

from seehear.access import keep_accessible, live_root
from seehear.context import current_call
from seehear.errors import ErrorCode, UsageError
from seehear.locations import current_project, is_in_project
from seehear.search.db import library as store
from seehear.search.db.rows import SUBTITLES, EvidenceLine, Medium
from seehear.search.library.dating import find_date
from seehear.search.library.intake import take_in_changes
from seehear.search.library.places import has_changed, key_on_disk
from seehear.search.ranking.wording import make_wordings, name_speakers
from seehear.sources.readers import list_copies_read_here, list_read_here
from seehear.sources.recording_titles import MAX_TITLE_CHARACTERS, save_recording_title
from seehear.store.identity import lasting_id
from seehear.text.quoting import one_line

MediumState = Literal["missing", "changed", "partial", "damaged", "wordless"]


def known_media() -> list[Medium]:
    """Return all that is indexed or was transcribed, oldest first. New transcripts and edits are taken in first."""
    media = _list_stored()
    return keep_visible(_catalogue(_list_stored() if take_in_changes(media) else media))


def list_own_media() -> list[Medium]:
    """Return the user's media that the caller may see as they are stored, without those that site searches found."""
    return keep_visible(_catalogue(_list_stored()))


def set_title(medium: Medium, title: str) -> None:
    """Give a medium and its copies a title of the user's own. An empty one brings back that of the file or site."""
    if len(title := one_line(title)) > MAX_TITLE_CHARACTERS:
        raise UsageError(ErrorCode.BAD_ARGUMENT, f"A title has at most {MAX_TITLE_CHARACTERS} characters.")
    store.save_label(medium.key, "own_title", title)
    save_recording_title(Path(medium.location), title)


def keep_visible(media: list[Medium]) -> list[Medium]:
    """Return what the caller may know of. An agent finds what was indexed, and what its project has read or holds."""
    if not current_call().caller.is_agent:
        return media
    project = current_project()
    # Live sessions belong to no project, and have a consent of their own.
    live = live_root()
    read_here = list_read_here()
    known = {}
    for medium in media:
        folder = Path(medium.location).parent
        if medium.added_by == "indexed" or folder.parent == live or is_in_project(folder, project):
            known[medium.id] = medium
        elif lasting_id(medium.key) in read_here and (own := _find_own_copy(medium)):
            known[own.id] = own
    return keep_accessible(known.values(), lambda medium: medium.location)


def _find_own_copy(medium: Medium) -> Medium | None:
    """Return the entry of the copy that the caller's project read, since another's path and name are not its to see."""
    places = list_copies_read_here(medium.key)
    if not places or medium.location in places:
        return medium
    from seehear.search.library.transcripts import add_copy

    copy = next((add_copy(medium, place) for place in places if key_on_disk(place) == medium.key), None)
    return next(each for each in _catalogue([copy]) if each.id == copy.id) if copy else None


def _list_stored() -> list[Medium]:
    return [medium for medium in store.list_media() if medium.added_by != "site"]


def _catalogue(media: list[Medium]) -> list[Medium]:
    """Find the speakers, the date and the wordings of the media that lack them, from what is stored."""
    lacking = [medium for medium in media if not medium.is_catalogued]
    for done, medium in enumerate(lacking):
        current_call().progress("Updating the index", done, len(lacking))
        lines = store.load_numbered_lines(medium)
        lines |= (named := name_speakers(lines))
        said: Counter[str] = Counter()
        for line in lines.values():
            said[line.speaker] += len(line.text)
        speakers = tuple(speaker for speaker, _ in said.most_common() if speaker)
        # A copy that came earlier in this list has given the date by now.
        recorded = next((copy.recorded for copy in store.media_of(medium.key)), "") or find_date(medium)
        store.save_catalogue(replace(medium, speakers=speakers, recorded=recorded), named, make_wordings(lines))
    return _list_stored() if lacking else media


def stored_lines(key: str) -> list[EvidenceLine]:
    """Return the lines of every track of a medium in order of time, with the user's names and corrections."""
    if media := store.media_with_key(key):
        take_in_changes(media, only_key=key)
        media = store.media_with_key(key)
    lines = store.load_lines(media[-1]) if media else []
    # A cue's name is part of its text, and no label that could be changed.
    lines = [replace(line, speaker="") if line.kind == SUBTITLES else line for line in lines]
    return sorted(lines, key=lambda line: line.start)


def states_of(medium: Medium) -> list[MediumState]:
    """Return what is wrong with a medium, the gravest first. It looks at the file, but reads only samples of it."""
    states: dict[MediumState, bool] = {
        "missing": medium.gone,
        "changed": has_changed(medium),
        "partial": not medium.is_whole,
        "damaged": bool(medium.damage),
        "wordless": is_wordless(medium),
    }
    return [state for state, applies in states.items() if applies]


def is_wordless(medium: Medium) -> bool:
    """Tell whether a whole video or recording gave no words at all."""
    return medium.is_whole and not medium.is_still and not medium.has_words
