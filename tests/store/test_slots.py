"""The slots that model work takes."""

import subprocess
import sys
import threading
from contextlib import contextmanager

from seehear.context import Call, calling
from seehear.store import slots
from seehear.store.slots import WAITING_STAGE, model_slot
from tests.support.interfaces import wait_for

HOLDER = """
from seehear.store.slots import model_slot
with model_slot("speech", lambda: print("unloaded", flush=True)):
    print("holding", flush=True)
    input()
print("idle", flush=True)
input()
"""


@contextmanager
def holder():
    with subprocess.Popen([sys.executable, "-c", HOLDER], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline().strip() == b"holding"
            yield process
        finally:
            process.kill()


def test_a_call_reports_that_it_waits_until_the_holder_is_killed():
    stages = []
    with holder() as other:

        def on_progress(progress):
            stages.append(progress.stage)
            other.kill()

        with calling(Call(on_progress=on_progress)), model_slot("speech", list):
            assert set(stages) == {WAITING_STAGE}


def test_an_idle_process_unloads_when_another_takes_the_slot():
    with holder() as other:
        other.stdin.write(b"\n")
        other.stdin.flush()
        assert other.stdout.readline().strip() == b"idle"

        with model_slot("speech", list):
            assert other.stdout.readline().strip() == b"unloaded"


def test_models_stay_loaded_from_one_call_to_the_next():
    unloaded, earlier = [], set(threading.enumerate())
    for _ in range(2):
        with model_slot("speech", lambda: unloaded.append(True)):
            pass

    wait_for(lambda: len(set(threading.enumerate()) - earlier) == 1)
    assert not unloaded


def test_nested_work_and_other_kinds_of_model_do_not_wait():
    with holder(), model_slot("ocr", list) as outer, model_slot("speech", list) as inner:
        assert inner is outer


def test_long_work_gives_way_to_whoever_waits_and_then_goes_on(monkeypatch):
    monkeypatch.setattr(slots, "TURN_SECONDS", 0)
    order = []

    def short():
        with model_slot("speech", list):
            order.append("short")

    with model_slot("speech", list) as slot:
        assert not slot.should_give_way()
        threading.Thread(target=short).start()
        wait_for(slot.should_give_way)
    with model_slot("speech", list):
        order.append("long")

    assert order == ["short", "long"]
