"""A transcript as plain text, and as JSON with the time of each word."""

import json
from collections.abc import Sequence
from dataclasses import replace

from seehear.export.words import SpokenText
from seehear.speech.edits.names import is_label
from seehear.speech.edits.phrases import locate_words
from seehear.speech.transcript import Line, merge_turns
from seehear.text.quoting import one_line
from seehear.timecode import Span, clock


def shows_speakers(lines: Sequence[Line], labels: bool | None) -> bool:
    """Return whether a text for reading says who speaks: as asked, or else unless one unnamed person does."""
    speakers = {line.speaker for line in lines}
    return len(speakers) > 1 or not all(map(is_label, speakers)) if labels is None else labels


def format_text(lines: Sequence[Line], labels: bool | None) -> str:
    """Write a paragraph for each turn, after its time."""
    named = shows_speakers(lines, labels)
    return "\n".join(
        one_line(f"[{clock(turn.start)}] {f'{turn.speaker}: ' if named else ''}{turn.text}") + "\n"
        for turn in merge_turns(lines)
    )


def format_json(spoken: SpokenText, title: str, span: Span) -> str:
    """Write turns in the shape that `video_read` gives them. Each subtitle is a turn with no speaker."""
    lines = [replace(line, words=tuple(word for _, _, word in locate_words(line))) for line in spoken.lines]
    document = {
        "title": title,
        "start": round(span.start, 3),
        "end": round(span.end, 3),
        "language": spoken.language or None,
        "estimated_times": not spoken.has_word_times,
        "turns": [
            {
                **_round_times(turn.start, turn.end),
                "speaker": turn.speaker if spoken.transcript else None,
                "text": turn.text,
                "words": [
                    {**_round_times(word.start, word.end), "text": word.text, "confidence": word.confidence}
                    for word in turn.words
                ],
            }
            for turn in (merge_turns(lines) if spoken.transcript else merge_turns(lines, max_seconds=-1))
        ],
    }
    return json.dumps(document, ensure_ascii=False, indent=1) + "\n"


def _round_times(start: float, end: float) -> dict[str, float]:
    return {"start": round(start, 3), "end": round(end, 3)}
