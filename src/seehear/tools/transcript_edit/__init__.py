"""`transcript_edit`: the user's names for speakers, corrections of words, and remembered voices."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from seehear.errors import ErrorCode, UsageError
from seehear.locations import Location
from seehear.operations import Effects, Tool, call_text
from seehear.result import MissingPart, Result
from seehear.text.languages import language_tag
from seehear.text.quoting import quoted
from seehear.timecode import Time, clock, parse_span, parse_time
from seehear.tools.transcript_edit.data import (
    Change,
    CorrectionsData,
    CuesData,
    EditData,
    EditsData,
    TranslationData,
    VoiceData,
    VoicesData,
    WrittenChapter,
    convert_plan,
    list_edits,
)
from seehear.tools.transcript_edit.wording import describe_change, describe_changes, describe_edit, fit_page, show_lines

if TYPE_CHECKING:
    from seehear.speech.edits.editor import TranscriptEditor

transcript_edit = Tool(
    "transcript_edit",
    "name or assign speakers, correct words or translate cues, for later reads and exports. "
    "outline stores minutes. list, undo or redo edits. voices lists remembered ones.",
    effects=Effects(),
)


@transcript_edit.action("name", command="transcript name PATH SPEAKER NAME")
def name_speaker(path: Location, speaker: str, name: str, remember: bool = False) -> Result[EditsData]:
    """Give a speaker a name. A label such as S1 in place of the name takes a name off.

    Args:
        path: File or URL.
        speaker: S1, or a name.
        name: To show.
        remember: Their voice. Only if the user asks.
    """
    editor = _open_editor(path)
    named = editor.name_speaker(speaker, name, remember=remember)
    edits = list_edits(editor)
    lines = [f"{describe_edit(_find(edits, named.id))} ({clock(named.seconds)} of speech)"]
    if remember and not named.not_remembered:
        lines.append(
            f"The voice is remembered. To forget it: {call_text('transcript_edit', action='voices', forget=name)}"
        )
    missing = [MissingPart("voice", named.not_remembered)] if named.not_remembered else []
    return _build_result(edits, lines, missing)


@transcript_edit.action("correct", command="transcript correct PATH OLD NEW")
def correct(
    path: Location,
    old: str | None = None,
    new: str | None = None,
    at: Time | None = None,
    changes: list[Change] | None = None,
    dry_run: bool = False,
) -> Result[CorrectionsData]:
    """Replace words in the transcript and the subtitles, whatever their case and punctuation.

    Changes apply in order, and all or none. A dry run shows the places and stores nothing.

    Args:
        path: File or URL.
        old: Whole words. assign: only this speaker.
        new: Empty deletes them.
        at: Else everywhere.
        changes: Many {old,new,at}.
        dry_run: Preview.
    """
    wanted = [*([Change(old=old, new=new, at=at)] if old and new is not None else []), *(changes or ())]
    if not wanted or (old and new is None):
        raise UsageError(ErrorCode.MISSING_ARGUMENT, "Give old and new, or changes.")
    parsed = [(each["old"], each["new"], _parse_optional_time(each.get("at"), "at")) for each in wanted]
    editor = _open_editor(path)
    plans = editor.plan_corrections(parsed)
    ids: Sequence[int | None] = [None] * len(plans) if dry_run else editor.save([plan.correction for plan in plans])
    made = [convert_plan(plan, edit_id) for plan, edit_id in zip(plans, ids, strict=True)]
    data = CorrectionsData(status="complete", edits=list_edits(editor), missing=[], changes=made)
    return Result(data, describe_changes(made, dry_run=dry_run))


@transcript_edit.action("assign", command="transcript assign PATH SPEAKER")
def assign(
    path: Location, speaker: str, start: Time | None = None, end: Time | None = None, old: str | None = None
) -> Result[EditsData]:
    """Give the words of a range to another speaker, or to a new name. With `old` and no range, two speakers merge.

    Args:
        path: File or URL.
        speaker: S1, or a name.
        start: A time.
        end: A time.
        old: Only this speaker's words.
    """
    first, last = _parse_optional_time(start, "start"), _parse_optional_time(end, "end")
    if first is None and last is None and not old:
        raise UsageError(ErrorCode.MISSING_ARGUMENT, "Give start and end, or old for all that one speaker says.")
    span = parse_span(first, last, math.inf)
    editor = _open_editor(path)
    edit_id, moved = editor.assign(speaker, old, span.start, last)
    edits = list_edits(editor)
    return _build_result(edits, [describe_edit(_find(edits, edit_id)), show_lines(moved)])


@transcript_edit.action("outline", command="transcript outline PATH")
def outline(
    path: Location, summary: str | None = None, chapters: list[WrittenChapter] | None = None
) -> Result[EditsData]:
    """Store a summary and chapters for notes, the player and exported clips. A part that is left out stays as it was.

    Args:
        path: File or URL.
        summary: Plain text.
        chapters: {start,title,summary}
    """
    from seehear.sources.resolution import open_source
    from seehear.speech.edits.editor import TranscriptEditor
    from seehear.speech.edits.outlines import revise_outline
    from seehear.speech.edits.records import OutlineChapter

    if summary is None and chapters is None:
        raise UsageError(ErrorCode.MISSING_ARGUMENT, "Give summary, chapters or both. Reading the file shows them.")
    parsed = [
        OutlineChapter(parse_time(each["start"], "start"), each["title"], each.get("summary") or "")
        for each in chapters or ()
    ]
    editor = TranscriptEditor(source := open_source(path, audio_only=True, or_subtitles=True))
    (edit_id,) = editor.save([revise_outline(source, summary, None if chapters is None else parsed)])
    edits = list_edits(editor)
    notes = call_text("video_export", path=path, output="notes.docx")
    return _build_result(edits, [describe_edit(_find(edits, edit_id)), f"To save notes that open with it: {notes}"])


@transcript_edit.action("cues", command="transcript cues PATH", only_reads=True)
def cues(
    path: Location, language: str | None = None, words: str | None = None, offset: Annotated[int, Field(ge=0)] = 0
) -> Result[CuesData]:
    """List numbered cues to translate: the subtitles or else the transcript. A cue keeps its number for good.

    Args:
        path: File or URL.
        language: cues: only those it lacks.
        words: speech, or a track.
        offset: To list from.
    """
    from seehear.tools.transcript_edit.translating import list_cues

    return list_cues(path, (words or "").strip().lower() or None, language_tag(language) if language else None, offset)


@transcript_edit.action("translate", command="transcript translate PATH LANGUAGE LINES")
def translate(path: Location, language: str, lines: dict[int, str | None]) -> Result[TranslationData]:
    """Store translated cues as a subtitle track, in as many batches as it takes. A bad batch changes nothing.

    A later text replaces an earlier one, and null leaves a cue blank.

    Args:
        path: File or URL.
        language: Such as zh or pt-BR.
        lines: {number:text}
    """
    from seehear.tools.transcript_edit.translating import store_translation

    if not lines:
        raise UsageError(ErrorCode.MISSING_ARGUMENT, "lines is empty. Give the text for each number that cues lists.")
    return store_translation(path, language_tag(language), lines)


@transcript_edit.action("list", command="transcript list PATH", only_reads=True)
def list_(path: Location, offset: Annotated[int, Field(ge=0)] = 0) -> Result[EditsData]:
    """List a medium's edits, oldest first.

    Args:
        path: File or URL.
        offset: To list from.
    """
    edits = list_edits(_open_editor(path))
    lines = fit_page([describe_edit(edit) for edit in edits], offset, action="list", path=path)
    return _build_result(edits, lines or ["No edits."])


@transcript_edit.action("undo", command="transcript undo PATH")
def undo(path: Location, id: Annotated[int, Field(ge=0)] = 0) -> Result[EditsData]:
    """Take back an edit, with any voice that it remembered. redo brings both back.

    Args:
        path: File or URL.
        id: 0 is the last.
    """
    editor = _open_editor(path)
    undone = editor.undo(id)
    edits = list_edits(editor)
    return _build_result(edits, [f"Undid {describe_change(undone.old, undone.new)}. Edits left: {len(edits)}."])


@transcript_edit.action("redo", command="transcript redo PATH")
def redo(path: Location, id: Annotated[int, Field(ge=0)] = 0) -> Result[EditsData]:
    """Bring back an edit that was undone.

    Args:
        path: File or URL.
        id: 0 is the last.
    """
    editor = _open_editor(path)
    redone = editor.redo(id)
    edits = list_edits(editor)
    return _build_result(edits, [describe_edit(_find(edits, redone))])


@transcript_edit.action("voices", command="transcript voices")
def voices(forget: str | None = None, offset: Annotated[int, Field(ge=0)] = 0) -> Result[VoicesData]:
    """List the remembered voices, or forget one. Names that were given in a medium stay there.

    Args:
        forget: A voice's name.
        offset: To list from.
    """
    from seehear.speech.edits.db import forget_voice, load_voices
    from seehear.speech.edits.editor import find_voice_name
    from seehear.store.database import reading_on_any_disk

    lines = []
    if forget:
        forget_voice(name := find_voice_name(forget))
        lines.append(f"Forgot the voice of {quoted(name)}.")
    seconds: dict[str, list[float]] = {}
    with reading_on_any_disk():
        samples = load_voices()
    for sample in samples:
        seconds.setdefault(sample.name, []).append(sample.seconds)
    known = [
        VoiceData(name=name, seconds=round(sum(own), 1), samples=len(own)) for name, own in sorted(seconds.items())
    ]
    entries = [f"{quoted(voice['name'])}: from {clock(voice['seconds'])} of speech" for voice in known]
    lines += fit_page(entries, offset, action="voices") or ["No voices are remembered."]
    return Result(VoicesData(status="complete", voices=known), "\n".join(lines))


def _open_editor(path: Location) -> "TranscriptEditor":
    from seehear.sources.resolution import open_source
    from seehear.speech.edits.editor import TranscriptEditor

    return TranscriptEditor(open_source(path, audio_only=True, or_subtitles=True))


def _find(edits: list[EditData], edit_id: int) -> EditData:
    return next(edit for edit in edits if edit["id"] == edit_id)


def _parse_optional_time(time: Time | None, name: str) -> float | None:
    return None if time is None or time == "" else parse_time(time, name)


def _build_result(edits: list[EditData], lines: list[str], missing: Sequence[MissingPart] = ()) -> Result[EditsData]:
    status: Literal["partial", "complete"] = "partial" if missing else "complete"
    data = EditsData(status=status, edits=edits, missing=[part.as_data() for part in missing])
    return Result(data, "\n".join([*lines, *(f"Missing ({part.part}): {part.reason}" for part in missing)]))
