"""Transcripts: made chunk by chunk, stored, and labelled by speaker."""

from seehear.speech.pipeline.transcription import transcribe
from seehear.speech.pipeline.variants import stored_transcript
from seehear.speech.revisions import TranscribedMedium, transcribed_media
from seehear.speech.transcript import Line, Transcript, Turn, Word

__all__ = [
    "Line",
    "TranscribedMedium",
    "Transcript",
    "Turn",
    "Word",
    "stored_transcript",
    "transcribe",
    "transcribed_media",
]
