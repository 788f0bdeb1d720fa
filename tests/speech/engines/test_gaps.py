import numpy as np

from seehear.speech.audio import RATE
from seehear.speech.diarization.segments import Segment
from seehear.speech.engines.gaps import fill_gaps
from seehear.speech.engines.recognizer import RecognizedPassage, Speech
from seehear.speech.transcript import Word
from seehear.timecode import Span

SAID = [Word(0.5 * place, 0.5 * place + 0.5, f"word{place}", 0.9) for place in range(16)]
SPEECH = Speech(np.zeros(20 * RATE, np.float32), Span(0, 20), [Segment((Span(0, 8),), ())])


def test_skipped_speech_is_decoded_again_and_no_word_comes_twice():
    asked = []

    def decode(clip):
        asked.append(clip)
        return [
            RecognizedPassage(
                tuple(word for word in SAID if word.end > clip.start and word.start < clip.end), "en", "model"
            )
        ]

    passages = fill_gaps(
        [RecognizedPassage((*SAID[:4], *SAID[12:]), "en", "model")], SPEECH, decode, map, min_seconds=0.5
    )

    assert sorted((word for passage in passages for word in passage.words), key=lambda word: word.start) == SAID
    assert [(round(clip.start), round(clip.end)) for clip in asked] == [(2, 6)]
