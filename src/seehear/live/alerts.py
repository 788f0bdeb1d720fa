"""Telling a session's callers that an awaited word was said, that a device failed, or that it has ended."""

import threading
from collections import deque
from collections.abc import Sequence

from seehear.access import require_access
from seehear.context import Call, Caller, calling
from seehear.diagnostics import tolerate
from seehear.errors import SeehearError
from seehear.jobs.journal import Ended, Job
from seehear.live.drafting import PACING, quote_around
from seehear.live.records import Awaited, ListenRequest, Said, Utterance, list_awaited
from seehear.live.sounds import find_sayings
from seehear.notices import post_notice
from seehear.speech.transcript import Word
from seehear.timecode import Span

# Drafts and the final words all hear one saying, at times that differ a little.
_SAME_SAYING_SECONDS = 1.5
# An engine that listens for a word also writes it where it hardly fits. That counts once it is heard there twice.
_SURE_CONFIDENCE = 0.05
_SAME_PLACE_SECONDS = 0.3


class Alerts:
    """Reports each saying of an awaited word once, whichever thread hears it first."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._lock = threading.Lock()
        self._doubted: deque[tuple[str, float]] = deque(maxlen=100)

    def check(self, heard: Sequence[Utterance], context: Sequence[Utterance]) -> None:
        """Look for the words in what was `heard`, and quote their sentences from `context`."""
        for channel in {utterance.channel for utterance in heard}:
            words = [word for utterance in heard if utterance.channel == channel for word in utterance.words]
            for term in list_awaited(self._job):
                for span in find_sayings(term, words):
                    with self._lock:
                        if self._is_believed(term, span, words):
                            self._report(term, round(span.start, 2), context)

    def _is_believed(self, term: str, span: Span, words: Sequence[Word]) -> bool:
        own = [word for word in words if span.start <= word.start < span.end]
        if all(word.confidence is None or word.confidence >= _SURE_CONFIDENCE for word in own):
            return True
        is_again = any(one == term and abs(time - span.start) < _SAME_PLACE_SECONDS for one, time in self._doubted)
        self._doubted.append((term, span.start))
        return is_again

    def _report(self, term: str, time: float, context: Sequence[Utterance]) -> None:
        earlier = self._job.read(Said)
        asks = (one for one in self._job.read(Awaited) if term in one.words and time >= one.time - PACING.context)
        callers = {awaited.caller.session: awaited.caller for awaited in asks}
        if callers and not any(one.word == term and abs(one.time - time) < _SAME_SAYING_SECONDS for one in earlier):
            said = Said(number=len(earlier) + 1, time=time, word=term, text=quote_around(context, time))
            self._job.write(said)
            for caller in callers.values():
                _summon(self._job, "heard an awaited word", caller, said.number)


def post_fault(job: Job) -> None:
    _summon_all(job, "has a fault")


def post_ending(job: Job, _: Ended) -> None:
    _summon_all(job, "is no longer listening")


def _summon_all(job: Job, news: str) -> None:
    entries: list[ListenRequest | Awaited] = [*job.read(ListenRequest), *job.read(Awaited)]
    for caller in {entry.caller.session: entry.caller for entry in entries}.values():
        _summon(job, news, caller)


def _summon(job: Job, news: str, caller: Caller, number: int = 0) -> None:
    """Queue a call to `wait` with nothing in it that was heard, since a host wakes its agent in the user's name."""
    summons = f'live_listen {job.id} {news}. Read it with live_listen(action="wait", id="{job.id}").'
    with tolerate(SeehearError), calling(Call(caller)):
        # That a word was said is news too, and the user may have withdrawn their consent since it was asked for.
        if number:
            require_access(job.folder)
        post_notice(job.id, summons, {"id": job.id, "number": number}, caller, summons=summons)
