"""Storing in the library what other tools have transcribed, edited or translated."""

from dataclasses import replace
from pathlib import Path

from seehear.diagnostics import tolerate
from seehear.errors import SeehearError
from seehear.media.bilibili import read_title
from seehear.media.probe import probe
from seehear.search.db import library as store
from seehear.search.db.rows import SPEECH, SUBTITLES, Contents, EvidenceTrack, Medium
from seehear.search.extractors.speech import SpeechExtractor, describe_missing, make_speech_lines
from seehear.search.extractors.subtitles import make_subtitle_lines
from seehear.search.library.entries import make_entry, prepare_lines
from seehear.search.library.places import has_moved, still_holds
from seehear.search.loaded_models import NOT_LOADED
from seehear.sources.resolution import Source
from seehear.sources.subtitles import subtitles_of
from seehear.speech.pipeline import TranscribedMedium, Transcript, stored_transcript, transcribed_media
from seehear.speech.transcript import STAND_IN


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


def add_transcribed(transcribed: TranscribedMedium, edits: str) -> None:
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


def update_medium(medium: Medium, transcribed: TranscribedMedium | None, edits: str) -> None:
    """Bring a medium up to date with its transcript and its edits."""
    medium = replace(medium, edits=edits)
    transcript = None
    if transcribed and medium.origin != SUBTITLES:
        transcript = stored_transcript(medium.key)
        medium = replace(medium, revision=str(transcribed.revision))
        if has_moved(medium, transcribed.location):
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
