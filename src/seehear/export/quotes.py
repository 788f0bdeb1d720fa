"""Finding when a quote is said."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError, UsageError
from seehear.export.words import AUTO, SpokenText, WordSources
from seehear.speech.edits.candidates import describe_nearest, describe_occurrences
from seehear.speech.edits.phrases import Occurrence, find_phrase, find_similar, fold_terms, locate_words
from seehear.speech.fillers import flag_fillers, hide_flagged
from seehear.speech.transcript import CROSSTALK, Line, join_words
from seehear.text.quoting import quoted
from seehear.text.writing import is_hesitation
from seehear.timecode import Span

# Text that is this like the quote is the same words, misheard or misquoted.
_SAME_WORDS = 0.75
# Times in a search result or a transcript's text are rounded.
_RANGE_TOLERANCE_SECONDS = 1.0

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class FoundQuote:
    """The words as the transcript or subtitles have them, when they are said, and the text that timed them."""

    text: str
    span: Span
    timed: SpokenText


def find_quote(
    sources: WordSources, quote: str, within: Span, stored: SpokenText | None, *, by_ear: bool = False
) -> FoundQuote:
    """Find the one place where `quote` is said. Several, or none, raise an error that lists the candidates.

    `stored` is the sources' stored transcript. With `by_ear`, whole subtitles are timed by the speech, too.
    """
    if not fold_terms(quote):
        raise UsageError(ErrorCode.BAD_ARGUMENT, f"quote {quoted(quote[:100])} holds no words.")
    searched = []
    for spoken in _list_texts(sources, quote, within, stored):
        lines = [
            line for line in spoken.lines if line.text != CROSSTALK and _is_near(Span(line.start, line.end), within)
        ]
        lines, found = _find_exact(lines, quote, within)
        if len(found) == 1:
            return _time_quote(sources, spoken, lines, found[0], by_ear=by_ear)
        if found:
            raise SeehearError(
                ErrorCode.AMBIGUOUS_QUOTE,
                f"The quote occurs {len(found)} times in {spoken.origin}: {describe_occurrences(lines, found)}. "
                "Quote more words, or give the start and the end of the one that you mean.",
            )
        searched.append(lines)
    nearest = describe_nearest(searched, quote)
    hint = f"Nearest: {nearest}. Quote those words, or give a start and an end." if nearest else "No words were found."
    where = sources.source.location + ("" if within == Span(0, sources.source.info.duration) else f" within {within}")
    raise SeehearError(ErrorCode.WORDS_NOT_FOUND, f"The quote is not in {where}. {hint}")


def _list_texts(sources: WordSources, quote: str, within: Span, stored: SpokenText | None) -> Iterator[SpokenText]:
    """Yield the texts to search for a quote, cheapest first. Only a whole one shows that it occurs twice."""
    if stored and stored.covers(within):
        yield stored
        yield from sources.load_subtitles()
        return
    yield from (tracks := sources.load_subtitles())
    yield from filter(None, [stored])
    if not tracks:
        yield sources.transcribe(within)
    elif tracks[0].is_translation and sources.choice != AUTO:
        original = replace(sources, choice=AUTO)
        yield from _list_texts(original, quote, within, original.load_transcript())
    elif sources.allows_speech and not any(_find_misquoted(track.lines, quote) for track in tracks):
        # Subtitles that have nothing like the quote may be a translation.
        with tolerate(SeehearError):
            yield sources.transcribe(within)


def _find_misquoted(lines: Sequence[Line], quote: str) -> Occurrence | None:
    return next((found for likeness, found in find_similar(lines, quote, 1) if likeness >= _SAME_WORDS), None)


def _is_near(span: Span, within: Span) -> bool:
    return span.start < within.end + _RANGE_TOLERANCE_SECONDS and span.end > within.start - _RANGE_TOLERANCE_SECONDS


def _find_exact(lines: list[Line], quote: str, within: Span) -> tuple[list[Line], list[Occurrence]]:
    """Return the occurrences, and the lines that they refer to. An "um" on either side is passed over."""
    if not (found := find_phrase(lines, quote, loose=True, any_spacing=True)) and lines:
        tidy = _hide_fillers(Line(0, 0, quote, language=lines[0].language))
        lines = [line for line in map(_hide_fillers, lines) if line.text]
        found = find_phrase(lines, tidy.text, loose=True, any_spacing=True)
    spans = {each: each.span(lines) for each in found}
    inside = [each for each, span in spans.items() if within.start <= (span.start + span.end) / 2 <= within.end]
    return lines, inside or [each for each, span in spans.items() if _is_near(span, within)]


def _hide_fillers(line: Line) -> Line:
    if not any(is_hesitation(term, line.language or "en") for term in fold_terms(line.text)):
        return line
    words = hide_flagged(flag_fillers([word for _, _, word in locate_words(line)], line.language or "en"))
    return replace(line, text=join_words(words), words=tuple(words))


def _time_quote(
    sources: WordSources, spoken: SpokenText, lines: Sequence[Line], found: Occurrence, *, by_ear: bool
) -> FoundQuote:
    """Time a quote. Subtitles time only whole cues, so a part of one is looked for in the speech, or taken whole."""
    text = found.text(lines, with_marks=True)
    quote = FoundQuote(text, found.span(lines), spoken)
    if spoken.transcript:
        return quote
    first = lines[found.first_line]
    last = lines[found.last_line]
    cues = Span(first.start, last.end)
    whole = Occurrence(found.first_line, 0, found.last_line, len(last.text)).text(lines)
    if (by_ear or fold_terms(whole) != fold_terms(text)) and sources.source.info.audio:
        with tolerate(SeehearError):
            around = Span(max(cues.start - 1, 0), min(cues.end + 1, sources.source.info.duration))
            heard = sources.transcribe(around).within(around)
            if occurrence := _find_misquoted(heard.lines, text):
                return replace(quote, span=occurrence.span(heard.lines), timed=heard)
        _log.debug("The quote was not heard at %s, so its subtitles are taken whole", cues)
    return replace(quote, text=" ".join(whole.split()), span=cues)
