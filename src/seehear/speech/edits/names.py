"""Finding which of a transcript's labels the user's names belong to."""

import re
from collections.abc import Collection, Iterable, Sequence

from seehear.speech.edits.records import Naming
from seehear.speech.transcript import Transcript
from seehear.timecode import Span, merge_spans

# A wrong name is worse than none. A label takes a name if it holds most of what that person said, which fails when a
# new transcription splits them, and little of what others said, which fails when it merges two people.
_MIN_SHARE_HELD = 2 / 3
_MIN_PURITY = 0.85
_MIN_PURITY_UNDIARIZED = 0.99


def is_label(speaker: str) -> bool:
    """Return whether a speaker is still called S1, S2 or the like."""
    return re.fullmatch(r"S\d+", speaker) is not None


def anchor_name(
    transcript: Transcript, labels: Collection[str], old: str, new: str, also_theirs: Sequence[Span] = ()
) -> Naming:
    """Tie a name to the times at which `labels` speak. A label that holds `also_theirs` too will still fit it."""
    spans = _spans_by_label(transcript)
    labels = [label for label in labels if label in spans]
    own = _merge([also_theirs, *(spans[label] for label in labels)])
    others = _merge(spans[label] for label in spans if label not in labels)
    return Naming(old, new, tuple(tuple(spans[label]) for label in labels), _subtract(others, own), transcript.tracks)


def match_names(transcript: Transcript, namings: Sequence[Naming]) -> dict[str, Naming]:
    """Return the newest naming that fits each label, for the labels that one fits."""
    if not namings:
        return {}
    spans = _spans_by_label(transcript)
    speech = _merge(spans.values())
    min_purity = _MIN_PURITY if transcript.diarized else _MIN_PURITY_UNDIARIZED
    matched = {}
    for naming in namings:
        if naming.tracks and transcript.tracks and not set(naming.tracks) & set(transcript.tracks):
            continue
        # One person may have been given the same name under two labels that are now one.
        namesakes = _merge(named for other in namings if other.new == naming.new for named in other.spans)
        strangers = _subtract(naming.other_spans, namesakes)
        for label, spoken in spans.items():
            own = _overlap(spoken, namesakes)
            is_pure = own > 0 and own >= min_purity * (own + _overlap(spoken, strangers))
            if is_pure and any(_holds_most(spoken, named, speech) for named in naming.spans):
                matched[label] = naming
    return matched


def _holds_most(spoken: Sequence[Span], named: Sequence[Span], speech: Sequence[Span]) -> bool:
    held = _overlap(spoken, named)
    return held > 0 and held >= _MIN_SHARE_HELD * _overlap(speech, named)


def _spans_by_label(transcript: Transcript) -> dict[str, list[Span]]:
    spans: dict[str, list[Span]] = {}
    for line in transcript.lines:
        spans.setdefault(line.speaker, []).append(Span(line.start, max(line.end, line.start + 0.01)))
    return {label: merge_spans(own) for label, own in spans.items()}


def _merge(groups: Iterable[Sequence[Span]]) -> list[Span]:
    return merge_spans([span for group in groups for span in group])


def _intersect(first: Sequence[Span], second: Sequence[Span]) -> list[Span]:
    """Return the time that two ordered lists of separate spans share."""
    shared = []
    i = j = 0
    while i < len(first) and j < len(second):
        start = max(first[i].start, second[j].start)
        end = min(first[i].end, second[j].end)
        if start < end:
            shared.append(Span(start, end))
        if first[i].end < second[j].end:
            i += 1
        else:
            j += 1
    return shared


def _overlap(first: Sequence[Span], second: Sequence[Span]) -> float:
    return sum(span.seconds for span in _intersect(first, second))


def _subtract(spans: Sequence[Span], holes: Sequence[Span]) -> tuple[Span, ...]:
    return tuple(_intersect(spans, Span(0.0, float("inf")).without(holes)))
