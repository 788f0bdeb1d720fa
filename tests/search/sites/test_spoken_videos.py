import threading
from types import SimpleNamespace

import av
import numpy as np
import pytest

import seehear
from seehear.speech import pipeline
from seehear.store.database import transaction
from tests.support.bilibili import SMALL_AUDIO, Part
from tests.support.interfaces import wait_for
from tests.support.internet import Reply
from tests.support.library import talk
from tests.support.media import DEMO, make_audio

RATE = 16000


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    """200 s of which two stretches are spoken: the demo's opening at 10 s, and its close at 150 s."""
    resampler = av.AudioResampler("flt", "mono", RATE)
    with av.open(DEMO) as demo:
        speech = np.hstack([part.to_ndarray()[0] for raw in demo.decode(audio=0) for part in resampler.resample(raw)])
    samples = np.zeros(200 * RATE, np.float32)
    samples[10 * RATE : 16 * RATE], samples[150 * RATE : 156 * RATE] = speech[: 6 * RATE], speech[-6 * RATE :]
    return make_audio(tmp_path_factory.mktemp("sound") / "sound.m4a", samples).read_bytes()


def test_a_miss_gives_the_call_that_transcribes_only_the_rest(bilibili, sound):
    url = bilibili.add("Launch", Part(seconds=200, sound=sound, subtitles_need_login=True))

    miss = seehear.video_search("shipping in March", audio_seconds=60)

    assert "No good match" in miss.text
    assert "1:00 of 3:20 by speech (its subtitles need a login" in miss.text
    assert "audio_seconds=180" in miss.data["next"]
    # Only a transcript that was kept can hold this word.
    with transaction() as database:
        database.execute("UPDATE speech_words SET recognition = replace(recognition, 'morning', 'aardvark')")

    hit = seehear.video_search("shipping in March", audio_seconds=180).data["clips"][0]

    assert 149 <= hit["start"] <= 154
    assert hit["url"] == f"{url}?t={int(hit['start'])}"
    assert "aardvark" in seehear.video_search("aardvark", audio_seconds=180).data["clips"][0]["text"]
    assert [request.path for request in bilibili.internet.asked(".m4s")] == [f"/1-{SMALL_AUDIO}.m4s"]
    assert not bilibili.internet.asked(".xml"), "danmaku were fetched"
    assert seehear.library_search("shipping").data["searched"] == 0


def test_subtitles_that_hold_only_a_sign_are_searched_beside_the_speech(bilibili, sound):
    bilibili.add("Launch", Part(seconds=200, sound=sound, subtitles={"en": [(100, 102, "PLATFORM NINE")]}))

    found = [seehear.video_search(word, audio_seconds=60).data["clips"][0] for word in ("morning", "platform")]

    assert [clip["kind"] for clip in found] == ["speech", "subtitles"]


def test_the_next_video_downloads_while_this_one_is_transcribed(bilibili, tmp_path, monkeypatch):
    silence = make_audio(tmp_path / "silence.m4a", np.zeros(RATE, np.float32)).read_bytes()
    for title in ("First", "Second"):
        bilibili.add(title, Part(seconds=1, sound=silence))
    transcribe = pipeline.transcribe

    def once_both_are_downloaded(*arguments, **options):
        wait_for(lambda: len(bilibili.internet.asked(".m4s")) == 2)
        return transcribe(*arguments, **options)

    monkeypatch.setattr(pipeline, "transcribe", once_both_are_downloaded)

    videos = seehear.video_search("anything").data["videos"]

    assert [[part["origin"] for part in video["parts"]] for video in videos] == [["speech"], ["speech"]]


def test_at_the_budget_it_returns_what_it_has(bilibili, monkeypatch):
    url = bilibili.add("Bread", Part(seconds=300, subtitles={"en": talk({60: "Dissolve the yeast."})}))
    seehear.video_search("yeast")
    bilibili.add("Stuck", Part())
    released = threading.Event()
    # Time runs out once the second video's download has begun.
    clock = SimpleNamespace(monotonic=lambda: 100 * len(bilibili.internet.asked(".m4s")))
    monkeypatch.setattr("seehear.search.sites.query.time", clock)

    def trickle():
        while not released.wait(0.01):
            yield bytes(1024)

    bilibili.faults[f"/2-{SMALL_AUDIO}.m4s"] = Reply(trickle())
    try:
        result = seehear.video_search("dissolve yeast", budget_seconds=3)
    finally:
        released.set()

    assert (result.status, result.data["clips"][0]["url"]) == ("partial", f"{url}?t=60")
    assert "not searched yet" in result.text
    assert "budget_seconds=60" in result.data["next"]
