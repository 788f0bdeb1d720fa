"""Which models `auto` uses and fetches."""

import pytest

import seehear
from seehear.models import SEGMENTATION, VOICES, ensure_model, speech_model
from seehear.models.speech import intended_model
from seehear.sources.resolution import open_source
from seehear.speech.pipeline import transcribe
from seehear.timecode import Span
from tests.support.sensevoice import make_scripted_model
from tests.support.shared import corpus, need_models
from tests.support.speech import make_speech


@pytest.fixture
def install_only(configure, tmp_path):
    """Leave only the named speech models, and forbid downloads."""

    def install(*names):
        configure(model_cache_dir="")
        need_models(SEGMENTATION, VOICES, *map(speech_model, names))
        for model in (SEGMENTATION, *map(speech_model, names)):
            version = ensure_model(model).parent
            if not (tmp_path / version.name).exists():
                (tmp_path / version.name).symlink_to(version)
        configure(model_cache_dir=tmp_path, auto_setup=False)

    return install


@pytest.fixture
def talk(tmp_path):
    make_speech(tmp_path / "talk.wav", [("a", "Good morning, everyone. The battery lasts a long time.")])
    return tmp_path / "talk.wav"


def test_english_goes_to_parakeet_and_mandarin_to_whisper_within_one_file(install_only):
    install_only("parakeet", "tiny", "base")

    transcript = transcribe(open_source(corpus("meetings/zh_then_en_then_zh.flac")), Span(0, 50))

    assert set(transcript.model.split(" and ")) == {"parakeet-tdt-0.6b-v3", "whisper-base"}
    assert [line.text.isascii() for line in transcript.lines] == [line.language == "en" for line in transcript.lines]
    assert set(transcript.languages) == {"zh", "en"}


@pytest.fixture
def sensevoice(configure, tmp_path):
    """A model that hears Cantonese in everything, where the user's own copy would lie."""
    folder = tmp_path / "own"
    folder.mkdir()
    make_scripted_model(folder / "sense-voice", [(0.3, "唔"), (0.6, "該"), (0.9, "晒")], tag="yue")
    (folder / VOICES.local_name).symlink_to(ensure_model(VOICES))
    configure(models_dir=folder)


def test_chinese_goes_to_sensevoice_and_some_english_in_it_needs_no_parakeet(install_only, request):
    install_only("tiny")
    request.getfixturevalue("sensevoice")

    transcript = transcribe(open_source(corpus("meetings/zh_then_en_then_zh.flac")), Span(0, 50))

    assert (transcript.model, transcript.language, transcript.missing) == ("sense-voice", "yue", ())
    assert transcript.lines[-1].start > 42


def test_whisper_stands_in_where_the_hub_refuses_sensevoice(install_only, configure):
    install_only("tiny", "base")
    configure(auto_setup=True)

    data = seehear.video_read(corpus("chinese/talk/funasr_far_5.flac")).data

    assert (data["status"], data["transcript"]["language"]) == ("partial", "zh")
    assert "whisper-base stood in for sensevoice" in data["missing"][0]["reason"]
    assert "403" in data["missing"][0]["reason"]


def test_a_sneeze_fetches_no_engine_and_gives_no_words(install_only):
    install_only("tiny")

    data = seehear.video_read(corpus("sounds/esc10/person_sneeze/1-47273-A.ogg")).data

    assert (data["status"], data["transcript"]["turns"]) == ("complete", [])


@pytest.mark.parametrize(
    ("languages", "model"), [("en fr ru", "parakeet"), ("zh yue ja ko", "sensevoice"), ("el ar", "small")]
)
def test_each_language_has_its_engine(languages, model):
    assert set(map(intended_model, languages.split())) == {model}


def test_a_stand_in_is_named_and_its_words_are_replaced_once_the_right_model_is_there(install_only, talk):
    install_only("base")

    first = seehear.video_read(talk).data
    indexed = seehear.video_index(talk).data

    assert (first["status"], first["transcript"]["model"]) == ("partial", "whisper-base")
    assert "Good morning" in first["transcript"]["turns"][0]["text"]
    for missing in (first["missing"], indexed["missing"], seehear.video_read(talk).data["missing"]):
        assert "whisper-base stood in for parakeet" in missing[-1]["reason"]
        assert "auto_setup is off" in missing[-1]["reason"]

    install_only("small")
    assert seehear.video_read(talk).data["transcript"]["model"] == "whisper-small"

    install_only("parakeet")

    assert seehear.video_index(talk).data["notes"] == []
    second = seehear.video_read(talk).data
    assert (second["status"], second["transcript"]["model"]) == ("complete", "parakeet-tdt-0.6b-v3")


def test_parakeet_alone_writes_the_words_and_says_that_the_language_is_a_guess(install_only, talk):
    install_only("parakeet")

    transcript = transcribe(open_source(talk))

    assert "battery" in transcript.turns[0].text
    assert [part.part for part in transcript.missing] == ["language"]


def test_a_named_model_refuses_a_language_that_it_does_not_know(install_only, talk):
    install_only("parakeet")

    with pytest.raises(seehear.SeehearError, match=r"does not know 'zh'\. Use the model auto"):
        transcribe(open_source(talk), model="parakeet", language="zh")


def test_silence_needs_no_speech_model_and_speech_is_told_the_size_of_its_own(install_only, talk, tmp_path):
    install_only()
    make_speech(tmp_path / "silence.wav", [3])

    assert seehear.video_read(tmp_path / "silence.wav").data["status"] == "complete"
    with pytest.raises(seehear.SeehearError, match=r"parakeet-tdt-0.6b-v3 \(2.5 GB\)"):
        transcribe(open_source(talk), language="en")
