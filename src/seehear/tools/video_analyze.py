"""`video_analyze`: a question for the vision model in the settings."""

import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypedDict, cast

from seehear.context import current_call
from seehear.errors import ErrorCode, SeehearError, UsageError
from seehear.locations import Location
from seehear.operations import SHARES, ResultBudget, call_text, tool
from seehear.operations.paging import Positions, Section, cursor_text, fill_page, parse_cursor, split_text
from seehear.result import MissingPart, MissingPartData, Result, ResultData
from seehear.text.quoting import one_line, wrap_untrusted
from seehear.timecode import Time, parse_span, precise_clock

if TYPE_CHECKING:
    from seehear.analysis.record import VideoAnalysis
    from seehear.store.cache import CacheEntry


class SentFrameData(TypedDict):
    time: float


class PartNoteData(TypedDict):
    start: float
    end: float
    text: str


class UploadData(TypedDict):
    to: str
    local: bool
    model: str
    requests: int
    frames: int
    sheet: bool
    speech: bool
    video_bytes: int


class AnalysisData(ResultData):
    answer: str
    route: Literal["frames", "video"]
    source: str
    start: float
    end: float
    frames: list[SentFrameData]
    notes: list[PartNoteData]
    sent: UploadData
    fallbacks: list[str]
    missing: list[MissingPartData]


@dataclass(frozen=True)
class _KeptAnswer:
    """An answer, or the notes so far, that goes on over several pages, with the `.data` of the first."""

    words: str
    data: Mapping[str, Any]


@tool(command="analyze VIDEO_URL QUESTION", effects=SHARES)
def video_analyze(
    video_url: Location, question: str, start: Time | None = None, end: Time | None = None, cursor: str = ""
) -> Result[AnalysisData]:
    """Ask the user's vision model, if you see no images and ocr is not enough. Slow:
    prefer a short range.

    The model is the one in the settings `vision_base_url` and `vision_model`. An endpoint on this machine is sent
    frames and what is said. Any other needs `allow_uploads`, and is sent the video.

    Args:
        video_url: Path, URL or capture manifest.
        question: What to find out.
        start: 90 or 1:30.
        end: End.
        cursor: From the last page.
    """
    from seehear.analysis.footage import open_footage
    from seehear.analysis.routes import analyze
    from seehear.endpoints.vision import vision_endpoint

    if not question.strip():
        raise UsageError(
            ErrorCode.BAD_ARGUMENT, 'question is empty. Ask something such as "What happens in this video?"'
        )
    # Before a download that would be for nothing.
    vision_endpoint()
    footage = open_footage(video_url)

    def write_call(cursor: str) -> str:
        return call_text(
            "video_analyze", video_url=footage.location, question=question, start=start, end=end, cursor=cursor
        )

    if positions := parse_cursor(cursor):
        return _continue_answer(footage.key, positions, write_call)

    def build_result(analysis: "VideoAnalysis") -> Result[AnalysisData]:
        budget = ResultBudget.for_call()
        lines = [budget.reserve(line) for line in _summarise_upload(analysis, footage.duration > 0)]
        data = _build_data(analysis, footage.location)
        notes = "\n\n".join(f"[{note.span}]\n{note.text}" for note in analysis.notes)
        if words := analysis.answer or notes:
            title = f"{one_line(analysis.model)} answers:" if analysis.answer else "No answer yet. Notes so far:"
            lines = [
                budget.reserve(title),
                *_fill_answer_page(_KeptAnswer(words, data), 0, budget, footage.key, write_call),
                *lines,
            ]
        return Result(data, "\n".join(lines))

    span = parse_span(start, end, footage.duration)
    return build_result(
        analyze(footage, question, span, lambda so_far: current_call().publish(lambda: build_result(so_far)))
    )


def _build_data(analysis: "VideoAnalysis", location: str) -> AnalysisData:
    return {
        "status": "complete" if analysis.answer and not analysis.missing else "partial",
        "answer": analysis.answer,
        "route": analysis.route,
        "source": location,
        "start": analysis.span.start,
        "end": round(analysis.span.end, 3),
        "frames": [{"time": time} for time in sorted(analysis.frame_times)],
        "notes": [{"start": note.span.start, "end": note.span.end, "text": note.text} for note in analysis.notes],
        "sent": {
            "to": analysis.address,
            "local": analysis.is_local,
            "model": analysis.model,
            "requests": analysis.requests,
            "frames": len(analysis.frame_times),
            "sheet": analysis.used_sheet,
            "speech": analysis.sent_speech,
            "video_bytes": analysis.video_bytes,
        },
        "fallbacks": analysis.fallbacks,
        "missing": [MissingPart(part, reason).as_data() for part, reason in analysis.missing.items()],
    }


def _summarise_upload(analysis: "VideoAnalysis", has_range: bool) -> list[str]:
    """Say what was sent where, and what the answer therefore cannot know."""
    where = f"{analysis.address}, {'on' if analysis.is_local else 'off'} this machine"
    span = analysis.span
    count = len(analysis.frame_times)
    sent = [f"the video ({analysis.video_bytes / 1e6:.2f} MB)"] if analysis.video_bytes else []
    if count:
        sent.append(f"{count} frame{'s' * (count > 1)}" + " on contact sheets" * analysis.used_sheet)
    sent += ["the text of what is said"] * analysis.sent_speech
    stretch = (
        f" from {precise_clock(span.start, 1)}-{precise_clock(span.end, 1)}"
        if has_range and span.seconds > 0.01
        else ""
    )
    lines = [f"Sent {' and '.join(sent)}{stretch} to {where}." if sent else f"Asking {where}."]
    if analysis.answer and count > 1 and (gap := span.seconds / count) >= 2:
        chosen = ", at the moments that best match the question" if analysis.matching_times else ""
        lines.append(f"That is a frame every {gap:.0f} s{chosen}. For something briefer, ask again with start and end.")
    return [*lines, *analysis.fallbacks, *(f"Missing {part}: {reason}" for part, reason in analysis.missing.items())]


def _fill_answer_page(
    answer: _KeptAnswer, position: int, budget: ResultBudget, media_key: str, write_call: Callable[[str], str]
) -> list[str]:
    """Return as much as fits from `position` on. The rest is kept, since the model would not say the same again."""
    if budget.fits(whole := wrap_untrusted(answer.words[position:])):
        return [whole]
    # The section's key names the answer, so that a cursor finds it again.
    key = f"a{zlib.crc32(answer.words.encode())}"
    _find_kept_answer(media_key, key).save(answer)

    def write_footer(reached: int) -> str:
        return f"{len(answer.words) - reached} more characters: {write_call(cursor_text({key: reached}))}"

    budget.reserve(write_footer(len(answer.words)) + str(len(answer.words)))
    section = Section(key, "words", split_text(answer.words), foreign=True, separator="")
    page = fill_page([section], {key: position}, budget)
    return [page.text, write_footer(page.positions[key])] if page.left else [page.text]


def _continue_answer(media_key: str, positions: Positions, write_call: Callable[[str], str]) -> Result[AnalysisData]:
    key, position = next(iter(positions.items()))
    if (answer := _find_kept_answer(media_key, key).load()) is None:
        raise SeehearError(ErrorCode.BAD_CURSOR, "No answer is kept for that cursor. Ask again without it.")
    lines = _fill_answer_page(answer, position, ResultBudget.for_call(), media_key, write_call)
    data = cast(AnalysisData, {**answer.data, "answer": answer.words[position:]})
    return Result(data, "\n".join(lines))


def _find_kept_answer(media_key: str, key: str) -> "CacheEntry[_KeptAnswer]":
    from seehear.store.cache import CacheEntry

    return CacheEntry(media_key, _KeptAnswer, "vision answer", key)
