"""A medium's contents as data for programs."""

from dataclasses import asdict
from pathlib import Path

from seehear.sources.resolution import Source
from seehear.sources.subtitles import Track
from seehear.speech.edits.records import Outline
from seehear.speech.transcript import Turn, merge_turns
from seehear.tools.video_read import data as shapes
from seehear.tools.video_read.pipeline import MediaContents
from seehear.tools.video_read.timeline import arrange_timeline


def as_data(contents: MediaContents, cursor: str | None) -> shapes.VideoReadData:
    span = contents.span
    subtitles = contents.subtitles
    data: shapes.VideoReadData = {
        "status": "partial" if contents.pending or contents.missing else "complete",
        "source": _describe_source(contents.source),
        "range": {"start": span.start, "end": round(span.end, 3)},
        "frames": _describe_frames(contents),
        "sheet": _as_text(contents.sheet),
        "cuts": contents.selection.cuts,
        "subtitles": [_describe_track(track) for track in subtitles.tracks],
        "skipped_subtitles": [{"name": track.name, "reason": track.reason} for track in subtitles.skipped],
        "transcript": _describe_transcript(contents),
        "missing": [part.as_data() for part in contents.missing],
        "cursor": cursor,
    }
    if contents.options.mode == "changes":
        data["changes"] = [
            {"time": change.time, "began": change.began, "box": list(change.box), "settled": change.settled}
            for change in contents.selection.changes
        ]
    if (outline := contents.outline) != Outline():
        data["outline"] = {
            "summary": outline.summary,
            "chapters": [
                {"start": each.start, "title": each.title, "summary": each.summary} for each in outline.chapters
            ],
        }
    if contents.options.timeline:
        data["timeline"] = _describe_timeline(contents)
    return data


def _describe_source(source: Source) -> shapes.SourceData:
    info = source.info
    audio = info.audio and {name: value for name, value in asdict(info.audio).items() if name != "channel_names"}
    main = {"video": info.video and asdict(info.video), "audio": audio}
    return {
        "location": source.location,
        "title": info.title or source.title,
        "format": info.format,
        "duration_seconds": round(info.duration, 3),
        "width": info.video.width if info.video else None,
        "height": info.video.height if info.video else None,
        "streams": [asdict(stream) | ((stream.main and main.get(stream.type)) or {}) for stream in info.streams],
        "chapters": [{"start": each.start, "end": each.end, "title": each.title} for each in info.chapters],
    }


def _describe_frames(contents: MediaContents) -> list[shapes.ReadFrameData]:
    entries = []
    for frame in contents.selection.frames:
        entry: shapes.ReadFrameData = {"time": frame.time, "path": str(frame.path)}
        if frame.spans:
            entry["spans"] = [{"start": span.start, "end": round(span.end, 3)} for span in frame.spans]
        if contents.options.mode == "changes":
            entry["box"] = list(frame.box) if frame.box else None
            entry["crop"] = _as_text(frame.crop)
        entries.append(entry)
    for entry, read, changes in zip(entries, contents.texts, contents.diff_texts(), strict=False):
        entry.update({"text": read.text, "appeared": changes.appeared, "vanished": changes.vanished})
        entry["doubtful"] = [doubt.as_data() for doubt in read.doubts]
    return entries


def _describe_track(track: Track) -> shapes.SubtitleTrackData:
    return {
        "language": track.language,
        "origin": track.origin,
        "title": track.title,
        "stream": track.stream,
        "path": _as_text(track.path),
        "encoding": track.encoding,
        "stands_for_speech": track.stands_for_speech,
        "note": track.note,
        "cues": [{"start": cue.start, "end": cue.end, "text": cue.text} for cue in track.cues],
    }


def _describe_transcript(contents: MediaContents) -> shapes.ReadTranscriptData | None:
    if (transcript := contents.transcript) is None:
        return None
    return {
        "language": transcript.language,
        "languages": list(transcript.languages),
        "model": transcript.model,
        "diarized": transcript.diarized,
        "provisional": transcript.provisional,
        "estimated_times": transcript.estimated_times,
        "tracks": list(transcript.tracks),
        "vocabulary": list(dict.fromkeys([*(contents.options.vocabulary or ()), *transcript.screen_terms])),
        "speakers": transcript.talk_time,
        "other_speaker_count": transcript.other_speaker_count,
        "turns": [_describe_turn(turn, verbatim=contents.options.verbatim) for turn in transcript.turns],
        "unheard": [{"start": span.start, "end": span.end} for span in transcript.unheard],
        "srt": _as_text(contents.srt),
    }


def _describe_turn(turn: Turn, *, verbatim: bool) -> shapes.SpokenTurnData:
    words: list[shapes.SpokenWordData] = [
        {"start": round(word.start, 3), "end": round(word.end, 3), "text": word.text, "confidence": word.confidence}
        for word in turn.words
    ]
    if verbatim:
        for entry, word in zip(words, turn.words, strict=True):
            entry["flags"] = list(word.flags)
    start = round(turn.start, 3)
    end = round(turn.end, 3)
    return {
        "start": start,
        "end": end,
        "speaker": turn.speaker,
        "language": turn.language,
        "text": turn.text,
        "words": words,
    }


def _describe_timeline(contents: MediaContents) -> list[shapes.TimelineEntryData]:
    entries: list[shapes.TimelineEntryData] = []
    for stretch in arrange_timeline(contents):
        if stretch.frame is not None:
            text = "\n".join(stretch.changes.appeared) if stretch.changes else ""
            entries.append({"kind": "frame", "start": stretch.start, "text": text, "frame": stretch.frame})
        for turn in merge_turns(line for line in stretch.lines if line.speaker):
            start = round(turn.start, 3)
            end = round(turn.end, 3)
            entries.append({"kind": "subtitle", "start": start, "end": end, "text": turn.text})
            if contents.timeline_track is None:
                entries[-1].update({"kind": "speech", "speaker": turn.speaker})
    return entries


def _as_text(path: Path | None) -> str | None:
    return str(path) if path else None
