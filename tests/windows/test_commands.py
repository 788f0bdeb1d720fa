"""The command line in a folder with Chinese letters and a space, read as PowerShell reads it."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.interfaces import SEEHEAR, cli
from tests.support.logs import claude_log, claude_row
from tests.support.shared import PROJECT
from tests.support.speech import need_speech_models

SUBTITLES = "1\r\n00:00:01,000 --> 00:00:04,000\r\n今天我们讲尾递归，以及它为什么不占用栈空间。\r\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    folder = tmp_path / "我的 视频"
    folder.mkdir()
    monkeypatch.setenv("SEEHEAR_HOME", str(tmp_path / "我的 资料"))
    return folder


def powershell_json(*words):
    """PowerShell decodes a program's output by the console's code page."""
    done = subprocess.run([*SEEHEAR, *map(str, words), "--json"], capture_output=True, input=b"", check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.decode("cp936"))


def test_speech_is_read_indexed_found_and_cut(folder):
    need_speech_models()
    video = shutil.copy(PROJECT / "demo" / "demo.mp4", folder / "周会 记录.mp4")

    data = powershell_json("read", video, "--frames", 2, "--ocr")

    assert (data["status"], len(data["transcript"]["speakers"])) == ("complete", 2)
    assert "solar panel" in " ".join(turn["text"] for turn in data["transcript"]["turns"])
    assert "Zanzibar" in " ".join(frame["text"] for frame in data["frames"])
    assert all("我的 资料" in frame["path"] and Path(frame["path"]).exists() for frame in data["frames"])

    assert powershell_json("index", folder)["failed"] == []
    assert powershell_json("find", "solar panels")["clips"][0]["title"] == "周会 记录"

    clip = powershell_json("export", video, folder / "片段 一.mp4", "--start", 1, "--end", 3)["path"]
    assert powershell_json("read", clip, "--no-transcript")["source"]["duration_seconds"] == pytest.approx(2, abs=0.1)


def test_subtitles_in_the_code_page_are_found_in_either_script(folder):
    (folder / "第一课.srt").write_bytes(SUBTITLES.encode("cp936"))

    clips = powershell_json("find", "尾遞歸", "--paths", folder)["clips"]

    assert (clips[0]["title"], "不占用栈空间" in clips[0]["text"]) == ("第一课", True)


def test_a_conversation_is_exported_without_the_users_folder(folder):
    claude_log("claude-1.jsonl", claude_row("user", f"请读取 {Path.home() / '桌面' / '报告.docx'}"))

    pack = powershell_json("replay", "export", "claude-1", "--out", folder)["path"]

    (item,) = powershell_json("replay", "show", pack)["items"]
    assert item["text"] == "请读取 ~\\桌面\\报告.docx"


def test_an_error_in_chinese_is_one_line(folder):
    done = cli("read", folder / "没有.mp4")

    assert (done.returncode, done.stderr.count("\n"), "没有.mp4" in done.stderr) == (1, 1, True)
