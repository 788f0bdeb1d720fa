"""Transcripts: made piece by piece, stored, and labelled by speaker."""

from seehear.speech.db import TranscribedMedium, forget_transcript, transcribed_media
from seehear.speech.pipeline.assembly import stored_transcript, write_srt
from seehear.speech.pipeline.transcription import transcribe
from seehear.speech.transcript import Line, Transcript, Turn, Word

__all__ = [
    "Line",
    "TranscribedMedium",
    "Transcript",
    "Turn",
    "Word",
    "forget_transcript",
    "stored_transcript",
    "transcribe",
    "transcribed_media",
    "write_srt",
]
