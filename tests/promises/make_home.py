"""`python -m tests.promises.make_home` adds a small home, made by this version, to those that the tests open.

Run it for each release that changes what is stored, and never edit or replace an older home. It needs what the tests
need: the speech models, espeak-ng, Xvfb and the extra `dsh`.
"""

import os
import shutil
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path

import seehear
from seehear.replay import stored_comparisons
from seehear.settings import save_settings
from seehear.tools.replay_rerun import replay_rerun
from tests.support.display import RED, virtual_display
from tests.support.dsh import Say, scripted_model
from tests.support.interfaces import wait_for
from tests.support.library import talk, write_subtitles
from tests.support.logs import dsh_call, dsh_log, dsh_prompt, dsh_reply, dsh_result, listed
from tests.support.page import running_site
from tests.support.speech import make_speech

HOMES = Path(__file__).with_name("homes")
# Stands for the folder that a home was made in, so that it names nothing of the machine that made it.
ELSEWHERE = "/elsewhere"


def fill_library(folder):
    subtitles = write_subtitles(folder / "lecture.srt", talk({40: "The glacier moves two metres a day."}, seconds=60))
    seehear.video_index([subtitles])
    dialogue = [
        ("a", "Good morning. When does the train to London leave the station?"),
        ("b", "The train leaves at seven in the evening, and the ticket is very cheap."),
    ]
    make_speech(folder / "dialogue.wav", dialogue)
    seehear.video_read(folder / "dialogue.wav", speakers=2)
    seehear.transcript_edit("correct", folder / "dialogue.wav", old="cheap", new="dear")
    seehear.transcript_edit("name", folder / "dialogue.wav", speaker="S2", name="Ada")
    seehear.library_search("train")


def keep_pack(folder):
    events = dsh_prompt("Count the files"), dsh_call("bash", command="ls | wc -l"), dsh_result("7"), dsh_reply("Seven.")
    log = dsh_log("counting", *events, cwd=ELSEWHERE)
    seehear.session_replay("import", seehear.session_replay("export", str(log), out=folder).data["path"])


def watch_and_record():
    with virtual_display((320, 200), window_manager=False) as display:
        watch = seehear.screen_watch("start", interval_ms=50).data["id"]
        display.paint(40, 40, 120, 80, RED)
        # Unlike `wait`, `status` leaves the event undelivered.
        wait_for(lambda: seehear.screen_watch("status", watch).data["events"])
        seehear.screen_watch("stop", watch)
        recording = seehear.screen_record("start", seconds=1, fps=5).data["id"]
        while seehear.screen_record("status", recording).data["state"] == "running":
            time.sleep(0.2)


def keep_page_work(folder):
    (pack,) = listed(host="pack")
    (recording,) = seehear.screen_record("status").data["recordings"]
    with scripted_model() as model:
        model.will(Say("Eight."))
        comparison = replay_rerun(pack["id"], folder=folder / "rerun", yes=True).data
    stored_comparisons.save(pack["id"], comparison)
    with running_site() as site:
        route = f"/api/recordings/{recording['id']}/draft"
        site.client.put(route, json={"draft": seehear.skill_draft(recording["id"]).data}).raise_for_status()
        site.client.patch(route, json={"edited": "1. Paint it red."}).raise_for_status()


def disown(home, folder):
    with closing(sqlite3.connect(home / "seehear.db", isolation_level=None)) as database:
        for table in ("media", "library_media"):
            database.execute(f"UPDATE {table} SET location = replace(location, ?, ?)", (str(folder), ELSEWHERE))
        database.execute("VACUUM")
    for path in (*home.rglob("*.json*"), *home.rglob("*.projects")):
        path.write_bytes(path.read_bytes().replace(os.fsencode(folder), ELSEWHERE.encode()))
    shutil.rmtree(home / "cache")
    for path in filter(Path.is_file, home.rglob("*")):
        assert os.fsencode(folder) not in path.read_bytes(), path


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        home = folder / "home"
        os.chdir(folder)
        os.environ |= {"SEEHEAR_HOME": str(home), "DSH_HOME": str(folder / "dsh")}
        os.environ |= {"SEEHEAR_MIRROR": "off", "SEEHEAR_SEARCH_SITE": "none"}
        save_settings({"asr_model": "base", "frames": 6, "screen_mouse": True, "search_stride_seconds": 20})
        fill_library(folder)
        keep_pack(folder)
        watch_and_record()
        keep_page_work(folder)
        disown(home, folder)
        shutil.copytree(home, HOMES / seehear.__version__, ignore=shutil.ignore_patterns("*.lock", "locks"))


if __name__ == "__main__":
    main()
