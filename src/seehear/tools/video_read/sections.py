"""A medium's contents as lists of lines, ready to be paged."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from seehear.operations.paging import PageItem, Positions, Section, number_items
from seehear.result import Picture
from seehear.sources.subtitles import BURNT_IN, TRANSLATION, Track
from seehear.text.quoting import one_line, quoted
from seehear.timecode import Span, clock, precise_clock
from seehear.tools.video_read import frame_lines, speech_lines
from seehear.tools.video_read.facts import describe_facts, list_title
from seehear.tools.video_read.pipeline import MediaContents
from seehear.tools.video_read.timeline import Stretch, arrange_timeline

FRAMES_KEY = "f"

_TURNS_NOUN = "transcript turn"
_TIMELINE_NOUN = "timeline line"
GROWING_NOUNS = frozenset((_TURNS_NOUN, _TIMELINE_NOUN))
"""The items of the lists that grow with the transcript."""

_TURNS_KEY = "t"
_TIMELINE_KEY = "l"
_MAX_REASON = 600
_PART_NAMES = {"text": "on-screen text", "pictured": "subtitles in the picture"}
_TEXT_LEGEND = "| on a new screen, + appeared, - vanished"


def list_sections(contents: MediaContents, positions: Positions, crops: Mapping[Path, Picture]) -> list[Section]:
    source = contents.source
    selection = contents.selection
    missing = (f"Missing ({part.part}): {one_line(part.reason)[:_MAX_REASON]}" for part in contents.missing)
    chapters = (f"{Span(chapter.start, chapter.end)}  {one_line(chapter.title)}" for chapter in source.info.chapters)
    other_changes = number_items(frame_lines.describe_other_changes(selection))
    summary = Section("u", "note", number_items(speech_lines.summarize_transcript(contents)), lead=True)
    if contents.options.timeline:
        words = [summary, _build_timeline(contents, positions.get(_TIMELINE_KEY, 0))]
    else:
        words = [_build_screen_texts(contents), summary, _build_turns(contents, positions.get(_TURNS_KEY, 0))]
    tracks = enumerate(contents.subtitles.tracks, 1)
    return [
        Section("i", "note", number_items(describe_facts(source, contents.span)), lead=True),
        Section("n", "note", number_items(list_title(source)), lead=True, foreign=True),
        Section("m", "note", number_items(missing), lead=True),
        Section("h", "chapter", number_items(chapters), "Chapters:", foreign=True),
        Section("n", "outline line", number_items(_describe_outline(contents)), "Stored outline:", foreign=True),
        Section(FRAMES_KEY, "frame line", frame_lines.list_frames(contents, crops), lead=True),
        Section("c", "cut line", number_items(frame_lines.describe_cuts(selection)), f"Cuts ({len(selection.cuts)}):"),
        Section("d", "change", other_changes, "Changes with no frame above (box is x,y,w,h):"),
        *words,
        *(_build_cues(track, number) for number, track in tracks if track is not contents.timeline_track),
        Section("k", "note", number_items(_describe_subtitle_notes(contents)), lead=True),
    ]


def describe_progress(contents: MediaContents) -> str:
    """Say what is not final yet. It is true of this moment only, so it belongs to no list."""
    notes = []
    if (transcript := contents.transcript) and transcript.provisional and transcript.covered:
        notes.append(f"Transcribed so far: {clock(transcript.covered_seconds)} of {clock(transcript.span.seconds)}.")
        if transcript.diarized and transcript.lines:
            notes.append(f"Speaker labels are provisional ({speech_lines.describe_talk_time(transcript)}).")
    elif contents.pending:
        notes.append(f"Still to come: {', '.join(_PART_NAMES.get(part, part) for part in contents.pending)}.")
    if "frames" in contents.pending and contents.selection.frames:
        notes.append("The frames above are evenly spaced, and stand in until the scan is done.")
    return " ".join(notes)


def _describe_outline(contents: MediaContents) -> Iterator[str]:
    yield from filter(None, contents.outline.summary.splitlines())
    for chapter in contents.outline.chapters:
        yield f"[{clock(chapter.start)}] {chapter.title}"
        yield from (f"  {line}" for line in chapter.summary.splitlines() if line)


def _build_screen_texts(contents: MediaContents) -> Section:
    """List the text line by line, so that a dense screen can go over a page."""
    lines = []
    for frame, changes, read in zip(contents.selection.frames, contents.diff_texts(), contents.texts, strict=False):
        lines += frame_lines.describe_text(f"[{precise_clock(frame.time)}]", changes, read.doubts)
    return Section("o", "screen text", number_items(lines), f"On-screen text ({_TEXT_LEGEND}):", foreign=True)


def _build_turns(contents: MediaContents, position: int) -> Section:
    if (transcript := contents.transcript) is None:
        return Section(_TURNS_KEY, _TURNS_NOUN, [])
    lines = speech_lines.list_spoken(transcript)
    items = speech_lines.list_turns(lines, position, speech_lines.find_frontier(contents), transcript.diarized)
    return Section(_TURNS_KEY, _TURNS_NOUN, items, foreign=True)


def _build_timeline(contents: MediaContents, position: int) -> Section:
    frontier = speech_lines.find_frontier(contents)
    diarized = bool(contents.transcript and contents.transcript.diarized)
    items: list[PageItem] = []
    for stretch in arrange_timeline(contents):
        if stretch.start < frontier:
            # A picture's lines take the positions just before the speech that starts with it.
            lines = list(_describe_picture(stretch, contents))[: speech_lines.POSITIONS_PER_TIME - 1]
            first = speech_lines.as_position(stretch.start) - len(lines)
            items += [PageItem(line, first + number) for number, line in enumerate(lines)]
            items += speech_lines.list_turns(stretch.lines, position, frontier, diarized)
    legend = [_TEXT_LEGEND] if contents.texts else []
    if track := contents.timeline_track:
        legend.insert(0, f"with the subtitles {_name_track(track)}")
    heading = f"Timeline ({'; '.join(legend)}):" if legend else "Timeline:"
    return Section(_TIMELINE_KEY, _TIMELINE_NOUN, items, heading, foreign=True)


def _describe_picture(stretch: Stretch, contents: MediaContents) -> Iterator[str]:
    stamp = f"[{precise_clock(stretch.start)}]"
    if stretch.frame is None:
        if contents.selection.cuts:
            yield f"{stamp} a shot with no frame above"
        return
    label = f"{stamp} frame {stretch.frame + 1}{' again' if stretch.is_return else ''}"
    if stretch.changes:
        yield from frame_lines.describe_text(label, stretch.changes, contents.texts[stretch.frame].doubts)
    else:
        yield label


def _build_cues(track: Track, number: int) -> Section:
    lines = (f"{Span(cue.start, cue.end)}  {one_line(cue.text)}" for cue in track.cues)
    return Section(
        f"s{number}", "subtitle cue", number_items(lines), f"Subtitles ({_name_track(track)}):", foreign=True
    )


def _describe_subtitle_notes(contents: MediaContents) -> Iterator[str]:
    for track in contents.subtitles.tracks:
        if track.note:
            yield f"Note on subtitles ({_name_track(track)}): {one_line(track.note)}"
    for skipped in contents.subtitles.skipped:
        yield f"Skipped subtitles {quoted(skipped.name)}: {skipped.reason.rstrip('.')}."


def _name_track(track: Track) -> str:
    origin = (quoted(track.path.name), track.encoding) if track.path else (f"embedded stream {track.stream}",)
    origin = ("burnt-in, read by OCR",) if track.origin == BURNT_IN else origin
    origin = ("the user's translation",) if track.origin == TRANSLATION else origin
    names = (track.language and quoted(track.language[:40]), track.title and quoted(track.title[:80]), *origin)
    return ", ".join(filter(None, names))
