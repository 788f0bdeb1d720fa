"""The words of one source, as far as the cuts of an edit need them."""

from bisect import bisect_left
from dataclasses import replace

from seehear.errors import ErrorCode, SeehearError
from seehear.export.excerpts import middle_of
from seehear.export.pauses import CONTEXT_SECONDS
from seehear.export.quotes import FoundQuote, find_quote
from seehear.export.request import ExportReport, ExportRequest
from seehear.export.words import AUTO, SpokenText
from seehear.result import MissingPart
from seehear.sources.resolution import Source
from seehear.speech.transcript import Word
from seehear.timecode import Span


class SourceSpeech:
    """Transcribes only what is asked for and not yet stored, and loads a transcript once for all of a source's cuts."""

    def __init__(self, source: Source, request: ExportRequest, report: ExportReport) -> None:
        # An edit does not follow `words`, so that a clip and its subtitles in another language agree.
        self._request = replace(request, words=AUTO) if request.is_edit else request
        self._source = source
        self._report = report
        self._stored: SpokenText | None = None
        self._verbatim: SpokenText | None = None
        self._words: list[Word] = []
        self._cannot_hear = False
        self.tracks = self._request.choose_tracks(source)

    def load_transcript(self, span: Span) -> SpokenText | None:
        """Return the stored transcript if it covers `span`."""
        if not (self._stored and self._stored.covers(span)):
            self._stored = self._request.word_sources(self._source, span).load_transcript()
        return self._stored if self._stored and self._stored.covers(span) else None

    def find_quote(self, quote: str, within: Span) -> FoundQuote:
        self.load_transcript(within)
        sources = self._request.word_sources(self._source, within)
        found = find_quote(sources, quote, within, self._stored, by_ear=self._request.is_edit)
        duration = self._source.info.duration
        if found.span.start >= duration:
            raise SeehearError(
                ErrorCode.BAD_RANGE, f"The subtitles put the quote at {found.span}, past the end of the source."
            )
        self._report.is_cut_estimated |= found.timed.transcript is not None and not found.timed.has_word_times
        # Some engines give a short word no length.
        return replace(found, span=replace(found.span, end=min(max(found.span.end, found.span.start + 0.1), duration)))

    def hear(self, span: Span) -> list[Word]:
        """Return the words and the fillers of at least `span`, in order. A voice that gave no words counts as one."""
        if self.tracks and not (self._verbatim and self._verbatim.covers(span)):
            sources = replace(self._request.word_sources(self._source, span), verbatim=True)
            self._verbatim = spoken = sources.load_transcript(span) or sources.transcribe(span)
            self._report.is_cut_estimated |= bool(spoken.lines) and not spoken.has_word_times
            words = (word for line in spoken.lines for word in line.words if set(word.flags) <= {"filler"})
            unheard = spoken.transcript.unheard if spoken.transcript else ()
            self._words = sorted([*words, *(Word(voice.start, voice.end, "") for voice in unheard)], key=middle_of)
        return self._words

    def find_neighbours(self, time: float) -> tuple[Word | None, Word | None]:
        """Return the words that are mostly said before and after a time, if they are near enough to matter."""
        around = Span(max(time - CONTEXT_SECONDS, 0), min(time + CONTEXT_SECONDS, self._source.info.duration))
        try:
            words = [] if self._cannot_hear else self.hear(around)
        except SeehearError as error:
            self._report.missing.append(MissingPart("pauses", f"Times were cut as given. {error.message}"))
            self._cannot_hear = True
            words = []
        place = bisect_left(words, time, key=middle_of)
        return words[place - 1] if place else None, words[place] if place < len(words) else None
