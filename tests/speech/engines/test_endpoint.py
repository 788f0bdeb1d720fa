"""Transcripts from a strict stand-in for `/audio/transcriptions`."""

import logging

import numpy as np
import pytest

import seehear
from seehear.endpoints import client
from seehear.models import SEGMENTATION, VOICES
from seehear.sources.resolution import open_source
from seehear.speech.pipeline import stored_transcript, transcribe
from tests.support.internet import FILES, json_reply, loopback_internet
from tests.support.shared import need_models
from tests.support.signals import evidence_of, sine, write_floats
from tests.support.speech import make_speech
from tests.support.speech_endpoint import SpeechServer
from tests.support.vision import refusal

KEY = "test-key-123"


@pytest.fixture(scope="module")
def internet(tmp_path_factory):
    with loopback_internet(tmp_path_factory.mktemp("internet")) as internet:
        yield internet


@pytest.fixture
def server(internet, configure, monkeypatch):
    need_models(SEGMENTATION)
    internet.requests.clear()
    internet.files["/v1/audio/transcriptions"] = server = SpeechServer()
    configure(asr_base_url=f"{internet.address}/v1", diarize=False)
    monkeypatch.setattr(client, "_FIRST_PAUSE_SECONDS", 0.01)
    return server


@pytest.fixture
def sound(tmp_path):
    """In opposite phase, which must not reach the server as silence."""
    return write_floats(tmp_path / "private name.wav", [sine(440, 6), -sine(440, 6)])


def test_a_local_endpoint_hears_only_the_range_and_only_once(server, internet, sound):
    for _ in range(2):
        found = evidence_of(sound, "transcript", from_=2, to=5)
    assert [(turn["start"], turn["end"], turn["text"]) for turn in found["turns"]] == [(2.5, 3.5, "Chunk 1.")]
    assert (found["language"], found["parameters"]) == ("en", {"model": "whisper-1"})
    assert [(len(sent) / 16000, sent.max()) for sent in server.sounds] == [pytest.approx((3, 0.5), abs=0.05)]
    assert b"private name" not in internet.requests[0].body


def test_sound_leaves_the_machine_only_with_consent(server, internet, sound, configure):
    configure(asr_base_url=f"{FILES}/v1")
    data = seehear.listen(sound, ["transcript", "levels"]).data
    assert (data["available_features"], internet.requests) == (["levels"], [])
    assert data["evidence"]["transcript"]["status"] == "unavailable"
    assert "allow_uploads true" in data["evidence"]["transcript"]["reason"]
    configure(allow_uploads=True)
    assert evidence_of(sound, "transcript")["turns"][0]["text"] == "Chunk 1."


def test_the_key_is_never_logged_shown_or_stored(server, internet, sound, configure, home, caplog, capfd):
    caplog.set_level(logging.DEBUG)
    configure(asr_api_key=KEY)
    server.rule = lambda fields: refusal(401, f"Incorrect API key: {KEY}") if len(server.fields) == 1 else None
    refused, accepted = (seehear.listen(sound, ["transcript"]) for _ in range(2))
    assert (refused.data["status"], accepted.data["status"]) == ("failed", "complete")
    assert "SEEHEAR_ASR_API_KEY" in refused.text
    assert {request.headers["Authorization"] for request in internet.requests} == {f"Bearer {KEY}"}
    assert KEY not in "".join([refused.text, accepted.text, caplog.text, *capfd.readouterr()])
    assert not any(KEY.encode() in path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_a_long_sound_is_cut_at_a_pause_and_resumes_after_a_failure(server, tmp_path):
    samples = np.concatenate([sine(440, 57, 8000), np.zeros(4000), sine(440, 40, 8000)])
    path = write_floats(tmp_path / "long.wav", samples, 8000)
    server.rule = lambda fields: refusal(503, "Busy") if server.sounds else None
    assert "HTTP 503" in seehear.listen(path, ["transcript"]).text
    server.rule = lambda fields: None
    turns = evidence_of(path, "transcript")["turns"]
    assert [len(sent) / 16000 for sent in server.sounds] == pytest.approx([57.25, 40.25], abs=0.15)
    assert [turn["start"] for turn in turns] == pytest.approx([0.5, 57.75], abs=0.15)


def test_a_model_without_times_gives_estimates_and_says_so(server, sound):
    replies = {"verbose_json": refusal(400, "Unsupported format"), "json": json_reply({"text": "Hello. Goodbye."})}
    server.rule = lambda fields: replies[fields["response_format"]]
    transcript = transcribe(open_source(sound))
    assert [(turn.start, turn.end, turn.text) for turn in transcript.turns] == [(0, 6, "Hello. Goodbye.")]
    assert transcript.estimated_times


def test_video_read_gets_the_servers_word_times_and_local_speakers(server, tmp_path, configure):
    need_models(VOICES)
    configure(diarize=True)
    script = [("a", "Good morning, everyone. How is the weather today?"), ("b", "Thank you. It is raining all day.")]
    first, second = make_speech(tmp_path / "talk.wav", script)
    words = [
        {"word": "Morning", "start": first[0], "end": first[1]},
        {"word": "rain", "start": second[0], "end": second[1]},
    ]
    segment = {"start": 0, "end": second[1], "text": "Morning? Rain."}
    server.rule = lambda fields: json_reply({"segments": [segment], "words": words})

    transcript = seehear.video_read(tmp_path / "talk.wav", vocabulary=["Istio"]).data["transcript"]

    assert [(turn["speaker"], turn["text"]) for turn in transcript["turns"]] == [("S1", "Morning?"), ("S2", "Rain.")]
    assert transcript["turns"][1]["words"][0]["start"] == pytest.approx(second[0], abs=0.01)
    assert (transcript["estimated_times"], server.fields[0]["prompt"]) == (False, "Istio")


def test_the_language_is_sent_as_a_code_and_chinese_is_simplified(server, sound, configure):
    configure(language="中文")
    server.rule = lambda fields: json_reply({"segments": [{"start": 0, "end": 1, "text": "歡迎來開會"}]})
    assert evidence_of(sound, "transcript")["turns"][0]["text"] == "欢迎来开会"
    assert server.fields[0]["language"] == "zh"


def test_silence_is_not_sent(server, tmp_path):
    assert evidence_of(write_floats(tmp_path / "silence.wav", np.zeros(44100)), "transcript")["remark"] == "no speech"
    assert server.fields == []


def test_ranges_add_up_to_one_stored_transcript_and_none_is_sent_twice(server, sound):
    evidence_of(sound, "transcript", from_=4)
    evidence_of(sound, "transcript")
    assert [len(sent) / 16000 for sent in server.sounds] == pytest.approx([2, 4], abs=0.05)
    assert [line.text for line in stored_transcript(open_source(sound).key).lines] == ["Chunk 2.", "Chunk 1."]
