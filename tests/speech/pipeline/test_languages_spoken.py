"""Every turn comes out in the language that it was spoken in, with Whisper small standing in for SenseVoice."""

import numpy as np
import pytest

import seehear
from seehear.media.audio import read_audio, to_mono
from seehear.models import speech_model
from seehear.speech.audio import RATE, normalize_level
from seehear.timecode import Span
from tests.support.shared import corpus, need_models
from tests.support.speech import make_speech, need_speech_models, write_wav

EN = "meetings/en_2_speakers.flac"
ZH = "meetings/zh_2_speakers.flac"
HALL = "conversations/biden_town_hall_part6.mp3"
NIGHT = (EN, 27, 32, "en", "The most unusual thing I can think of would be a peaceful night")
BOX_CAR = (EN, 32.2, 41.3, "en", "without water or food")
CASH = (ZH, 17.7, 22.2, "zh", "直接发放现金")
TWO = (ZH, 37.8, 41.9, "zh", "其中有两个")


@pytest.fixture(autouse=True)
def _models():
    need_speech_models()
    need_models(speech_model("small"))


@pytest.fixture
def read(tmp_path):
    """Return the transcript of stretches of the corpus in a row."""

    def read(parts, pause=0.0, **options):
        audio = []
        for name, start, end, *_ in parts:
            blocks = read_audio(corpus(name), Span(start, end), rate=RATE)
            audio += [normalize_level(np.concatenate(list(map(to_mono, blocks)))), np.zeros(round(pause * RATE))]
        return seehear.video_read(write_wav(tmp_path / "a.wav", np.concatenate(audio), RATE), **options).data[
            "transcript"
        ]

    return read


@pytest.mark.parametrize(
    ("parts", "pause"),
    [
        ([NIGHT, TWO, BOX_CAR], 0.5),
        ([CASH, NIGHT, (ZH, 33.1, 37.5, "zh", "中国经济"), (EN, 52, 55.8, "en", "I said happily"), TWO], 0.5),
        ([NIGHT, (ZH, 38.2, 41.5, "zh", "其中有两个"), BOX_CAR], 0),
        (
            [
                (HALL, 9.6, 23, "en", "Charlottesville"),
                ("languages/fr/fleurs-fr-003.ogg", 0, 9, "fr", "Le rugissement du tigre ne ressemble pas"),
                (HALL, 39.8, 47, "en", "very hard"),
            ],
            0,
        ),
    ],
)
def test_no_turn_of_a_bilingual_talk_is_translated_or_dropped(read, parts, pause):
    turns = read(parts, pause)["turns"]

    for *_, language, words in parts:
        assert [turn["language"] for turn in turns if words in turn["text"]] == [language]


@pytest.mark.parametrize(
    ("part", "words"),
    [
        (("meetings/en_4_speakers.flac", 4.308, 6.658), "lobster"),
        ((EN, 65.507, 68.057), "yards"),
        ((EN, 116.277, 119.307), "thou also"),
    ],
)
def test_a_short_voice_note_keeps_its_language_and_its_words(read, part, words):
    (turn,) = read([part])["turns"]

    assert turn["language"] == "en" and words in turn["text"].lower()


def test_english_words_in_a_mandarin_sentence_stay_english(read):
    (turn,) = read([("chinese/mixed/ascend_train_07894.flac", 0, 7)])["turns"]

    assert turn["language"] == "zh" and "比较" in turn["text"] and "people" in turn["text"]


def test_cantonese_is_written_as_cantonese_when_it_is_named(read):
    transcript = read([("chinese/cantonese/yue_hkcancor_d1.mp3", 0, 8)], language="粤语")

    assert transcript["language"] == "yue" and "嘅" in "".join(turn["text"] for turn in transcript["turns"])


def test_greek_keeps_its_final_sigma(tmp_path):
    make_speech(tmp_path / "a.wav", [("el", "Ο δρόμος είναι μεγάλος και ο καιρός είναι καλός.")])

    assert "ς" in seehear.video_read(tmp_path / "a.wav", language="el").text
