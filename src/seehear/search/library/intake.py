"""Following what other tools do: new transcripts, moved files, and the user's names and corrections."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial

from seehear.context import current_call
from seehear.diagnostics import tolerate
from seehear.errors import SeehearError
from seehear.search.db.rows import SUBTITLES, Medium
from seehear.search.library.places import has_changed, has_moved, still_holds
from seehear.speech.revisions import TranscribedMedium, edit_revisions, transcribed_media
from seehear.store.identity import lasting_id

SITE_KEY_PREFIX = "site-"
"""Marks the transcripts that a site search made. They expire, and are no part of the user's library."""


def take_in_changes(media: Sequence[Medium], only_key: str | None = None) -> bool:
    """Bring the library up to date with transcripts and edits, and tell whether anything was stored.

    No model is loaded: new lines are embedded by the next search.
    """
    transcribed = {known.key: known for known in transcribed_media(only_key)}
    revisions = defaultdict(str, edit_revisions())
    behind = [one for one in media if _is_behind(one, transcribed.get(one.key), revisions[lasting_id(one.key)])]
    if not ((new := _list_new(transcribed, media)) or behind):
        return False
    # It is slow to load, and a listing seldom needs it.
    from seehear.search.library.transcripts import add_transcribed, update_medium

    steps = [partial(update_medium, one, transcribed.get(one.key), revisions[lasting_id(one.key)]) for one in behind]
    steps += [partial(add_transcribed, known, revisions[lasting_id(known.key)]) for known in new]
    for done, step in enumerate(steps):
        current_call().progress("Indexing new transcripts", done, len(steps))
        # A damaged transcript, or a full disk, must not keep the other media from being searched.
        with tolerate(SeehearError, ValueError):
            step()
    return True


def _is_behind(medium: Medium, transcribed: TranscribedMedium | None, edits: str) -> bool:
    if medium.edits != edits:
        return True
    if transcribed is None or medium.origin == SUBTITLES:
        return False
    return medium.revision != str(transcribed.revision) or has_moved(medium, transcribed.location)


def _list_new(transcribed: Mapping[str, TranscribedMedium], media: Sequence[Medium]) -> list[TranscribedMedium]:
    """Return the transcripts that the library lacks, one for each location."""
    listed = {
        medium.key
        for medium in media
        if (known := transcribed.get(medium.key)) and (known.location == medium.location or not has_changed(medium))
    }
    at_location = {medium.location: medium for medium in media}
    lacking = [known for key, known in transcribed.items() if key not in listed and not key.startswith(SITE_KEY_PREFIX)]
    new = [known for known in lacking if _displaces(known, at_location.get(known.location))]
    new.sort(key=lambda known: (still_holds(known.location, known.key) * known.duration, known.revision))
    return list({known.location: known for known in new}.values())


def _displaces(transcribed: TranscribedMedium, there: Medium | None) -> bool:
    """Tell whether a transcript should take the place of what the library has `there`, at its location."""
    if there is None:
        return True
    # A file that was changed leaves the transcript of its old content behind.
    is_outgrown = transcribed.duration < there.duration and still_holds(there.location, there.key)
    return still_holds(transcribed.location, transcribed.key) and not is_outgrown
