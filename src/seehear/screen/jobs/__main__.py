"""The detached process of one job, started with the job's folder."""

import sys
from pathlib import Path

from seehear.context import Call, calling
from seehear.jobs.journal import Ended, Job
from seehear.jobs.process import run_job
from seehear.screen.jobs.entries import RecordRequest, WatchEvent, WatchRequest
from seehear.screen.watch.notices import post_ending


def _work(job: Job) -> None:
    if request := job.last(RecordRequest) or job.last(WatchRequest):
        with calling(Call(request.caller)):
            _dispatch(job, request)


def _post_ending(job: Job, ended: Ended) -> None:
    event = job.last(WatchEvent)
    if (watch := job.last(WatchRequest)) and not (event and event.outcome):
        post_ending(job, ended, watch.caller)


def _dispatch(job: Job, request: RecordRequest | WatchRequest) -> None:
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
    run_job(Job(Path(sys.argv[1])), _work, _post_ending)
