"""What watching and recording share inside their process: when to end, and telling what is in the way."""

import os
import shutil
import time

from seehear.errors import SeehearError
from seehear.screen.desktop import OutOfSightError, Shot
from seehear.screen.display import ScreenEnabledCheck
from seehear.screen.jobs.journal import STOPPED, JournalNote, ScreenJob, Started
from seehear.screen.pacing import Stopwatch
from seehear.screen.region_capturer import RegionCapturer, WindowClosedError

_CHECK_SECONDS = 0.25
_MIN_FREE_BYTES = 50_000_000


class FinishedError(Exception):
    """The job is over in good order. The message is the reason."""


class CaptureLoop:
    """Its clock starts when it is made, which should be at the first picture."""

    def __init__(self, job: ScreenJob, view: RegionCapturer, seconds: float) -> None:
        self.clock = Stopwatch()
        self._started = Started(subject=view.subject, pid=os.getpid())
        self._job, self._view, self._seconds = job, view, seconds
        self._consent = ScreenEnabledCheck()
        self._checked_at = 0.0
        self._hindrance, self._out_of_sight = "", False

    def announce(self) -> None:
        """Let the call that started the job return."""
        self.obstruction()
        self._job.write(self._started)

    def wait_until(self, moment: float) -> None:
        """Sleep, ending the job if its time is up or it may not go on."""
        while True:
            now = self.clock.seconds()
            if now >= self._seconds:
                raise FinishedError("it reached its time limit")
            if now - self._checked_at >= _CHECK_SECONDS:
                self._checked_at = now
                self._check()
            if now >= moment:
                return
            time.sleep(min(moment - now, self._seconds - now, _CHECK_SECONDS))

    def grab(self) -> Shot | None:
        """None while the region is out of sight."""
        try:
            shot = self._view.grab()
        except WindowClosedError:
            raise FinishedError("its window was closed") from None
        except OutOfSightError as error:
            self._out_of_sight = True
            self._note(error.message)
            return None
        if self._out_of_sight:
            self._out_of_sight = False
            self.obstruction()
        return shot

    def obstruction(self) -> str:
        """What hides part of the region now. A change in that goes into the journal."""
        if not self._out_of_sight:
            self._note(self._view.obstruction())
        return self._hindrance

    def _note(self, hindrance: str) -> None:
        if hindrance != self._hindrance:
            self._hindrance = hindrance
            self._job.write(JournalNote(time=self.clock.seconds(), text=hindrance or "In full view again."))

    def _check(self) -> None:
        if self._job.should_stop():
            raise FinishedError(STOPPED)
        try:
            self._consent.check()
        except SeehearError:
            raise FinishedError("screen capture was turned off") from None
        # Ending early leaves room to close the files, and to say why.
        if shutil.disk_usage(self._job.folder).free < _MIN_FREE_BYTES:
            raise SeehearError("disk_full", "The disk is full. Free some space.")
