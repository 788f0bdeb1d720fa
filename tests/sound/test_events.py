import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import seehear
from seehear.media.audio import read_audio
from seehear.models import EVENTS, ensure_model
from seehear.sound.events import Yamnet
from seehear.timecode import Span
from tests.support.interfaces import cli
from tests.support.media import DEMO
from tests.support.shared import need_models
from tests.support.signals import RATE, evidence_of, write_floats


@pytest.fixture(scope="module")
def speech():
    need_models(EVENTS)
    return np.concatenate(list(read_audio(DEMO, Span(0.4, 3.4), rate=RATE)), axis=1)[0]


def test_speech_in_a_long_silence_is_named_and_timed(tmp_path, speech):
    path = write_floats(tmp_path / "late.wav", np.concatenate([np.zeros(12 * RATE), speech, np.zeros(3 * RATE)]))
    found = evidence_of(path, "events", from_=2)
    assert found["labels"][0]["label"] == "Speech"
    assert found["labels"][0]["score"] > 0.6
    assert "Silence" not in [label["label"] for label in found["labels"]]
    assert found["silent_share"] == pytest.approx(0.8, abs=0.1)
    (interval,) = (interval for interval in found["intervals"] if interval["label"] == "Speech")
    assert (interval["from"], interval["to"]) == pytest.approx((12, 15), abs=0.7)


@pytest.mark.parametrize("gains", [(1, -1), (0.01,)], ids=["opposite phase", "faint"])
def test_speech_is_named_however_it_was_recorded(tmp_path, speech, gains):
    path = write_floats(tmp_path / "speech.wav", np.outer(gains, speech))
    assert evidence_of(path, "events")["labels"][0]["label"] == "Speech"


@pytest.mark.usefixtures("speech")
def test_silence_is_named_and_nothing_is_logged(tmp_path):
    done = cli("listen", write_floats(tmp_path / "silence.wav", np.zeros(RATE)), "--features", "events,levels")
    assert '"labels":[{"label":"Silence"' in done.stdout
    assert (done.returncode, done.stderr) == (0, "")


def test_a_damaged_model_costs_only_the_events(tmp_path, configure):
    (tmp_path / "yamnet.tflite").write_text("<html>Sign in</html>")
    configure(models_dir=tmp_path)
    data = seehear.listen(DEMO, ["events", "levels"], to=1).data
    assert (data["status"], data["available_features"]) == ("partial", ["levels"])
    assert data["evidence"]["events"]["code"] == "model_damaged"


def test_the_converted_model_scores_as_litert_does_on_the_original():
    need_models(EVENTS)
    model, seconds = Yamnet(), np.arange(15600) / 16000
    beep = 0.5 * np.sin(2 * np.pi * 1000 * seconds)
    siren = 0.3 * np.sign(np.sin(2 * np.pi * (600 + 400 * seconds) * seconds))
    of_beep, of_siren = (dict(zip(model.labels, row, strict=True)) for row in model.score(np.float32([beep, siren])))
    found = of_beep["Beep, bleep"], of_beep["Siren"], of_siren["Police car (siren)"], of_siren["Speech"]
    # One step of the model's 8-bit logits moves a score by up to 0.09.
    assert found == pytest.approx((0.74, 0, 0.33, 0), abs=0.09)


def test_an_own_model_is_converted_once_and_again_when_it_is_replaced(tmp_path, configure):
    need_models(EVENTS)
    own = Path(shutil.copyfile(ensure_model(EVENTS), tmp_path / "声音.tflite"))
    configure(events_model_path=own, model_cache_dir=tmp_path / "cache", auto_setup=False)
    for modified, conversions in ((1, 1), (1, 1), (2, 2)):
        os.utime(own, (modified * 10**9,) * 2)
        assert Yamnet().score(np.zeros((1, 15600), np.float32)).shape == (1, 521)
        assert len(list((tmp_path / "cache").glob("*/yamnet"))) == conversions


def test_sounds_are_named_where_the_folder_of_models_cannot_be_written(tmp_path, configure, speech):
    # Below a file, not even root can write.
    (tmp_path / "file").touch()
    configure(events_model_path=ensure_model(EVENTS), model_cache_dir=tmp_path / "file" / "models", auto_setup=False)
    assert evidence_of(write_floats(tmp_path / "speech.wav", speech), "events")["labels"][0]["label"] == "Speech"
