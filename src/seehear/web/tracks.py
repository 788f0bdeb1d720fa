"""A medium's words as the player shows them: a track for its speech, each subtitle language and its screen."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from seehear.search import library
from seehear.speech.pipeline import stored_transcript
from seehear.speech.transcript import Transcript, Word, estimate_words


def describe_tracks(medium: library.Medium) -> list[dict[str, Any]]:
    """Return each track that has lines. `timed` says whether its words' times were measured."""
    lines = defaultdict(list)
    for line in library.stored_lines(medium.key):
        words = estimate_words(line.text, line.start, line.end) if line.kind in ("speech", "subtitles") else ()
        lines[line.kind, line.track].append(_describe_line(line.start, line.end, line.text, line.speaker, words))
    tracks = {
        (track.kind, track.number): {"label": track.label, "timed": False, "lines": lines[track.kind, track.number]}
        for track in medium.tracks
        if track.kind != "visual"
    }
    # The library holds no word times.
    transcript = stored_transcript(medium.key)
    if transcript and (("speech", 0) not in tracks or transcript.covered_seconds >= medium.covered - 1):
        tracks["speech", 0] = _describe_speech(transcript)
    return [{"kind": kind, "number": number} | track for (kind, number), track in tracks.items() if track["lines"]]


def _describe_speech(transcript: Transcript) -> dict[str, Any]:
    lines = [
        _describe_line(line.start, line.end, line.text, line.speaker if transcript.diarized else "", line.words)
        for line in transcript.lines
    ]
    return {
        "label": transcript.language,
        "timed": not transcript.estimated_times,
        "other_speaker_count": transcript.other_speaker_count,
        "lines": lines,
    }


def _describe_line(start: float, end: float, text: str, speaker: str, words: Iterable[Word]) -> dict[str, Any]:
    timed = [
        {"start": round(word.start, 3), "end": round(word.end, 3), "text": word.text, "doubtful": word.is_doubtful}
        for word in words
    ]
    return {"start": start, "end": end, "text": text, "speaker": speaker, "words": timed}
