"""`transcript_edit`: the user's names for speakers, corrections of words, and remembered voices."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal, TypedDict

from pydantic import Field

from seehear.locations import Location
from seehear.operations import Effects, ResultBudget, Tool, call_text
from seehear.operations.paging import number_items, take_fitting
from seehear.result import MissingPart, MissingPartData, Result, ResultData
from seehear.text.quoting import one_line, quoted, wrap_untrusted
from seehear.timecode import Time, clock, parse_time, precise_clock

if TYPE_CHECKING:
    from seehear.speech.edits.editor import TranscriptEditor

_MAX_LINES_SHOWN = 5
_MAX_CHARACTERS_SHOWN = 300


class EditData(TypedDict):
    id: int
    kind: Literal["name", "correction"]
    old: str
    new: str
    at: float | None
    """The time of a correction that is for one place."""
    count: int
    """How many lines it names, or places it changes, in today's words."""


class EditsData(ResultData):
    """All edits of a medium, oldest first."""

    edits: list[EditData]
    missing: list[MissingPartData]


class VoiceData(TypedDict):
    name: str
    seconds: float
    samples: int


class VoicesData(ResultData):
    """All remembered voices, by name."""

    voices: list[VoiceData]


transcript_edit = Tool(
    "transcript_edit",
    "name a speaker or correct misheard words, for every later read, search and export. list, undo or redo edits. "
    "voices lists remembered voices.",
    effects=Effects(),
)


@transcript_edit.action("name", command="transcript name PATH SPEAKER NAME")
def name_speaker(path: Location, speaker: str, name: str, remember: bool = False) -> Result[EditsData]:
    """Give a speaker a name. A label such as S1 in place of the name takes a name off.

    Args:
        path: File or URL.
        speaker: S1, or a name.
        name: To show.
        remember: Know this voice in other files. Only if the user asks.
    """
    editor = _open_editor(path)
    named = editor.name_speaker(speaker, name, remember=remember)
    edits = _list_edits(editor)
    lines = [f"{_describe_edit(_find(edits, named.id))} ({clock(named.seconds)} of speech)"]
    if remember and not named.not_remembered:
        lines.append(
            f"The voice is remembered. To forget it: {call_text('transcript_edit', action='voices', forget=name)}"
        )
    missing = [MissingPart("voice", named.not_remembered)] if named.not_remembered else []
    return _build_result(edits, lines, missing)


@transcript_edit.action("correct", command="transcript correct PATH OLD NEW")
def correct(path: Location, old: str, new: str, at: Time | None = None) -> Result[EditsData]:
    """Replace words in the transcript and the subtitles, whatever their case and punctuation.

    Args:
        path: File or URL.
        old: Whole words.
        new: Empty deletes them.
        at: Only at this time; else everywhere.
    """
    time = None if at is None or at == "" else parse_time(at, "at")
    editor = _open_editor(path)
    corrected = editor.correct_words(old, new, time)
    edits = _list_edits(editor)
    lines = [_describe_edit(_find(edits, corrected.id))]
    shown = [f"[{clock(line.start)}] {_shorten(line.text)}" for line in corrected.lines[:_MAX_LINES_SHOWN]]
    if shown:
        lines.append(wrap_untrusted("\n".join(shown)))
    if more := len(corrected.lines) - len(shown):
        lines.append(f"Other lines changed: {more}.")
    return _build_result(edits, lines)


@transcript_edit.action("list", command="transcript list PATH")
def list_(path: Location, offset: Annotated[int, Field(ge=0)] = 0) -> Result[EditsData]:
    """List a medium's names and corrections, oldest first.

    Args:
        path: File or URL.
        offset: To list from.
    """
    edits = _list_edits(_open_editor(path))
    lines = _fit_page([_describe_edit(edit) for edit in edits], offset, action="list", path=path)
    return _build_result(edits, lines or ["No edits."])


@transcript_edit.action("undo", command="transcript undo PATH")
def undo(path: Location, id: Annotated[int, Field(ge=0)] = 0) -> Result[EditsData]:
    """Take back an edit, with any voice that it remembered. redo brings both back.

    Args:
        path: File or URL.
        id: Of an edit; 0 is the last.
    """
    editor = _open_editor(path)
    undone = editor.undo(id)
    edits = _list_edits(editor)
    return _build_result(edits, [f"Undid {_describe_change(undone.old, undone.new)}. Edits left: {len(edits)}."])


@transcript_edit.action("redo", command="transcript redo PATH")
def redo(path: Location, id: Annotated[int, Field(ge=0)] = 0) -> Result[EditsData]:
    """Bring back an edit that was undone.

    Args:
        path: File or URL.
        id: Of an edit; 0 is the last.
    """
    editor = _open_editor(path)
    redone = editor.redo(id)
    edits = _list_edits(editor)
    return _build_result(edits, [_describe_edit(_find(edits, redone))])


@transcript_edit.action("voices", command="transcript voices")
def voices(forget: str | None = None, offset: Annotated[int, Field(ge=0)] = 0) -> Result[VoicesData]:
    """List the remembered voices, or forget one. Names that were given in a medium stay there.

    Args:
        forget: A voice's name.
        offset: To list from.
    """
    from seehear.speech.edits.db import forget_voice, load_voices
    from seehear.speech.edits.editor import find_voice_name

    lines = []
    if forget:
        forget_voice(name := find_voice_name(forget))
        lines.append(f"Forgot the voice of {quoted(name)}.")
    seconds: dict[str, list[float]] = {}
    for sample in load_voices():
        seconds.setdefault(sample.name, []).append(sample.seconds)
    known = [
        VoiceData(name=name, seconds=round(sum(own), 1), samples=len(own)) for name, own in sorted(seconds.items())
    ]
    entries = [f"{quoted(voice['name'])}: from {clock(voice['seconds'])} of speech" for voice in known]
    lines += _fit_page(entries, offset, action="voices") or ["No voices are remembered."]
    return Result(VoicesData(status="complete", voices=known), "\n".join(lines))


def _open_editor(path: Location) -> "TranscriptEditor":
    from seehear.sources.resolution import open_source
    from seehear.speech.edits.editor import TranscriptEditor

    return TranscriptEditor(open_source(path, audio_only=True))


def _list_edits(editor: "TranscriptEditor") -> list[EditData]:
    from seehear.speech.edits.db import kind_of
    from seehear.speech.edits.records import Correction

    return [
        EditData(
            id=status.id,
            kind=kind_of(status.edit),
            old=status.edit.old,
            new=status.edit.new,
            at=status.edit.at if isinstance(status.edit, Correction) else None,
            count=status.count,
        )
        for status in editor.list_edits()
    ]


def _find(edits: list[EditData], edit_id: int) -> EditData:
    return next(edit for edit in edits if edit["id"] == edit_id)


def _describe_edit(edit: EditData) -> str:
    count = edit["count"]
    if not count:
        effect = "not in effect: " + ("no speaker fits it now" if edit["kind"] == "name" else "the words are not there")
    elif edit["at"] is not None:
        effect = f"at {precise_clock(edit['at'], 1)}"
    else:
        effect = f"in {count} {'line' if edit['kind'] == 'name' else 'place'}{'' if count == 1 else 's'}"
    return f"Edit {edit['id']}, {edit['kind']}: {_describe_change(edit['old'], edit['new'])}, {effect}"


def _describe_change(old: str, new: str) -> str:
    return f"{quoted(_shorten(old))} -> {quoted(_shorten(new))}"


def _shorten(text: str) -> str:
    return one_line(text[:_MAX_CHARACTERS_SHOWN]) + ("…" if text[_MAX_CHARACTERS_SHOWN:] else "")


def _fit_page(entries: list[str], offset: int, **arguments: object) -> list[str]:
    """Return the entries from `offset` on that fit, and the call for the rest."""

    def point_to_rest(position: int) -> str:
        return f"{len(entries) - position} more: {call_text('transcript_edit', **arguments, offset=position)}"

    if entries and offset >= len(entries):
        return [f"There are only {len(entries)}."]
    budget = ResultBudget.for_call()
    budget.reserve(point_to_rest(len(entries)) * 2)
    page = take_fitting(number_items(entries)[offset:], budget)
    reached = offset + len(page)
    return [item.text for item in page] + ([point_to_rest(reached)] if reached < len(entries) else [])


def _build_result(edits: list[EditData], lines: list[str], missing: Sequence[MissingPart] = ()) -> Result[EditsData]:
    status: Literal["partial", "complete"] = "partial" if missing else "complete"
    data = EditsData(status=status, edits=edits, missing=[part.as_data() for part in missing])
    return Result(data, "\n".join([*lines, *(f"Missing ({part.part}): {part.reason}" for part in missing)]))
