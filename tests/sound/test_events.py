import numpy as np
import pytest

import seehear
from seehear.media.audio import read_audio
from seehear.models import EVENTS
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
