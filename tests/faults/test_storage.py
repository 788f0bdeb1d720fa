import json
import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import seehear
from seehear.context import Call, Caller, calling
from seehear.settings import settings_path
from seehear.tools.video_read import pipeline
from tests.support.media import make_video, pixels_of, stamp_of
from tests.support.wire import text_in, wire

ON_A_FULL_DISK = """
import contextlib, json, pathlib, sys, seehear
from seehear.settings import data_dir, load_settings, save_settings
from seehear.store.database import transaction

def store():
    with transaction() as database:
        database.execute("CREATE TABLE IF NOT EXISTS notes (text)")
        database.execute("INSERT INTO notes VALUES (?)", ["x" * 300_000])

def outcome(step):
    try:
        step()
    except seehear.SeehearError as error:
        return error.code
    return "done"

from seehear.tools.config import config
steps = [
    lambda: seehear.video_read(sys.argv[1], transcript=False, mode="scenes"),
    lambda: seehear.video_frames(sys.argv[1], at=1),
    lambda: config("set", "frames", "5"),
    store,
]
save_settings({"frames": 3})
store()
filler = data_dir() / "filler"
with contextlib.suppress(OSError):
    filler.write_bytes(bytes(8_000_000))
report = {"full": [outcome(step) for step in steps], "frames": load_settings().frames}
report["drafts"] = [str(path) for path in data_dir().rglob("*.draft")]
filler.unlink()
report["freed"] = [outcome(step) for step in steps]
with transaction() as database:
    report["notes"] = database.execute("SELECT count(*) FROM notes").fetchone()[0]
print(json.dumps(report))
"""

ONE_OF_FOUR = """
import sys, seehear
from seehear.settings import save_settings
from tests.support.media import stamp_of
name, *videos = sys.argv[1:]
print(flush=True), input()
for number in range(1, 7):
    save_settings({name: 100 + number})
    data = seehear.video_read(videos[number % 2], 3, "scenes", width=64 + 16 * number, transcript=False).data
    assert data["status"] == "complete", data
    assert [stamp_of(frame["path"]) for frame in data["frames"]] == [frame["time"] for frame in data["frames"]]
"""


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    path = make_video(tmp_path_factory.mktemp("storage") / "a.mp4", seconds=3, size=(160, 120), audio=True)
    path.with_suffix(".srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nHello\n")
    return path


def test_a_full_disk_is_named_loses_nothing_and_the_next_call_works(video, home):
    home.mkdir()
    # The small disk is mounted in a namespace of the test's own, and goes with it.
    small_disk = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=4m none "$0" && exec "$@"', home]
    if (
        not shutil.which("unshare")
        or subprocess.run([*small_disk, "true"], capture_output=True, check=False).returncode
    ):
        pytest.skip("a small disk cannot be mounted here")
    report = json.loads(subprocess.check_output([*small_disk, sys.executable, "-c", ON_A_FULL_DISK, video]))
    assert report == {"full": ["disk_full"] * 4, "frames": 3, "drafts": [], "freed": ["done"] * 4, "notes": 2}


@pytest.mark.parametrize("damage", ["emptied", "halved", "flipped", "deleted"])
def test_any_damaged_cache_file_is_made_again(video, home, damage):
    def answers():
        results = [seehear.video_read(video, frames=2, mode="scenes", transcript=False), seehear.video_frames(video, 1)]
        return results, {path: path.read_bytes() for path in home.rglob("*.jpg")}

    expected, dice = answers(), random.Random(0)
    files = sorted(path for path in (home / "cache").rglob("*") if path.is_file() and path.stat().st_size)
    assert len(files) >= 8
    for chosen in [*([path] for path in files), files]:
        for path in chosen:
            data = bytearray(path.read_bytes() or b"x")
            data[dice.randrange(len(data))] ^= 1
            path.write_bytes({"halved": data[: len(data) // 2], "flipped": data}.get(damage, b""))
        if damage == "deleted":
            shutil.rmtree(home / "cache")
        assert answers() == expected


def test_clearing_the_cache_during_a_long_call_costs_it_nothing(video, home, monkeypatch):
    def slow_part(found, on_partial):
        shutil.rmtree(home / "cache")
        on_partial(found)

    monkeypatch.setattr(pipeline, "_add_transcript", slow_part)
    with calling(Call(Caller("mcp"), on_partial=lambda _: None)):
        result = seehear.video_read(video, frames=2)
    assert (result.status, len(result.images), pixels_of(result.data["sheet"]).any()) == ("complete", 1, True)
    assert [stamp_of(frame["path"]) for frame in result.data["frames"]] == [0, 2]


def test_four_processes_share_one_home(video, tmp_path, request):
    videos = [video, make_video(tmp_path / "b.mkv", seconds=3, size=(160, 120))]
    names = ["cached_media", "stall_seconds", "worker_idle_seconds", "call_budget_seconds"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = [sys.executable, "-c", ONE_OF_FOUR]
    processes = [subprocess.Popen([*command, name, *videos], cwd=request.config.rootpath, **pipes) for name in names]
    for process in processes:
        process.stdout.readline()
    with ThreadPoolExecutor(4) as pool:
        complaints = list(pool.map(lambda process: process.communicate(b"\n")[1], processes))
    assert complaints == [b""] * 4
    assert sorted(settings_path().read_text().replace(".0", "").splitlines()) == sorted(f"{n} = 106" for n in names)


def test_a_settings_file_that_cannot_be_read_is_named_by_a_server_that_lives_on(video):
    settings_path().mkdir(parents=True)
    with wire() as server:
        assert server.ask("tools/list")["tools"]
        assert f"Cannot read {settings_path()}" in text_in(server.call("video_frames", path=str(video), at=[1]))
        settings_path().rmdir()
        assert "1 still" in text_in(server.call("video_frames", path=str(video), at=[1]))
