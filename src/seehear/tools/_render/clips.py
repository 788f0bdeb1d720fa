"""A search's clips as text, data and pictures, the same for a site and for the library."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NotRequired, TypedDict

from seehear.context import current_settings
from seehear.errors import ErrorCode, UsageError
from seehear.media.suffixes import is_subtitle_file
from seehear.operations import ResultBudget, call_text
from seehear.operations.paging import PageItem, take_fitting
from seehear.result import MissingPartData, Picture, ResultData
from seehear.text.quoting import CLOSE, OPEN, format_count, one_line, shorten
from seehear.timecode import Span, precise_clock

if TYPE_CHECKING:
    from seehear.search.retrieval.clips import Clip, Findings

MAX_QUERY_CHARACTERS = 1000
_MAX_TITLE_CHARACTERS = 120
_MAX_MATCH_CHARACTERS = 300
_LEAST_WORDS_CHARACTERS = 80
# Enough to check a hit by, at about 200 tokens.
_FRAME_PIXELS = 512 * 288
_KIND_MARKS = {"screen": "on screen", "visual": "picture"}


class MatchData(TypedDict):
    """A clip's best sentence. For a picture, the time of its frame, with no text."""

    start: float
    end: float
    text: str
    speaker: NotRequired[str]


class ClipData(TypedDict):
    source: str
    title: str
    start: float
    end: float
    text: str
    url: str
    score: float
    good: bool
    kind: str
    track: int
    match: MatchData
    key: str
    gone: bool
    frame: NotRequired[str]


class ClipsData(ResultData):
    """The keys that both searches have."""

    clips: list[ClipData]
    good_match: bool
    ranking: Literal["words", "words and meaning"]
    missing: list[MissingPartData]


def check_query(query: str, *, may_be_empty: bool = False) -> str:
    """Return a query on one line, or raise where it is empty or too long."""
    query = one_line(query).strip()
    if not (query or may_be_empty):
        raise UsageError(ErrorCode.BAD_ARGUMENT, "query is empty. Give a question or some words to look for.")
    if len(query) > MAX_QUERY_CHARACTERS:
        raise UsageError(
            ErrorCode.BAD_ARGUMENT, f"query is over {MAX_QUERY_CHARACTERS} characters. Ask one thing at a time."
        )
    return query


def make_clips_data(findings: "Findings", missing: list[MissingPartData], *, has_failures: bool = False) -> ClipsData:
    return {
        "status": "partial" if missing or has_failures else "complete",
        "clips": [_make_clip_data(clip) for clip in findings.clips],
        "good_match": findings.has_good_match,
        "ranking": "words" if findings.words_only else "words and meaning",
        "missing": missing,
    }


def render_clips(findings: "Findings", scope: str, notes: list[str]) -> tuple[str, list[Picture]]:
    """Return the verdict, the clips and the `notes`, with the frames of picture hits. `scope` was what was searched."""
    clips = findings.clips
    if findings.has_good_match:
        verdict = f"{format_count(len(clips), 'clip')} from {scope}, best first."
    else:
        verdict = f"No good match in {scope}." + (" These come closest, and may not answer it." if clips else "")
    if findings.words_only:
        notes = [f"Ranked by words alone, so paraphrases and other languages are missed. {findings.words_only}", *notes]
    budget = ResultBudget.for_call()
    budget.reserve(f"{verdict}\n{OPEN}\n{CLOSE}\n{_tell_left_out(len(clips))}")
    # The notes may take half, so that there is always room for clips.
    notes_budget = _share(budget, 2 if clips else 1)
    notes = [budget.reserve(note) for note in (*notes, *_suggest_next(findings)) if notes_budget.try_add(note)]
    shown = take_fitting(_make_items(clips, _share(budget, max(len(clips), 1))), budget)
    lines = [verdict, *([OPEN, *(item.text for item in shown), CLOSE] if shown else [])]
    lines += [_tell_left_out(len(clips) - len(shown))] if len(shown) < len(clips) else []
    return "\n".join([*lines, *notes]), [picture for item in shown for picture in item.pictures]


def _make_clip_data(clip: "Clip") -> ClipData:
    match: MatchData = {"start": round(clip.match.start, 3), "end": round(clip.match.end, 3), "text": clip.match.text}
    if clip.match.speaker:
        match["speaker"] = clip.match.speaker
    data: ClipData = {
        "source": clip.medium.location,
        "title": clip.medium.title,
        "start": round(clip.start, 3),
        "end": round(clip.end, 3),
        "text": clip.text,
        "url": clip.url,
        "score": round(clip.score, 3),
        "good": clip.is_good,
        "kind": clip.kind,
        "track": clip.match.track,
        "match": match,
        "key": clip.medium.key,
        "gone": clip.medium.gone,
    }
    if clip.frame:
        data["frame"] = str(clip.frame)
    return data


def _share(budget: ResultBudget, parts: int) -> ResultBudget:
    return ResultBudget(budget.tokens / parts, budget.chars / parts)


def _tell_left_out(count: int) -> str:
    return f"{count} more clips did not fit. Raise the settings max_result_tokens and max_text_chars to see them."


def _suggest_next(findings: "Findings") -> list[str]:
    best = findings.clips[0] if findings.has_good_match else None
    if best is None or best.medium.gone or is_subtitle_file(Path(best.medium.location)):
        return []
    if best.kind == "visual":
        closer = call_text("video_frames", path=best.medium.location, at=[best.match.start], ocr=True)
        return [f"To see the first at full size, and read its text: {closer}"]
    around = {} if best.medium.is_still else {"start": int(best.start), "end": int(best.end) + 1}
    return [f"To see the first: {call_text('video_read', path=best.medium.location, **around)}"]


def _make_items(clips: Sequence["Clip"], share: ResultBudget) -> list[PageItem]:
    """Make an item of each clip. Its words are cut to an equal `share`, but never too short to read."""
    items = []
    for number, clip in enumerate(clips, 1):
        lines = [_make_heading(number, clip), one_line(clip.url), *_describe_match(clip)]
        if (words := one_line(clip.text)) and words != one_line(clip.match.text):
            room = _share(share, 1)
            room.reserve("\n".join([*lines, "…"]))
            lines.append(shorten(words, max(len(room.prefix(words)), _LEAST_WORDS_CHARACTERS)))
        items.append(PageItem("\n".join(lines), number, _load_frame(clip)))
    return items


def _make_heading(number: int, clip: "Clip") -> str:
    marks = {
        _KIND_MARKS.get(clip.kind, clip.kind): not clip.by_name,
        "by its name": clip.by_name,
        "weak match": not clip.is_good,
        "file is gone": clip.medium.gone,
    }
    title = one_line(clip.medium.title)[:_MAX_TITLE_CHARACTERS]
    times = "" if clip.medium.is_still else f", {Span(clip.start, clip.end)}"
    return f"{number}. {title}{times}" + "".join(f" ({mark})" for mark, applies in marks.items() if applies)


def _describe_match(clip: "Clip") -> list[str]:
    match = clip.match
    if clip.kind == "visual":
        return [f"Frame at {precise_clock(match.start, 2)}: {clip.frame}"] if clip.frame else []
    speaker = f" {one_line(match.speaker)}" if match.speaker else ""
    times = "" if clip.medium.is_still else f" {precise_clock(match.start, 2)}-{precise_clock(match.end, 2)}"
    return [f"Match{times}{speaker}: {shorten(one_line(match.text), _MAX_MATCH_CHARACTERS)}"]


def _load_frame(clip: "Clip") -> list[Picture]:
    if not (clip.frame and current_settings().images):
        return []
    from seehear.media.pictures import picture_from_file

    return [picture_from_file(clip.frame, max_pixels=_FRAME_PIXELS)]
