"""Listening live, on a real sound server's virtual devices."""

import signal
import subprocess
from pathlib import Path

import pytest

import seehear
from seehear import SeehearError
from seehear.context import Call, Caller, calling
from seehear.media.probe import probe
from seehear.settings import save_settings
from seehear.speech.pipeline.model_loader import unload_models
from seehear.store.slots import model_slot
from tests.support.interfaces import SEEHEAR, wait_for
from tests.support.live import await_final, meeting_room, process_of, voice
from tests.support.sound_server import MOUTH, SPEAKER, tone

QUESTION = "Good morning, everyone. What is the budget for this year?"
ANSWER = "I will send the numbers on Friday."


@pytest.fixture
def room(configure):
    configure(language="en", call_budget_seconds=180)
    with meeting_room() as server:
        yield server


def as_agent(tool, *arguments, **options):
    with calling(Call(Caller("mcp", session="one"))):
        return tool(*arguments, **options)


def status():
    return seehear.live_listen("status").data


def test_a_meeting_is_followed_edited_and_searched_while_other_model_work_holds_the_slot(room, tmp_path):
    with model_slot("speech", unload_models):
        path = seehear.live_listen("start", words=["budget"]).data["path"]
        room.play(SPEAKER, voice(QUESTION))
        event, *_ = seehear.live_listen("wait").data["events"]
        assert event["word"] == "budget"
        assert "budget" in event["text"].lower()
        await_final("this year")
        seehear.transcript_edit("name", path, "S1", "Dana")
        seehear.transcript_edit("correct", path, "budget", "allowance")
        assert "allowance" in seehear.library_search("allowance").data["clips"][0]["text"]

        room.play(MOUTH, voice(ANSWER, "b"))
        turns = await_final("friday")
        assert seehear.live_listen("read").data["turns"] == []
        stopped = seehear.live_listen("stop").data

    assert (turns[0]["speaker"], turns[-1]["speaker"]) == ("Dana", "You")
    assert stopped["turns"] == turns
    assert stopped["state"] == "finished"
    seehear.video_export(path, tmp_path / "minutes.txt")
    assert "allowance" in (tmp_path / "minutes.txt").read_text()
    assert seehear.library_search("numbers").data["clips"][0]["title"] == stopped["title"]
    assert Path(path).stat().st_size < 12_000 * stopped["seconds"]


def test_a_kill_keeps_the_sound_and_the_next_read_transcribes_it(room):
    session = seehear.live_listen("start", audio="system").data
    room.play(SPEAKER, voice(ANSWER)).wait()
    said_by = status()["seconds"]
    wait_for(lambda: probe(Path(session["path"])).duration > said_by)

    process_of(session).kill()

    wait_for(lambda: status()["state"] == "interrupted")
    *_, turn = seehear.live_listen("read").data["turns"]
    assert turn["final"]
    assert "Friday" in turn["text"]


def test_a_muted_microphone_and_one_that_goes_away_are_reported(room):
    seehear.live_listen("start", audio="microphone")
    wait_for(lambda: "seems muted" in seehear.live_listen("read").text)
    room.play(MOUTH, tone(50, 120))
    wait_for(lambda: not status()["muted"])

    room.unplug_microphone()

    fault = seehear.live_listen("wait")
    assert "went away" in fault.text
    assert (fault.data["state"], fault.data["missing"][0]["part"]) == ("running", "microphone")


def test_sound_is_recorded_though_no_model_can_be_had(room, configure):
    configure(asr_model="nobody/nothing", auto_setup=False)
    seehear.live_listen("start", audio="system")

    assert "recorded, but is not being transcribed" in seehear.live_listen("wait").text
    assert seehear.live_listen("stop").data["seconds"] > 0


def test_an_agent_needs_its_own_consent_and_loses_everything_with_it(room):
    save_settings({"screen_enabled": True, "screen_audio_enabled": True})
    with pytest.raises(SeehearError, match="config set live_enabled true"):
        as_agent(seehear.live_listen, "start")
    own = seehear.live_listen("start", audio="system").data
    room.play(SPEAKER, voice(ANSWER))
    await_final("friday")
    for action in ("wait", "read", "status", "stop"):
        for session in (own["id"], None):
            with pytest.raises(SeehearError, match="live_enabled"):
                as_agent(seehear.live_listen, action, session)
    with pytest.raises(SeehearError, match="live_enabled"):
        as_agent(seehear.video_read, own["path"])
    assert seehear.library_search("Friday").data["clips"]
    assert own["id"] not in as_agent(seehear.video_cache_stats).text
    assert not as_agent(seehear.library_search, "Friday").data["clips"]

    save_settings({"live_enabled": True})
    assert as_agent(seehear.library_search, "Friday").data["clips"]
    assert "Friday" in as_agent(seehear.live_listen, "read").text
    theirs = as_agent(seehear.live_listen, "start", audio="system").data
    save_settings({"live_enabled": False})

    assert (
        wait_for(lambda: seehear.live_listen("status", theirs["id"]).data["reason"]) == "the user turned listening off"
    )
    assert status()["id"] == own["id"]


def test_the_foreground_prints_captions_until_it_is_interrupted(room):
    command = [*SEEHEAR, "live", "start", "--audio", "system", "--foreground"]
    # A shell's background jobs ignore the interrupt, and hand that on.
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        assert "Ctrl+C" in process.stdout.readline()
        room.play(SPEAKER, voice(ANSWER))
        assert "S1: " in process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert "It is in the library" in process.stdout.read()
    assert (process.returncode, status()["state"]) == (0, "finished")
