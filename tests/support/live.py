"""Live sessions on a sound server's virtual devices."""

import os
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil

import seehear
from seehear.access import live_root
from seehear.context import Caller, current_settings
from seehear.jobs.journal import Ended, Job, Started
from seehear.live.listener import Listener
from seehear.live.records import Awaited, ListenRequest
from seehear.live.sessions import list_sessions
from tests.support import speech
from tests.support.interfaces import wait_for
from tests.support.sound_server import RATE, sound_server


@contextmanager
def meeting_room():
    """A sound server. No session outlives the block."""
    speech.need_speech_models()
    with sound_server() as server:
        try:
            yield server
        finally:
            for session in list_sessions():
                if session.state == "running":
                    process_of({"path": session.path}).kill()


def voice(text, name="a", rate=RATE):
    """The text as spoken, with a moment of silence on both sides."""
    samples = speech.spoken(text, name) / 2**15
    times = np.arange(round(len(samples) * rate / speech.RATE)) * speech.RATE / rate
    return np.pad(np.interp(times, np.arange(len(samples)), samples), rate // 2)


def process_of(session):
    return psutil.Process(Job(Path(session["path"]).parent).last(Started).pid)


def await_final(words):
    """All turns so far, once `words` are among the final ones."""

    def read():
        turns = seehear.live_listen("read", last=3600).data["turns"]
        return any(words in turn["text"].lower() for turn in turns if turn["final"]) and turns

    return wait_for(read, 180)


@contextmanager
def fed_session(audio="system", words=()):
    """A session that runs in this process, and hears the blocks that its listener is given to `record`."""
    request = ListenRequest(
        audio=audio, language=current_settings().language, vocabulary=(), seconds=1e5, title="Fed", caller=Caller()
    )
    job = Job.create(live_root(), "live", request)
    job.write(Awaited(words=tuple(words), time=0, caller=request.caller))
    listener = Listener(job, request)
    with job.lock():
        with listener.transcribing():
            job.write(Started(subject="a test", pid=os.getpid()))
            yield listener
        job.write(Ended(state="finished", reason="it was stopped"))
