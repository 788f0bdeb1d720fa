"""A reading as lists of lines, ready to be paged."""

from collections.abc import Iterator

from seehear.frames.regions import Box
from seehear.operations import call_text
from seehear.operations.paging import PageItem, Positions, Section, numbered
from seehear.sources.subtitles import Track
from seehear.speech.transcript import Line, Transcript, Turn, merge_turns
from seehear.text.quoting import one_line, quoted, sanitize
from seehear.timecode import Span, clock, precise_clock
from seehear.tools.video_read.facts import fact_lines
from seehear.tools.video_read.pipeline import MediaContents

FRAMES_KEY = "f"
TURNS_NOUN = "transcript turn"

_TURNS_KEY = "t"
_CUTS_IN_A_LINE = 10
_MAX_REASON = 600
_PART_NAMES = {"subtitles": "subtitles", "frames": "frames", "text": "on-screen text", "transcript": "transcript"}


def sections_of(reading: MediaContents, positions: Positions) -> list[Section]:
    source, picked = reading.source, reading.picked
    missing = (f"Missing ({part.part}): {one_line(part.reason)[:_MAX_REASON]}" for part in reading.missing)
    skipped = (f"Skipped subtitles {quoted(track.name)}: {track.reason}." for track in reading.subtitles.skipped)
    chapters = (f"{Span(chapter.start, chapter.end)}  {one_line(chapter.title)}" for chapter in source.info.chapters)
    return [
        Section("i", "note", numbered(fact_lines(source, reading.options.span)), lead=True),
        Section("m", "note", numbered(missing), lead=True),
        Section("h", "chapter", numbered(chapters), "Chapters:", foreign=True),
        Section(FRAMES_KEY, "frame line", numbered(_frame_lines(reading)), lead=True),
        Section("c", "cut line", numbered(_cut_lines(picked.cuts)), f"Cuts ({len(picked.cuts)}):"),
        Section("d", "change", numbered(_other_changes(reading)), "Changes with no frame above (box is x,y,w,h):"),
        Section("o", "screen text", numbered(_screen_texts(reading)), "On-screen text:", foreign=True),
        Section("u", "note", numbered(_speech_summary(reading)), lead=True),
        _turns(reading.transcript, positions.get(_TURNS_KEY, 0)),
        *(_cues(track, number) for number, track in enumerate(reading.subtitles.tracks, 1)),
        Section("k", "note", numbered(skipped), lead=True),
    ]


def progress_note(reading: MediaContents) -> str:
    """What is not final yet. It is true of this moment only, so it belongs to no list."""
    notes = []
    if (transcript := reading.transcript) and transcript.provisional and transcript.covered:
        notes.append(f"Transcribed so far: {clock(transcript.covered_seconds)} of {clock(transcript.span.seconds)}.")
        if transcript.diarized and transcript.lines:
            notes.append(f"Speaker labels are provisional ({_talk_time(transcript)}).")
    elif reading.pending:
        notes.append(f"Still to come: {', '.join(_PART_NAMES[part] for part in reading.pending)}.")
    if "frames" in reading.pending and reading.picked.frames:
        notes.append("The frames above are evenly spaced, and stand in until the scan is done.")
    return " ".join(notes)


def _frame_lines(reading: MediaContents) -> Iterator[str]:
    picked, options, location = reading.picked, reading.options, reading.source.location
    if not picked.frames:
        return
    first = picked.frames[0]
    if reading.source.info.is_still:
        yield f"Picture, {first.width}x{first.height}: {first.path}"
    else:
        yield f"Contact sheet: {reading.sheet}"
        boxes = " (box is what changed: x,y,w,h)" if picked.changes else ""
        yield f"{len(picked.frames)} frame{'s' if picked.frames[1:] else ''}, {first.width}x{first.height}{boxes}:"
        for frame in picked.frames:
            yield "  ".join(filter(None, (precise_clock(frame.time), frame.box and _box(frame.box), str(frame.path))))
        if options.mode != "even" and not (picked.cuts or picked.changes or "frames" in reading.pending):
            yield f"No {'cuts' if options.mode == 'scenes' else 'changes'} were found."
    still = call_text("video_frames", path=location, at=[precise_clock(first.time)], ocr=None if options.ocr else True)
    yield f"A full-size still of any time{'' if options.ocr else ', with its text read out'}: {still}"


def _box(box: Box) -> str:
    return f"box {','.join(map(str, box))}"


def _cut_lines(cuts: list[float]) -> Iterator[str]:
    for first in range(0, len(cuts), _CUTS_IN_A_LINE):
        yield ", ".join(map(precise_clock, cuts[first : first + _CUTS_IN_A_LINE]))


def _other_changes(reading: MediaContents) -> Iterator[str]:
    shown = {frame.time for frame in reading.picked.frames}
    for change in reading.picked.changes:
        if change.time not in shown:
            yield f"{precise_clock(change.time)}  {_box(change.box)}"


def _screen_texts(reading: MediaContents) -> Iterator[str]:
    """Line by line, so that a dense screen can go over a page. A text that has not changed is not repeated."""
    before = None
    for frame, text in zip(reading.picked.frames, reading.texts, strict=False):
        stamp = f"[{precise_clock(frame.time)}]"
        if not text or text == before:
            yield f"{stamp} {'(unchanged)' if text else '(no text)'}"
        else:
            yield from sanitize(f"{stamp} {text}").split("\n")
        before = text


def _speech_summary(reading: MediaContents) -> Iterator[str]:
    transcript = reading.transcript
    if transcript is None or transcript.provisional or "transcript" in reading.pending:
        return
    if not transcript.lines:
        yield "No speech was found."
        return
    lines = [f"Transcript ({', '.join(filter(None, (*transcript.languages, one_line(transcript.model))))})"]
    lines[0] += f", saved as {reading.srt}" if reading.srt else ""
    yield "\n".join([*lines, f"talk time: {_talk_time(transcript)}"] if transcript.diarized else lines)


def _talk_time(transcript: Transcript) -> str:
    return " · ".join(f"{speaker} {clock(round(seconds))}" for speaker, seconds in transcript.talk_time.items())


def _turns(transcript: Transcript | None, position: int) -> Section:
    """The position is a time in milliseconds, which holds while turns still grow and change their labels."""
    if transcript is None:
        return Section(_TURNS_KEY, TURNS_NOUN, [])
    frontier = _frontier(transcript)
    lines = [line for line in transcript.lines if position <= _milliseconds(line.start) and line.start < frontier]
    lines.sort(key=lambda line: line.start)
    items: list[PageItem] = []
    for run in _runs(lines):
        text = "\n".join(_turn_line(turn, transcript.diarized) for turn in merge_turns(run))
        items.append(PageItem(text, _milliseconds(run[-1].start) + 1))
    return Section(_TURNS_KEY, TURNS_NOUN, items, foreign=True)


def _runs(lines: list[Line]) -> Iterator[list[Line]]:
    """The lines of each turn. Turns stay together where no time lies between the starts of their lines."""
    run: list[Line] = []
    for line in lines:
        is_later = run and _milliseconds(line.start) > _milliseconds(run[-1].start)
        if is_later and merge_turns([*run, line])[-1].start == line.start:
            yield run
            run = []
        run.append(line)
    if run:
        yield run


def _turn_line(turn: Turn, diarized: bool) -> str:
    return f"{f'[{turn.speaker}] ' if diarized else ''}{Span(turn.start, turn.end)}  {one_line(turn.text)}"


def _frontier(transcript: Transcript) -> float:
    """How far the words run without a hole. Those beyond wait, since the cursor could not go back for the hole."""
    if not transcript.provisional:
        return float("inf")
    unbroken = transcript.covered and transcript.covered[0].start <= transcript.span.start + 0.01
    return transcript.covered[0].end if unbroken else float("-inf")


def _milliseconds(time: float) -> int:
    return max(round(time * 1000), 0)


def _cues(track: Track, number: int) -> Section:
    origin = f"{quoted(track.path.name)}, {track.encoding}" if track.path else f"embedded stream {track.stream}"
    names = (track.language and quoted(track.language[:40]), track.title and quoted(track.title[:80]), origin)
    lines = (f"{Span(cue.start, cue.end)}  {one_line(cue.text)}" for cue in track.cues)
    heading = f"Subtitles ({', '.join(filter(None, names))}):"
    return Section(f"s{number}", "subtitle cue", numbered(lines), heading, foreign=True)
