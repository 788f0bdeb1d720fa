"""One piece of the grid: its utterances, voices and words, and their stored form."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from seehear.speech.audio import Floats, Mapper, cut
from seehear.speech.db import StoredPiece
from seehear.speech.diarization.activity import Segmenter, activity_by_loudness
from seehear.speech.diarization.embeddings import VoiceModel
from seehear.speech.diarization.utterances import Phrase, Utterance, find_utterances
from seehear.speech.engines.whisper import Whisper
from seehear.speech.engines.whisper_decoder import recognise
from seehear.speech.lines import lines_of
from seehear.speech.transcript import Line, estimate_words
from seehear.timecode import Span

PIPELINE = "1"
"""Change it with anything that makes stored utterances or words differ from new ones."""
PIPELINE_BY_LOUDNESS = f"{PIPELINE}-loudness"


@dataclass(frozen=True)
class ChunkTranscriber:
    """The models that fill in pieces, each loaded when it is first called for. None leaves that part out."""

    segmenter: Callable[[], Segmenter] | None
    whisper: Callable[[], Whisper] | None
    voices: Callable[[], VoiceModel] | None
    voice_model: str | None
    language: str

    def lacks_words(self, piece: StoredPiece) -> bool:
        return self.whisper is not None and piece.lines is None

    def lacks_voices(self, piece: StoredPiece) -> bool:
        return self.voices is not None and piece.voice_model != self.voice_model

    def is_done(self, piece: StoredPiece | None) -> bool:
        return piece is not None and not self.lacks_words(piece) and not self.lacks_voices(piece)

    def find(self, sound: Floats, run: Mapper) -> list[list[object]]:
        activity = self.segmenter().activity(sound, run) if self.segmenter else activity_by_loudness(sound)
        return [
            [
                *_rounded(Span(utterance.start, utterance.end)),
                _rounded(utterance.clip),
                [[_rounded(span) for span in phrase] for phrase in utterance.phrases],
            ]
            for utterance in find_utterances(activity, sound)
        ]

    def complete(self, piece: StoredPiece, sound: Floats, run: Mapper) -> StoredPiece:
        """The piece with the words and voices that it lacked."""
        utterances = utterances_in(piece)
        if self.whisper and self.lacks_words(piece):
            clips = [cut(sound, utterance.clip.start, utterance.clip.end) for utterance in utterances]
            heard = recognise(self.whisper(), clips, self.language, run) if clips else []
            lines = [
                [
                    [round(line.start, 3), round(line.end, 3), line.text, line.language]
                    for line in lines_of(utterance, clip, words)
                ]
                for utterance, clip, words in zip(utterances, clips, heard, strict=True)
            ]
            piece = replace(piece, lines=lines)
        if self.voices and self.lacks_voices(piece):
            model = self.voices()
            vectors = list(
                run(lambda phrase: model.voice_of(sound, phrase), [phrase for _, phrase in phrases_in(piece)])
            )
            piece = replace(piece, voice_model=self.voice_model, voices=np.array(vectors, "<f4").tobytes())
        return piece


def utterances_in(piece: StoredPiece) -> list[Utterance]:
    """In seconds from the start of the piece."""
    return [
        Utterance(start, end, Span(*clip), tuple(tuple(Span(*span) for span in phrase) for phrase in phrases))
        for start, end, clip, phrases in piece.utterances
    ]


def phrases_in(piece: StoredPiece) -> list[tuple[int, Phrase]]:
    """Each after the number of its utterance. Voices and labels are stored in this order."""
    return [(number, phrase) for number, utterance in enumerate(utterances_in(piece)) for phrase in utterance.phrases]


def voices_in(piece: StoredPiece) -> list[Floats]:
    if not piece.voices:
        return []
    return list(np.frombuffer(piece.voices, "<f4").reshape(len(phrases_in(piece)), -1))


def lines_in(piece: StoredPiece, labels: list[str | None] | None) -> list[Line]:
    """On the medium's timeline. A line goes to whoever says most of it."""
    origin, phrases = piece.span.start, phrases_in(piece)

    def speaker(utterance: int, start: float, end: float) -> str:
        shared = {
            place: min(end, phrase[-1].end) - max(start, phrase[0].start)
            for place, (number, phrase) in enumerate(phrases)
            if number == utterance
        }
        return (labels and labels[max(shared, key=shared.__getitem__)]) or "S1"

    return [
        Line(
            round(origin + start, 2),
            round(origin + end, 2),
            text,
            speaker(number, start, end),
            language,
            estimate_words(text, origin + start, origin + end),
        )
        for number, lines in enumerate(piece.lines or [])
        for start, end, text, language in lines
    ]


def _rounded(span: Span) -> list[float]:
    return [round(span.start, 3), round(span.end, 3)]
