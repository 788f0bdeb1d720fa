"""Transcripts: made chunk by chunk, stored, and labelled by speaker."""

from seehear.speech.db import forget_transcript, transcribed_media
from seehear.speech.pipeline.editions import stored_transcript
from seehear.speech.pipeline.transcription import transcribe
from seehear.speech.records import TranscribedMedium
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
]
