"""What watching and recording share inside their process: when to end, and telling what is in the way."""

import os
import time

from seehear.context import current_call
from seehear.errors import SeehearError
from seehear.jobs.journal import Job, JournalNote, Started
from seehear.jobs.pacing import Stopwatch
from seehear.jobs.process import FinishedError, check_job
from seehear.screen.consent import ConsentCheck
from seehear.screen.desktop import OutOfSightError, Screenshot
from seehear.screen.region_capturer import RegionCapturer, WindowClosedError

_CHECK_SECONDS = 0.25


class CaptureLoop:
    """Paces a watch or recording and ends it at its limits. Create it right after the first grab: that is time 0."""

    def __init__(self, job: Job, view: RegionCapturer, seconds: float) -> None:
        self.clock = Stopwatch()
        self.consent = ConsentCheck(current_call())
        self._started = Started(subject=view.subject, pid=os.getpid())
        self._job = job
        self._view = view
        self._seconds = seconds
        self._checked_at = 0.0
        self._obstruction = ""
        self._is_out_of_sight = False

    def announce(self) -> None:
        """Let the call that started the job return."""
        self.note_obstruction()
        self._job.write(self._started)

    def wait_until(self, moment: float) -> None:
        """Sleep, ending the job if its time is up or it may not go on."""
        while True:
            now = self.clock.seconds()
            if now >= self._seconds:
                raise FinishedError("time_limit", "it reached its time limit")
            if now - self._checked_at >= _CHECK_SECONDS:
                self._checked_at = now
                self._check()
            if now >= moment:
                return
            time.sleep(min(moment - now, self._seconds - now, _CHECK_SECONDS))

    def grab(self) -> Screenshot | None:
        """Take a picture, or return None while the region is out of sight."""
        try:
            shot = self._view.grab()
        except WindowClosedError:
            raise FinishedError("window_closed", "its window was closed") from None
        except OutOfSightError as error:
            self._is_out_of_sight = True
            self._set_obstruction(error.message)
            return None
        if self._is_out_of_sight:
            self._is_out_of_sight = False
            self.note_obstruction()
        return shot

    def note_obstruction(self) -> str:
        """Return what hid part of the region in the last picture. A change in that goes into the journal."""
        if not self._is_out_of_sight:
            self._set_obstruction(self._view.obstruction)
        return self._obstruction

    def note(self, text: str, missing_part: str | None = None) -> None:
        self._job.write(JournalNote(time=self.clock.seconds(), text=text, missing_part=missing_part))

    def _set_obstruction(self, obstruction: str) -> None:
        if obstruction != self._obstruction:
            self._obstruction = obstruction
            self.note(obstruction or "In full view again.")

    def _check(self) -> None:
        check_job(self._job)
        try:
            self.consent.check()
        except SeehearError as error:
            is_off = not self.consent.settings.screen_enabled
            reason = "screen capture was turned off" if is_off else "the user changed the region that agents may see"
            raise FinishedError(error.code, reason) from None
