"""A transcript from the stored pieces."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from seehear.context import current_settings
from seehear.files import write_atomically
from seehear.result import MissingPart
from seehear.speech import db as store
from seehear.speech.db import Grouping, Labels, StoredPiece
from seehear.speech.diarization.clustering import group_voices, name_groups
from seehear.speech.diarization.utterances import seconds_of
from seehear.speech.edits import apply_edits
from seehear.speech.languages import is_chinese
from seehear.speech.pipeline.chunks import lines_in, phrases_in, voices_in
from seehear.speech.srt import srt_text
from seehear.speech.transcript import Line, Transcript
from seehear.text.script import to_script
from seehear.timecode import Span, merge_spans, precise_clock

# A line that merely touches a range belongs to the neighbouring one.
_TOUCH_SECONDS = 0.25
_MAX_GAPS_NAMED = 5


def stored_transcript(key: str, *, edition: str | None = None, edited: bool = True) -> Transcript | None:
    """The fullest transcript that is stored for a medium. It needs neither the file nor a model."""
    media = store.transcribed_media(key)
    if not media:
        return None
    whole, found = Span(0.0, media[0].duration), []
    if transcript_key := store.fullest_edition(key):
        pieces = [piece for piece in store.load_pieces(transcript_key).values() if piece.lines is not None]
        labels = None
        if len({piece.voice_model for piece in pieces}) == 1 and pieces[0].voice_model:
            grouping = store.latest_grouping(transcript_key) or Grouping(0, current_settings().diarization_threshold)
            labels = label_pieces(pieces, grouping, store.load_labels(transcript_key, grouping))
        found.append(assemble(pieces, labels, whole, transcript_key.model))
    if words := store.load_endpoint_words(key):
        found.append(
            Transcript(whole, tuple(Line(*line) for line in words.lines), (words.span,), words.model, words.diarized)
        )
    best = max(found, key=lambda transcript: transcript.covered_seconds, default=None)
    return apply_edits(key, best) if best and edited else best


def write_srt(transcript: Transcript, path: Path) -> Path:
    return write_atomically(path, srt_text(transcript))


def label_pieces(pieces: list[StoredPiece], grouping: Grouping, earlier: Labels) -> Labels:
    """A label for every phrase that is speech, keeping the `earlier` ones wherever it can."""
    places, voices, seconds = [], [], []
    for piece in pieces:
        for number, ((utterance, phrase), voice) in enumerate(zip(phrases_in(piece), voices_in(piece), strict=True)):
            # A cry or a chainsaw that gave no words must not become a speaker.
            if piece.lines is None or piece.lines[utterance]:
                places.append((piece.index, number))
                voices.append(voice)
                seconds.append(seconds_of(phrase))
    names = [earlier[index][number] if index in earlier else None for index, number in places]
    if all(names) and all(piece.index in earlier for piece in pieces):
        return earlier
    groups = group_voices(np.array(voices), seconds, threshold=grouping.threshold, count=grouping.speakers)
    labels: Labels = {piece.index: [None] * len(phrases_in(piece)) for piece in pieces}
    for (index, number), name in zip(places, name_groups(groups, seconds, names), strict=True):
        labels[index][number] = name
    return labels


def assemble(pieces: list[StoredPiece], labels: Labels | None, span: Span, model: str) -> Transcript:
    """Without `labels`, everyone is S1."""
    pieces = [piece for piece in pieces if piece.span.start < span.end and piece.span.end > span.start]
    lines = [line for piece in pieces for line in lines_in(piece, labels[piece.index] if labels else None)]
    script = current_settings().chinese_script
    return Transcript(
        span,
        tuple(
            replace(line, text=to_script(line.text, script)) if is_chinese(line.language) else line
            for line in lines
            if _is_within(line, span)
        ),
        tuple(_clipped((piece.span for piece in pieces), span)),
        model,
        diarized=labels is not None,
        missing=_damage(pieces, span),
    )


def _is_within(line: Line, span: Span) -> bool:
    shared = min(line.end, span.end) - max(line.start, span.start)
    return shared >= min(_TOUCH_SECONDS, (line.end - line.start) / 2, span.seconds / 2)


def _clipped(spans: Iterable[Span], within: Span) -> list[Span]:
    clipped = [Span(max(span.start, within.start), min(span.end, within.end)) for span in spans]
    return merge_spans([span for span in clipped if span.seconds > 0], max_gap=0.01)


def _damage(pieces: list[StoredPiece], span: Span) -> tuple[MissingPart, ...]:
    gaps = _clipped(
        (Span(piece.span.start + start, piece.span.start + end) for piece in pieces for start, end in piece.gaps), span
    )
    if not gaps:
        return ()
    named = ", ".join(f"{precise_clock(gap.start, 1)}-{precise_clock(gap.end, 1)}" for gap in gaps[:_MAX_GAPS_NAMED])
    more = f" and {len(gaps) - _MAX_GAPS_NAMED} more places" if len(gaps) > _MAX_GAPS_NAMED else ""
    return (MissingPart("audio", f"The sound is damaged or absent at {named}{more}, and was skipped there."),)
