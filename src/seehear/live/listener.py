"""The work of a session's process. One thread records, one drafts, and one stores the final words.

Recording waits for neither of the others. The final words are read back from the file, so that a slow processor
falls behind in flat memory and loses nothing.
"""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial

from seehear.context import Call, Progress, calling, current_call
from seehear.devices import AUDIO_SOURCES, AudioSource
from seehear.devices.listening import LiveAudio
from seehear.devices.messages import Samples
from seehear.errors import ErrorCode, SeehearError
from seehear.jobs.journal import Job, JournalNote, Started
from seehear.jobs.notification import LISTENING_TITLE, show_notification
from seehear.jobs.pacing import Stopwatch
from seehear.jobs.process import CurrentSettings, FinishedError, check_job
from seehear.live.alerts import Alerts, post_fault
from seehear.live.drafting import PACING, Drafter, list_utterances
from seehear.live.recorder import Recorder
from seehear.live.records import Draft, ListenRequest, Recorded, list_awaited
from seehear.sources.resolution import open_source
from seehear.speech.engines.recognizer import HeardSegment
from seehear.speech.pipeline.live import LiveTranscriber
from seehear.timecode import Span

SUBJECTS = {
    "microphone": "the microphone",
    "system": "the system's sound",
    "both": "the microphone and the system's sound",
}
_TICK_SECONDS = 0.1
# Any chunk takes a few seconds.
_BEHIND_SECONDS = 15
_RETRY_SECONDS = 30
_MAX_REST_SECONDS = 2.5
# Enough to know each speaker's language by.
_SEGMENTS_REMEMBERED = 100


def listen(job: Job, request: ListenRequest) -> None:
    """Listen until a limit is reached or the job is stopped, which is raised as `FinishedError`."""
    subject = SUBJECTS[request.audio]
    with closing(LiveAudio(AUDIO_SOURCES[request.audio])) as audio:
        show_notification(LISTENING_TITLE, f"Listening to {subject}. Stop it in seehear ui.")
        listener = Listener(job, request)
        clock = Stopwatch()
        with listener.transcribing():
            job.write(Started(subject=subject, pid=os.getpid()))
            note = partial(listener.note, clock)
            try:
                for _ in _tick_while_allowed(job, request, clock):
                    listener.record(audio.read_ready(clock, note))
            finally:
                listener.record(audio.read_rest(clock, min(clock.seconds(), request.seconds), note))
                audio.close()


def _tick_while_allowed(job: Job, request: ListenRequest, clock: Stopwatch) -> Iterator[None]:
    settings = CurrentSettings(current_call().settings)
    while clock.seconds() < request.seconds:
        check_job(job)
        if request.caller.is_agent and not settings.read().live_enabled:
            raise FinishedError(ErrorCode.LIVE_DISABLED, "the user turned listening off")
        yield
        time.sleep(_TICK_SECONDS)
    raise FinishedError("time_limit", "it reached its time limit")


class Listener:
    """Records the sound that it is given, and transcribes it meanwhile."""

    def __init__(self, job: Job, request: ListenRequest) -> None:
        self._job = job
        self._request = request
        self._path = job.folder / request.file
        self._recorder = Recorder(self._path, AUDIO_SOURCES[request.audio])
        self._drafter = Drafter(current_call().settings.chinese_script)
        self._alerts = Alerts(job)
        self._heard: deque[HeardSegment] = deque(maxlen=_SEGMENTS_REMEMBERED)
        self._contents: list[str] = []
        self._stored = ("", 0.0)
        self._storing_until: float | None = None
        self._stage: Progress | None = None
        self._shown = Draft()
        self._is_recorded = threading.Event()

    @contextmanager
    def transcribing(self) -> Iterator[None]:
        """Transcribe what is recorded within the block. Leaving it waits for the rest, unless the system is ending."""
        threads = [
            threading.Thread(target=self._persist, args=[work], daemon=True) for work in (self._draft, self._store)
        ]
        for thread in threads:
            thread.start()
        try:
            yield
        except KeyboardInterrupt:
            threads = []
            raise
        finally:
            self._recorder.close()
            self._job.write(Recorded(seconds=self._recorder.seconds))
            self._is_recorded.set()
            for thread in threads:
                while thread.is_alive() and self._job.last_written():
                    self._show()
                    thread.join(_TICK_SECONDS)
            Draft.delete(self._job)

    def record(self, blocks: Iterable[Sequence[Samples]]) -> None:
        for block in blocks:
            self._recorder.write(block)
        self._show()

    def note(self, clock: Stopwatch, text: str, missing_part: AudioSource | None) -> None:
        self._note(clock.seconds(), text, missing_part)

    def _note(self, time: float, text: str, missing_part: str | None) -> None:
        self._job.write(JournalNote(time=time, text=text, missing_part=missing_part))
        if missing_part:
            post_fault(self._job)

    def _show(self) -> None:
        key, final_until = self._stored
        until = self._storing_until
        behind = 0.0 if until is None else self._recorder.seconds - until
        draft = Draft.model_construct(
            key=key,
            final_until=final_until,
            utterances=self._drafter.utterances,
            behind=float(round(behind)) if behind >= _BEHIND_SECONDS else 0.0,
            stage=self._stage,
            muted_since=self._recorder.muted_since,
        )
        if draft != self._shown:
            draft.save(self._job)
            self._shown = draft

    def _persist(self, work: Callable[[LiveTranscriber], None]) -> None:
        """Do a thread's work. While it fails, as for a model that cannot be had, the recording goes on."""
        while True:
            try:
                with calling(Call(self._request.caller, on_progress=self._show_progress)):
                    return work(LiveTranscriber(self._request.language, self._heard, self._contents))
            except Exception as error:
                reason = error.message if isinstance(error, SeehearError) else f"{type(error).__name__}: {error}"
                text = f"The sound is recorded, but is not being transcribed. {reason}"
                if self._job.last_written() and all(note.text != text for note in self._job.read(JournalNote)):
                    self._note(self._recorder.seconds, text, "live transcript")
                if self._is_recorded.is_set():
                    return None
                self._is_recorded.wait(_RETRY_SECONDS)

    def _show_progress(self, progress: Progress) -> None:
        # Whole percents, since each change is written to the journal.
        self._stage = Progress(progress.stage, round((progress.share or 0) * 100), 100, name=progress.name)

    def _list_terms(self) -> list[str]:
        return [*list_awaited(self._job), *self._request.vocabulary]

    def _draft(self, transcriber: LiveTranscriber) -> None:
        transcriber.warm_up()
        drafter = self._drafter
        hop = PACING.remote_hop if transcriber.is_remote else PACING.hop
        rest = 0.0
        while not self._is_recorded.wait(rest):
            began = time.monotonic()
            start, tracks = self._recorder.read_recent(drafter.next_start)
            if not drafter.pass_over_quiet(tracks, start):
                heard = drafter.add(transcriber.draft(tracks, start, self._list_terms()))
                self._alerts.check(heard, drafter.utterances)
            drafter.forget_before(self._stored[1] - 2 * PACING.around)
            self._stage = None
            spent = time.monotonic() - began
            rest = max(hop - spent, min(spent / PACING.draft_share - spent, _MAX_REST_SECONDS))

    def _store(self, transcriber: LiveTranscriber) -> None:
        while not self._is_recorded.wait(_TICK_SECONDS * 2):
            if border := self._choose_border():
                self._store_until(transcriber, border)
        self._store_until(transcriber, None)

    def _choose_border(self) -> Span | None:
        """Return where the next final chunk may end, if one is due."""
        done, drafter = self._stored[1], self._drafter
        now = min(self._recorder.seconds, done + PACING.silent_chunk)
        is_talk = drafter.voiced_until > done
        if is_talk and drafter.voiced_until + PACING.pause <= min(drafter.heard_until, now):
            return Span(0.4, 0.9).shift(drafter.voiced_until)
        if now >= done + (PACING.chunk if is_talk else PACING.silent_chunk):
            return Span(*PACING.border).shift(round(now, 2))
        return None

    def _store_until(self, transcriber: LiveTranscriber, border: Span | None) -> None:
        self._storing_until = border.end if border else self._stored[1]
        source = open_source(self._path)
        for chunk in transcriber.store(source, border, self._list_terms()):
            heard = list(list_utterances(chunk, self._drafter.script))
            self._alerts.check(heard, heard)
            self._stored = source.key, chunk.span.end
        self._storing_until = None
        self._stage = None
