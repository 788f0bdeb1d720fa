"""The detached process of one job, started with the job's folder."""

import os
import signal
import sys
import traceback
from pathlib import Path

from seehear.context import Call, calling
from seehear.diagnostics import tolerate
from seehear.errors import SeehearError
from seehear.screen.jobs.capture_loop import FinishedError
from seehear.screen.jobs.entries import RecordRequest, WatchEvent, WatchRequest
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
        event = job.last(WatchEvent)
        is_known_to_caller = ended.reason == STOPPED or (event and event.outcome)
        # The notice comes first, so that a `wait` that sees the end also takes its notice.
        if watch and job.last(Started) and not is_known_to_caller:
            with tolerate(OSError):
                post_ending(job, ended, watch.caller)
        job.write(ended)


def _run(job: ScreenJob) -> Ended:
    try:
        if request := job.last(RecordRequest) or job.last(WatchRequest):
            with calling(Call(request.caller)):
                _dispatch(job, request)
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


def _dispatch(job: ScreenJob, request: RecordRequest | WatchRequest) -> None:
    """Do the job's work, loading only what it needs."""
    if isinstance(request, RecordRequest):
        from seehear.screen.jobs.recorder import record

        record(job, request)
    elif request.until_text or request.until_gone:
        from seehear.screen.jobs.word_watcher import watch_for_words

        watch_for_words(job, request)
    else:
        from seehear.screen.jobs.change_watcher import watch_for_changes

        watch_for_changes(job, request)


if __name__ == "__main__":
    main(ScreenJob(Path(sys.argv[1])))
