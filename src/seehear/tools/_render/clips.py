"""A search's clips as text, data and pictures, the same for a site and for the library."""

from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NotRequired, TypedDict

from seehear.context import current_call, current_settings
from seehear.errors import ErrorCode, UsageError
from seehear.media.suffixes import is_subtitle_file
from seehear.operations import ResultBudget, call_text
from seehear.result import MissingPartData, Picture, ResultData
from seehear.text.quoting import format_count, one_line, shorten
from seehear.text.tips import TIP
from seehear.timecode import Span, precise_clock
from seehear.tools._render.library import Entry, render_entries

if TYPE_CHECKING:
    from seehear.search.library import EvidenceLine
    from seehear.search.retrieval.clips import Clip, Findings

MAX_QUERY_CHARACTERS = 1000
_MAX_MATCH_CHARACTERS = 300
_LEAST_WORDS_CHARACTERS = 80
# Enough to check a hit by, at about 200 tokens.
_FRAME_PIXELS = 512 * 288
_KIND_MARKS = {"screen": "on screen", "visual": "picture"}


class MatchData(TypedDict):
    """A line of a clip, or its best sentence. For a picture, the time of its frame, with no text."""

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
    lines: list[MatchData]
    date: str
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


def render_clips(
    findings: "Findings", verdict: str, notes: list[str], write_rest: Callable[[int], str], *, is_exact: bool = False
) -> tuple[str, list[Picture], int]:
    """Return the text with the `notes`, the frames of picture hits, and how many clips fit."""
    clips = findings.clips
    if findings.words_only:
        notes = [f"Ranked by words alone, so paraphrases and other languages are missed. {findings.words_only}", *notes]
    budget = ResultBudget.for_call()
    # The notes may take half, so that there is always room for clips.
    notes_budget = _share(budget, 2 if clips else 1)
    notes = [budget.reserve(note) for note in (*notes, *_suggest_next(findings)) if notes_budget.try_add(note)]
    share = _share(budget, len(clips) + 1)
    entries = _list_mentions(clips) if is_exact else [_make_entry(*each, share) for each in enumerate(clips, 1)]
    text, shown = render_entries(verdict, entries, write_rest, budget)
    return "\n".join([text, *notes]), [picture for item in shown for picture in item.pictures], len(shown)


def judge_clips(findings: "Findings", scope: str) -> str:
    """Say how much was found in `scope`, and whether it is any good."""
    if findings.has_good_match:
        return f"{format_count(findings.total, 'clip')} from {scope}, best first."
    return f"No good match in {scope}." + (" These come closest, and may not answer it." if findings.clips else "")


def _make_clip_data(clip: "Clip") -> ClipData:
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
        "match": _make_line_data(clip.match),
        "lines": [_make_line_data(line) for line in clip.lines],
        "date": clip.medium.date,
        "key": clip.medium.key,
        "gone": clip.medium.gone,
    }
    if clip.frame:
        data["frame"] = str(clip.frame)
    return data


def _make_line_data(line: "EvidenceLine") -> MatchData:
    data: MatchData = {"start": round(line.start, 3), "end": round(line.end, 3), "text": line.text}
    if line.speaker:
        data["speaker"] = line.speaker
    return data


def _share(budget: ResultBudget, parts: int) -> ResultBudget:
    return ResultBudget(budget.tokens / parts, budget.chars / parts)


def _suggest_next(findings: "Findings") -> list[str]:
    best = findings.clips[0] if findings.has_good_match else None
    if best is None or best.medium.gone or is_subtitle_file(Path(best.medium.location)):
        return []
    if best.kind == "visual":
        closer = call_text("video_frames", path=best.medium.location, at=[best.match.start], ocr=True)
        return [f"{TIP}To see the first at full size, and read its text: {closer}"]
    around = {} if best.medium.is_still else {"start": int(best.start), "end": int(best.end) + 1}
    return [f"{TIP}To see the first: {call_text('video_read', path=best.medium.location, **around)}"]


def _list_mentions(clips: Sequence["Clip"]) -> list[Entry]:
    """Give each mention a line. One in the line before is only marked."""
    entries = []
    for before, clip in zip((None, *clips), clips, strict=False):
        mark = " (on screen)" if clip.kind == "screen" else ""
        time = "" if clip.medium.is_still else f"{precise_clock(clip.start, 1)} "
        line = "(again in that line)" if clip == before else f"{time}{_quote([clip.match])[0]}{mark}"
        entries.append(Entry(clip.medium, lines=[line]))
    return entries


def _make_entry(number: int, clip: "Clip", share: ResultBudget) -> Entry:
    """Describe a clip. Its words are cut to its `share`, but never too short to read."""
    marks = {
        _KIND_MARKS.get(clip.kind, clip.kind): not clip.by_name,
        "by its name": clip.by_name,
        "weak match": not clip.is_good,
    }
    times = "" if clip.medium.is_still else f"| {Span(clip.start, clip.end)} "
    facts = times + " ".join(f"({mark})" for mark, applies in marks.items() if applies)
    # A file's link would repeat its folder.
    is_agent = current_call().caller.is_agent
    lines = [*([one_line(clip.url)] if clip.medium.is_url or not is_agent else []), *_describe_match(clip)]
    if clip.text != clip.match.text and (words := "\n".join(_quote(clip.lines))):
        room = _share(share, 1)
        room.reserve("\n".join([clip.medium.location, facts, *lines, "…"]))
        lines.append(shorten(words, max(len(room.prefix(words)), _LEAST_WORDS_CHARACTERS)))
    return Entry(clip.medium, facts, lines, f"{number}. ", _load_frame(clip))


def _quote(lines: Sequence["EvidenceLine"]) -> list[str]:
    """Return a line of text for each turn, with who spoke where that is known."""
    turns = groupby(lines, lambda line: line.speaker)
    return [one_line((f"{who}: " if who else "") + " ".join(line.words for line in turn)) for who, turn in turns]


def _describe_match(clip: "Clip") -> list[str]:
    match = clip.match
    if clip.kind == "visual":
        return [f"Frame at {precise_clock(match.start, 2)}: {clip.frame}"] if clip.frame else []
    speaker = f" {one_line(match.speaker)}" if match.speaker else ""
    times = "" if clip.medium.is_still else f" {precise_clock(match.start, 2)}-{precise_clock(match.end, 2)}"
    return [f"Match{times}{speaker}: {shorten(one_line(match.words), _MAX_MATCH_CHARACTERS)}"]


def _load_frame(clip: "Clip") -> list[Picture]:
    if not (clip.frame and current_settings().images):
        return []
    from seehear.media.pictures import picture_from_file

    return [picture_from_file(clip.frame, max_pixels=_FRAME_PIXELS)]
