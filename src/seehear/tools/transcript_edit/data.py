"""The arguments and the `.data` of `transcript_edit`."""

from typing import TYPE_CHECKING, Literal, NotRequired

from pydantic import ConfigDict, with_config
from typing_extensions import TypedDict

from seehear.result import MissingPartData, ResultData
from seehear.timecode import Time

if TYPE_CHECKING:
    from seehear.speech.edits.editor import TranscriptEditor
    from seehear.speech.edits.planning import PlannedCorrection


class EditData(TypedDict):
    id: int
    kind: Literal["name", "correction", "assignment", "outline", "translation"]
    old: str
    new: str
    at: float | None
    """The time of a correction that is for one place, or the start of an assignment's range."""
    count: int
    """How many lines it names or assigns, or places it changes, in today's words. 1 for the outline in effect."""


class EditsData(ResultData):
    """All edits of a medium, oldest first."""

    edits: list[EditData]
    missing: list[MissingPartData]


@with_config(ConfigDict(extra="forbid", coerce_numbers_to_str=True))
class Change(TypedDict):
    old: str
    new: str
    at: NotRequired[Time | None]


@with_config(ConfigDict(extra="forbid", coerce_numbers_to_str=True))
class WrittenChapter(TypedDict):
    start: Time
    title: str
    summary: NotRequired[str | None]


class PlaceData(TypedDict):
    """When corrected words are said, and the line that holds them before and after."""

    start: float
    end: float
    before: str
    after: str


class ChangeData(TypedDict):
    id: int | None
    """Of its edit. None in a dry run."""
    old: str
    new: str
    at: float | None
    count: int
    places: list[PlaceData]
    """In the transcript or, if that lacks the words, in the first subtitles that have them."""
    in_other_tracks: int


class CorrectionsData(EditsData):
    changes: list[ChangeData]


class CueData(TypedDict):
    number: int
    start: float
    end: float
    speaker: str | None
    text: str


class CuesData(ResultData):
    """A page of a medium's `total` cues, in order of time."""

    cues: list[CueData]
    total: int
    next_offset: int | None
    missing: list[MissingPartData]


class TranslationData(ResultData):
    """The batch's edit, and what is still to do of the `total` cues."""

    id: int
    language: str
    total: int
    missing_numbers: list[int]
    outdated_numbers: list[int]
    """Their words changed after they were listed for this translation."""
    orphaned_numbers: list[int]
    """Translated, but they have no words any more."""


class VoiceData(TypedDict):
    name: str
    seconds: float
    samples: int


class VoicesData(ResultData):
    """All remembered voices, by name."""

    voices: list[VoiceData]


def list_edits(editor: "TranscriptEditor") -> list[EditData]:
    from seehear.speech.edits.records import kind_of

    return [
        EditData(
            id=status.id,
            kind=kind_of(status.edit),
            old=status.edit.old,
            new=status.edit.new,
            at=getattr(status.edit, "at", None),
            count=status.count,
        )
        for status in editor.list_edits()
    ]


def convert_plan(plan: "PlannedCorrection", edit_id: int | None) -> ChangeData:
    correction = plan.correction
    return ChangeData(
        id=edit_id,
        old=correction.old,
        new=correction.new,
        at=correction.at,
        count=len(plan.places),
        places=[
            PlaceData(start=place.span.start, end=place.span.end, before=place.before, after=place.after)
            for place in plan.places
        ],
        in_other_tracks=plan.in_other_tracks,
    )
