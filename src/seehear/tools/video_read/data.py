"""A reading as data for programs. It is never paged."""

from dataclasses import asdict
from typing import Any

from seehear.sources.resolution import Source
from seehear.sources.subtitles import Track
from seehear.tools.video_read.pipeline import MediaContents


def as_data(reading: MediaContents) -> dict[str, Any]:
    picked, span = reading.picked, reading.options.span
    frames: list[dict[str, Any]] = [{"time": frame.time, "path": str(frame.path)} for frame in picked.frames]
    for entry, text in zip(frames, reading.texts, strict=False):
        entry["text"] = text
    data = {
        "status": "partial" if reading.pending or reading.missing else "complete",
        "source": _source(reading.source),
        "range": {"start": span.start, "end": round(span.end, 3)},
        "frames": frames,
        "sheet": reading.sheet and str(reading.sheet),
        "cuts": picked.cuts,
        "subtitles": [_track(track) for track in reading.subtitles.tracks],
        "skipped_subtitles": [{"name": track.name, "reason": track.reason} for track in reading.subtitles.skipped],
        "transcript": _transcript(reading),
        "missing": [asdict(part) for part in reading.missing],
    }
    if reading.options.mode == "changes":
        data["changes"] = [vars(change) | {"box": list(change.box)} for change in picked.changes]
        for entry, frame in zip(frames, picked.frames, strict=True):
            entry["box"] = frame.box and list(frame.box)
    return data


def _source(source: Source) -> dict[str, Any]:
    info = source.info
    audio = info.audio and {name: value for name, value in asdict(info.audio).items() if name != "channel_names"}
    main = {"video": info.video and asdict(info.video), "audio": audio}
    return {
        "location": source.location,
        "title": info.title or source.title,
        "format": info.format,
        "duration_seconds": round(info.duration, 3),
        "width": info.video and info.video.width,
        "height": info.video and info.video.height,
        "streams": [asdict(stream) | ((stream.main and main.get(stream.type)) or {}) for stream in info.streams],
        "chapters": [asdict(chapter) for chapter in info.chapters],
    }


def _track(track: Track) -> dict[str, Any]:
    return vars(track) | {"path": track.path and str(track.path), "cues": [dict(vars(cue)) for cue in track.cues]}


def _transcript(reading: MediaContents) -> dict[str, Any] | None:
    if (transcript := reading.transcript) is None:
        return None
    return {
        "language": transcript.language,
        "languages": list(transcript.languages),
        "model": transcript.model,
        "diarized": transcript.diarized,
        "provisional": transcript.provisional,
        "speakers": transcript.talk_time,
        "turns": [
            {"start": round(turn.start, 3), "end": round(turn.end, 3), "speaker": turn.speaker, "text": turn.text}
            for turn in transcript.turns
        ],
        "srt": reading.srt and str(reading.srt),
    }
