"""A session that is fed its sound, so that a test decides how fast that comes."""

import threading

import numpy as np
import pytest

import seehear
from seehear.context import Call, Caller, calling
from seehear.live.drafting import Drafter
from seehear.live.sessions import await_words, get_session
from seehear.notices import pending_notices
from seehear.settings import save_settings
from seehear.speech.pipeline.live import LiveTranscriber
from tests.support.interfaces import wait_for
from tests.support.live import fed_session, voice
from tests.support.sound_server import RATE
from tests.support.speech import make_speech, need_speech_models

LONG_TURN = "We walked along the river in the morning, and then we talked about the weather and the price of the house."


@pytest.fixture(autouse=True)
def _english(configure):
    need_speech_models()
    configure(language="en")


def feed(listener, *parts):
    listener.record([block] for part in parts for block in np.array_split(part, 1 + len(part) // RATE))


def silence(seconds):
    return np.zeros(seconds * RATE)


def test_a_slow_processor_says_how_far_behind_it_is_and_loses_nothing(monkeypatch):
    is_fast = threading.Event()
    store = LiveTranscriber.store
    monkeypatch.setattr(LiveTranscriber, "store", lambda *given: is_fast.wait() and store(*given))
    monkeypatch.setattr(Drafter, "pass_over_quiet", lambda *_: True)

    with fed_session(words=["Friday"]) as listener:
        try:
            feed(listener, voice("Good morning."), silence(70), voice("The numbers are due on Friday."), silence(30))
            behind = wait_for(lambda: listener.record([]) or seehear.live_listen("status").data["behind_seconds"])
            assert 40 < behind < 50
            assert "behind" in seehear.live_listen("read").text
        finally:
            is_fast.set()

    stopped = seehear.live_listen("stop").data
    assert [turn["text"].lower().split()[-1] for turn in stopped["turns"]] == ["morning.", "friday."]
    assert [event["word"] for event in stopped["events"]] == ["Friday"]


def test_a_draft_is_marked_and_comes_again_as_final_under_a_remembered_name(tmp_path):
    make_speech(tmp_path / "earlier.wav", [("b", LONG_TURN)])
    seehear.transcript_edit("name", tmp_path / "earlier.wav", "S1", "Dana", remember=True)

    with fed_session() as listener:
        feed(listener, voice(LONG_TURN, "b"))
        draft = wait_for(lambda: listener.record([]) or ((read := seehear.live_listen("read")).data["turns"] and read))
        assert "Not final:" in draft.text
        assert not any(turn["final"] for turn in draft.data["turns"])

    (turn,) = seehear.live_listen("read").data["turns"]
    assert (turn["speaker"], turn["final"]) == ("Dana", True)
    assert seehear.live_listen("read").data["turns"] == []
    assert len(seehear.live_listen("read", last=3).data["turns"]) == 1


def test_an_agent_that_has_lost_its_consent_is_told_of_no_word_in_the_users_session():
    save_settings({"live_enabled": True})
    with fed_session() as listener:
        with calling(Call(Caller("mcp", session="one"))):
            await_words(get_session(None), ["Friday"])
        save_settings({"live_enabled": False})
        feed(listener, silence(60), voice("The numbers are due on Friday."))

    assert seehear.live_listen("status").data["events"]
    assert pending_notices() == []
