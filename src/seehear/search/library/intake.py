"""Following what other tools do: new transcripts, moved files, and the user's names and corrections."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from seehear.context import current_call
from seehear.diagnostics import tolerate
from seehear.errors import SeehearError
from seehear.media.probe import probe
from seehear.search.db import library as store
from seehear.search.db.rows import SPEECH, SUBTITLES, Contents, EvidenceTrack, Medium
from seehear.search.extractors.speech import SpeechExtractor, describe_damage, make_speech_lines
from seehear.search.library.entries import make_entry, prepare_lines
from seehear.search.library.places import key_on_disk
from seehear.search.loaded_models import NOT_LOADED
from seehear.speech.edits import edit_revisions
from seehear.speech.pipeline import TranscribedMedium, Transcript, stored_transcript, transcribed_media

SITE_KEY_PREFIX = "site-"
"""Marks the transcripts that a site search made. They expire, and are no part of the user's library."""


def take_in_changes(media: Sequence[Medium], only_key: str | None = None) -> bool:
    """Bring the library up to date with transcripts and edits, and tell whether anything was stored.

    No model is loaded: new lines are embedded by the next search.
    """
    transcribed = {known.key: known for known in transcribed_media(only_key)}
    copies: dict[str, list[Medium]] = defaultdict(list)
    for medium in media:
        copies[medium.key].append(medium)
    edits = edit_revisions(copies.keys() | transcribed.keys())
    stale = [medium for medium in media if _is_behind(medium, transcribed.get(medium.key), edits[medium.key])]
    locations = {medium.location for medium in media}
    for known in transcribed.values():
        if known.key not in copies and _is_new(known, locations):
            locations.add(known.location)
            stale.append(Medium(known.location, known.key, known.title, known.duration, "read"))
    for done, medium in enumerate(stale):
        current_call().progress("Indexing new transcripts", done, len(stale))
        # A damaged transcript, or a full disk, must not keep the other media from being searched.
        with tolerate(SeehearError, ValueError):
            _take_in(replace(medium, edits=edits[medium.key]), transcribed.get(medium.key))
    return bool(stale)


def _is_behind(medium: Medium, transcribed: TranscribedMedium | None, edits: str) -> bool:
    if medium.edits != edits:
        return True
    if transcribed is None or medium.origin == SUBTITLES:
        return False
    return medium.revision != str(transcribed.revision) or _has_moved(medium, transcribed)


def _has_moved(medium: Medium, transcribed: TranscribedMedium) -> bool:
    if medium.location == transcribed.location or not medium.gone:
        return False
    return key_on_disk(transcribed.location) == medium.key and not store.medium_at(transcribed.location)


def _is_new(transcribed: TranscribedMedium, locations: set[str]) -> bool:
    if transcribed.key.startswith(SITE_KEY_PREFIX):
        return False
    # A file that was changed leaves the transcript of its old content behind.
    return transcribed.location not in locations or key_on_disk(transcribed.location) == transcribed.key


def _take_in(medium: Medium, transcribed: TranscribedMedium | None) -> None:
    is_stored = bool(medium.id)
    transcript = None
    if transcribed and medium.origin != SUBTITLES:
        transcript = stored_transcript(medium.key, edition=medium.edition or None)
        medium = replace(medium, revision=str(transcribed.revision))
        if _has_moved(medium, transcribed):
            medium = replace(medium, location=transcribed.location, title=transcribed.title)
            store.relabel(replace(medium, revision=""))
    earlier = store.load_contents(medium) if is_stored else Contents(medium, [])
    contents = _replace_speech(earlier, transcript) if transcript and _is_usable(transcript, medium) else earlier
    if not is_stored:
        if contents is not earlier:
            store.save_entry(make_entry(contents, NOT_LOADED))
    elif contents.medium.covered == medium.covered and set(prepare_lines(contents)) == set(store.load_lines(medium)):
        store.relabel(medium)
    else:
        store.save_entry(make_entry(contents, NOT_LOADED, earlier), instead_of=medium)


def _is_usable(transcript: Transcript, medium: Medium) -> bool:
    """Tell whether a transcript covers as much as the indexed lines. A cluster stores lines, but no transcript."""
    covered = medium.covered if medium.origin == SPEECH else 0
    return transcript.covered_seconds > 0 and transcript.covered_seconds >= covered - 1


def _replace_speech(contents: Contents, transcript: Transcript) -> Contents:
    medium = contents.medium
    lines = make_speech_lines(transcript)
    spoken = [EvidenceTrack(SPEECH, label=transcript.language)] if lines else []
    medium = replace(
        medium,
        origin=SPEECH,
        covered=transcript.covered_seconds,
        versions={**medium.versions, SPEECH: SpeechExtractor.version},
        tracks=(*spoken, *(track for track in medium.tracks if track.kind != SPEECH)),
        damage=medium.damage or _probe_damage(medium) or describe_damage(transcript),
    )
    return replace(contents, medium=medium, lines=lines + [line for line in contents.lines if line.kind != SPEECH])


def _probe_damage(medium: Medium) -> str:
    if not (medium.id or medium.is_url):
        with tolerate(SeehearError, OSError):
            return probe(Path(medium.location)).damage or ""
    return ""
