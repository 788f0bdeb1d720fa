"""Laying the stored edits over a transcript or subtitles, which themselves never change."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from seehear.media.subtitles import Cue
from seehear.sources.subtitles import TRANSLATION, Track
from seehear.speech.edits import db
from seehear.speech.edits.assignments import change_speakers
from seehear.speech.edits.corrections import apply_correction
from seehear.speech.edits.names import match_names
from seehear.speech.edits.records import Assignment, Correction, Edit, Naming, Translation
from seehear.speech.edits.translations import collect_lines
from seehear.speech.edits.voices import match_voices
from seehear.speech.transcript import Line, Transcript


def apply_edits(key: str, transcript: Transcript) -> Transcript:
    """Return a medium's whole transcript with its corrections, and with names in place of labels."""
    if not transcript.lines:
        return transcript
    edits = list(db.load_edits(key).values())
    names = resolve_names(transcript, edits)
    if not edits and not names:
        return transcript
    lines = assign_lines(transcript, correct_lines(transcript.lines, edits, heard=True), edits)
    return replace(
        transcript,
        diarized=transcript.diarized or any(isinstance(edit, Assignment) for edit in edits),
        lines=tuple(replace(line, speaker=names[line.speaker]) if line.speaker in names else line for line in lines),
        embeddings={names.get(label, label): embedding for label, embedding in transcript.embeddings.items()},
    )


def correct_cues(key: str, cues: Sequence[Cue]) -> list[Cue]:
    """Return one of a medium's subtitle tracks with its corrections."""
    if not (edits := db.load_edits(key)):
        return list(cues)
    return _as_cues(correct_lines(cues_as_lines(cues), edits.values(), heard=False))


def list_translations(key: str) -> list[Track]:
    """Return a track for each language that a medium was translated into."""
    edits = db.load_edits(key).values()
    if not (stored_at := {edit.language: edit.stored_at for edit in edits if isinstance(edit, Translation)}):
        return []
    return [
        Track(language, TRANSLATION, _as_cues(lines), stands_for_speech=False, stored_at=stored_at[language])
        for language, lines in collect_lines(edits, db.load_numbers(key)).items()
    ]


def edit_track(key: str, track: Track) -> Track:
    """Return a track with its corrections. A translation comes with its own."""
    return track if track.origin == TRANSLATION else replace(track, cues=correct_cues(key, track.cues))


def _as_cues(lines: Iterable[Line]) -> list[Cue]:
    return [Cue(line.start, line.end, line.text) for line in lines]


def cues_as_lines(cues: Iterable[Cue], language: str = "") -> list[Line]:
    """Make lines of subtitles. They have no words, whose times are estimated only where they are needed."""
    return [Line(cue.start, cue.end, cue.text, language=language) for cue in cues]


def correct_lines(lines: Sequence[Line], edits: Iterable[Edit], *, heard: bool) -> Sequence[Line]:
    """Apply the corrections in the order in which they were made, each to the result of those before."""
    for edit in edits:
        if isinstance(edit, Correction) and not edit.translation:
            lines, _ = apply_correction(lines, edit, heard=heard)
    return lines


def assign_lines(transcript: Transcript, lines: Sequence[Line], edits: Iterable[Edit]) -> Sequence[Line]:
    """Return a transcript's `lines` with the speakers that the user gave them to."""
    for edit in edits:
        lines, _ = change_speakers(transcript, lines, edit)
    return lines


def resolve_names(transcript: Transcript, edits: Iterable[Edit]) -> dict[str, str]:
    """Return the name of each label that has one. What the user said of this medium goes before a remembered voice."""
    namings = [edit for edit in edits if isinstance(edit, Naming)]
    given = {label: naming.new for label, naming in match_names(transcript, namings).items()}
    recognised = match_voices(transcript, db.load_voices()) if transcript.embeddings else {}
    names = {label: name for label, name in recognised.items() if name not in given.values()} | given
    return {label: name for label, name in names.items() if name}
