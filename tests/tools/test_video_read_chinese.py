"""`video_read` with a made SenseVoice in the folder of models, on real Mandarin."""

import pytest

import seehear
from seehear.models import SEGMENTATION, VOICES
from seehear.models.speech import IDENTIFIER
from tests.support.sensevoice import make_scripted_model
from tests.support.shared import SHARED, corpus, need_models

TOKENS = ["试", {"悬": 0.55, "玄": 0.45}, {"界": 0.58, "戒": 0.42}, *"9点。开放时间早上至下午"]
# They fill the sentence, so that no second engine is asked.
PEAKS = [(0.3 * (place + 1), token) for place, token in enumerate(TOKENS)]


@pytest.fixture
def sentence(tmp_path, configure):
    """One real sentence, and a machine on which nothing more can be downloaded."""
    need_models(IDENTIFIER, SEGMENTATION, VOICES)
    talk = corpus("meetings/zh_2_speakers.flac")
    path = seehear.video_export(talk, tmp_path / "sentence.wav", start=17.7, end=22.2).data["path"]
    voices = SHARED / "models" / VOICES.local_name
    configure(models_dir=tmp_path / "models", voices_model_path=voices, auto_setup=False)
    return path


@pytest.mark.parametrize(("model", "tag"), [("auto", "zh"), ("auto", "yue"), ("sensevoice", "zh")])
def test_chinese_is_written_by_sensevoice_in_the_language_that_it_names(sentence, tmp_path, model, tag):
    make_scripted_model(tmp_path / "models" / "sense-voice", PEAKS, tag=tag)

    result = seehear.video_read(sentence, model=model, vocabulary=["玄戒"])

    transcript = result.data["transcript"]
    first = transcript["turns"][0]
    assert first["text"].startswith("试玄戒9点。") and transcript["language"] == tag
    assert [word["confidence"] for word in first["words"][:3]] == pytest.approx([1, 0.45, 0.42], abs=0.01)
    assert 0 < first["words"][0]["start"] < first["words"][0]["end"] < 1.5
    assert result.status == "complete" and "sense-voice" in result.text
