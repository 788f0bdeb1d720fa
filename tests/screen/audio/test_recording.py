"""Recordings with sound, from a real sound server's virtual devices."""

import os
import signal
import time
from pathlib import Path

import av
import numpy as np
import psutil
import pytest

import seehear
from seehear import SeehearError
from seehear.devices.defaults import describe_audio
from seehear.jobs.journal import Job, Started
from seehear.settings import save_settings
from tests.support.display import RED, colour_at, virtual_display
from tests.support.interfaces import wait_for
from tests.support.sound_server import MOUTH, RATE, SPEAKER, level_at, read_tracks, sound_server, tone

VOICE, MUSIC = 400, 1000
HEARD, UNHEARD = 0.15, 0.02


@pytest.fixture
def display():
    with virtual_display((320, 200), window_manager=False) as display:
        yield display


@pytest.fixture
def sound(display):
    save_settings({"screen_audio_enabled": True})
    with sound_server() as server:
        yield server


def start(audio):
    return seehear.screen_record("start", audio=audio, fps=10).data


def status(recording):
    return seehear.screen_record("status", recording["id"]).data


def stop(recording):
    return seehear.screen_record("stop", recording["id"]).data


def await_tone(recording, track, hertz):
    wait_for(lambda: level_at(read_tracks(recording["path"]).get(track, np.zeros(0)), hertz) > HEARD)


def await_note(recording, words):
    wait_for(lambda: words in "".join(status(recording)["notes"]))


def await_red(display, recording):
    def last_colour():
        with av.open(recording["path"]) as video:
            return colour_at(list(video.decode(video=0))[-1].to_image(), 50, 50)

    display.paint(0, 0, 320, 200, RED)
    wait_for(lambda: last_colour() == RED)


def test_each_side_has_its_own_track_and_the_default_track_has_both(sound):
    sound.play(MOUTH, tone(VOICE, 60))
    sound.play(SPEAKER, tone(MUSIC, 60))
    recording = start("both")
    await_tone(recording, "Microphone", VOICE)
    await_tone(recording, "System", MUSIC)

    stopped = stop(recording)

    tracks = read_tracks(stopped["path"])
    heard = {
        title: [level_at(samples, hertz) > UNHEARD for hertz in (VOICE, MUSIC)] for title, samples in tracks.items()
    }
    assert heard == {"Mix": [True, True], "Microphone": [True, False], "System": [False, True]}
    assert [len(samples) / RATE for samples in tracks.values()] == pytest.approx([stopped["seconds"]] * 3, abs=0.1)
    assert (stopped["status"], stopped["audio"]) == ("complete", "both")
    with av.open(stopped["path"]) as video:
        defaults = [bool(stream.disposition & av.stream.Disposition.default) for stream in video.streams.audio]
        assert (video.streams.audio[0].metadata["title"], defaults) == ("Mix", [True, False, False])


def test_sound_survives_a_kill_and_nothing_goes_on_listening(sound):
    sound.play(SPEAKER, tone(MUSIC, 60))
    recording = start("system")
    started = Job(Path(recording["path"]).parent).last(Started)
    [listener] = psutil.Process(started.pid).children()
    wait_for(lambda: time.time() - started.at > 4)

    os.kill(started.pid, signal.SIGKILL)
    lived = time.time() - started.at

    [samples] = read_tracks(recording["path"]).values()
    assert len(samples) / RATE > lived - 3
    assert level_at(samples[-RATE:], MUSIC) > HEARD
    wait_for(lambda: not listener.is_running() or listener.status() == psutil.STATUS_ZOMBIE)


def test_microphone_that_goes_is_reported_and_comes_back_while_the_picture_goes_on(display, sound):
    sound.play(SPEAKER, tone(MUSIC, 120))
    recording = start("microphone")

    sound.unplug_microphone()
    await_note(recording, '"Headset" went away')
    await_red(display, recording)
    sound.plug_microphone()
    sound.play(MOUTH, tone(VOICE, 60))
    await_tone(recording, "Microphone", VOICE)

    stopped = stop(recording)
    assert (stopped["status"], [part["part"] for part in stopped["missing"]]) == ("partial", ["microphone"])
    assert "is back" in stopped["notes"][-1]
    # The server offers the speaker's sound in a missing microphone's place.
    assert level_at(read_tracks(stopped["path"])["Microphone"], MUSIC) < UNHEARD


def test_picture_outlives_the_sound_server(display, sound):
    recording = start("system")

    sound.daemon.kill()

    await_note(recording, "went away")
    await_red(display, recording)
    assert stop(recording)["state"] == "finished"


def test_sound_has_its_own_consent_and_withdrawing_it_silences_a_recording(sound):
    recording = start("microphone")
    save_settings({"screen_audio_enabled": False, "screen_enabled": True})
    await_note(recording, "turned off")
    sound.play(MOUTH, tone(VOICE, 1)).wait()

    with pytest.raises(SeehearError, match="config set screen_audio_enabled true"):
        start("system")
    assert status(recording)["state"] == "running"
    assert level_at(read_tracks(stop(recording)["path"])["Microphone"], VOICE) < UNHEARD


def test_missing_device_is_named_by_the_check_and_by_start(sound, home):
    sound.unplug_microphone()

    checks = describe_audio()

    assert (checks["system"].ready, checks["microphone"].ready) == (True, False)
    with pytest.raises(SeehearError, match="There is no microphone"):
        start("both")
    assert list(home.glob("recordings/*")) == []


def test_missing_sound_server_is_named(display):
    assert "pipewire-pulse" in describe_audio()["system"].detail


def test_dialogue_in_the_centre_channel_of_surround_speakers_is_recorded(sound):
    sound.plug_surround_speakers("cinema")
    recording = start("system")

    sound.play("cinema", np.outer(tone(VOICE, 20), [0, 0, 0, 0, 2, 0]), layout="surround-51")

    await_tone(recording, "System", VOICE)
