"""Following what other tools do: new transcripts, moved files, and the user's names and corrections."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from seehear.context import current_call
from seehear.diagnostics import tolerate
from seehear.errors import SeehearError
from seehear.media.bilibili import read_title
from seehear.media.probe import probe
from seehear.search.db import library as store
from seehear.search.db.rows import SPEECH, SUBTITLES, Contents, EvidenceTrack, Medium
from seehear.search.extractors.speech import SpeechExtractor, describe_missing, make_speech_lines
from seehear.search.extractors.subtitles import make_subtitle_lines
from seehear.search.library.entries import make_entry, prepare_lines
from seehear.search.library.places import has_changed, key_on_disk, still_holds
from seehear.search.loaded_models import NOT_LOADED
from seehear.sources.resolution import Source
from seehear.sources.subtitles import subtitles_of
from seehear.speech.edits import edit_revisions
from seehear.speech.pipeline import TranscribedMedium, Transcript, stored_transcript, transcribed_media
from seehear.speech.transcript import STAND_IN
from seehear.store.identity import lasting_id

SITE_KEY_PREFIX = "site-"
"""Marks the transcripts that a site search made. They expire, and are no part of the user's library."""


def take_in_changes(media: Sequence[Medium], only_key: str | None = None) -> bool:
    """Bring the library up to date with transcripts and edits, and tell whether anything was stored.

    No model is loaded: new lines are embedded by the next search.
    """
    transcribed = {known.key: known for known in transcribed_media(only_key)}
    revisions = defaultdict(str, edit_revisions())
    steps = [
        partial(_take_in, medium, transcribed.get(medium.key), revisions[lasting_id(medium.key)])
        for medium in media
        if _is_behind(medium, transcribed.get(medium.key), revisions[lasting_id(medium.key)])
    ]
    steps += [partial(_add, known, revisions[lasting_id(known.key)]) for known in _list_new(transcribed, media)]
    for done, step in enumerate(steps):
        current_call().progress("Indexing new transcripts", done, len(steps))
        # A damaged transcript, or a full disk, must not keep the other media from being searched.
        with tolerate(SeehearError, ValueError):
            step()
    return bool(steps)


def add_subtitled(source: Source) -> None:
    """Add a medium by its subtitles, unless it is there or has a transcript that brings it in."""
    if store.medium_at(source.location) or transcribed_media(source.key):
        return
    subtitles = subtitles_of(source)
    tracks = subtitles.ranked_tracks
    origin = SUBTITLES if subtitles.speech_tracks else ""
    labels = tuple(EvidenceTrack(SUBTITLES, number, track.language or "") for number, track in enumerate(tracks))
    duration = source.info.duration
    medium = Medium(source.location, source.key, source.title, duration, "read", origin, duration, tracks=labels)
    store.save_entry(make_entry(Contents(medium, make_subtitle_lines([track.cues for track in tracks])), NOT_LOADED))


def add_copy(medium: Medium, location: str) -> Medium | None:
    """Return the entry of a medium's copy, which is made from the medium's if there is none."""
    if not store.medium_at(location):
        contents = store.load_contents(medium)
        copy = replace(medium, location=location, source_title=read_title(Path(location)))
        with tolerate(SeehearError):
            store.save_entry(make_entry(replace(contents, medium=copy), NOT_LOADED, contents))
    return store.medium_at(location)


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


def _add(transcribed: TranscribedMedium, edits: str) -> None:
    """Add a content to the library, in place of the one that its medium had before."""
    if not (transcript := stored_transcript(transcribed.key)):
        return
    medium = Medium(transcribed.location, transcribed.key, transcribed.title, transcribed.duration, "read")
    relatives = [one for one in store.media_of(medium.key) if one.location == medium.location or one.gone]
    outgrown = next((one for one in relatives if still_holds(medium.location, one.key)), None)
    earlier = outgrown or store.medium_at(medium.location)
    before = store.load_contents(earlier) if earlier else None
    contents = Contents(medium, [])
    if outgrown and before:
        # What was found in its beginning still holds. With no versions, the next indexing looks through the rest.
        contents = replace(before, medium=replace(medium, added_by=outgrown.added_by, tracks=outgrown.tracks))
    medium = replace(contents.medium, revision=str(transcribed.revision), edits=edits)
    store.save_entry(make_entry(_replace_speech(replace(contents, medium=medium), transcript), NOT_LOADED, before))
    store.delete_media([outgrown] if outgrown else [])


def _take_in(medium: Medium, transcribed: TranscribedMedium | None, edits: str) -> None:
    medium = replace(medium, edits=edits)
    transcript = None
    if transcribed and medium.origin != SUBTITLES:
        transcript = stored_transcript(medium.key)
        medium = replace(medium, revision=str(transcribed.revision))
        if _has_moved(medium, transcribed):
            medium = replace(medium, location=transcribed.location, source_title=transcribed.title)
            store.relabel(replace(medium, revision=""))
    earlier = store.load_contents(medium)
    contents = _replace_speech(earlier, transcript) if transcript and _is_usable(transcript, medium) else earlier
    if contents.medium.covered == medium.covered and set(prepare_lines(contents)) == set(store.load_lines(medium)):
        store.relabel(contents.medium)
    else:
        store.save_entry(make_entry(contents, NOT_LOADED, earlier), instead_of=medium)


def _is_usable(transcript: Transcript, medium: Medium) -> bool:
    """Tell whether a transcript covers as much as the indexed lines, which must not give way to a part."""
    return transcript.covered_seconds >= (medium.covered - 1 if medium.origin == SPEECH else 0)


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
        damage=medium.damage or _probe_damage(medium) or describe_missing(transcript, "audio"),
        stand_in=describe_missing(transcript, STAND_IN),
    )
    return replace(contents, medium=medium, lines=lines + [line for line in contents.lines if line.kind != SPEECH])


def _probe_damage(medium: Medium) -> str:
    if not (medium.id or medium.is_url):
        with tolerate(SeehearError, OSError):
            return probe(Path(medium.location)).damage or ""
    return ""
