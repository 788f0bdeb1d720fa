"""SenseVoice on made models: beside sherpa-onnx, and with the outputs that others published of the real one."""

import numpy as np
import pytest

from seehear import SeehearError
from seehear.media.audio import read_audio, to_mono
from seehear.speech.audio import RATE
from seehear.speech.diarization.segments import Segment
from seehear.speech.engines.hallucinations import flag_invented
from seehear.speech.engines.recognizer import Speech, SpeechHints
from seehear.speech.engines.sensevoice import SenseVoiceRecognizer
from seehear.speech.transcript import join_words
from seehear.timecode import Span
from tests.support.sensevoice import make_random_model, make_scripted_model
from tests.support.shared import corpus, need_package


def hum(seconds, *sounding):
    """Return a tone, which sounds throughout or in the given stretches."""
    times = np.arange(round(seconds * RATE)) / RATE
    gate = sum((times >= start) & (times < end) for start, end in sounding) if sounding else 1
    return (0.1 * np.sin(2 * np.pi * 200 * times) * gate).astype(np.float32)


def in_a_row(*tokens):
    return [(0.12 * (place + 1), token) for place, token in enumerate(tokens)]


@pytest.fixture
def hear(tmp_path):
    def hear(peaks, audio=None, *, language="auto", vocabulary=(), **model):
        recognizer = SenseVoiceRecognizer(make_scripted_model(tmp_path / "sense-voice", peaks, **model))
        audio = hum(4) if audio is None else audio
        span = Span(0.0, len(audio) / RATE)
        speech = Speech(audio, span, [Segment((span,), (span,))])
        return recognizer.recognize(speech, SpeechHints(language, vocabulary))

    return hear


@pytest.mark.parametrize(
    ("recording", "language"),
    [
        ("chinese/talk/funasr_far_2.flac", "auto"),
        ("chinese/cantonese/yue_hkcancor_d1.mp3", "yue"),
        ("meetings/zh_2_speakers.flac", "zh"),
        ("meetings/en_2_speakers.flac", "en"),
    ],
)
def test_tokens_and_times_equal_those_of_sherpa_onnx_at_many_lengths_and_levels(tmp_path, recording, language):
    folder = make_random_model(tmp_path, seed=len(recording))
    ours = SenseVoiceRecognizer(folder)
    theirs = need_package("sherpa_onnx").OfflineRecognizer.from_sense_voice(
        str(folder / "model.int8.onnx"), str(folder / "tokens.txt"), language=language, use_itn=True
    )
    audio = np.concatenate([to_mono(block) for block in read_audio(corpus(recording), Span(0, 30), rate=RATE)])
    # From one frame, through every remainder of the stride, to the longest that the model is meant for.
    clips = [audio[5 * RATE :][:size] for size in (400, 559, 560, 1360, *range(RATE, RATE + 1120, 160), 49_999)]
    clips += [audio, np.pad(audio[: 3 * RATE], RATE)]
    clips += [np.clip(audio[: 7 * RATE] * gain, -1, 1) for gain in (0.001, 0.03, 30)]
    compared = 0
    for clip in clips:
        stream = theirs.create_stream()
        stream.accept_waveform(RATE, clip)
        theirs.decode_stream(stream)
        decoding = ours.decode(clip, language)
        assert [token.text for token in decoding.tokens] == stream.result.tokens
        assert [token.start for token in decoding.tokens] == pytest.approx(stream.result.timestamps, abs=1e-4)
        assert f"<|{decoding.language}|>" == stream.result.lang
        compared += len(decoding.tokens)
    assert compared > 150


def test_a_word_lasts_from_its_sound_to_its_fading_and_a_late_full_stop_adds_no_time(hear):
    # As in the real model's output, a peak after a pause comes early, and the last mark lies at the end of the clip.
    peaks = [(0.72, "开"), (0.96, "放"), (1.14, "，"), (1.8, "9"), (2.28, "点"), (3.9, "。")]

    (passage,) = hear(peaks, hum(4, (0.72, 1.2), (2.0, 2.5)))

    assert [word.text for word in passage.words] == ["开", "放，", "9", "点。"]
    times = [time for word in passage.words for time in (word.start, word.end)]
    assert times == pytest.approx([0.72, 0.96, 0.96, 1.2, 2.0, 2.28, 2.28, 2.5], abs=0.05)
    assert (passage.language, passage.model) == ("zh", "sense-voice")


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        ("The ▁tri bal ▁chief tain ▁with ▁ 5 0 ▁pieces .", "The tribal chieftain with 50 pieces."),
        ("う ち ▁ の ▁ 中 学 ▁ は 、 5 0 ▁ 円 。", "うちの中学は、50円。"),
        ("조 금만 ▁생각 을 ▁하 면서 .", "조금만 생각을 하면서."),
        ("这 次 ▁school 用 i Phone ▁ 1 6 ， 涨 3 . 5 % 。", "这次school用iPhone 16，涨3.5%。"),
        ("谢 谢 <|BGM|> 你 </s> 。", "谢谢你。"),
    ],
)
def test_tokens_are_spaced_as_their_script_is_and_tags_are_no_text(hear, tokens, text):
    (passage,) = hear(in_a_row(*tokens.split()))

    assert join_words(passage.words) == text


def test_a_token_held_over_frames_is_one_and_as_sure_as_its_best_frame(hear):
    (passage,) = hear([(0.6, {"是": 0.6, "<unk>": 0.4}), (0.66, "是"), (0.9, {"他": 0.35, "她": 0.33, "它": 0.32})])

    assert [(word.text, word.is_doubtful) for word in passage.words] == [("是", False), ("他", True)]
    assert [word.confidence for word in passage.words] == pytest.approx([1, 0.35])
    assert passage.log_probability == pytest.approx(np.log(0.35) / 2)


@pytest.mark.parametrize(
    ("asked", "tag", "seconds", "language", "text"),
    [
        ("auto", "ja", 4, "ja", "自"),
        ("auto", "zh/en", 4, "zh", "自"),
        ("zh", "yue", 4, "yue", "自"),
        ("zh", "yue", 1, "yue", "自"),
        ("zh", "en", 4, "en", "自"),
        ("zh", "ko", 1, "zh", "告"),
        ("yue", "zh", 4, "yue", "告"),
    ],
)
def test_the_model_names_the_language_unless_it_is_told_or_the_clip_is_too_short(
    hear, asked, tag, seconds, language, text
):
    (passage,) = hear(in_a_row("自"), hum(seconds), language=asked, tag=tag, when_told=in_a_row("告"))

    assert (passage.language, join_words(passage.words)) == (language, text)


@pytest.mark.parametrize(
    ("tag", "event", "flags"), [("nospeech", "BGM", ("noise",)), ("ko", "Event_UNK", ("noise",)), ("zh", "BGM", ())]
)
def test_a_guess_at_noise_is_kept_for_clean_up_to_flag(hear, tag, event, flags):
    (passage,) = hear(in_a_row({"그": 0.45, "嗯": 0.25, "あ": 0.2, "<unk>": 0.1}), tag=tag, event=event)

    assert [(word.text, word.flags) for word in flag_invented(passage).words] == [("그", flags)]


def test_a_lone_full_stop_and_a_click_give_no_passage(hear):
    assert hear(in_a_row("。")) == []
    assert hear([(0, "嗯")], hum(0.01)) == []


def test_long_speech_is_heard_in_clips_no_longer_than_the_model_knows_and_silence_not_at_all(tmp_path):
    recognizer = SenseVoiceRecognizer(make_scripted_model(tmp_path, [(0.6, "一"), (15.6, "二")]))
    speech = Speech(hum(70, (20, 60)), Span(0, 70), [Segment((Span(20, 60),), ())])

    words = [word for passage in recognizer.recognize(speech, SpeechHints()) for word in passage.words]

    assert join_words(words) in ("一一一", "一一一一")
    assert words[0].start == pytest.approx(20.3, abs=0.01) and words[-1].end < 60


DOUBTED_NAME = ["试", {"悬": 0.8, "玄": 0.2}, {"界": 0.9, "戒": 0.1}, "芯"]
DOUBTED_PRODUCT = ["用", {"is": 0.7, "Is": 0.3}, {"to": 0.9, "tio": 0.1}, "吧"]


@pytest.mark.parametrize(
    ("tokens", "terms", "text"),
    [
        (DOUBTED_NAME, (), "试悬界芯"),
        (DOUBTED_NAME, ("玄戒",), "试玄戒芯"),
        (DOUBTED_NAME, ("玄武",), "试悬界芯"),
        (["试", {"悬": 0.999, "玄": 0.001}, {"界": 0.999, "戒": 0.001}], ("玄戒",), "试悬界"),
        ([{"章": 0.8, "张": 0.2}, "▁", {"维": 0.7, "伟": 0.3}], ("張偉",), "张伟"),
        (DOUBTED_PRODUCT, ("Istio",), "用istio吧"),
        (DOUBTED_PRODUCT[1:], ("Istio",), "istio吧"),
        (["▁ex", *DOUBTED_PRODUCT[1:]], ("Istio",), "existo吧"),
        (["小", "米", {"苏": 0.9, "SU": 0.1}, {"七": 0.9, "7": 0.1}], ("小米SU7",), "小米SU7"),
    ],
)
def test_a_vocabulary_wins_where_the_model_is_in_doubt_and_nowhere_else(hear, tokens, terms, text):
    (passage,) = hear(in_a_row(*tokens), vocabulary=terms)

    assert join_words(passage.words) == text


def test_a_language_that_it_lacks_is_refused(hear):
    with pytest.raises(SeehearError, match="does not know 'de'"):
        hear(in_a_row("一"), language="de")


@pytest.mark.parametrize("spoil", [lambda path: path.unlink(), lambda path: path.write_text("<unk> 0\n")])
def test_a_folder_without_the_right_tokens_is_named(tmp_path, spoil):
    spoil(make_scripted_model(tmp_path, in_a_row("一")) / "tokens.txt")

    with pytest.raises(SeehearError, match=r"does not hold .*tokens\.txt") as caught:
        SenseVoiceRecognizer(tmp_path)
    assert caught.value.code == "model_damaged"
