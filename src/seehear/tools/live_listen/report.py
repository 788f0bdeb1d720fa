"""The results of `live_listen`. Only `start`, `status` and `stop` give paths and advice, as the others come often."""

import time
from collections.abc import Sequence

from seehear.context import current_call
from seehear.errors import SeehearError
from seehear.jobs.journal import JournalNote
from seehear.live.captions import find_delivered, load_captions, mark_delivered
from seehear.live.data import LiveData, LiveEventData, LiveTurnData
from seehear.live.drafting import PACING, quote_around
from seehear.live.records import Said
from seehear.live.sessions import Session, get_session
from seehear.live.sounds import find_sayings
from seehear.notices import Notice, take_notice
from seehear.operations import ResultBudget, call_text
from seehear.operations.paging import fit_lines
from seehear.result import MissingPart, Result
from seehear.speech.transcript import Line, Transcript, Turn, Word, merge_turns
from seehear.text.quoting import format_count, one_line, quoted, wrap_untrusted
from seehear.timecode import Span, clock

_CAPTION_SECONDS = 0.3
_NOT_FINAL = "Not final:"


def report_start(session: Session) -> Result[LiveData]:
    actions = ["wait"] * bool(session.words) + ["read", "stop"]
    lines = [
        f"{session.id} listens to {session.subject} for up to {clock(session.request.seconds)}.",
        *_describe_words(session),
        f"Recording, for any tool that takes a path: {session.path}",
        f"Next: {', '.join(call_text('live_listen', action=action, id=session.id) for action in actions)}",
    ]
    return _build_result(session, lines)


def report_status(session: Session) -> Result[LiveData]:
    events = session.job.read(Said)
    lines = [_describe_state(session), *session.job.notes(), *_describe_words(session), f"Recording: {session.path}"]
    budget = ResultBudget.for_call()
    budget.reserve(wrap_untrusted("\n".join([*lines, "0000 events, of which the last 0000:"])))
    if newest := fit_lines(map(_format_event, reversed(events)), budget):
        some = f", of which the last {len(newest)}" if len(newest) < len(events) else ""
        lines += [f"{format_count(len(events), 'event')}{some}:", wrap_untrusted("\n".join(reversed(newest)))]
    return _build_result(session, lines, events=events)


def show_finishing(session: Session) -> None:
    call = current_call()
    call.progress("Transcribing the rest", session.draft.final_until, session.seconds)
    call.publish(lambda: _build_result(session, [_describe_state(session)]))


def report_end(session: Session) -> Result[LiveData]:
    show_finishing(session)
    try:
        transcript = load_captions(session).final
    except SeehearError as error:
        transcript = Transcript(Span(0.0, 0.0), missing=(MissingPart("transcript", error.message),))
    speakers = ", ".join(f"{one_line(name)} {clock(seconds)}" for name, seconds in transcript.talk_time.items())
    lines = [
        _describe_state(session),
        *session.job.notes(),
        *(f"Missing ({part.part}): {part.reason}" for part in transcript.missing),
        *([f"It is in the library as {quoted(session.request.title)}. Speakers: {speakers}."] if speakers else []),
        f"Read it: {call_text('video_read', path=session.path)}",
    ]
    turns = [_describe_turn(turn, final=True) for turn in transcript.turns]
    return _build_result(session, lines, turns, session.job.read(Said), transcript.missing)


def deliver_news(session: Session, news: Sequence[tuple[Notice, Said | None]]) -> Result[LiveData]:
    """Return as many of the events as fit. The others stay queued."""
    faults = [take_notice(notice) for notice, said in news if not said]
    lines = [_describe_state(session), *(session.job.notes() if faults else ())]
    budget = ResultBudget.for_call()
    budget.reserve(wrap_untrusted("\n".join([*lines, "0000 more are queued."])))
    queued = [(notice, _finish_sentence(session, said)) for notice, said in news if said]
    fitting = queued[: len(fit_lines((_format_event(said) for _, said in queued), budget))]
    # Events leave the queue last, so that a call that fails or is cancelled loses none.
    events = [said for notice, said in fitting if take_notice(notice)]
    if events:
        lines.append(wrap_untrusted("\n".join(map(_format_event, events))))
    else:
        lines.append("No awaited word was said." if session.words else "No words are awaited. Give words.")
    if more := len(queued) - len(fitting):
        lines.append(f"{more} more are queued.")
    return _build_result(session, lines, events=events)


def deliver_words(session: Session, last: float | None) -> Result[LiveData]:
    """Return the final lines that fit and, if all of them do, the draft. The next read goes on from there."""
    captions = load_captions(session)
    since = find_delivered(session.job) or 0.0
    first = since if last is None else session.seconds - last
    # A line that is under way counts for `last`, but the caller has had it already if it was read before.
    final = [line for line in captions.final.lines if (line.start >= first if last is None else line.end > first)]
    draft = [line for line in captions.draft if last is None or line.end > first]
    notes = [f"{clock(note.time)} {note.text}" for note in session.job.read(JournalNote) if note.time >= first][-3:]
    lines = [_describe_state(session), *notes]
    budget = ResultBudget.for_call()
    budget.reserve(wrap_untrusted("\n".join([*lines, _NOT_FINAL, _point_to_rest(session, session.seconds)])))
    count = len(fit_lines(map(_format_turn, [*final, *draft]), budget))
    turns = [_describe_turn(turn, final=True) for turn in merge_turns(final[:count])]
    said = list(map(_format_turn, merge_turns(final[:count])))
    if unsure := merge_turns(draft[: max(count - len(final), 0)]):
        turns += [_describe_turn(turn, final=False) for turn in unsure]
        said += [_NOT_FINAL, *map(_format_turn, unsure)]
    lines.append(wrap_untrusted("\n".join(said)) if said else "Nothing new was said.")
    reached = final[count].start if count < len(final) else max(captions.final_until, since)
    if count < len(final):
        lines.append(_point_to_rest(session, reached))
    mark_delivered(session.job, reached)
    return _build_result(session, lines, turns, missing=captions.final.missing)


def follow(session: Session) -> None:
    """Show captions until the session ends or the user interrupts, which stops it."""
    call = current_call()
    call.show_captions([f"Listening to {session.subject}. Ctrl+C stops."], "")
    shown = 0.0
    while True:
        try:
            captions = load_captions(session)
            new = merge_turns(line for line in captions.final.lines if line.start >= shown)
            shown = max(shown, captions.final_until)
            draft = [*map(_format_turn, merge_turns(captions.draft)), *_describe_trouble(session)]
            call.show_captions(list(map(_format_turn, new)), " ".join(draft))
            if session.state != "running":
                return
            time.sleep(_CAPTION_SECONDS)
            session = get_session(session.id)
        except KeyboardInterrupt:
            if session.job.should_stop():
                raise
            session.job.ask_to_stop()


def _format_turn(turn: Turn | Line) -> str:
    return f"[{clock(turn.start)}] {one_line(turn.speaker)}: {one_line(turn.text)}"


def _finish_sentence(session: Session, said: Said) -> Said:
    """Add what was said since an event, which came in the middle of its sentence."""
    utterances = session.draft.utterances
    text = quote_around(utterances, said.time)
    is_better = said.time > session.draft.final_until - PACING.around and any(
        find_sayings(said.word, [Word(0, 0, text)])
    )
    return said.model_copy(update={"text": text}) if is_better else said


def _format_event(said: Said) -> str:
    return f"[{clock(said.time)}] {quoted(said.word)}: {one_line(said.text)}"


def _point_to_rest(session: Session, reached: float) -> str:
    return f"More follows from {clock(reached)}: {call_text('live_listen', action='read', id=session.id)}"


def _describe_words(session: Session) -> list[str]:
    return [f"It waits for {', '.join(map(quoted, session.words))}."] if session.words and session.is_recording else []


def _describe_state(session: Session) -> str:
    state = f"{session.state} ({session.reason.rstrip('.')})" if session.reason else session.state
    if session.state == "running" and not session.is_recording:
        state = "has stopped recording, and transcribes the rest"
    return " ".join([f"{session.id} {state}: {clock(session.seconds)}.", *_describe_trouble(session)])


def _describe_trouble(session: Session) -> list[str]:
    draft = session.draft
    stage = draft.stage
    troubles = [stage.text + (f" ({stage.share:.0%})." if stage.share else ".")] if stage else []
    if draft.behind:
        troubles.append(f"The transcript is {clock(draft.behind)} behind. No sound is lost.")
    if draft.muted_since is not None:
        troubles.append(f"The microphone seems muted since {clock(draft.muted_since)}.")
    return troubles


def _describe_turn(turn: Turn, *, final: bool) -> LiveTurnData:
    start, end = round(turn.start, 2), round(turn.end, 2)
    return {"start": start, "end": end, "speaker": turn.speaker, "text": turn.text, "final": final}


def _build_result(
    session: Session,
    lines: list[str],
    turns: Sequence[LiveTurnData] = (),
    events: Sequence[Said] = (),
    missing: Sequence[MissingPart] = (),
) -> Result[LiveData]:
    missing = [*session.job.missing_parts(), *missing]
    data: LiveData = {
        "status": "partial" if missing else "complete",
        **session.as_data(),
        "turns": list(turns),
        "events": [LiveEventData(time=said.time, word=said.word, text=said.text) for said in events],
        "missing": [part.as_data() for part in missing],
    }
    return Result(data, "\n".join(lines))
