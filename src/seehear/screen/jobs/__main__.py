"""The detached process of one job, started with the job's folder."""

import os
import signal
import sys
import traceback
from pathlib import Path

from seehear.errors import SeehearError
from seehear.screen.jobs.capture_loop import FinishedError
from seehear.screen.jobs.entries import RecordRequest, WatchRequest
from seehear.screen.jobs.journal import STOPPED, Ended, ScreenJob, Started
from seehear.screen.watch.notices import post_ending


def main(job: ScreenJob) -> None:
    os.umask(0o077)
    # As at logout: the files are then closed in good order.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with job.lock():
        ended = _run(job)
        if not job.last_written():
            return
        watch = job.last(WatchRequest)
        # The notice comes first, so that a `wait` that sees the end also takes its notice.
        if watch and job.last(Started) and ended.reason != STOPPED:
            post_ending(job, ended, watch.caller)
        job.write(ended)


def _run(job: ScreenJob) -> Ended:
    try:
        if recording := job.last(RecordRequest):
            from seehear.screen.jobs.recorder import record

            record(job, recording)
        if watching := job.last(WatchRequest):
            from seehear.screen.jobs.watcher import watch

            watch(job, watching)
        return Ended(state="failed", reason="Its journal is damaged.")
    except FinishedError as reason:
        return Ended(state="finished", reason=str(reason))
    except KeyboardInterrupt:
        return Ended(state="interrupted", reason="the system ended its process")
    except SeehearError as error:
        return Ended(state="failed", reason=error.message, code=error.code)
    except Exception as error:
        traceback.print_exc()
        return Ended(state="failed", reason=f"{type(error).__name__}: {error}", code="job_failed")


if __name__ == "__main__":
    main(ScreenJob(Path(sys.argv[1])))
