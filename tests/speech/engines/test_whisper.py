"""What is done around Whisper: cutting its inputs and making words of its tokens."""

import numpy as np
import pytest

from seehear.speech.audio import RATE
from seehear.speech.diarization.segments import Segment
from seehear.speech.engines.recognizer import Speech
from seehear.speech.engines.utterances import find_utterances
from seehear.speech.engines.whisper_tokens import encode_text
from seehear.speech.engines.whisper_words import mark_phrases, punctuate_chinese, spell_words
from seehear.timecode import Span


def words_of(text):
    """Return the words of tokens that are single bytes."""
    tokens = encode_text(text, ())
    return spell_words(tokens, [(Span(place / 4, (place + 1) / 4), 0.9) for place in range(len(tokens))], origin=100)


def clips_of(*runs):
    segments = [Segment((Span(start, end),), (), local_speaker) for start, end, local_speaker in runs]
    return find_utterances(Speech(np.zeros(60 * RATE, np.float32), Span(0, 60), segments))


def test_a_change_of_voice_ends_an_utterance_but_a_pause_or_a_short_word_does_not():
    clips = clips_of((1, 4, 0), (4.8, 8, 0), (6, 6.5, 1), (8, 11, 1), (11.2, 11.6, 2))

    assert [(clip.start, clip.end) for clip in clips] == [pytest.approx((0.7, 8)), pytest.approx((8, 11.9))]


def test_embeddings_show_a_change_of_voice_that_the_segmentation_missed():
    segments = [Segment((Span(start, start + 2),), ()) for start in (0, 2, 4, 6)]
    voices = np.eye(2, dtype=np.float32)[[0, 0, 0, 1]]

    clips = find_utterances(Speech(np.zeros(8 * RATE, np.float32), Span(0, 8), segments, voices=voices))

    assert clips == [Span(0, 6), Span(6, 8)]


def test_a_monologue_is_cut_without_a_gap_into_what_whisper_takes():
    clips = clips_of((0, 60, 0))

    assert [clip.start for clip in clips] + [60] == [0] + [clip.end for clip in clips]
    assert max(clip.seconds for clip in clips) <= 20


def test_punctuation_joins_a_word_and_adds_nothing_to_its_end():
    assert [(word.text, word.start, word.end) for word in words_of(' So, "né".')] == [
        ("So,", 100, 100.75),
        ('"né".', 101, 102.25),
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (" 50 % und 20 €.", ["50", "%", "und", "20", "€."]),
        (" Oui ? « Non »", ["Oui?", "«Non»"]),
        (" $5 & up", ["$5", "&", "up"]),
    ],
)
def test_a_lone_sign_is_a_word_and_a_lone_mark_joins_one(text, words):
    assert [word.text for word in words_of(text)] == words


def test_mandarin_gets_a_word_for_each_character_and_its_own_punctuation():
    words = punctuate_chinese(words_of("好,去吗?版3.5了"))

    assert [word.text for word in words] == ["好，", "去", "吗？", "版", "3.5", "了。"]


def test_a_timestamp_or_a_space_ends_a_chinese_phrase_that_has_no_mark():
    said = [["<|0.00|>", *encode_text(text, ()), "<|1.00|>"] for text in ("好的", "去吗?", "哇 走吧")]
    tokens = mark_phrases([token for phrase in said for token in phrase])

    words = punctuate_chinese(spell_words(tokens, [(Span(0, 1), 0.9)] * len(tokens), 0))

    assert "".join(word.text for word in words) == "好的，去吗？哇，走吧。"
