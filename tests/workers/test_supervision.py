"""A download from a hub that holds back its file stands for any long call."""

import threading
from contextlib import closing, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest

from seehear.context import Caller
from seehear.notices import pending_notices
from seehear.settings import save_settings
from seehear.workers import supervisor
from seehear.workers.supervisor import Supervisor
from tests.support.interfaces import wait_for
from tests.support.wire import text_in, wire

LONG_CALL = {"name": "video_reader_setup", "arguments": {"action": "install", "components": ["segmentation"]}}
SHORT_CALL = {"name": "video_reader_setup", "arguments": {"components": ["events"]}}


class Trickle(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.requests += 1
        self.send_response(200)
        self.end_headers()
        with suppress(OSError):
            self.wfile.write(bytes(3_000_000))
            while not self.server.finish.wait(0.1):
                self.wfile.write(b"\0")


@pytest.fixture
def hub(tmp_path, configure, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Trickle) as hub:
        hub.requests, hub.finish = 0, threading.Event()
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        configure(model_cache_dir=tmp_path, models_dir=tmp_path)
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        yield hub
        hub.finish.set()
        hub.shutdown()


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_a_call_past_its_budget_goes_on_is_taken_up_again_and_wakes_claude_code(hub, configure):
    configure(call_budget_seconds=0.5)
    with wire(client="claude-code") as server:
        assert "claude/channel" in server.greeting["capabilities"]["experimental"]
        wait_for(
            lambda: (
                "Downloading pyannote-segmentation-3.0.onnx (6 MB), 50% done"
                in text_in(server.ask("tools/call", **LONG_CALL))
            )
        )
        assert (hub.requests, len(server.workers())) == (1, 1)
        hub.finish.set()
        woken = server.notification("notifications/claude/channel")
        assert 'video_reader_setup(action="install", components=["segmentation"])' in woken["content"]
        assert "does not match its checksum" in text_in(server.ask("tools/call", **LONG_CALL))
        assert (hub.requests, pending_notices()) == (1, [])


def test_progress_is_sent_a_short_call_passes_and_cancelling_ends_one_worker(hub):
    with wire() as server:
        long_call = server.start("tools/call", **LONG_CALL, _meta={"progressToken": "p"})
        assert server.notification("notifications/progress")["progressToken"] == "p"
        (busy,) = server.workers()
        assert "yamnet" in text_in(server.ask("tools/call", **SHORT_CALL))
        server.send({"method": "notifications/cancelled", "params": {"requestId": long_call}})
        wait_for(lambda: is_gone(busy))
        assert "yamnet" in text_in(server.ask("tools/call", **SHORT_CALL))
        assert len(server.workers()) == 1


@pytest.mark.parametrize(("fault", "code"), [("kill", "worker_died"), ("suspend", "stalled")])
@pytest.mark.slow
def test_a_worker_that_dies_or_hangs_costs_one_call(hub, fault, code):
    with wire() as server:
        server.ask("tools/call", **SHORT_CALL)
        save_settings({"stall_seconds": 3})
        long_call = server.start("tools/call", **LONG_CALL)
        wait_for(lambda: hub.requests)
        getattr(server.workers()[0], fault)()
        reply = server.finish(long_call)
        assert reply["isError"]
        assert code in text_in(reply)
        save_settings({"stall_seconds": None})
        assert "yamnet" in text_in(server.ask("tools/call", **SHORT_CALL))


def test_workers_exit_when_idle_and_when_the_server_is_killed(hub, configure):
    configure(worker_idle_seconds=0.1)
    with wire() as server:
        server.ask("tools/call", **SHORT_CALL)
        wait_for(lambda: not server.workers())
        server.start("tools/call", **LONG_CALL)
        wait_for(lambda: hub.requests)
        (orphan,) = server.workers()
        server.process.kill()
        wait_for(lambda: is_gone(orphan))


def test_a_call_that_made_way_for_newer_ones_says_so_and_goes_on(hub, monkeypatch):
    monkeypatch.setattr(supervisor, "_MAX_BACKGROUND_JOBS", 1)
    announced = []
    with closing(Supervisor(announced.append)) as calls:

        def start(session):
            call = calls.submit(LONG_CALL["name"], LONG_CALL["arguments"], Caller("mcp", session=session))
            calls.detach(call)
            return call

        oldest, newer = start("first"), start("second")
        assert announced == [oldest]
        assert "make way" not in newer.result().text

        again = start("first")

        assert (again.outcome, "make way" in again.result().text) == (None, True)


def test_of_several_idle_workers_only_the_one_used_last_stays(monkeypatch):
    monkeypatch.setattr(supervisor, "_SPARE_IDLE_SECONDS", 0)
    earlier = set(psutil.Process().children())
    with closing(Supervisor()) as calls:
        for call in [calls.submit(SHORT_CALL["name"], SHORT_CALL["arguments"], Caller("mcp")) for _ in range(2)]:
            assert call.wait(60)

        wait_for(lambda: len(set(psutil.Process().children()) - earlier) == 1)
