"""Exporting a source's words as subtitles or as a transcript."""

import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice

from seehear.errors import ErrorCode, SeehearError
from seehear.export.edit import Part
from seehear.export.excerpts import find_cut_into, retime_speech, retime_subtitles
from seehear.export.request import Export
from seehear.export.subtitles import cues_from_speech, cues_from_subtitles, format_ass, format_srt, format_vtt
from seehear.export.translation import read_languages
from seehear.export.words import SpokenText
from seehear.media.subtitles import Cue
from seehear.speech.edits.names import is_label
from seehear.speech.edits.phrases import locate_words
from seehear.speech.transcript import Line, Turn, merge_turns
from seehear.text.quoting import one_line
from seehear.timecode import clock

_USUAL_SIZE = (1920, 1080)


def write_srt(export: Export) -> None:
    export.deliver([format_srt(make_cues(export))])


def write_vtt(export: Export) -> None:
    export.deliver([format_vtt(make_cues(export))])


def write_ass(export: Export) -> None:
    video = export.source.info.video
    size = (video.width, video.height) if video else _USUAL_SIZE
    export.deliver([format_ass(make_cues(export), size, export.request.style)])


def write_text(export: Export) -> None:
    """Write a paragraph for each turn, after its time."""
    spoken = read_words(export)
    named = (spoken.transcript or spoken.is_translation) and shows_speakers(spoken.lines, export.request.labels)
    paragraphs = (
        one_line(f"[{clock(turn.start)}] {f'{turn.speaker}: ' if named else ''}{turn.text}") + "\n"
        for turn in merge_turns(spoken.lines)
    )
    export.deliver(["\n".join(paragraphs)])


def write_json(export: Export) -> None:
    """Write turns in the shape that `video_read` gives them. Each subtitle is a turn with no speaker."""
    spoken = read_words(export)
    head = {
        "title": export.source.title,
        **_round_times(export.timeline.start, export.timeline.end),
        "language": spoken.language or None,
        "estimated_times": not spoken.has_word_times,
    }
    # A subtitle's words are made only as it is written, since those of a long file would fill the memory.
    lines = (replace(line, words=tuple(word for _, _, word in locate_words(line))) for line in spoken.lines)
    turns = merge_turns(lines) if spoken.transcript else lines
    rows = (_format_turn(turn, has_speaker=bool(spoken.transcript)) for turn in turns)
    opening = json.dumps(head, ensure_ascii=False).removesuffix("}") + ', "turns": [\n'
    export.deliver(chain([opening], islice(rows, 1), (f",\n{row}" for row in rows), ["\n]}\n"]))


def _format_turn(turn: Turn | Line, *, has_speaker: bool) -> str:
    """Return a turn as one line of JSON."""
    row = {
        **_round_times(turn.start, turn.end),
        "speaker": turn.speaker if has_speaker else None,
        "language": turn.language or None,
        "text": turn.text,
        "words": [
            {**_round_times(word.start, word.end), "text": word.text, "confidence": word.confidence}
            for word in turn.words
        ],
    }
    return json.dumps(row, ensure_ascii=False)


def read_words(export: Export) -> SpokenText:
    """Return the words of all parts as one text."""
    texts = [spoken for _, spoken in _read_parts(export)]
    first = next((each for each in texts if each.transcript), texts[0])
    return replace(first, lines=[line for each in texts for line in each.lines])


def make_cues(export: Export, *, subtitles_first: bool = False) -> list[Cue]:
    """Cut each part's words into cues that count from the start of the export's timeline, as its clip does."""
    start = export.timeline.start
    cues: list[Cue] = []
    for part, spoken in _read_parts(export, subtitles_first=subtitles_first):
        if spoken.transcript:
            cues += cues_from_speech(spoken.lines, start + part.end, labels=export.request.labels)
        else:
            cues += cues_from_subtitles(spoken.lines)
    export.report.cues = len(cues)
    return [replace(cue, start=max(cue.start - start, 0), end=cue.end - start) for cue in cues]


def _read_parts(export: Export, *, subtitles_first: bool = False) -> list[tuple[Part, SpokenText]]:
    """Return the parts that have words, with those words on the export's `timeline`, or raise `no_speech`."""
    texts = []
    for part in export.edit.parts:
        sources = export.request.word_sources(part.source, part.span)
        # Among others, a part with no sound and no subtitles is a title or the like.
        if part.tracks or len(export.edit.parts) == 1 or sources.match_tracks():
            as_cues = export.request.format.kind != "transcript"
            spoken = read_languages(
                sources, part.span, subtitles_first=subtitles_first, as_cues=as_cues, struck=part.struck
            )
            spoken = spoken.within(part.span)
            if export.request.is_edit:
                if export.request.cut and not spoken.transcript:
                    export.report.cut_into += find_cut_into(spoken.lines, part)
                retime = retime_speech if spoken.transcript else retime_subtitles
                spoken = replace(spoken, lines=list(retime(spoken.lines, part)))
            texts.append((part, spoken))
    report = export.report
    report.origin = " and ".join(dict.fromkeys(spoken.origin for _, spoken in texts)) or "the parts"
    if not (worded := [(part, spoken) for part, spoken in texts if spoken.lines]):
        raise SeehearError(
            ErrorCode.NO_SPEECH, f"No words were found in {report.origin} of {export.source.location} in {report.span}."
        )
    report.is_from_subtitles = not any(spoken.transcript or spoken.is_translation for _, spoken in worded)
    report.missing += [missing for _, spoken in texts for missing in spoken.missing]
    return worded


def shows_speakers(lines: Sequence[Line], labels: bool | None) -> bool:
    """Return whether a text for reading says who speaks: as asked, or else unless one unnamed person does."""
    speakers = {line.speaker for line in lines}
    return len(speakers) > 1 or not all(map(is_label, speakers)) if labels is None else labels


def _round_times(start: float, end: float) -> dict[str, float]:
    return {"start": round(start, 3), "end": round(end, 3)}
