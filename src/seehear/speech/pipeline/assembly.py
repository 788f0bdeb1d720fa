"""A transcript from the stored chunks."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from seehear.media.subtitles import Cue
from seehear.result import MissingPart
from seehear.speech.audio import Floats
from seehear.speech.channels import USER
from seehear.speech.cleanup import find_unheard, flag_words, tidy_words
from seehear.speech.dialogue import build_lines, find_worded
from seehear.speech.diarization.clustering import cluster_segments, name_groups
from seehear.speech.diarization.segments import Segment, SegmentLink
from seehear.speech.engines.recognizer import RecognizedPassage
from seehear.speech.records import CACHED_CHUNKS, Grouping, Recognition, SpeakerLabels, StoredChunk
from seehear.speech.rewording import reword_lines
from seehear.speech.transcript import CROSSTALK, STAND_IN, Line, Transcript, Word, join_words
from seehear.text.languages import is_chinese
from seehear.text.script import Script, to_script
from seehear.timecode import Span, merge_spans, precise_clock

_ONLY_SPEAKER = "S1"
# A line that merely touches a range belongs to the neighbouring one.
_TOUCH_SECONDS = 0.25
_MAX_GAPS_NAMED = 5
# Sound recorders and muxers skip a few hundredths of a second, which costs no word.
_MIN_DAMAGE_SECONDS = 0.2
# Beside words, a shorter sound is most often a breath or a laugh.
_MIN_UNHEARD_SECONDS = 0.8


@dataclass(frozen=True)
class ChunkView:
    """A stored chunk with its words as they are read: all of them with their flags, and those without, tidied."""

    stored: StoredChunk
    flagged: list[RecognizedPassage]
    tidy: list[RecognizedPassage]

    @classmethod
    def of(cls, chunk: StoredChunk) -> "ChunkView":
        views = list(map(_view_words, chunk.recognitions))
        flagged = [passage for recognition, _ in views for passage in recognition.passages]
        return cls(chunk, flagged, [passage for _, recognition in views for passage in recognition.passages])


@lru_cache(maxsize=CACHED_CHUNKS)
def _view_words(recognition: Recognition) -> tuple[Recognition, Recognition]:
    flagged = flag_words(recognition)
    return flagged, tidy_words(flagged)


def label_chunks(views: Sequence[ChunkView], grouping: Grouping, earlier: SpeakerLabels) -> SpeakerLabels:
    """Return a label for every segment, keeping the `earlier` ones wherever it can."""
    chunks = [view.stored for view in views]
    known = {
        chunk.place.index: names
        for chunk in chunks
        if (names := earlier.by_audio.get(chunk.place.audio)) is not None and len(names) == len(chunk.analysis.segments)
    }
    if len(known) == len(chunks):
        return earlier
    segments: list[Segment] = []
    links: list[SegmentLink] = []
    worded: list[bool] = []
    names_before: list[str | None] = []
    for chunk, view in zip(chunks, views, strict=True):
        links += [link.shift(len(segments)) for link in chunk.analysis.links]
        segments += chunk.analysis.segments
        worded += find_worded(chunk.analysis.segments, view.tidy)
        names_before += known.get(chunk.place.index, [None] * len(chunk.analysis.segments))
    embeddings = np.array([vector for chunk in chunks for vector in chunk.vectors])
    clusters = cluster_segments(
        segments, embeddings, links, worded, threshold=grouping.threshold, count=grouping.speakers
    )
    # Speakers are numbered in the order of their first words.
    starts = [chunk.span.start + segment.start for chunk in chunks for segment in chunk.analysis.segments]
    order = sorted(range(len(segments)), key=lambda place: (not worded[place], starts[place]))
    others = [place for place in order if segments[place].channel != USER]
    names_of_groups = name_groups(
        [(clusters.numbers[place], segments[place].seconds, names_before[place]) for place in others]
    )
    in_order = (
        USER if segment.channel == USER else names_of_groups[number]
        for segment, number in zip(segments, clusters.numbers, strict=True)
    )
    by_audio: dict[str, list[str | None]] = {
        chunk.place.audio: [next(in_order) for _ in chunk.analysis.segments] for chunk in chunks
    }
    return SpeakerLabels(by_audio, clusters.other_count)


def assemble(
    views: Sequence[ChunkView],
    labels: SpeakerLabels | None,
    whole: Span,
    script: Script,
    cues: Sequence[Cue],
    *,
    verbatim: bool,
) -> Transcript:
    """Return the transcript of the chunks, in the wording of the `cues` that show what is said.

    `verbatim` gives the engine's own words, the flagged ones too. Without `labels`, everyone is S1.
    """
    chunks = [view.stored for view in views]
    lines: list[Line] = []
    for chunk, view in zip(chunks, views, strict=True):
        segments = chunk.analysis.segments
        unlabelled = [USER if segment.channel == USER else _ONLY_SPEAKER for segment in segments]
        names = labels.by_audio[chunk.place.audio] if labels else unlabelled
        labelled = tuple((segment, name) for segment, name in zip(segments, names, strict=True) if name)
        lines += _build_lines(chunk.span, tuple(view.flagged if verbatim else view.tidy), labelled, script)
    heard = tuple(lines)
    if cues and not verbatim:
        lines = list(_reword_lines(heard, tuple(cues), script))
    covered = _clip_spans((span for chunk in chunks for span in chunk.covered), whole)
    passages = [passage for chunk in chunks for passage in chunk.passages]
    models = Counter(passage.model for passage in passages)
    speakers = {line.speaker for line in lines}
    other_count = labels.other_count if labels and speakers else None
    return Transcript(
        whole,
        tuple(lines),
        tuple(covered),
        " and ".join(model for model, _ in models.most_common()),
        diarized=labels is not None,
        unheard=tuple(span for view in views for span in _find_unheard(view)),
        screen_terms=tuple({term: None for chunk in chunks for one in chunk.recognitions for term in one.screen_terms}),
        is_reworded=[line.text for line in lines] != [line.text for line in heard],
        estimated_times=any(passage.estimated_times for passage in passages),
        other_speaker_count=None if other_count == len(speakers) else other_count,
        tracks=tuple(sorted({track for chunk in chunks for track in chunk.analysis.tracks})),
        embeddings=_average_embeddings(chunks, labels, speakers) if labels else {},
        embedding_model=(chunks[0].embedding_model or "") if labels and chunks else "",
    )


def clip_transcript(transcript: Transcript, span: Span) -> Transcript:
    """Return the part of a transcript that lies in `span`."""
    lines = tuple(line for line in transcript.lines if _is_within(line, span))
    shortest = _MIN_UNHEARD_SECONDS if lines else 0
    unheard = {part for part in _clip_spans(transcript.unheard, span) if part.seconds >= shortest}
    crosstalk = {Span(line.start, line.end) for line in lines if line.text == CROSSTALK}
    covered = _clip_spans(transcript.covered, span)
    return replace(
        transcript, span=span, lines=lines, covered=tuple(covered), unheard=tuple(merge_spans([*unheard, *crosstalk]))
    )


def report_missing(chunks: Sequence[StoredChunk], span: Span, obstacles: Mapping[str, str]) -> tuple[MissingPart, ...]:
    """Name each stand-in that wrote words in `span`, with what keeps the right model away, and any damage."""
    stand_ins = {
        (passage.model, passage.stands_in_for): None
        for chunk in chunks
        if chunk.span.start < span.end and chunk.span.end > span.start
        for passage in chunk.passages
        if passage.stands_in_for
    }
    reasons = (
        f"{model} stood in for {wanted}, which hears this better. The first read with {wanted} at hand replaces its "
        f"words. {obstacles.get(wanted, '')}"
        for model, wanted in stand_ins
    )
    return (*(MissingPart(STAND_IN, reason.strip()) for reason in reasons), *_report_damage(chunks, span))


def _report_damage(chunks: Sequence[StoredChunk], span: Span) -> tuple[MissingPart, ...]:
    """Name the places in `span` where the audio could not be read."""
    gaps = _clip_spans((gap.shift(chunk.span.start) for chunk in chunks for gap in chunk.analysis.gaps), span)
    if sum(gap.seconds for gap in gaps) < _MIN_DAMAGE_SECONDS:
        return ()
    named = ", ".join(f"{precise_clock(gap.start, 1)}-{precise_clock(gap.end, 1)}" for gap in gaps[:_MAX_GAPS_NAMED])
    more = f" and {len(gaps) - _MAX_GAPS_NAMED} more places" if len(gaps) > _MAX_GAPS_NAMED else ""
    return (MissingPart("audio", f"The audio is damaged or absent at {named}{more}, and was skipped there."),)


def _find_unheard(view: ChunkView) -> list[Span]:
    chunk = view.stored
    spans = [span.shift(chunk.span.start) for span in find_unheard(chunk.analysis.segments, view.flagged)]
    parts = (part for covered in chunk.covered for part in _clip_spans(spans, covered))
    return [Span(round(part.start, 2), round(part.end, 2)) for part in parts]


@lru_cache(maxsize=CACHED_CHUNKS)
def _build_lines(
    span: Span, passages: tuple[RecognizedPassage, ...], labelled: tuple[tuple[Segment, str], ...], script: Script
) -> tuple[Line, ...]:
    """Return the lines of the chunk at `span`, on the medium's timeline."""

    def place(time: float) -> float:
        return round(min(span.start + time, span.end), 2)

    def move(line: Line) -> Line:
        words = (Word(place(one.start), place(one.end), one.text, one.confidence, one.flags) for one in line.words)
        return replace(line, start=place(line.start), end=place(line.end), words=tuple(words))

    return tuple(convert_script(move(line), script) for line in build_lines(passages, labelled, _ONLY_SPEAKER))


@lru_cache(maxsize=2)
def _reword_lines(lines: tuple[Line, ...], cues: tuple[Cue, ...], script: Script) -> tuple[Line, ...]:
    """Return the lines in the cues' wording. Each page of a long transcript asks for the same."""
    return tuple(convert_script(line, script) for line in reword_lines(lines, cues))


def convert_script(line: Line, script: Script) -> Line:
    """Write a Chinese line in `script`. It is converted whole, since a character's form depends on its neighbours."""
    if not is_chinese(line.language):
        return line
    converted = to_script("".join(word.text for word in line.words), script)
    if len(converted) == sum(len(word.text) for word in line.words):
        characters = iter(converted)
        words = tuple(replace(word, text="".join(next(characters) for _ in word.text)) for word in line.words)
    else:
        words = tuple(replace(word, text=to_script(word.text, script)) for word in line.words)
    return replace(line, text=join_words(words), words=words)


def _average_embeddings(
    chunks: Sequence[StoredChunk], labels: SpeakerLabels, speakers: set[str]
) -> dict[str, tuple[float, ...]]:
    weighted: dict[str, list[Floats]] = defaultdict(list)
    for chunk in chunks:
        for segment, vector, name in zip(
            chunk.analysis.segments, chunk.vectors, labels.by_audio[chunk.place.audio], strict=True
        ):
            if name and name in speakers:
                weighted[name].append(vector * segment.clean_seconds)
    sums = {name: np.sum(vectors, axis=0) for name, vectors in weighted.items()}
    return {name: tuple((total / np.linalg.norm(total)).tolist()) for name, total in sums.items() if total.any()}


def _is_within(line: Line, span: Span) -> bool:
    shared = min(line.end, span.end) - max(line.start, span.start)
    return shared >= min(_TOUCH_SECONDS, (line.end - line.start) / 2, span.seconds / 2)


def _clip_spans(spans: Iterable[Span], within: Span) -> list[Span]:
    clipped = [Span(max(span.start, within.start), min(span.end, within.end)) for span in spans]
    return merge_spans([span for span in clipped if span.seconds > 0], max_gap=0.01)
