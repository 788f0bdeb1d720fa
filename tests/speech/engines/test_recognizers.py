"""The contract of `Recognizer`, for every engine."""

import json
import re
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest

from seehear.endpoints.client import Endpoint
from seehear.media.audio import read_audio, to_mono
from seehear.models import ensure_model, speech_model
from seehear.speech.audio import RATE
from seehear.speech.diarization.segments import Segment
from seehear.speech.engines.auto import AutoRecognizer
from seehear.speech.engines.endpoint import EndpointRecognizer
from seehear.speech.engines.parakeet import ParakeetRecognizer
from seehear.speech.engines.recognizer import Speech, SpeechHints
from seehear.speech.engines.transducer import Emission, Transducer
from seehear.speech.engines.whisper import WhisperRecognizer
from seehear.speech.transcript import join_words
from seehear.timecode import Span
from tests.support.internet import json_reply, loopback_internet
from tests.support.shared import need_models
from tests.support.speech import make_speech

SENTENCE = "The battery lasts a long time."


def speech_of(folder, *script):
    turns = make_speech(folder / "said.wav", script)
    audio = np.concatenate([to_mono(block) for block in read_audio(folder / "said.wav", Span(0, 60), rate=RATE)])
    return Speech(audio, Span(0, len(audio) / RATE), [Segment((Span(start, end),), ()) for start, end, *_ in turns])


def hear(recognizer, speech, **hints):
    return join_words(word for passage in recognizer.recognize(speech, SpeechHints(**hints)) for word in passage.words)


@pytest.fixture(scope="module")
def whisper():
    need_models(speech_model("base"))
    return WhisperRecognizer(ensure_model(speech_model("base")))


@pytest.fixture(scope="module")
def parakeet():
    need_models(speech_model("parakeet"))
    return ParakeetRecognizer(ensure_model(speech_model("parakeet")))


@pytest.fixture
def auto(whisper, parakeet):
    return AutoRecognizer(lambda: whisper, lambda language, *_: parakeet if language == "en" else whisper)


@pytest.fixture
def endpoint(tmp_path):
    """A server that gives the right text and no times."""
    with loopback_internet(tmp_path) as internet:
        internet.files["/v1/audio/transcriptions"] = lambda request: json_reply({"text": SENTENCE, "language": "en"})
        yield EndpointRecognizer(Endpoint(f"{internet.address}/v1", "asr_base_url", ""), "remote", 60, lambda: None)


@pytest.fixture(params=["whisper", "parakeet", "auto", "endpoint"])
def recognizer(request):
    return request.getfixturevalue(request.param)


def test_only_the_span_is_heard_and_its_words_are_timed_from_the_start_of_the_audio(recognizer, tmp_path):
    speech = speech_of(tmp_path, ("a", "Good morning."), 2, ("a", SENTENCE))
    said = speech.segments[1]

    (passage,) = recognizer.recognize(speech.within(Span(3, speech.span.end)), SpeechHints("en"))

    words = passage.words
    assert re.sub(r"\W+", " ", join_words(words)).lower().split()[1:] == ["battery", "lasts", "a", "long", "time"]
    assert (words[0].start, words[-1].end) == pytest.approx((said.start, said.end), abs=0.35)
    assert all(word.start < word.end <= following.start + 0.1 for word, following in pairwise(words))
    assert passage.language == "en" and passage.model
    assert passage.estimated_times or all(0 < word.confidence <= 1 for word in words)


def test_silence_has_no_words(recognizer):
    assert recognizer.recognize(Speech(np.zeros(5 * RATE, np.float32), Span(0, 5), []), SpeechHints()) == []


@pytest.mark.parametrize("engine", ["whisper", "parakeet"])
def test_a_vocabulary_teaches_a_name_and_puts_it_nowhere_else(engine, request, tmp_path):
    recognizer = request.getfixturevalue(engine)
    speech = speech_of(tmp_path, ("a", "Please send the report to Siobhan tomorrow."))

    plain, taught = (hear(recognizer, speech, language="en", vocabulary=terms) for terms in ((), ("Siobhan", "Istio")))

    assert "siobhan" not in plain.lower()
    assert "siobhan" in taught.lower() and "report" in taught and "istio" not in taught.lower()


@pytest.mark.parametrize("engine", ["whisper", "parakeet"])
def test_common_words_in_a_vocabulary_are_not_heard_in_a_clip_that_is_cut_off(engine, request, tmp_path):
    recognizer = request.getfixturevalue(engine)
    speech = speech_of(tmp_path, ("a", "They work from morning to night."), 1, ("a", SENTENCE))
    terms = ("question", "University", "President", "marketing")

    for start in (1.2, 2.0, 2.8):
        heard = hear(recognizer, speech.within(Span(start, start + 2.5)), language="en", vocabulary=terms)
        assert not [term for term in terms if term.lower() in heard.lower()]


def test_parakeet_writes_a_sentence_as_it_was_said(parakeet, tmp_path):
    heard = hear(parakeet, speech_of(tmp_path, ("a", "They work from morning to night.")), language="en")

    assert "morning to night" in heard


@pytest.mark.parametrize(
    ("language", "spelt", "text"),
    [("ru", "▁в с <unk>", "всё"), ("de", "▁ 5 0 ▁ % ▁und ▁ 2 0 ▁ € .", "50 % und 20 €.")],
)
def test_parakeet_keeps_lone_signs_and_the_letter_that_it_has_no_token_for(
    parakeet, monkeypatch, language, spelt, text
):
    tokens = json.loads((ensure_model(speech_model("parakeet")) / "tokens.json").read_bytes())

    def search(self, frames, penalties, *_):
        allowed = [number for number in map(tokens.index, spelt.split()) if not penalties[number]]
        return [Emission(number, frame, 1, 0.9) for frame, number in enumerate(allowed)]

    monkeypatch.setattr(Transducer, "search", search)
    speech = Speech(np.ones(RATE, np.float32), Span(0, 1), [Segment((Span(0.4, 0.6),), ())])

    assert hear(parakeet, speech, language=language) == text


def test_a_second_engine_hears_what_the_first_gave_no_words_for(whisper, tmp_path):
    deaf = SimpleNamespace(recognize=lambda *_: [])
    auto = AutoRecognizer(lambda: whisper, lambda *_: deaf, lambda: whisper)

    assert "lasts a long time" in hear(auto, speech_of(tmp_path, ("a", SENTENCE)), language="en")
