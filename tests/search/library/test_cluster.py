"""A real Ray cluster on this machine."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

import seehear
from seehear import SeehearError
from tests.support.burnt_in import make_subtitled
from tests.support.interfaces import cli, wait_for
from tests.support.library import index_contents
from tests.support.shared import need_package
from tests.support.speech import make_speech, need_speech_models

pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")


@pytest.fixture
def ray(monkeypatch):
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")
    # Ray then keeps to loopback, as it does on Windows and macOS.
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    return need_package("ray")


@pytest.fixture
def cluster(ray, monkeypatch):
    """The address of two workers."""
    # That server asks the clouds' metadata addresses where it runs, even with usage statistics off.
    monkeypatch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)
    # Otherwise workers give way to every other process, and starve on a busy machine.
    monkeypatch.setenv("RAY_worker_niceness", "0")
    options = {"include_dashboard": False, "object_store_memory": 100_000_000, "log_to_driver": False}
    try:
        yield ray.init("local", num_cpus=2, _node_ip_address="127.0.0.1", **options).address_info["gcs_address"]
    finally:
        ray.shutdown()


def kill_a_busy_worker():
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if "index_on_worker" in " ".join(process.cmdline()):
                process.kill()
                return True
    return False


def test_a_cluster_gives_the_index_of_one_process_though_a_worker_is_killed(
    cluster, talks, scenes_video, tmp_path, configure, monkeypatch
):
    # The command must see to that itself, since the README runs it through uv.
    monkeypatch.delenv("RAY_ENABLE_UV_RUN_RUNTIME_ENV")
    (talks / "broken.mp4").write_bytes(b"not a video" * 100)
    make_subtitled(talks / "burnt.mp4")
    with ThreadPoolExecutor() as pool:
        killing = pool.submit(wait_for, kill_a_busy_worker, 120)
        done = cli("index", talks, scenes_video, "--visual", "--ray", cluster, "--json")
        assert done.stdout, done.stderr
        assert killing.result()
    spread = json.loads(done.stdout)
    from_the_cluster = index_contents()

    configure(home=tmp_path / "alone")

    assert seehear.video_index([talks, scenes_video], visual=True).data == spread
    assert (spread["indexed"], len(spread["failed"])) == (4, 1)
    assert index_contents() == from_the_cluster


def test_what_a_worker_heard_is_stored_with_speakers_word_times_and_the_users_edits(cluster, tmp_path, configure):
    need_speech_models()
    talk = tmp_path / "talk.wav"
    make_speech(talk, [("a", "Good morning, everyone. We planted apples."), ("b", "The battery lasts a long time.")])
    assert seehear.video_index(talk, ray=cluster).data["indexed"] == 1
    configure(auto_setup=False, model_cache_dir=tmp_path / "none", models_dir=tmp_path / "none")

    seehear.transcript_edit("name", talk, "S2", "Bea")
    read = seehear.video_read(talk).data

    assert (read["status"], list(read["transcript"]["speakers"])) == ("complete", ["S1", "Bea"])
    assert read["transcript"]["turns"][0]["words"][0]["start"] == pytest.approx(0.8, abs=0.2)


def test_a_cluster_that_is_not_running_is_named_at_once(ray, talks):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        with pytest.raises(SeehearError, match="Cannot join the Ray cluster"):
            seehear.video_index(talks, ray=f"127.0.0.1:{not_listening.getsockname()[1]}")
