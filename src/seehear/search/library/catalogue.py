"""What the library knows, including what other tools have transcribed."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from seehear.context import current_call
from seehear.locations import Location, is_url, resolve_path, unquoted
from seehear.search.db import library as store
from seehear.search.db.rows import EvidenceLine, Medium
from seehear.search.library.embedding_model import NOT_LOADED, load_meaning
from seehear.search.library.entries import make_entry
from seehear.sources.download_cache import download_dir, saved_download
from seehear.sources.links import canonical_url
from seehear.speech.db import TranscribedMedium, forget_transcript, transcribed_media
from seehear.speech.transcript import Transcript
from seehear.store.identity import media_key

SITE_KEY_PREFIX = "site-"
"""Marks the transcripts that a site search made. They expire, and are no part of the user's library."""


def known_media() -> list[Medium]:
    """All that is indexed or was transcribed, oldest first. New transcripts are taken in on the way."""
    media = own_media()
    return own_media() if _take_in_transcripts(media) else media


def own_media() -> list[Medium]:
    return [medium for medium in store.all_media() if medium.shelf != "site"]


def stored_lines(key: str) -> list[EvidenceLine]:
    """What is said, in its first language, and what is shown, in order of time."""
    media = store.media_with_key(key)
    lines = [line for line, _ in store.lines_of(media[-1])] if media else []
    return sorted((line for line in lines if line.track == 0 or line.kind == "screen"), key=lambda line: line.start)


def location_of(given: Location) -> str:
    """The absolute path or the canonical URL."""
    return canonical_url(unquoted(given)) if is_url(given) else str(resolve_path(given))


def is_within(location: str, place: str) -> bool:
    """Whether a medium is the place itself, a file below that folder, or a part of that video."""
    if is_url(place) or is_url(location):
        return location == place or location.startswith(f"{place}?p=")
    return Path(location).is_relative_to(place)


def forget(places: Sequence[Location]) -> list[Medium]:
    """Remove the words of the media at or below `places`. Their files are not touched."""
    wanted, media = [location_of(place) for place in places], known_media()
    doomed = [medium for medium in media if any(is_within(medium.location, place) for place in wanted)]
    still_used = {medium.key for medium in set(media) - set(doomed)}
    # Earlier versions of a file have transcripts under other keys.
    keys = {known.key for known in transcribed_media() if any(is_within(known.location, place) for place in wanted)}
    for key in (keys | {medium.key for medium in doomed}) - still_used:
        forget_transcript(key)
    store.delete_media(doomed)
    return doomed


def speech_lines(transcript: Transcript) -> list[EvidenceLine]:
    return [
        EvidenceLine(line.start, line.end, line.text, "speech", line.speaker if transcript.diarized else "")
        for line in transcript.lines
    ]


def screen_lines(medium: Medium | None) -> list[EvidenceLine]:
    stored = store.lines_of(medium) if medium and medium.screen_read else []
    return [line for line, _ in stored if line.kind == "screen"]


def key_on_disk(location: str) -> str | None:
    """The key of what lies at a location now, if anything does. No request is made."""
    if is_url(location):
        saved = saved_download(download_dir(location, audio_only=False))
        return saved.key if saved else None
    try:
        return media_key(Path(location)) if Path(location).is_file() else None
    except OSError:
        return None


def _take_in_transcripts(media: Iterable[Medium]) -> bool:
    by_key, locations = {}, set()
    for medium in media:
        by_key[medium.key] = medium
        locations.add(medium.location)
    changed = False
    for transcribed in transcribed_media():
        known = by_key.get(transcribed.key)
        if known:
            is_news = known.origin != "subtitles" and (
                known.revision != str(transcribed.revision) or (known.location != transcribed.location and known.gone)
            )
        else:
            # A file that was changed leaves the transcript of its old content behind.
            is_news = not transcribed.key.startswith(SITE_KEY_PREFIX) and (
                transcribed.location not in locations or key_on_disk(transcribed.location) == transcribed.key
            )
        if is_news and _take_in(transcribed, known):
            locations.add(transcribed.location)
            changed = True
    return changed


def _take_in(transcribed: TranscribedMedium, known: Medium | None) -> bool:
    from seehear.speech.pipeline import stored_transcript

    current_call().progress("Indexing new transcripts")
    transcript, revision = stored_transcript(transcribed.key), str(transcribed.revision)
    if known and known.gone and key_on_disk(transcribed.location) == known.key:
        known = replace(known, location=transcribed.location, title=transcribed.title)
    if known:
        store.relabel(replace(known, revision=revision) if _covers_less(transcript, known) else known)
    if transcript is None or _covers_less(transcript, known):
        return known is not None
    fresh = Medium(transcribed.location, transcribed.key, transcribed.title, transcribed.duration, "read", "", 0)
    medium = replace(known or fresh, origin="speech", covered=transcript.covered_seconds, revision=revision)
    # A new medium is embedded by the first search, so that a mere listing loads no model.
    meaning = load_meaning(fetch=False) if known and known.embedder else NOT_LOADED
    entry = make_entry(medium, speech_lines(transcript) + screen_lines(known), meaning, known)
    store.save_entry(entry, instead_of=known)
    return True


def _covers_less(transcript: Transcript | None, known: Medium | None) -> bool:
    """A cluster stores lines but no transcript, so a later one may hold less than they do."""
    covered = known.covered if known and known.origin == "speech" else 0
    return transcript is None or not transcript.covered_seconds or transcript.covered_seconds < covered - 1
