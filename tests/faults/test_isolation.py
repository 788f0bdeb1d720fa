"""Every local tool, traced at its system calls, so that native libraries are seen too."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import seehear
from seehear.models import EMBEDDING, EVENTS
from seehear.models.catalogue import PICTURES, RERANKER
from seehear.settings.folders import shared_models_dir
from tests.support.display import virtual_display
from tests.support.live import meeting_room
from tests.support.logs import dsh_log, dsh_prompt
from tests.support.shared import PROJECT, need_models, need_programs
from tests.support.speech import need_speech_models

NOT_LOCAL = {"video_search", "video_analyze"}
EVERY_LOCAL_TOOL = """
import pathlib, time, seehear

def done(result):
    assert result.status == "complete", result.text
    return result.data

done(seehear.video_reader_setup("status"))
done(seehear.video_read("demo.mp4", frames=2, mode="scenes", ocr=True))
done(seehear.video_read("demo.mp4", frames=0, end=6, model="tiny"))
done(seehear.listen("demo.mp4", features=["events", "levels"]))
done(seehear.video_index("demo.mp4", visual=True))
done(seehear.library_search("how are the solar panels doing"))
done(seehear.video_frames("demo.mp4", query="a slide"))
done(seehear.transcript_edit("name", "demo.mp4", "S1", "Ann", remember=True))
for name in ("clip.mp4", "words.vtt", "notes.html", "notes.docx"):
    done(seehear.video_export("demo.mp4", f"asked/{name}", end=3))
done(seehear.video_cache_stats())
done(seehear.library_list(since="last week"))
done(seehear.live_listen("start", audio="system", words=["预算"]))
done(seehear.screen_frames_read(done(seehear.screen_capture(ocr=True))["manifest"]))
done(seehear.screen_watch("stop", done(seehear.screen_watch("start"))["id"]))
done(seehear.screen_record("start"))
time.sleep(1)
done(seehear.skill_draft(done(seehear.screen_record("stop"))["path"], with_="none"))
done(seehear.live_listen("stop"))
done(seehear.skill_install("---\\nname: greet\\ndescription: Greet.\\n---\\nSay hello.", host="dsh"))
done(seehear.session_replay("import", done(seehear.session_replay("export", "session-1", out="asked"))["path"]))
"""
MISBEHAVIOUR = """
import contextlib, ctypes, socket
ctypes.CDLL(None).creat(b"device-id", 0o600)
with contextlib.suppress(OSError), socket.socket() as connection:
    connection.connect(("127.0.0.2", 443))
"""

_TRACED = "connect,sendto,sendmsg,sendmmsg,?open,openat,?creat,?mkdir,mkdirat"
_ADDRESS = re.compile(r'inet_addr\("(.*?)"\)|inet_pton\(AF_INET6, "(.*?)"')
_OPENED_TO_WRITE = re.compile(r"^(?:creat|open\w*\(.*O_(?:WRONLY|RDWR|CREAT)).* = \d+<(/.*?)>")
_MADE_FOLDER = re.compile(r'^mkdir\w*\((?:\w+<(.*?)>, )?"(.*?)".* = 0')


def trace(program, folder):
    """Run a program with no network to reach. Give the addresses that it tried and the paths that it wrote."""
    need_programs("strace", "unshare")
    logs = folder.with_name("trace")
    logs.mkdir()
    strace = ["unshare", "-rn", "strace", "-ff", "-y", "--seccomp-bpf", "-e", f"trace={_TRACED}", "-o", logs / "log"]
    if subprocess.run([*strace, "true"], capture_output=True, check=False).returncode:
        pytest.skip("a process cannot be traced in a network namespace here")
    subprocess.run([*strace, sys.executable, "-B", "-c", program], cwd=folder, check=True)
    lines = [line for log in logs.iterdir() for line in log.read_text(errors="replace").splitlines()]
    addresses = {"".join(found) for line in lines for found in _ADDRESS.findall(line)}
    written = {Path(found[1]) for line in lines if (found := _OPENED_TO_WRITE.match(line))}
    written |= {Path(found[1] or folder, found[2]) for line in lines if (found := _MADE_FOLDER.match(line))}
    return addresses - {"127.0.0.1", "::1"}, written


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    (tmp_path / "work" / "asked").mkdir(parents=True)
    return tmp_path / "work"


def test_no_local_tool_connects_anywhere_or_writes_outside_its_folders(folder, home):
    need_speech_models()
    need_models(EVENTS, EMBEDDING, RERANKER, PICTURES)
    tools = {name for name in seehear.__all__ if name.islower()} - NOT_LOCAL
    assert [name for name in tools if f"seehear.{name}(" not in EVERY_LOCAL_TOOL] == []
    shutil.copy(PROJECT / "demo" / "demo.mp4", folder)
    dsh_log("session-1", dsh_prompt("Count the files"))

    with virtual_display() as display, meeting_room() as room:
        display.xterm("Build")
        # In a user namespace, not even root enters another user's folders.
        for socket_folder in (room.session.folder, room.session.folder / "pulse"):
            socket_folder.chmod(0o711)
        addresses, written = trace(EVERY_LOCAL_TOOL, folder)

    asked_for = (folder / "asked", Path(os.environ["DSH_HOME"], "skills"))
    allowed = (home, shared_models_dir(), *asked_for, "/dev", "/proc")
    assert addresses == set()
    assert home / "seehear.db" in written
    # An anonymous file in memory is shown with a path.
    stray = [path for path in written if not any(map(path.is_relative_to, allowed)) and "/memfd:" not in str(path)]
    assert stray == []


def test_the_trace_sees_what_native_code_does(folder):
    assert trace(MISBEHAVIOUR, folder) == ({"127.0.0.2"}, {folder / "device-id"})


def test_onnx_runtimes_telemetry_is_off_before_it_can_load():
    program = "import os, sys, seehear; print(os.environ['ORT_DISABLE_TELEMETRY'], 'onnxruntime' in sys.modules)"
    without = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}

    assert subprocess.check_output([sys.executable, "-c", program], env=without, text=True).split() == ["1", "False"]
