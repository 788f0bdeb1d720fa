"""Numbering a medium's cues for a translator, storing what comes back, and exporting it alone or with its original.

A number stands for a stretch of time, and keeps it when the words change. A translation is stored by that number, with
a checksum of the text that the translator was shown, so that it is known when it no longer fits.
"""

import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import reduce
from itertools import groupby
from pathlib import Path

from seehear.context import current_call
from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError, UsageError
from seehear.export.excerpts import strike_words
from seehear.export.subtitles.cues import DraftCue, draft_speech, draft_subtitles
from seehear.export.subtitles.fitting import digest_text, number_cues, pair_cues
from seehear.export.words import AUTO, SPEECH, SUBTITLES, SpokenText, WordSources
from seehear.result import MissingPart
from seehear.sources.resolution import Source
from seehear.sources.subtitles import BURNT_IN, TRANSLATION
from seehear.speech.edits import db
from seehear.speech.edits.records import CueNumbers, TranslatedCue, Translation
from seehear.speech.edits.translations import collect_cues
from seehear.speech.transcript import Line
from seehear.store.identity import lasting_id, record_sound
from seehear.store.locks import named_lock
from seehear.text.languages import find_language
from seehear.text.quoting import quoted, sanitize
from seehear.text.writing import join_text
from seehear.timecode import Span

_MAX_CUE_CHARACTERS = 1000
_MAX_RANGES_NAMED = 20


@dataclass(frozen=True)
class Progress:
    """The numbers of the cues that have no translation, whose words changed after it, and that have no words now."""

    missing: list[int]
    outdated: list[int]
    orphaned: list[int]

    def describe(self) -> list[str]:
        groups = {
            "Not translated": self.missing,
            "Changed since they were translated": self.outdated,
            "Translated, but their original is gone (null removes one)": self.orphaned,
        }
        return [f"{label}: {_name_numbers(numbers)}." for label, numbers in groups.items() if numbers]


class CueList:
    """A medium's `cues` by number, in order of time. Without `words`, they come from where they came before."""

    def __init__(self, source: Source, stored: CueNumbers, words: str | None) -> None:
        self._source = source
        whole = Span(0, source.info.duration)
        sources = WordSources(source, whole, words or stored.words or AUTO, None, Path(), with_translations=False)
        self.spoken = sources.read(whole, subtitles_first=True)
        heard = self.spoken.transcript is not None
        numbered = number_cues(_draft(self.spoken, source), stored.slots, heard=heard)
        self.cues = {slot.number: cue for slot, cue in numbered}
        self._slots = {slot.number: slot for slot in (*stored.slots, *(slot for slot, _ in numbered))}

    @property
    def numbers(self) -> CueNumbers:
        return CueNumbers(self.spoken.choice, tuple(self._slots[number] for number in sorted(self._slots)))

    def mark_shown(self, numbers: Iterable[int]) -> None:
        """Record that the translator has seen these cues as they read now."""
        for number in numbers:
            self._slots[number] = replace(self._slots[number], digest=digest_text(self.cues[number].text))

    def check(self, language: str, within: Span | None = None) -> Progress:
        """Compare a translation with the cues, all or those `within` a span."""
        done = collect_cues(db.load_edits(self._source.key).values(), language)
        progress = Progress([], [], [])
        for number, slot in sorted(self._slots.items()):
            if within and not (slot.start < within.end and slot.end > within.start):
                continue
            if number not in self.cues:
                progress.orphaned.extend([number] if number in done and done[number].text else [])
            elif number not in done:
                progress.missing.append(number)
            elif done[number].digest != digest_text(self.cues[number].text):
                progress.outdated.append(number)
        return progress

    def translate(self, language: str, texts: Mapping[int, str | None]) -> tuple[int, list[int]]:
        """Store a batch, whole or not at all. Return its edit's id, and the orphaned lines whose time it took."""
        tidy = {number: text and _tidy(text) for number, text in texts.items()}
        self._check_batch(tidy)
        taken = [self._slots[number] for number, text in tidy.items() if text]
        orphans = [self._slots[number] for number in self.check(language).orphaned if number not in tidy]
        displaced = [
            each.number
            for each in orphans
            if any(slot.start <= (each.start + each.end) / 2 < slot.end for slot in taken)
        ]
        batch = dict.fromkeys(displaced) | tidy
        cues = tuple(TranslatedCue(number, text or "", self._slots[number].digest) for number, text in batch.items())
        # A translation has no times without its numbers.
        db.save_numbers(self._source.key, self.numbers)
        return db.save_edits(self._source.key, [Translation(language, cues, time.time())])[0], displaced

    def _check_batch(self, texts: Mapping[int, str | None]) -> None:
        known = {number: text for number, text in texts.items() if number in self._slots}
        faults = {
            f"No such cues (the last is {len(self._slots)})": texts.keys() - known.keys(),
            "Not yet listed by cues": [number for number in known if self._slots[number].digest is None],
            "Empty (null leaves a cue blank)": [number for number, text in known.items() if text == ""],
            f"Over {_MAX_CUE_CHARACTERS} characters": [
                number for number, text in known.items() if len(text or "") > _MAX_CUE_CHARACTERS
            ],
        }
        if named := [f"{fault}: {_name_numbers(numbers)}." for fault, numbers in faults.items() if numbers]:
            raise UsageError(ErrorCode.BAD_ARGUMENT, " ".join(["Nothing was stored.", *named]))


@contextmanager
def open_cues(source: Source, words: str | None = None) -> Iterator[CueList]:
    """Yield a medium's cues, and then store their numbers. Batches may come at the same time, and take turns."""
    with named_lock(f"cues-{lasting_id(source.key)}", lambda: current_call().progress("Waiting", 0, None)):
        stored = db.load_numbers(source.key)
        cues = CueList(source, stored, words)
        yield cues
        record_sound(source.path, source.key)
        if cues.numbers != stored:
            db.save_numbers(source.key, cues.numbers)


def read_languages(
    sources: WordSources,
    span: Span,
    *,
    subtitles_first: bool = False,
    vocabulary: Sequence[str] = (),
    as_cues: bool = False,
    struck: Sequence[Span] = (),
) -> SpokenText:
    """Return the chosen words. In two languages, a cue gives a line of each, or `as_cues` one line of both.

    A transcript beside another language is without the words that are said in `struck`.
    """
    if len(choices := sources.choices) > 2:
        raise UsageError(ErrorCode.BAD_ARGUMENT, f"words takes one choice or two, not {quoted(sources.choice[:100])}.")
    each_sources = [replace(sources, choice=choice) for choice in choices]
    if choices[1:]:
        each_sources = [_find_original(one, other) for one, other in zip(each_sources, each_sources[::-1], strict=True)]
    texts = [_read_checked(each, span, subtitles_first, vocabulary) for each in each_sources]
    if len(texts) == 1 or texts[0].origin == texts[1].origin:
        return texts[0]
    # Finished subtitles are never cut, so theirs are the times. A translation's also fit its original.
    frame, other = sorted(texts, key=lambda each: (not each.is_translation, each.transcript is not None))
    if other.transcript:
        other = replace(other, lines=list(strike_words(other.lines, struck)))
    drafts = (_draft(each, sources.source) for each in (frame, other))
    lines = []
    for pair in pair_cues(*drafts):
        said = [(cue, each.language) for cue, each in zip(pair, (frame, other), strict=True) if cue]
        said = said if frame is texts[0] else said[::-1]
        speaker = max(cue.speaker for cue, _ in said) or Line.speaker
        own = [Line(cue.start, cue.end, reduce(join_text, cue.lines, ""), speaker, language) for cue, language in said]
        lines += [replace(own[0], text="\n".join(cue.text for cue, _ in said))] if as_cues else own
    lines.sort(key=lambda line: line.start)
    origin = " and ".join(each.origin for each in texts)
    return SpokenText(lines, origin, frame.language, missing=[*frame.missing, *other.missing], is_translation=True)


def _find_original(sources: WordSources, other: WordSources) -> WordSources:
    """Beside a translation, a language that no track has is that of its original, if that names none."""
    original = db.load_numbers(sources.source.key).words
    is_unnamed = original in (SUBTITLES, BURNT_IN) and find_language(sources.choice) and not sources.match_tracks()
    is_meant = is_unnamed and any(track.origin == TRANSLATION for track in other.match_tracks())
    return replace(sources, choice=original) if is_meant else sources


def _read_checked(sources: WordSources, span: Span, subtitles_first: bool, vocabulary: Sequence[str]) -> SpokenText:
    """Read words, and of a translation also say where it is lacking."""
    spoken = sources.read(span, subtitles_first=subtitles_first, vocabulary=vocabulary)
    if not spoken.is_translation:
        return spoken
    gaps = describe_gaps(sources.source, spoken.language, span)
    missing = [MissingPart("translation", f"Cues in {spoken.language}. {gaps}")] * bool(gaps)
    # Its lines have just followed any subtitles that were moved.
    return replace(sources.read(span), missing=missing)


def describe_gaps(source: Source, language: str, span: Span) -> str:
    """Say which cues of a translation need work in `span`. Nothing is transcribed to find out."""
    whole = Span(0, source.info.duration)
    speech = WordSources(source, whole, SPEECH, None, Path())
    if db.load_numbers(source.key).words != SPEECH or speech.load_transcript(whole):
        # It outlives its original, and then has nothing to be compared with.
        with tolerate(SeehearError), open_cues(source) as cues:
            return " ".join(cues.check(language, span).describe())
    return ""


def _draft(spoken: SpokenText, source: Source) -> Sequence[DraftCue]:
    if spoken.transcript:
        return draft_speech(spoken.lines, source.info.duration, labels=False)
    return draft_subtitles(spoken.lines)


def _tidy(text: str) -> str:
    """Drop control codes, and the blank lines that would end a cue."""
    return "\n".join(filter(None, (sanitize(row.replace("\t", " ")).strip() for row in text.splitlines())))


def _name_numbers(numbers: Collection[int]) -> str:
    """Write numbers as ranges: "1-3, 7"."""
    runs = [[number for _, number in run] for _, run in groupby(enumerate(sorted(numbers)), lambda n: n[1] - n[0])]
    named = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs[:_MAX_RANGES_NAMED])
    return named + (f" and {more} more" if (more := sum(map(len, runs[_MAX_RANGES_NAMED:]))) else "")
