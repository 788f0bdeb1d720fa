"""Cutting speech into cues: two short lines at most, for a few seconds, and one speaker in each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from seehear.export.subtitles.breaks import (
    MAX_SECONDS,
    CueWord,
    Words,
    fits_line,
    halve_words,
    is_sentence_break,
    join_cue_words,
    split_line,
    split_long_word,
    wrap_words,
)
from seehear.media.subtitles import Cue
from seehear.speech.edits.names import is_label
from seehear.speech.transcript import CROSSTALK, Line
from seehear.text.writing import has_cjk

# A cue that stays up through a longer pause gives the next words away.
_MAX_PAUSE_SECONDS = 1.2
_READABLE_SECONDS = 1.0
_LINGER_SECONDS = 0.3
_MIN_SECONDS = 0.2
# A shorter overlap of two speakers is the error of their times.
_CROSSTALK_SECONDS = 0.5
_SAME_TIME_SECONDS = 0.05


@dataclass(frozen=True)
class _DraftCue:
    start: float
    end: float
    lines: Sequence[str]
    speaker: str = ""


def cues_from_speech(lines: Sequence[Line], end: float, *, labels: bool | None = None) -> list[Cue]:
    """Cut a transcript's lines into cues that stop by `end`.

    With `labels`, a cue says who speaks whenever that changes. None gives names, but not labels such as S1.
    """
    runs = groupby((line for line in lines if line.text != CROSSTALK), lambda line: line.speaker)
    groups = [
        (speaker, group)
        for speaker, run in runs
        for sentence in _join_brief(_split_sentences([word for line in run for word in split_line(line)]))
        for group in _split_to_fit(sentence)
    ]
    groups.sort(key=lambda entry: entry[1][0].start)
    has_names = not all(is_label(speaker) for speaker, _ in groups)
    drafts = []
    last_speaker = None
    for speaker, words in groups:
        if speaker != last_speaker and (labels or (labels is None and has_names)):
            words = [*_make_label(speaker, words[0], as_dash=labels is None and is_label(speaker)), *words]
        drafts += [_draft_cue(group, speaker) for group in _split_to_fit(words)]
        last_speaker = speaker
    return _settle_times(drafts, end, linger=True)


def cues_from_subtitles(lines: Sequence[Line], end: float) -> list[Cue]:
    """Bring subtitles within the rules. A cue that keeps them stays as its author wrote it."""
    drafts: list[_DraftCue] = []
    for line in _stack_simultaneous(lines):
        rows = line.text.split("\n")
        scripts = ["\n".join(same) for _, same in groupby(rows, has_cjk)]
        if len(rows) <= 2 and all(map(fits_line, rows)) and line.end - line.start <= MAX_SECONDS:
            drafts.append(_DraftCue(line.start, line.end, rows))
        elif len(scripts) == 2:
            first, second = (split_line(Line(line.start, line.end, text)) for text in scripts)
            drafts += _split_bilingual(first, second, line.start, line.end)
        elif words := split_line(line):
            drafts += map(_draft_cue, _split_to_fit(words))
    return _settle_times(drafts, end, linger=False)


def _split_sentences(words: Words) -> Iterator[Words]:
    start = 0
    for place, (word, following) in enumerate(pairwise(words), 1):
        if is_sentence_break(word, following) or following.start - word.end > _MAX_PAUSE_SECONDS:
            yield words[start:place]
            start = place
    if words:
        yield words[start:]


def _join_brief(sentences: Iterator[Words]) -> list[Words]:
    """Let a sentence that would only flash by share its neighbour's cue."""
    joined: list[Words] = []
    for sentence in sentences:
        last = joined[-1] if joined else None
        is_close = last and sentence[0].start - last[-1].end < _LINGER_SECONDS * 2
        if last and is_close and min(map(_seconds, (last, sentence))) < _READABLE_SECONDS and _fits([*last, *sentence]):
            joined[-1] = [*last, *sentence]
        else:
            joined.append(sentence)
    return joined


def _split_to_fit(words: Words) -> list[Words]:
    fitting = []
    waiting = [words]
    while waiting:
        group = waiting.pop()
        if len(group) == 1 or _fits(group):
            fitting.append(group)
        else:
            waiting += reversed(halve_words(group))
    return fitting


def _split_bilingual(first: Words, second: Words, start: float, end: float) -> list[_DraftCue]:
    """Split a cue in two languages so that each part has a line of both."""
    rows = [join_cue_words(words) for words in (first, second) if words]
    longer = max(first, second, key=len)
    if len(longer) == 1 or (all(map(fits_line, rows)) and end - start <= MAX_SECONDS):
        return [_DraftCue(start, end, rows)]
    halves = [halve_words(words) if len(words) > 1 else (words, words) for words in (first, second)]
    middle = start + (end - start) * len(halve_words(longer)[0]) / len(longer)
    early, late = zip(*halves, strict=True)
    return _split_bilingual(early[0], early[1], start, middle) + _split_bilingual(late[0], late[1], middle, end)


def _stack_simultaneous(lines: Sequence[Line]) -> list[Line]:
    """Join cues with the same times, as ASS files have one for each language."""
    stacked: list[Line] = []
    for line in lines:
        last = stacked[-1] if stacked else None
        if last and max(abs(line.start - last.start), abs(line.end - last.end)) <= _SAME_TIME_SECONDS:
            stacked[-1] = Line(last.start, last.end, f"{last.text}\n{line.text}")
        else:
            stacked.append(line)
    return stacked


def _make_label(speaker: str, first: CueWord, *, as_dash: bool) -> list[CueWord]:
    """Make the words that introduce a speaker. A dash keeps an unnamed one from being read as the last one named."""
    text, gap = ("-", " ") if as_dash else (f"{speaker}：", "") if has_cjk(first.text) else (f"{speaker}:", " ")
    return split_long_word(CueWord(first.start, first.start, text, gap, is_label=True))


def _seconds(words: Words) -> float:
    return words[-1].end - words[0].start


def _fits(words: Words) -> bool:
    return _seconds(words) <= MAX_SECONDS and wrap_words(words) is not None


def _draft_cue(words: Words, speaker: str = "") -> _DraftCue:
    return _DraftCue(words[0].start, words[-1].end, wrap_words(words) or [join_cue_words(words)], speaker)


def _settle_times(drafts: list[_DraftCue], end: float, *, linger: bool) -> list[Cue]:
    """Order the cues and keep them apart, unless two people speak at once. With `linger`, give time to read them."""
    settled: list[_DraftCue] = []
    showing: list[int] = []
    for draft in sorted(drafts, key=lambda draft: draft.start):
        showing = [index for index in showing if settled[index].end > draft.start]
        yielding = [index for index in showing if not _is_crosstalk(settled[index], draft)]
        start = max([draft.start, *(settled[index].start + _MIN_SECONDS for index in yielding)])
        for index in yielding:
            settled[index] = replace(settled[index], end=min(settled[index].end, start))
        showing.append(len(settled))
        settled.append(replace(draft, start=start, end=max(draft.end, start + _MIN_SECONDS)))
    cues = []
    for draft, next_start in zip(settled, [*(draft.start for draft in settled[1:]), end], strict=False):
        wanted = max(draft.end + _LINGER_SECONDS, draft.start + _READABLE_SECONDS) if linger else draft.end
        stop = max(draft.end, min(wanted, next_start))
        start = round(draft.start, 3)
        stop = min(stop, start + MAX_SECONDS, end if end > start else stop)
        cues.append(Cue(start, round(stop, 3), "\n".join(draft.lines)))
    return cues


def _is_crosstalk(earlier: _DraftCue, later: _DraftCue) -> bool:
    is_within = later.end <= earlier.end
    return earlier.speaker != later.speaker and (is_within or earlier.end - later.start >= _CROSSTALK_SECONDS)
