"""The detached process of one session, started with its folder."""

import sys
from pathlib import Path

from seehear.context import Call, calling
from seehear.jobs.journal import Job
from seehear.jobs.process import run_job
from seehear.live.alerts import post_ending
from seehear.live.listener import listen
from seehear.live.records import ListenRequest


def _work(job: Job) -> None:
    if request := job.last(ListenRequest):
        with calling(Call(request.caller)):
            listen(job, request)


if __name__ == "__main__":
    run_job(Job(Path(sys.argv[1])), _work, post_ending)
