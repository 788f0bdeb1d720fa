"""Turning the ranges, quotes and removals that a caller asks for into an edit."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from seehear.context import current_call
from seehear.errors import ErrorCode, SeehearError
from seehear.export.clips.sound import mix_tracks
from seehear.export.edit import Edit, Part
from seehear.export.excerpts import middle_of
from seehear.export.pauses import CONTEXT_SECONDS, STEP_SECONDS, Envelope, find_cut, shorten_pauses
from seehear.export.quotes import find_quote
from seehear.export.request import ExportReport, ExportRequest, Passage
from seehear.export.words import AUTO, SpokenText, WordSources
from seehear.media.audio import to_mono
from seehear.result import MissingPart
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
    cutters = [_Cutter(passage, request, report) for passage in request.parts]
    for passage in request.cut:
        for cutter, span in _locate_cut(passage, cutters):
            cutter.strike(span)
    for cutter in cutters:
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
            found.append((cutter, cutter.find(cut.quote, span)))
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

    def __init__(self, passage: Passage, request: ExportRequest, report: ExportReport) -> None:
        self.source = passage.source
        self._request = request
        self._report = report
        # An edit does not follow `words`, so that a clip and its subtitles in another language agree.
        sources = request.word_sources(self.source, passage.span)
        self._sources: WordSources = replace(sources, choice=AUTO) if request.is_edit else sources
        self._span = passage.span
        self._cuts: list[Span] = []
        self._struck: list[Span] = []
        self._heard: tuple[SpokenText, list[Word]] | None = None
        timed = self._settle_quote(passage.quote) if passage.quote else None
        self._tracks = replace(request, words=self._sources.choice).choose_tracks(self.source)
        self._bounds = self._settle_ends(timed) if self._tracks else self._span

    def share(self, cut: Passage) -> Span | None:
        """Return the stretch of this part that a cut may lie in."""
        if cut.is_anywhere:
            return self._span
        span = Span(max(cut.span.start, self._span.start), min(cut.span.end, self._span.end))
        return span if cut.source.key == self.source.key and span.seconds > 0 else None

    def find(self, quote: str, within: Span) -> Span:
        # Subtitles time no single word.
        self._hear(within)
        return find_quote(self._sources, quote, within).span

    def strike(self, span: Span) -> None:
        """Cut the words that are said in `span`, from the pause before them to the pause after."""
        start = span.start if span.start <= self._span.start else self._move_time(span.start, span, is_start=False)
        end = span.end if span.end >= self._span.end else self._move_time(span.end, span, is_start=True)
        self._struck.append(span)
        self._cuts.append(
            Span(
                self._bounds.start if start <= self._span.start else start,
                self._bounds.end if end >= self._span.end else end,
            )
        )

    def strike_fillers(self) -> int:
        """Cut each filler that lies under no other word, and return their number."""
        words = [word for word in self._hear(self._span) if self._span.start <= middle_of(word) < self._span.end]
        spoken = merge_spans([Span(word.start, word.end) for word in words if "filler" not in word.flags])
        fillers = [Span(word.start, word.end) for word in words if "filler" in word.flags]
        alone = [span for span in fillers if sum(free.seconds for free in span.without(spoken)) > 0.9 * span.seconds]
        for span in merge_spans(alone):
            self.strike(span)
        return len(alone)

    def shorten_pauses(self) -> int:
        words = [Span(word.start, word.end) for word in self._hear(self._span)]
        cuts = shorten_pauses(self._sound.within(self._bounds), words) if self._tracks else []
        self._cuts += cuts
        return len(cuts)

    def finish(self) -> Part:
        cuts = merge_spans([cut for cut in self._cuts if cut.seconds > 0])
        kept = [span for span in self._bounds.without(cuts) if not cuts or span.seconds >= _MIN_KEPT_SECONDS]
        kept = [Span(round(span.start, 3), round(span.end, 3)) for span in kept]
        bounds = Span(round(self._bounds.start, 3), round(self._bounds.end, 3))
        return Part(self.source, bounds, kept, self._tracks, merge_spans(self._struck))

    def _settle_quote(self, quote: str) -> SpokenText:
        """Narrow the range to a quote, and return the text that timed it."""
        found = find_quote(self._sources, quote, self._span)
        duration = self.source.info.duration
        if found.span.start >= duration:
            raise SeehearError(
                ErrorCode.BAD_RANGE, f"The subtitles put the quote at {found.span}, past the end of the source."
            )
        # Some engines give a short word no length.
        self._span = replace(found.span, end=min(max(found.span.end, found.span.start + 0.1), duration))
        self._report.quotes.append(found.text)
        self._report.is_cut_estimated |= found.timed.transcript is not None and not found.timed.has_word_times
        return found.timed

    def _settle_ends(self, timed: SpokenText | None) -> Span:
        """Return the range with its ends in the pauses, but not in the words of `timed` on either side of them."""
        span = self._span
        duration = self.source.info.duration
        if timed or self._request.snap:
            middles = [middle_of(word) for word in _list_words(timed or self._sources.load_transcript(span))]
            start = find_cut(self._sound, span.start, span, middles, is_start=True)
            end = find_cut(self._sound, span.end, span, middles, is_start=False)
        else:
            start = self._move_time(span.start, span, is_start=True) if span.start > 0 else 0
            end = self._move_time(span.end, span, is_start=False) if span.end < duration else duration
        return Span(max(start, 0), min(end, duration)) if start < end else span

    def _move_time(self, edge: float, inside: Span, *, is_start: bool) -> float:
        """Move an edge of `inside` into the nearest pause, if words are said there."""
        try:
            words = self._hear(Span(max(edge - 1, 0), min(edge + 1, self.source.info.duration)))
        except SeehearError as error:
            self._report.missing.append(MissingPart("pauses", f"Times were cut as given. {error.message}"))
            return edge
        place = bisect_left(words, edge, key=middle_of)
        nearest = words[max(place - 1, 0) : place + 1]
        if not any(word.start - _NEAR_WORD_SECONDS < edge < word.end + _NEAR_WORD_SECONDS for word in nearest):
            return edge
        return find_cut(self._sound, edge, inside, [middle_of(word) for word in nearest], is_start=is_start)

    def _hear(self, span: Span) -> list[Word]:
        """Return the words of at least `span` in order, fillers too. Only what is not stored is transcribed."""
        if not self._tracks:
            return []
        if not (self._heard and self._heard[0].covers(span)):
            sources = replace(self._sources, choice=AUTO, verbatim=True)
            spoken = sources.load_transcript(span) or sources.transcribe(span)
            self._report.is_cut_estimated |= bool(spoken.lines) and not spoken.has_word_times
            self._heard = spoken, sorted((word for line in spoken.lines for word in line.words), key=middle_of)
        return self._heard[1]

    @cached_property
    def _sound(self) -> Envelope:
        span = Span(max(self._span.start - CONTEXT_SECONDS, 0), self._span.end + CONTEXT_SECONDS)
        span = replace(span, end=min(span.end, self.source.info.duration))
        size = round(_RATE * STEP_SECONDS)
        powers = []
        for block in map(to_mono, mix_tracks(self.source, self._tracks, span, _RATE)):
            powers.append(np.square(block[: len(block) // size * size]).reshape(-1, size).mean(axis=1))
            current_call().progress("Finding the pauses", len(powers) * len(block) / _RATE, span.seconds)
        return Envelope(span.start, np.concatenate(powers))


def _list_words(spoken: SpokenText | None) -> list[Word]:
    """Return the words. Estimated times cannot tell where within a line a word is, so the line stands for them."""
    if spoken and spoken.has_word_times:
        return [word for line in spoken.lines for _, _, word in locate_words(line)]
    return [Word(line.start, line.end, line.text) for line in (spoken.lines if spoken else ())]
