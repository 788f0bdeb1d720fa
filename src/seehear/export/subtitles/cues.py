"""Cutting speech into cues: two short lines at most, for a few seconds, and one speaker in each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from seehear.export.subtitles.breaks import (
    MAX_SECONDS,
    CueWord,
    Words,
    fits_two_lines,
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
class DraftCue:
    """A cue that still knows its words, and its speaker if they were heard."""

    start: float
    end: float
    lines: Sequence[str]
    words: Words
    speaker: str = ""

    @property
    def text(self) -> str:
        return "\n".join(self.lines)


def cues_from_speech(lines: Sequence[Line], end: float, *, labels: bool | None = None) -> list[Cue]:
    """Cut a transcript's lines into cues that stop by `end`.

    With `labels`, a cue says who speaks whenever that changes. None gives names, but not labels such as S1.
    """
    return [Cue(draft.start, draft.end, draft.text) for draft in draft_speech(lines, end, labels=labels)]


def draft_speech(lines: Sequence[Line], end: float, *, labels: bool | None) -> list[DraftCue]:
    """Cut a transcript's lines as `cues_from_speech` does, into cues that keep their words."""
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
        drafts += [draft_cue(group, speaker) for group in _split_to_fit(words)]
        last_speaker = speaker
    return _settle_times(drafts, end)


def cues_from_subtitles(lines: Sequence[Line]) -> list[Cue]:
    """Return finished subtitles with the words, breaks and times that their author gave them."""
    return [Cue(draft.start, draft.end, draft.text) for draft in draft_subtitles(lines)]


def draft_subtitles(lines: Sequence[Line]) -> list[DraftCue]:
    """Make cues of subtitles. Each is one word, so that nothing splits it."""
    return [
        DraftCue(line.start, line.end, line.text.split("\n"), [CueWord(line.start, line.end, line.text)])
        for line in _stack_simultaneous(lines)
    ]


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
    return _seconds(words) <= MAX_SECONDS and fits_two_lines(words)


def draft_cue(words: Words, speaker: str = "") -> DraftCue:
    return DraftCue(words[0].start, words[-1].end, wrap_words(words) or [join_cue_words(words)], words, speaker)


def _settle_times(drafts: list[DraftCue], end: float) -> list[DraftCue]:
    """Order the cues and keep them apart, unless two people speak at once, and give time to read them."""
    settled: list[DraftCue] = []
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
        wanted = max(draft.end + _LINGER_SECONDS, draft.start + _READABLE_SECONDS)
        stop = max(draft.end, min(wanted, next_start))
        start = round(draft.start, 3)
        stop = min(stop, start + MAX_SECONDS, end if end > start else stop)
        cues.append(replace(draft, start=start, end=round(stop, 3)))
    return cues


def _is_crosstalk(earlier: DraftCue, later: DraftCue) -> bool:
    is_within = later.end <= earlier.end
    return earlier.speaker != later.speaker and (is_within or earlier.end - later.start >= _CROSSTALK_SECONDS)
