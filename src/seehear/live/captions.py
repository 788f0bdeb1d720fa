"""Who has said what in a session: the stored transcript, and after it the draft with its speakers guessed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count

import numpy as np

from seehear.context import current_call
from seehear.jobs.journal import Job
from seehear.live.drafting import compare_voices, keep_words
from seehear.live.records import Delivered, Draft, Utterance
from seehear.live.sessions import Session
from seehear.sources.resolution import open_source
from seehear.speech.channels import USER
from seehear.speech.diarization.embeddings import EMBEDDING_MODEL
from seehear.speech.edits import apply_edits
from seehear.speech.engines.utterances import SAME_VOICE_SIMILARITY
from seehear.speech.lines import split_into_lines
from seehear.speech.pipeline import Line, Transcript, stored_transcript, transcribe
from seehear.speech.pipeline.grid import find_transcribed_key
from seehear.speech.revisions import edit_revisions
from seehear.store.identity import lasting_id
from seehear.timecode import Span


@dataclass(frozen=True)
class Captions:
    final: Transcript
    final_until: float
    draft: Sequence[Line] = ()


def load_captions(session: Session) -> Captions:
    """Return all that was said so far. What a killed session had not transcribed is transcribed now."""
    if session.state == "running":
        draft = session.draft
        final = _load_final(draft.key, edit_revisions().get(lasting_id(draft.key)))
        return Captions(final, draft.final_until, _write_draft(draft, final))
    Draft.delete(session.job)
    source = open_source(session.path)
    stored = stored_transcript(find_transcribed_key(source))
    is_whole = stored and not replace(stored, span=Span(0.0, source.info.duration)).provisional
    return Captions(stored if stored and is_whole else transcribe(source), source.info.duration)


def find_delivered(job: Job) -> float | None:
    """Return how far the caller has read, if it has."""
    reader = _name_reader()
    return next((entry.time for entry in reversed(job.read(Delivered)) if entry.reader == reader), None)


def mark_delivered(job: Job, time: float) -> None:
    if time != find_delivered(job):
        job.write(Delivered(reader=_name_reader(), time=time))


def _name_reader() -> str:
    caller = current_call().caller
    return f"{caller.interface} {caller.session or ''}"


# Captions are asked for every second, and a meeting's transcript takes longer than that to put together.
@lru_cache(maxsize=2)
def _load_final(key: str, _edits: str | None) -> Transcript:
    return (stored_transcript(key) if key else None) or Transcript(Span(0.0, 0.0))


def _write_draft(draft: Draft, final: Transcript) -> Sequence[Line]:
    """Return the lines after the final ones, each under the speaker whom it sounds most like, or a new one."""
    voices = dict(final.embeddings)
    new_labels = (f"S{number}" for number in count(len(voices.keys() - {USER}) + 1) if f"S{number}" not in voices)
    new_voices: dict[str, tuple[float, ...]] = {}

    def identify(utterance: Utterance) -> str:
        is_user = utterance.channel == USER
        if not utterance.voice:
            return USER if is_user else "S1"
        scores = {name: compare_voices(voice, utterance.voice) for name, voice in (voices | new_voices).items()}
        # The user may have been given a name.
        if is_user and USER in scores:
            return USER
        scores.pop(USER, None)
        if scores and scores[best := max(scores, key=scores.__getitem__)] > SAME_VOICE_SIMILARITY:
            return best
        label = USER if is_user else next(new_labels)
        new_voices[label] = tuple((np.array(utterance.voice) / np.linalg.norm(utterance.voice)).tolist())
        return label

    lines = [
        line
        for utterance in keep_words(draft.utterances, Span(draft.final_until, float("inf")))
        for line in split_into_lines(utterance.words, identify(utterance), utterance.language)
    ]
    lines.sort(key=lambda line: line.start)
    guessed = Transcript(final.span, tuple(lines), embeddings=new_voices, embedding_model=EMBEDDING_MODEL)
    return apply_edits(draft.key, guessed).lines
