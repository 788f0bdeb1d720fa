"""The lines of the transcript, and what is in doubt about it."""

import math
from collections.abc import Iterator, Sequence

from seehear.operations.paging import PageItem
from seehear.speech.transcript import CROSSTALK, Line, Transcript, Turn, merge_turns
from seehear.text.quoting import one_line, quoted
from seehear.text.tips import TIP
from seehear.timecode import Span, clock
from seehear.tools.video_read.pipeline import MediaContents

POSITIONS_PER_TIME = 1000

_DOUBT_MARK = "(?)"
_UNHEARD = "[unheard: a voice, but no words]"
_PUNCTUATION = '.,;:!?"”)，。、？！；：）》」'
_MAX_TERMS_NAMED = 8
_LINES_AHEAD = 4
_MAX_RUN_SECONDS = 45


def summarize_transcript(contents: MediaContents) -> Iterator[str]:
    """Say where a finished transcript is, who speaks in it, and which call settles each doubt."""
    transcript = contents.transcript
    if transcript is None or transcript.provisional or "transcript" in contents.pending:
        return
    if transcript.lines:
        lines = [f"Transcript ({', '.join(filter(None, (*transcript.languages, one_line(transcript.model))))})"]
        lines[0] += f", saved as {contents.srt}" if contents.srt else ""
        yield "\n".join([*lines, f"talk time: {describe_talk_time(transcript)}"] if transcript.diarized else lines)
    else:
        yield "A voice was heard, but no words could be made out." if transcript.unheard else "No speech was found."
    yield from _describe_tracks(contents, transcript)
    if transcript.lines:
        yield from _describe_doubts(contents, transcript)
        yield f"{TIP}transcript_edit names speakers and corrects words; video_export saves clips, subtitles and notes."


def _describe_tracks(contents: MediaContents, transcript: Transcript) -> Iterator[str]:
    count = sum(stream.type == "audio" for stream in contents.source.info.streams)
    if count > 1:
        other = next((track for track in range(1, count + 1) if track not in transcript.tracks), 1)
        read = ", ".join(map(str, transcript.tracks)) or "none"
        call = contents.options.write_call(contents.source, audio_track=other)
        yield f"Audio tracks read: {read}, of {count}. For one alone: {call}"


def _describe_doubts(contents: MediaContents, transcript: Transcript) -> Iterator[str]:
    source = contents.source
    options = contents.options
    if seen := [term for term in transcript.screen_terms if term not in (options.vocabulary or ())]:
        more = ", ..." if seen[_MAX_TERMS_NAMED:] else ""
        yield f"Listened for terms on screen: {', '.join(map(quoted, seen[:_MAX_TERMS_NAMED]))}{more}"
    if transcript.is_reworded:
        call = options.write_call(source, verbatim=True)
        yield f"The wording follows the burnt-in subtitles where they show what is said. As it was heard: {call}"
    if transcript.other_speaker_count:
        call = options.write_call(source, speakers=transcript.other_speaker_count)
        yield f"The number of speakers may be {transcript.other_speaker_count}, not {len(transcript.talk_time)}: {call}"
    if transcript.doubtful_words:
        call = options.write_call(source, vocabulary=[*(options.vocabulary or ()), "TERM"])
        yield f"{TIP}A doubtful word is marked {_DOUBT_MARK}. If it is a name or jargon, give its spelling: {call}"
    if transcript.estimated_times:
        yield "The times of words are estimates."


def describe_talk_time(transcript: Transcript) -> str:
    talk_time = transcript.talk_time.items()
    return " · ".join(f"{one_line(speaker)} {clock(round(seconds))}" for speaker, seconds in talk_time)


def list_spoken(transcript: Transcript) -> list[Line]:
    """Return the lines in order, and among them one for each voice that gave no words and has no line."""
    crosstalk = [Span(line.start, line.end) for line in transcript.lines if line.text == CROSSTALK]
    unmarked = (one for one in transcript.unheard if not any(one.start <= span.start < one.end for span in crosstalk))
    marks = (Line(span.start, span.end, _UNHEARD, speaker="") for span in unmarked)
    return sorted([*transcript.lines, *marks], key=lambda line: line.start)


def find_frontier(contents: MediaContents) -> float:
    """Return how far all is known without a hole. Later lines wait, since a cursor could not go back for the hole."""
    if (transcript := contents.transcript) is None:
        return -math.inf if contents.pending else math.inf
    if not transcript.provisional or "transcript" not in contents.pending:
        return math.inf
    unbroken = transcript.covered and transcript.covered[0].start <= transcript.span.start + 0.01
    return transcript.covered[0].end if unbroken else -math.inf


def as_position(time: float) -> int:
    """Turn a time into a cursor's position, which holds while turns still grow and change their labels."""
    return (max(round(time * 1000), 0) + 1) * POSITIONS_PER_TIME


def list_turns(lines: Sequence[Line], position: int, frontier: float, diarized: bool) -> list[PageItem]:
    """List as turns the `lines`, in order of time, that start after `position` and before `frontier`."""
    waiting = [line for line in lines if position < as_position(line.start) and line.start < frontier]
    return [
        PageItem("\n".join(_describe_turn(turn, diarized) for turn in merge_turns(run)), as_position(run[-1].start))
        for run in _group_by_turn(waiting)
    ]


def _group_by_turn(lines: list[Line]) -> Iterator[list[Line]]:
    """Yield the lines of each turn, with those of any turn that interrupts it or starts at the same time."""
    run: list[Line] = []
    for index, line in enumerate(lines):
        is_later = run and as_position(line.start) > as_position(run[-1].start)
        if is_later and _is_finished(run, lines[index : index + _LINES_AHEAD]):
            yield run
            run = []
        run.append(line)
    if run:
        yield run


def _is_finished(run: list[Line], following: list[Line]) -> bool:
    """Return whether no turn of `run` goes on in the `following` lines, or the run is as long as a page can take."""
    turns = merge_turns(run)
    return merge_turns(run + following)[: len(turns)] == turns or following[0].start - run[0].start > _MAX_RUN_SECONDS


def _describe_turn(turn: Turn, diarized: bool) -> str:
    speaker = f"[{one_line(turn.speaker)}] " if diarized and turn.speaker else ""
    return f"{speaker}{Span(turn.start, turn.end)}  {one_line(_mark_doubts(turn))}"


def _mark_doubts(turn: Turn) -> str:
    marked = ""
    rest = turn.text
    for word in turn.words:
        if bare := word.text.rstrip(_PUNCTUATION):
            before, found, after = rest.partition(bare)
            if found:
                marked += (
                    before + found + (f"({', '.join(word.flags)})" if word.flags else _DOUBT_MARK * word.is_doubtful)
                )
                rest = after
    return marked + rest
