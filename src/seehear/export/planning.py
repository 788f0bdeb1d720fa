"""Turning the ranges, quotes and removals that a caller asks for into an edit."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from seehear.context import current_call
from seehear.errors import ErrorCode, SeehearError
from seehear.export.clips.sound import mix_tracks
from seehear.export.edit import Edit, Part
from seehear.export.excerpts import lies_in, middle_of
from seehear.export.pauses import (
    CONTEXT_SECONDS,
    STEP_SECONDS,
    Envelope,
    cut_unwritten_fillers,
    find_cut,
    find_filler_start,
    find_resumption,
    shorten_pauses,
)
from seehear.export.request import ExportReport, ExportRequest, Passage
from seehear.export.source_speech import SourceSpeech
from seehear.export.words import SpokenText
from seehear.media.audio import to_mono
from seehear.speech.edits.phrases import locate_words
from seehear.speech.transcript import Word
from seehear.text.quoting import quoted
from seehear.timecode import Span, merge_spans, precise_clock

_RATE = 16000
# A time this far from every word is meant exactly.
_NEAR_WORD_SECONDS = 0.3
# What two cuts would leave between them is a flash, and no word.
_MIN_KEPT_SECONDS = 0.06


def plan_edit(request: ExportRequest, report: ExportReport) -> Edit:
    """Return what the export keeps. The same arguments give the same edit in every format."""
    speeches = {part.source.key: SourceSpeech(part.source, request, report) for part in request.parts}
    cutters = [_Cutter(part, speeches[part.source.key], request, report) for part in request.parts]
    for passage in request.cut:
        for cutter, span in _locate_cut(passage, cutters):
            cutter.strike(span)
    for cutter in (cutter for cutter in cutters if cutter.speech.tracks):
        if "fillers" in request.remove:
            report.removed["fillers"] += cutter.strike_fillers()
        if "pauses" in request.remove:
            report.removed["pauses"] += cutter.shorten_pauses()
    parts = [cutter.finish() for cutter in cutters]
    edit = Edit.join(parts)
    if not edit.parts:
        raise SeehearError(ErrorCode.BAD_RANGE, "The cuts leave nothing to save.")
    report.removed_seconds = sum(part.span.seconds for part in parts) - edit.seconds
    return edit


def _locate_cut(cut: Passage, cutters: Sequence["_Cutter"]) -> list[tuple["_Cutter", Span]]:
    """Return the parts that a cut applies to, each with the time of its words. A quote must be said once in all."""
    shared = [(cutter, span) for cutter in cutters if (span := cutter.share(cut))]
    if not shared:
        raise SeehearError(ErrorCode.BAD_RANGE, f"The cut {cut.span} of {cut.source.location} is in no part.")
    if not cut.quote:
        return shared
    found = []
    misses = []
    for cutter, span in shared:
        try:
            found.append((cutter, cutter.speech.find_quote(cut.quote, span).span))
        except SeehearError as error:
            if error.code != ErrorCode.WORDS_NOT_FOUND:
                raise SeehearError(error.code, f"Cannot cut {quoted(cut.quote[:100])}. {error.message}") from None
            misses.append(error.message)
    if not found:
        raise SeehearError(ErrorCode.WORDS_NOT_FOUND, f"Cannot cut {quoted(cut.quote[:100])}. {' '.join(misses[:3])}")
    places = {f"{each.source.location}@{precise_clock(at.start)}-{precise_clock(at.end)}": None for each, at in found}
    if len(places) > 1:
        raise SeehearError(
            ErrorCode.AMBIGUOUS_QUOTE,
            f"Cannot cut {quoted(cut.quote[:100])}. It occurs in several parts: {'; '.join(places)}. "
            "Quote more words, or cut one of these ranges.",
        )
    return found


class _Cutter:
    """One part on its way from a range or a quote to the stretches that are kept."""

    def __init__(self, passage: Passage, speech: SourceSpeech, request: ExportRequest, report: ExportReport) -> None:
        self.source = passage.source
        self.speech = speech
        self._span = passage.span
        self._cuts: list[Span] = []
        self._struck: list[Span] = []
        timed = None
        if passage.quote:
            found = speech.find_quote(passage.quote, passage.span)
            report.quotes.append(found.text)
            self._span, timed = found.span, found.timed
        elif not request.is_edit:
            timed = speech.load_transcript(passage.span)
        self._bounds = self._span
        if speech.tracks:
            start, end = self._snap_ends(timed) if timed or not request.is_edit else self._move_ends()
            self._bounds = Span(max(start, 0), min(end, self.source.info.duration)) if start < end else self._span

    def share(self, cut: Passage) -> Span | None:
        """Return the stretch of this part that a cut may lie in."""
        if cut.is_anywhere:
            return self._span
        span = Span(max(cut.span.start, self._span.start), min(cut.span.end, self._span.end))
        return span if cut.source.key == self.source.key and span.seconds > 0 else None

    def strike(self, span: Span) -> None:
        """Cut the words that are said in `span`, from the pause before them to the pause after."""
        start = self._bounds.start
        end = self._bounds.end
        if span.start > self._span.start:
            start = self._move_time(span.start, span, is_start=False)
        if span.end < self._span.end:
            last, following = self.speech.find_neighbours(span.end)
            if last and following and span.start <= middle_of(last) and _is_near(last, span.end):
                end = find_resumption(self._sound, replace(last, start=max(last.start, start)), following)
            else:
                end = self._move_time(span.end, span, is_start=True)
        self._struck.append(span)
        # A range within one pause would shrink to nothing.
        self._cuts.append(Span(start, end) if start < end else span)

    def strike_fillers(self) -> int:
        """Cut each filler that lies under no other word, and return their number."""
        words = [word for word in self.speech.hear(self._span) if self._span.start <= middle_of(word) < self._span.end]
        spoken = merge_spans([Span(word.start, word.end) for word in words if not word.flags])
        alone = [Span(word.start, word.end) for word in words if word.flags and not lies_in(word, spoken)]
        for span in merge_spans(alone):
            last, _ = self.speech.find_neighbours(span.start)
            earliest = min(middle_of(last) + STEP_SECONDS, span.start) if last else 0
            self.strike(replace(span, start=max(find_filler_start(self._sound, span), earliest)))
        unwritten = list(cut_unwritten_fillers(self._sound, words))
        self._cuts += unwritten
        return len(alone) + len(unwritten)

    def shorten_pauses(self) -> int:
        cuts = shorten_pauses(self._sound.within(self._bounds), self.speech.hear(self._span))
        self._cuts += cuts
        return len(cuts)

    def finish(self) -> Part:
        cuts = merge_spans([cut for cut in self._cuts if cut.seconds > 0])
        kept = [span for span in self._bounds.without(cuts) if not cuts or span.seconds >= _MIN_KEPT_SECONDS]
        kept = [Span(round(span.start, 3), round(span.end, 3)) for span in kept]
        bounds = Span(round(self._bounds.start, 3), round(self._bounds.end, 3))
        return Part(self.source, bounds, kept, self.speech.tracks, merge_spans(self._struck))

    def _snap_ends(self, timed: SpokenText | None) -> tuple[float, float]:
        """Move both ends into the pauses, but not into the words of `timed` on either side of them."""
        span = self._span
        middles = [middle_of(word) for word in _list_words(timed)]
        start = find_cut(self._sound, span.start, span, middles, is_start=True)
        return start, find_cut(self._sound, span.end, span, middles, is_start=False)

    def _move_ends(self) -> tuple[float, float]:
        span = self._span
        start = self._move_time(span.start, span, is_start=True) if span.start > 0 else 0
        end = self._move_time(span.end, span, is_start=False) if span.end < self.source.info.duration else span.end
        return start, end

    def _move_time(self, edge: float, inside: Span, *, is_start: bool) -> float:
        """Move an edge of `inside` into the nearest pause, if words are said there."""
        nearest = list(filter(None, self.speech.find_neighbours(edge)))
        if not any(_is_near(word, edge) for word in nearest):
            return edge
        return find_cut(self._sound, edge, inside, list(map(middle_of, nearest)), is_start=is_start)

    @cached_property
    def _sound(self) -> Envelope:
        span = Span(max(self._span.start - CONTEXT_SECONDS, 0), self._span.end + CONTEXT_SECONDS)
        span = replace(span, end=min(span.end, self.source.info.duration))
        size = round(_RATE * STEP_SECONDS)
        powers = []
        for block in map(to_mono, mix_tracks(self.source, self.speech.tracks, span, _RATE)):
            powers.append(np.square(block[: len(block) // size * size]).reshape(-1, size).mean(axis=1))
            current_call().progress("Finding the pauses", len(powers) * len(block) / _RATE, span.seconds)
        return Envelope(span.start, np.concatenate(powers))


def _is_near(word: Word, time: float) -> bool:
    return word.start - _NEAR_WORD_SECONDS < time < word.end + _NEAR_WORD_SECONDS


def _list_words(spoken: SpokenText | None) -> list[Word]:
    """Return the words. Estimated times cannot tell where within a line a word is, so the line stands for them."""
    if spoken and spoken.has_word_times:
        return [word for line in spoken.lines for _, _, word in locate_words(line)]
    return [Word(line.start, line.end, line.text) for line in (spoken.lines if spoken else ())]
