"""Real dsh with seehear connected, and a scripted model that calls the tools."""

import json
import os
import re
import shutil
import subprocess
import sysconfig
from contextlib import contextmanager
from pathlib import Path

import httpx2
import numpy as np
import pytest

import seehear
from seehear.context import Call, Caller, calling
from seehear.hosts.catalogue import BUNDLE, HOSTS
from seehear.live.sessions import list_sessions
from seehear.models import EMBEDDING
from seehear.notices import pending_notices, post_notice
from seehear.store.cache_folders import media_root
from seehear.text.tips import drop_known_tips, give_folders_once
from seehear.tools.connect import connect
from tests.support.bilibili import Bilibili, Part
from tests.support.display import virtual_display
from tests.support.dsh import TEXT_ONLY_MODEL, Say, Use, running_dsh, scripted_model
from tests.support.interfaces import wait_for
from tests.support.internet import json_reply, loopback_internet
from tests.support.library import write_subtitles
from tests.support.live import meeting_room, voice
from tests.support.media import make_video, slide
from tests.support.shared import need_models
from tests.support.sound_server import RATE, SPEAKER
from tests.support.speech import make_speech, need_speech_models

PREFIX = "mcp__seehear__"
SKILL = "---\nname: check-build\ndescription: Check the build.\n---\n\n1. Run make.\n"


class Agent:
    """One conversation, whose model calls whatever it is told to."""

    def __init__(self, dsh, model):
        self.session, self.model, self.called = dsh.start_session(), model, set()

    def call(self, tool, **arguments):
        """The result's text, as it reached the model."""
        self.model.will(Use(PREFIX + tool, **arguments), Say("Done."))
        self.session.run(f"Call {tool}")
        self.called.add(PREFIX + tool)
        assert not self.model.tool_results()[-1].get("is_error"), self.model.last_result_text()
        return self.model.last_result_text()

    def images(self):
        return sum(block["type"] == "image" for block in self.model.tool_results()[-1]["content"])

    def woken_by(self, words):
        return wait_for(lambda: next((prompt for prompt in self.model.prompts() if words in prompt), None), 120)


@contextmanager
def connected_agent(folder, **options):
    # dsh itself starts elsewhere, so that only the bundle can lead a relative path to the folder.
    with scripted_model() as model:
        connect("dsh")
        with running_dsh(folder, runtime_cwd=str(folder.parent), **options) as dsh:
            yield Agent(dsh, model)


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "我的 project").mkdir()
    return folder


def test_dsh_calls_every_tool_and_is_woken_by_a_change_on_screen(project, tmp_path, configure, monkeypatch):
    need_models(EMBEDDING)
    make_video(project / "talk.mp4", seconds=4, fps=2, draw=lambda time: slide("Inbox" if time < 2 else "Letter sent"))
    (project / "talk.srt").write_text("1\n00:00:01,000 --> 00:00:03,000\nThe battery lasts six months.\n")
    make_speech(project / "voice.wav", [("a", "Hello")])
    with (
        loopback_internet(tmp_path) as internet,
        virtual_display((800, 600)) as display,
    ):
        Bilibili(internet).add("Batteries", Part(subtitles={"en": [(5, 9, "The battery lasts six months.")]}))
        internet.files["/v1/chat/completions"] = json_reply({"choices": [{"message": {"content": "Two slides."}}]})
        configure(search_site="bilibili", vision_base_url=f"{internet.address}/v1", vision_model="scripted")
        configure(screen_enabled=True)
        monkeypatch.setenv("SEEHEAR_VISION_API_KEY", "the-users-key")
        display.xterm("Build", command=("cat",), geometry="40x10+20+20", font_size=20)
        with connected_agent(project) as agent:
            call = agent.call
            assert "embedding" in call("video_reader_setup")
            assert "six months" in call("video_read", path="talk.mp4", frames=2)
            assert "Letter sent" in call("video_frames", path="talk.mp4", at=[3])
            assert "dbfs" in call("listen", path="voice.wav", features=["levels"]).lower()
            call("video_index", paths=["talk.mp4"])
            assert "six months" in call("library_search", query="battery")
            assert "talk" in call("library_list")
            assert "bilibili.com/video/" in call("video_search", query="battery")
            call("video_cache_stats")
            call("video_export", path="talk.mp4", output="talk.vtt")
            call("transcript_edit", action="list", path="talk.mp4")
            assert "Two slides." in call("video_analyze", video_url="talk.mp4", question="What is shown?")
            assert internet.asked("/chat/completions")[0].headers["Authorization"] == "Bearer the-users-key"
            assert "Letter sent" in call("skill_draft", recording="talk.mp4")
            call("skill_install", content=SKILL)
            assert Path(os.environ["DSH_HOME"], "skills", "check-build", "SKILL.md").is_file()
            assert "Call video_reader_setup" in call("session_replay", action="show", id=agent.session.id, limit=1)
            manifest = re.search(r"[/\w.-]+manifest\.json", call("screen_capture"))[0]
            call("screen_frames_read", manifest=manifest)
            call("screen_record", action="start", fps=2, seconds=60)
            call("screen_record", action="stop")

            call("screen_watch", action="start", interval_ms=100, threshold=0.001, max_minutes=3)
            try:
                display.xdotool("type", "--delay", 0, "BUILD FAILED")
                # Words from the screen come as a tool's result, never in the user's role.
                assert "FAILED" not in agent.woken_by("saw a change")
                assert "FAILED" in call("screen_watch", action="wait")
            finally:
                seehear.screen_watch("stop")
            agent.called.add(f"{PREFIX}live_listen")  # It has a test of its own.
            assert agent.called == {name for name in agent.model.tool_names() if name.startswith(PREFIX)}


def test_dsh_is_woken_when_a_name_is_said_and_reads_what_it_missed(project, configure):
    configure(live_enabled=True, language="en")
    with meeting_room() as room, connected_agent(project) as agent:
        agent.call("live_listen", action="start", audio="system", words=["Michael"])
        wait_for(list_sessions)
        sentence = np.pad(voice("The numbers are due on Friday. Michael, can you send them?"), (0, 4 * RATE))

        def is_heard():
            """Say it until it has come through whole, since a busy machine's sound server drops some."""
            room.play(SPEAKER, sentence).wait()
            turns = seehear.live_listen("read", last=3600).data["turns"]
            is_final = any(turn["final"] and "Friday" in turn["text"] for turn in turns)
            return is_final and seehear.live_listen("status").data["events"]

        wait_for(is_heard, 300)

        # What was heard comes as a tool's result, never in the user's role.
        assert "Friday" not in agent.woken_by("heard an awaited word")
        assert '"Michael": ' in agent.call("live_listen", action="wait")
        assert "Friday" in agent.call("live_listen", action="read")
        agent.call("live_listen", action="stop")
        assert seehear.live_listen("stop").data["state"] == "finished"


def test_dsh_cuts_nothing_from_the_fullest_results(project, configure):
    make_video(project / "en.mp4", seconds=24, fps=1, size=(1280, 720))
    shutil.copy(project / "en.mp4", project / "zh.mp4")
    for name, words in {"en.srt": "word " * 12, "zh.srt": "汉字" * 12}.items():
        write_subtitles(project / name, [(n / 50, (n + 1) / 50, f"{n} {words}") for n in range(1200)])
    calls = [
        ("video_read", {"path": "en.mp4", "frames": 0}),
        ("video_read", {"path": "zh.mp4", "frames": 0}),
        ("video_read", {"path": "zh.mp4", "frames": 24}),
        ("video_frames", {"path": "en.mp4", "at": list(range(8)), "ocr": False}),
    ]
    tips = set()
    with connected_agent(project) as agent:
        configure(**vars(HOSTS["dsh"].budgets))
        for tool, arguments in calls:
            received = agent.call(tool, **arguments)
            with calling(Call(Caller("mcp", str(project)))):
                sent = getattr(seehear, tool)(**arguments)
            assert give_folders_once(drop_known_tips(sent.text, tips), [media_root()]) in received
            assert agent.images() == len(sent.images)
            assert "cursor=" in sent.text or len(sent.images) == 8


def add_as_plugin(profile):
    """What `dsh plugin add` leaves behind, without needing pnpm."""
    folder = Path(os.environ["DSH_HOME"], "profiles", profile)
    subprocess.run(["dsh", "--profile", profile, "--dump-config"], capture_output=True, check=True)
    shutil.copytree(BUNDLE, folder / "node_modules" / "dsh-seehear")
    manifest = json.loads((folder / "package.json").read_text())
    manifest["dependencies"]["dsh-seehear"] = f"file:{BUNDLE}"
    manifest["dsh"]["profile"]["bundles"].append("dsh-seehear")
    (folder / "package.json").write_text(json.dumps(manifest))


@pytest.fixture
def _scripts_on_path(monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)


@pytest.mark.usefixtures("_scripts_on_path")
def test_the_bundle_alone_loads_as_a_plugin(project):
    make_video(project / "clip.mp4")
    with scripted_model() as model:
        add_as_plugin("sdk")
        with running_dsh(project, runtime_cwd=str(project.parent)) as dsh:
            agent = Agent(dsh, model)
            agent.call("video_frames", path="clip.mp4", at=[1], ocr=False)
            assert agent.images() == 1
            post_notice("watch", "Something changed", {}, Caller("mcp", session=agent.session.id))
            agent.woken_by("Something changed")


@pytest.mark.usefixtures("_scripts_on_path")
def test_a_finished_transcription_wakes_its_own_conversation_though_the_bundle_is_there_twice(project):
    need_speech_models()
    make_speech(project / "voice.wav", [("a", "Good morning, everyone.")])
    post_notice("watch", "For a conversation that is closed", {}, Caller("mcp", session="session-closed"))
    with scripted_model() as model:
        add_as_plugin("sdk")
        connect("dsh")
        patch = HOSTS["dsh"].config_path()
        patch.write_text(re.sub(r"(BUDGET_SECONDS: )'\d+'", r"\1'0.3'", patch.read_text()))
        with running_dsh(project, model=TEXT_ONLY_MODEL) as dsh:
            agent = Agent(dsh, model)
            assert "morning" not in agent.call("video_read", path="voice.wav", language="en")
            assert 'video_read(path="voice.wav"' in agent.woken_by("has finished")
            assert "did not activate" not in "".join(dsh.client._stderr_lines)
    assert [notice.session for notice in pending_notices()] == ["session-closed"]


@pytest.mark.usefixtures("_scripts_on_path")
def test_dshs_web_server_leads_to_the_page_after_its_own_login():
    with scripted_model():
        connect("dsh")
        command = ["dsh", "web", "--no-open", "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = next(found[0] for line in server.stdout if (found := re.search(r"http://\S+", line)))
                with httpx2.Client(base_url=address.partition("?")[0], follow_redirects=True, timeout=60) as browser:
                    assert browser.get("/api/seehear").status_code == 401
                    assert "dsh-seehear" in browser.get(address).text
                    assert "<title>seehear</title>" in browser.get("/api/seehear").text
            finally:
                server.terminate()
