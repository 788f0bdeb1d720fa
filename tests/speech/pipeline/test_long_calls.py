"""A transcription that outlasts its call, its worker and its server."""

import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import seehear
from seehear.context import Call, calling
from seehear.settings import save_settings
from seehear.sources.resolution import open_source
from seehear.speech.pipeline import stored_transcript, transcribe
from seehear.store import slots
from seehear.store.slots import WAITING_STAGE, model_slot
from tests.support.interfaces import wait_for
from tests.support.media import DEMO
from tests.support.speech import make_speech, need_speech_models
from tests.support.wire import text_in, wire

QUESTION, ANSWER = "Good morning, everyone. How is the weather today?", "Thank you. The battery lasts a long time."
ROUNDS = 40


@pytest.fixture(scope="module")
def meeting(tmp_path_factory):
    need_speech_models()
    path = tmp_path_factory.mktemp("long") / "meeting.wav"
    return path, make_speech(path, [("a", QUESTION), ("b", ANSWER)] * ROUNDS)


def stored_seconds(path):
    transcript = stored_transcript(open_source(path).key)
    return transcript.covered_seconds if transcript else 0


def test_repeated_calls_give_the_whole_transcript_though_the_server_is_killed(meeting, configure):
    path, said = meeting
    configure(call_budget_seconds=0.3, asr_threads=1, max_text_chars=3000)
    with wire() as server:
        wait_for(lambda: "[S1]" in (text := text_in(server.call("video_read", path=str(path)))) and "% done" in text)
        for process in [server.process, *server.workers()]:
            process.kill()
    assert 0 < stored_seconds(path) < said[-1][0]

    configure(asr_threads=0)
    with wire() as server:
        wait_for(lambda: "% done" not in text_in(server.call("video_read", path=str(path))), 300)
        configure(call_budget_seconds=60)
    with wire() as server:
        pages = [text_in(server.call("video_read", path=str(path)))]
        while cursor := re.search(r'cursor="(.+?)"', pages[-1]):
            pages.append(text_in(server.call("video_read", path=str(path), cursor=cursor[1])))

    turns = re.findall(r"^\[(S\d)\] \S+\s+(.+)$", "\n".join(pages), re.MULTILINE)
    assert len(pages) > 1
    assert [speaker for speaker, _ in turns] == ["S1", "S2"] * ROUNDS
    assert [(text.count("morning"), text.count("long")) for _, text in turns] == [(1, 0), (0, 1)] * ROUNDS
    starts = [turn["start"] for turn in seehear.video_read(path).data["transcript"]["turns"]]
    assert starts == pytest.approx([start for start, *_ in said], abs=0.6)


def test_stills_come_during_a_transcription_and_its_killed_worker_costs_one_call(meeting, configure):
    path, said = meeting
    configure(call_budget_seconds=300, asr_threads=1)
    with wire() as server:
        reading = server.start("tools/call", name="video_read", arguments={"path": str(path)})
        [transcriber] = wait_for(server.workers)
        stills = server.call("video_frames", path=str(DEMO), at=[5])
        assert [block["type"] for block in stills["content"]] == ["text", "image"]

        assert wait_for(lambda: stored_seconds(path)) < said[-1][0]
        transcriber.kill()

        assert "worker process died" in text_in(server.finish(reading))
        assert "battery" in text_in(server.call("video_read", path=str(path), end=20))


def test_only_new_speech_waits_for_the_slot_and_waiting_is_no_stall(meeting, configure):
    path, _ = meeting
    configure(call_budget_seconds=300)
    with wire() as server:
        server.call("video_read", path=str(path), end=20)
        save_settings({"stall_seconds": 5})
        with model_slot("speech", list):
            new = {"name": "video_read", "arguments": {"path": str(DEMO)}, "_meta": {"progressToken": "p"}}
            reading = server.start("tools/call", **new)
            wait_for(lambda: server.receive() or WAITING_STAGE in str(server.notifications))
            time.sleep(6)
            save_settings({"stall_seconds": None})
            assert "battery" in text_in(server.call("video_read", path=str(path), end=20))
            assert not stored_seconds(DEMO)

        assert "talk time" in text_in(server.finish(reading))


def test_a_short_read_passes_a_long_one(meeting, monkeypatch, configure):
    path, said = meeting
    configure(asr_threads=1)
    monkeypatch.setattr(slots, "TURN_SECONDS", 0)
    stages = []

    def read_long():
        with calling(Call(on_progress=lambda progress: stages.append(progress.stage))):
            return transcribe(open_source(path))

    with ThreadPoolExecutor() as threads:
        long_read = threads.submit(read_long)
        wait_for(lambda: "Transcribing" in stages)

        assert transcribe(open_source(DEMO)).lines
        assert stored_seconds(path) < said[-1][0]
        assert long_read.result().covered_seconds > said[-1][0]
