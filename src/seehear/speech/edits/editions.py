"""Which of a medium's transcripts the user has before them."""

from seehear.speech.pipeline import stored_transcript
from seehear.speech.transcript import Transcript


def load_seen_transcripts(key: str, *, edited: bool = True) -> list[Transcript]:
    """Return the transcript that was read last, and after it the one that search shows, if that is another."""
    latest = stored_transcript(key, latest=True, edited=edited)
    if latest is None:
        return []
    best = stored_transcript(key, edited=edited)
    return [latest, best] if best and best.edition != latest.edition else [latest]
