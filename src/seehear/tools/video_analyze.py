"""`video_analyze`: a question for the vision model in the settings."""

import hashlib
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from seehear.context import current_call
from seehear.errors import SeehearError, UsageError
from seehear.files import write_atomically
from seehear.locations import Location
from seehear.operations import READS_FILES_OR_URLS, ResultBudget, call_text, tool
from seehear.result import MissingPart, Result
from seehear.text.quoting import one_line, wrap_untrusted
from seehear.timecode import Time, parse_span, precise_clock

if TYPE_CHECKING:
    from seehear.analysis.record import VideoAnalysis


@tool(command="analyze VIDEO_URL QUESTION", effects=READS_FILES_OR_URLS)
def video_analyze(
    video_url: Location, question: str, start: Time | None = None, end: Time | None = None, cursor: str = ""
) -> Result:
    """Ask the user's vision model about a video or picture. Use it when you cannot see images and the text on screen
    is not enough. It may take minutes; a short range is faster and more exact.

    The model is the one in the settings `vision_base_url` and `vision_model`. An endpoint on this machine is sent
    frames and what is said. Any other needs `allow_uploads`, and is sent the video.

    Args:
        video_url: Path or URL of a video or image, or a capture manifest.
        question: What to find out.
        start: Such as 90 or 1:30.
        end: The end of the range.
        cursor: From the last page of a long answer.
    """
    from seehear.analysis.footage import open_footage
    from seehear.analysis.routes import analyze
    from seehear.endpoints.vision import vision_endpoint

    if not question.strip():
        raise UsageError("bad_argument", 'question is empty. Ask something such as "What happens in this video?"')
    # Before a download that would be for nothing.
    vision_endpoint()
    footage = open_footage(video_url)

    def page(answer: str, offset: int, budget: ResultBudget) -> list[str]:
        def next_call(cursor: str) -> str:
            arguments = {"video_url": footage.location, "question": question, "start": start, "end": end}
            return call_text("video_analyze", **arguments, cursor=cursor)

        return _page(answer, offset, budget, footage.key, next_call)

    if cursor:
        answer, offset = _kept_answer(footage.key, cursor)
        return Result({"answer": answer[offset:]}, "\n".join(page(answer, offset, ResultBudget.for_call())))

    def result(analysis: "VideoAnalysis") -> Result:
        budget = ResultBudget.for_call()
        lines = [budget.reserve(line) for line in _upload_summary(analysis, footage.duration > 0)]
        notes = "\n\n".join(f"[{note.span}]\n{note.text}" for note in analysis.notes)
        if words := analysis.answer or notes:
            title = f"{one_line(analysis.model)} answers:" if analysis.answer else "No answer yet. Notes so far:"
            lines = [budget.reserve(title), *page(words, 0, budget), *lines]
        return Result(_data(analysis, footage.location), "\n".join(lines))

    span = parse_span(start, end, footage.duration)
    return result(analyze(footage, question, span, lambda so_far: current_call().publish(lambda: result(so_far))))


def _data(analysis: "VideoAnalysis", location: str) -> dict[str, Any]:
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


def _upload_summary(analysis: "VideoAnalysis", has_range: bool) -> list[str]:
    """What was sent where, and what the answer therefore cannot know."""
    where = f"{analysis.address}, {'on' if analysis.is_local else 'off'} this machine"
    span, count = analysis.span, len(analysis.frame_times)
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
        lines.append(f"That is a frame every {gap:.0f} s. For something briefer, ask again with start and end.")
    return [*lines, *analysis.fallbacks, *(f"Missing {part}: {reason}" for part, reason in analysis.missing.items())]


def _page(answer: str, offset: int, budget: ResultBudget, key: str, next_call: Callable[[str], str]) -> list[str]:
    """As much as fits. The rest is kept, since the model would not say the same again."""
    if budget.fits(whole := wrap_untrusted(answer[offset:])):
        return [whole]
    name = hashlib.sha256(encoded := answer.encode()).hexdigest()[:12]
    write_atomically(_answer_path(key, name), encoded)
    budget.reserve(f"{wrap_untrusted('')}\n{len(answer)} more characters: {next_call(f'{name}:{len(answer)}')}")
    shown = budget.prefix(answer[offset:]) or answer[offset : offset + 100]
    # A word or a number that is cut in two reads as two others.
    shown = re.sub(r"(?<=\s)\S{1,40}\Z", "", shown)
    offset += len(shown)
    return [wrap_untrusted(shown), f"{len(answer) - offset} more characters: {next_call(f'{name}:{offset}')}"]


def _kept_answer(key: str, cursor: str) -> tuple[str, int]:
    found = re.fullmatch(r"([0-9a-f]{12}):([0-9]{1,9})", cursor.strip())
    if not found or not _answer_path(key, found[1]).is_file():
        raise SeehearError("bad_cursor", "No answer is kept for that cursor. Ask again without it.")
    return _answer_path(key, found[1]).read_bytes().decode(errors="replace"), int(found[2])


def _answer_path(key: str, name: str) -> Path:
    from seehear.store.cache_folders import media_folder

    return media_folder(key) / "answers-v1" / f"{name}.txt"
