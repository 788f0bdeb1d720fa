"""The `.data` of each action of `session_replay`."""

from typing import Literal, NotRequired, TypedDict

from seehear.result import MissingPartData, ResultData


class SessionData(TypedDict):
    id: str
    title: str
    host: str
    cwd: str | None
    created_at: str | None
    updated_at: str | None
    messages: int
    items: int
    notes: str
    parent: str | None
    path: str
    deletable: bool
    problem: NotRequired[str]


class SessionListData(ResultData):
    sessions: list[SessionData]
    total: int
    next_offset: int | None


class TextMatchData(TypedDict):
    field: str
    start: int
    end: int
    text: str


class FieldData(TypedDict):
    name: str
    value: str
    in_diff: bool


class DiffLineData(TypedDict):
    sign: str
    text: str


class DiffData(TypedDict):
    path: str
    lines: list[DiffLineData]


class ItemData(TypedDict, total=False):
    """An item as a pack holds it, with its index and its ties to other items."""

    index: int
    kind: str
    turn: int
    step: int
    time: int
    text: str
    reasoning: str
    error: str
    id: str
    source: str
    images: list[dict[str, str]]
    withdrawn: bool
    name: str
    callId: str
    argsText: str
    ok: bool
    call_index: int
    result_index: int
    fields: list[FieldData]
    diffs: list[DiffData]
    result: "ItemData"
    matches: list[TextMatchData]


class LogNoteData(TypedDict):
    code: Literal["withdrawn", "unknown_records"]
    count: int
    text: str


class TimelineData(ResultData):
    session: SessionData
    items: list[ItemData]
    total: int
    remaining: int
    next_offset: int | None
    match_indexes: list[int]
    notes: list[LogNoteData]
    missing: list[MissingPartData]


class ConversationHitData(TypedDict):
    index: int
    kind: str
    name: str
    time: int
    withdrawn: bool
    snippet: str
    matches: list[TextMatchData]


class ConversationHitsData(TypedDict):
    session: SessionData
    count: int
    hits: list[ConversationHitData]


class ConversationSearchData(ResultData):
    results: list[ConversationHitsData]
    damaged: list[SessionData]
    searched: int
    total: int
    next_offset: int | None
    missing: list[MissingPartData]


class ConversationExportData(ResultData):
    path: str
    format: str
    items: int
    images: int
    images_left_out: int
    redactions: int
    secrets: int
    home_paths: int
    notes: list[LogNoteData]
    missing: list[MissingPartData]


class PackImportData(ResultData):
    id: str
    path: str
    session: SessionData
    already: bool
    notes: list[LogNoteData]
