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
from tests.support.shared import need_programs
from tests.support.speech import make_speech, need_speech_models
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
        return getattr(step(), "status", "complete")
    except seehear.SeehearError as error:
        return error.code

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

READING_A_FULL_DISK = """
import contextlib, itertools, json, shutil, sys, seehear
from seehear.settings import data_dir
spoken, folder, takes_empty_files = sys.argv[1:]
shutil.copytree(spoken + ".home", data_dir(), dirs_exist_ok=True, ignore=shutil.ignore_patterns("cache"))
(filler := data_dir() / "filler").mkdir()
with contextlib.suppress(OSError):
    (filler / "large").write_bytes(bytes(8_000_000))
with contextlib.suppress(OSError):
    for number in itertools.count() if takes_empty_files == "False" else ():
        (filler / str(number)).touch()
report = {
    "read": seehear.video_read(spoken).text,
    "found": seehear.library_search("orchard").data["clips"][0]["text"],
    "edits": len(seehear.transcript_edit("list", spoken).data["edits"]),
    "sources": seehear.video_cache_stats().data["videos"],
}
seehear.video_export(spoken, folder + "/a.txt")
seehear.video_export(spoken, folder + "/a.wav")
try:
    seehear.transcript_edit("correct", spoken, "orchard", "field")
except seehear.SeehearError as error:
    report["edit"] = error.code
shutil.rmtree(filler)
print(json.dumps(report | {"edits once freed": len(seehear.transcript_edit("list", spoken).data["edits"])}))
"""

GREEDY_CONVERTER = """
import os, sys
if "seehear.models.convert" in sys.orig_argv:
    with open(os.path.join(sys.orig_argv[-1], "model.bin"), "wb") as file:
        file.write(bytes(8_000_000))
"""

CONVERTING = """
import dataclasses, os, sys, seehear
from seehear.files import is_disk_full
from seehear.models import EMBEDDING, ensure_model
from seehear.settings import data_dir
os.environ["PYTHONPATH"] = sys.argv[1]
try:
    ensure_model(dataclasses.replace(EMBEDDING, own_path=sys.argv[1] + "/own"))
except seehear.SeehearError as error:
    print(error.code, is_disk_full(data_dir()))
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


@pytest.fixture(scope="module")
def spoken(tmp_path_factory):
    """A recording, beside a home in which it has been read and corrected but never searched."""
    need_speech_models()
    path = tmp_path_factory.mktemp("spoken") / "a.wav"
    make_speech(path, [("a", "We should plant more trees in the garden before the winter.")])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SEEHEAR_HOME", f"{path}.home")
        seehear.transcript_edit("correct", path, "garden", "orchard")
    return path


def run_on_small_disk(home, script, *arguments):
    """The small disk is mounted in a namespace of the script's own, and goes with it."""
    need_programs("unshare")
    home.mkdir()
    mount = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=4m,nr_inodes=200 none "$0" && exec "$@"', home]
    if subprocess.run([*mount, "true"], capture_output=True, check=False).returncode:
        pytest.skip("a small disk cannot be mounted here")
    return subprocess.check_output([*mount, sys.executable, "-c", script, *arguments])


def test_a_full_disk_is_named_loses_nothing_and_the_next_call_works(video, home):
    report = json.loads(run_on_small_disk(home, ON_A_FULL_DISK, video))
    full = ["partial", "disk_full", "disk_full", "disk_full"]
    assert report == {"full": full, "frames": 3, "drafts": [], "freed": ["complete"] * 4, "notes": 2}


@pytest.mark.parametrize("takes_empty_files", [True, False])
def test_what_is_stored_is_read_searched_and_exported_from_a_full_disk(spoken, home, tmp_path, takes_empty_files):
    report = json.loads(run_on_small_disk(home, READING_A_FULL_DISK, spoken, tmp_path, str(takes_empty_files)))
    assert "orchard" in report.pop("read")
    assert "orchard" in report.pop("found")
    assert report == {"edits": 1, "edit": "disk_full", "sources": 1, "edits once freed": 1}
    assert "orchard" in (tmp_path / "a.txt").read_text()
    assert (tmp_path / "a.wav").stat().st_size > 50_000


def test_a_conversion_that_runs_out_of_room_gives_it_back(home, tmp_path, configure):
    configure(model_cache_dir=home / "models")
    (tmp_path / "own").mkdir()
    (tmp_path / "sitecustomize.py").write_text(GREEDY_CONVERTER)
    assert run_on_small_disk(home, CONVERTING, tmp_path).split() == [b"disk_full", b"False"]


@pytest.mark.parametrize("damage", ["emptied", "halved", "flipped", "deleted"])
@pytest.mark.slow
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


@pytest.mark.slow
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
