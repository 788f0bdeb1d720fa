"""Starting and stopping a job's process."""

import logging
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import psutil

from seehear.access import keep_accessible
from seehear.errors import ErrorCode, SeehearError, UsageError
from seehear.jobs.journal import START_SECONDS, Ended, Job, JournalEntry, Started
from seehear.settings import data_dir

MAX_RUNNING = 8
_STOP_SECONDS = 20
_POLL_SECONDS = 0.02

# The job is a grandchild whose parent exits at once, so ending the caller's process tree does not reach it.
_RELAY = """
import os, subprocess, sys
job = subprocess.Popen(sys.argv[2:], stdout=subprocess.DEVNULL, creationflags=int(sys.argv[1]))
print(job.pid, flush=True)
os._exit(0)
"""


def launch(module: str, root: Path, prefix: str, request: JournalEntry) -> Job:
    """Run `module` with a new job's folder, and return once it has started. One that cannot leaves nothing behind."""
    running = [job.id for job in Job.all_in(root) if job.last(Started) and not job.ending()]
    if len(running) >= MAX_RUNNING:
        named = ", ".join(keep_accessible(sorted(running), root.joinpath)) or "them"
        raise SeehearError(ErrorCode.TOO_MANY, f"{len(running)} are running already. Stop one of {named}.")
    job = Job.create(root, prefix, request)
    try:
        _await_start(job, _spawn(module, job))
    except BaseException:
        job.delete()
        raise
    return job


def stop(job: Job) -> None:
    """Return once the job has closed its files."""
    if job.ending():
        return
    job.ask_to_stop()
    deadline = time.monotonic() + _STOP_SECONDS
    while not job.ending():
        if time.monotonic() > deadline:
            raise SeehearError(
                ErrorCode.STILL_RUNNING, f"{job.id} was told to stop and has not yet. Check its status later."
            )
        time.sleep(_POLL_SECONDS)


def choose_id(running: Sequence[str], latest: str | None) -> str | None:
    """Return the id that a call means when it names none."""
    if len(running) > 1:
        raise UsageError(
            ErrorCode.MISSING_ARGUMENT, f"id is required, since these are all running: {', '.join(running)}."
        )
    return running[0] if running else latest


def _spawn(module: str, job: Job) -> int:
    command = [sys.executable, "-P", "-m", module, str(job.folder)]
    # The job runs in another directory, where a relative home would lead elsewhere.
    environment = os.environ | ({"SEEHEAR_HOME": str(data_dir())} if os.environ.get("SEEHEAR_HOME") else {})

    def relay(flags: int, **detaching: Any) -> int:
        with (
            job.log.open("ab") as log,
            subprocess.Popen(
                [sys.executable, "-I", "-S", "-c", _RELAY, str(flags), *command],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=job.folder.anchor,
                env=environment,
                **detaching,
            ) as process,
        ):
            assert process.stdout
            return int(process.stdout.readline() or process.pid)

    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        try:
            return relay(flags, creationflags=flags | subprocess.CREATE_BREAKAWAY_FROM_JOB)
        except PermissionError:
            logging.getLogger(__name__).debug("The host's job object lets nothing leave, so %s ends with it", job.id)
            return relay(flags, creationflags=flags)
    else:
        return relay(0, start_new_session=True)


def _await_start(job: Job, pid: int) -> None:
    deadline = time.monotonic() + START_SECONDS
    while True:
        alive = _is_alive(pid) and time.monotonic() < deadline
        ended = job.last(Ended)
        if job.last(Started):
            return
        if ended:
            raise SeehearError(
                ErrorCode(ended.code) if ended.code in set(ErrorCode) else ErrorCode.NOT_STARTED, ended.reason
            )
        if not alive:
            complaint = job.log.read_text("utf-8", "replace").strip().rpartition("\n")[2]
            raise SeehearError(ErrorCode.NOT_STARTED, f"The background process did not start. {complaint}".strip())
        time.sleep(_POLL_SECONDS)


def _is_alive(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
