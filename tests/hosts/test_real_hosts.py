"""Claude Code, Codex, Gemini CLI, opencode and Hermes themselves, with seehear connected and a scripted model."""

import base64
import io
import json
import re
import threading

import pytest
from PIL import Image

import seehear
from seehear.replay.formats import LOG_FORMATS
from seehear.settings import save_settings
from tests.support.display import virtual_display
from tests.support.hosts import PATIENCE_SECONDS, REAL_HOSTS, run_script, sandbox
from tests.support.interfaces import wait_for
from tests.support.library import write_subtitles
from tests.support.media import make_video
from tests.support.scripted_model import Use

SKILL = "---\nname: check-build\ndescription: Check the nightly build.\n---\n\n1. Run make twice.\n"


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "我的 project").mkdir()
    return folder


def sizes_of(seen):
    return [Image.open(io.BytesIO(base64.b64decode(image))).size for image in seen.images]


@pytest.mark.parametrize("host", REAL_HOSTS)
def test_a_host_reads_a_video_continues_a_long_call_and_replays_its_own_conversation(host, project):
    video = make_video(project / "talk.mp4", seconds=24, fps=1)
    write_subtitles(
        project / "talk.srt", [(n / 50, (n + 1) / 50, f"#{n} 电池能用六个月 six months") for n in range(1200)]
    )
    # Codex, Gemini CLI and Hermes withhold this variable unless the entry names it.
    with sandbox(host, project, SEEHEAR_ALLOW_PRIVATE_URLS="true") as box:
        # Without the entry's budget, the settings can give each call its own.
        box.config.write_text(box.config.read_text().replace("SEEHEAR_CALL_BUDGET_SECONDS", "UNUSED"))
        save_settings({"call_budget_seconds": PATIENCE_SECONDS})
        may_download = threading.Event()
        box.model.downloads["/slow.mp4"] = lambda: may_download.wait(PATIENCE_SECONDS) and video.read_bytes()
        with box.conversation("Summarise") as agent:
            page = agent.call("video_read", path="talk.mp4", frames=2)
            # The page is as full as the host's budget allows, and nothing is cut from it.
            numbers = [int(number) for number in re.findall(r"#(\d+) 电池能用六个月", page.text)]
            assert numbers == list(range(max(len(numbers), 100)))
            assert "cursor=" in page.text
            # Hermes gives its model a picture's path in place of the picture.
            assert len(sizes_of(page)) == 1 if host != "hermes" else "MEDIA:" in page.text

            slow = {"path": f"{box.model.address}/slow.mp4", "frames": 2}
            save_settings({"call_budget_seconds": 1})
            assert "again" in agent.call("video_read", **slow).text
            may_download.set()
            save_settings({"call_budget_seconds": PATIENCE_SECONDS})
            assert "2 frames, 320x240" in agent.call("video_read", **slow).text

            assert "File not found" in agent.call("video_read", path="absent.mp4").text
            if host not in LOG_FORMATS:
                return
            # Claude Code writes its log a moment later.
            [session] = wait_for(lambda: [it for it in box.seehear("replay", "list")["sessions"] if it["messages"]])
            assert session["id"][:8] in agent.call("session_replay", action="list").text
            assert "user: Summarise" in agent.call("session_replay", action="show", id=session["id"], limit=1).text
        shown = box.seehear("replay", "show", session["id"])

    assert (session["host"], session["cwd"], shown["notes"], shown["status"]) == (host, str(project), [], "complete")
    items = shown["items"]
    assert [item["text"] for item in items if item["kind"] in ("user", "assistant")] == ["Summarise", "That was all."]
    reads = [item["callId"] for item in items if item["kind"] == "tool" and item["name"].endswith("video_read")]
    results = [item for item in items if item["kind"] == "result" and item["callId"] in reads]
    assert [item["ok"] for item in results] == [True, True, True, False]
    assert "#0 电池能用六个月" in results[0]["text"]
    assert any(item.get("images") for item in items)


def test_a_script_of_codexs_is_replayed_with_its_commands_and_its_failure(project):
    with sandbox("codex", project) as box:
        with box.conversation("Build") as agent:
            build = '{cmd: "echo No rule; exit 2", login: false, yield_time_ms: 30000}'
            agent.use(run_script(f"await tools.exec_command({build}); throw 'Stuck'"))
        [session] = box.seehear("replay", "list")["sessions"]
        items = box.seehear("replay", "show", session["id"], "--kinds", "tool", "--kinds", "result")["items"]
    script, command = (item for item in items if item["kind"] == "tool")
    results = {item["callId"]: item for item in items if item["kind"] == "result"}
    printed, ending = results[command["callId"]], results[script["callId"]]
    assert (script["name"], printed["ok"], ending["ok"]) == ("exec", False, False)
    assert "exit 2" in command["argsText"]
    assert "No rule" in printed["text"]


def test_claude_code_finds_an_installed_skill_and_is_sent_what_a_watch_sees(project):
    """It acts on a channel only at a terminal and online, so this goes as far as its end of the pipe."""
    (project / "SKILL.md").write_text(SKILL)
    with (
        virtual_display((800, 600)) as display,
        sandbox("claude", project, DISPLAY=display.name, SEEHEAR_SCREEN_ENABLED="true") as box,
    ):
        box.seehear("skill", "install", "SKILL.md", "--host", "claude")
        config = json.loads(box.config.read_text())
        entry, sent = config["mcpServers"]["seehear"], project / "sent.jsonl"
        entry |= {"command": "sh", "args": ["-c", '"$@" | tee "$0"', str(sent), entry["command"], *entry["args"]]}
        box.config.write_text(json.dumps(config))
        with box.conversation("Watch the build") as agent:
            assert "Check the nightly build." in json.dumps(box.model.requests[0])
            assert "Run make twice." in agent.use(Use("Skill", skill="check-build")).text

            agent.call("screen_watch", action="start", interval_ms=100, max_minutes=5)
            try:
                display.paint(100, 100, 300, 80)
                wait_for(lambda: re.search("notifications/claude/channel.*saw a change", sent.read_text()), 120)
                assert sizes_of(agent.call("screen_watch", action="wait"))
            finally:
                seehear.screen_watch("stop")
    assert '"claude/channel"' in sent.read_text()
    # It registers no channel on a connection of the later era.
    assert '"protocolEra":"legacy"' in (box.home / "debug.log").read_text()
