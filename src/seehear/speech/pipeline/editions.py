"""Reading a medium's stored transcripts, of which there is one for each model, language, vocabulary and track."""

from dataclasses import replace

from seehear.context import current_settings
from seehear.diagnostics import tolerate
from seehear.errors import SeehearError
from seehear.speech import db
from seehear.speech.edits import apply_edits
from seehear.speech.languages import AUTO, find_language
from seehear.speech.pipeline.assembly import assemble, clip_transcript, label_chunks, report_damage
from seehear.speech.pipeline.recognizers import find_engine
from seehear.speech.records import Grouping, StoredChunk, TranscriptKey
from seehear.speech.transcript import Transcript
from seehear.timecode import Span


def stored_transcript(
    key: str, *, edition: str | None = None, latest: bool = False, edited: bool = True
) -> Transcript | None:
    """Return a medium's transcript with the labels that the user saw last. It needs neither the file nor a model.

    That is `edition`, or with `latest` the one that `transcribe` returned last, and failing those the best.
    Without `edited`, the user's names and corrections are left off.
    """
    media = db.transcribed_media(key)
    stored = db.list_transcripts(key)
    if not media or not stored:
        return None
    edition = db.load_latest_edition(key) if latest else edition
    chosen = next((one for one in stored if one.edition == edition), None) or _choose_best(stored)
    chunks = load_worded_chunks(chosen)
    grouping = None
    if len({chunk.embedding_model for chunk in chunks}) == 1 and chunks[0].embedding_model:
        grouping = db.load_latest_grouping(chosen) or Grouping(0, current_settings().diarization_threshold)
    whole = Span(0.0, media[0].duration)
    return build_transcript(chosen, chunks, grouping, whole, whole, edited=edited)


def load_worded_chunks(transcript_key: TranscriptKey) -> list[StoredChunk]:
    return [chunk for chunk in db.load_chunks(transcript_key).values() if chunk.recognitions]


def build_transcript(
    transcript_key: TranscriptKey,
    chunks: list[StoredChunk],
    grouping: Grouping | None,
    whole: Span,
    span: Span,
    *,
    edited: bool = True,
) -> Transcript:
    """Label `chunks`, store the labels if they are new, and return the part of their transcript in `span`."""
    labels = None
    if grouping:
        earlier = db.load_labels(transcript_key, grouping)
        labels = label_chunks(chunks, grouping, earlier)
        if chunks and (labels != earlier or db.load_latest_grouping(transcript_key) != grouping):
            db.save_labels(transcript_key, grouping, labels)
    transcript = assemble(chunks, labels, whole, current_settings().chinese_script)
    transcript = replace(
        transcript,
        model=transcript.model or transcript_key.model.partition("@")[0],
        edition=transcript_key.edition,
        missing=report_damage(chunks, span),
    )
    return clip_transcript(apply_edits(transcript_key.key, transcript) if edited else transcript, span)


def _choose_best(stored: dict[TranscriptKey, float]) -> TranscriptKey:
    """Return the fullest in the configured language, so that a trial of another language or model displaces nothing.

    Of equals, it is the newest by the configured model, or else the oldest.
    """
    settings = current_settings()
    language = find_language(settings.language) or AUTO
    model = ""
    with tolerate(SeehearError):
        model = find_engine(settings.asr_model).name
    ages = {one: age for age, one in enumerate(stored)}

    def rank(one: TranscriptKey) -> tuple[bool, bool, int, bool, int]:
        is_configured = one.model == model and one.language == language
        is_every_track = "track" not in one.pipeline
        age = ages[one] if is_configured else -ages[one]
        return one.language == language, is_every_track, round(stored[one]), is_configured, age

    return max(stored, key=rank)
