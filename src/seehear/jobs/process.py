"""Inside a job's detached process: doing its work, and writing down how that ended."""

import os
import shutil
import signal
import traceback
from collections.abc import Callable
from contextlib import suppress

from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError
from seehear.jobs.journal import STOPPED, Ended, Job, Started
from seehear.settings import Settings, load_usable_settings, settings_path
from seehear.settings.file import stored_settings

_MIN_FREE_BYTES = 50_000_000


class FinishedError(Exception):
    """The job is over in good order. `reason` is a phrase, and `code` names it for programs."""

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(reason)
        self.code = code
        self.reason = reason


class CurrentSettings:
    """The settings, kept current for the price of one `stat`, so that a job sees its consent being withdrawn."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._version: tuple[int, ...] | None = None

    def read(self) -> Settings:
        version: tuple[int, ...] = ()
        with suppress(OSError):
            file = settings_path().stat()
            version = file.st_mtime_ns, file.st_size
        if version != self._version:
            self._version = version
            # A slip in the file must neither cost an hour's recording, nor hide that capture was turned off.
            with tolerate(SeehearError, OSError):
                stored_settings()
                self._settings, _ = load_usable_settings()
        return self._settings


def run_job(job: Job, work: Callable[[Job], object], post_ending: Callable[[Job, Ended], None]) -> None:
    """Do `work`, which ends by raising. `post_ending` tells the caller of an end that nobody asked for."""
    os.umask(0o077)
    # As at logout: the files are then closed in good order.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with job.lock():
        ended = _attempt(job, work)
        if not job.last_written():
            return
        # The notice comes first, so that a `wait` that sees the end also takes its notice.
        if job.last(Started) and ended.reason != STOPPED:
            with tolerate(OSError):
                post_ending(job, ended)
        job.write(ended)


def check_job(job: Job) -> None:
    """Raise if the job was asked to stop, or the disk is nearly full."""
    if job.should_stop():
        raise FinishedError("stopped", STOPPED)
    # Ending early leaves room to close the files, and to say why.
    if shutil.disk_usage(job.folder).free < _MIN_FREE_BYTES:
        raise SeehearError(ErrorCode.DISK_FULL, "The disk is full. Free some space.")


def _attempt(job: Job, work: Callable[[Job], object]) -> Ended:
    try:
        work(job)
        return Ended(state="failed", reason="Its journal is damaged.", code="job_failed")
    except FinishedError as finish:
        return Ended(state="finished", reason=finish.reason, code=finish.code)
    except KeyboardInterrupt:
        return Ended(state="interrupted", reason="the system ended its process", code="killed")
    except SeehearError as error:
        return Ended(state="failed", reason=error.message, code=error.code)
    except Exception as error:
        traceback.print_exc()
        return Ended(state="failed", reason=f"{type(error).__name__}: {error}", code="job_failed")
