"""Reading a medium's stored transcripts, of which there is a variant for each model, language, vocabulary and track."""

from collections.abc import Mapping
from dataclasses import replace

from seehear.context import current_settings
from seehear.diagnostics import tolerate
from seehear.errors import SeehearError
from seehear.models.speech import WHISPERS_BY_ACCURACY
from seehear.sources.resolution import Source
from seehear.speech import chunk_db, db
from seehear.speech.edits import apply_edits
from seehear.speech.pipeline.assembly import ChunkView, assemble, clip_transcript, label_chunks, report_missing
from seehear.speech.pipeline.grid import find_transcribed_key
from seehear.speech.pipeline.recognizers import find_engine
from seehear.speech.records import Grouping, StoredChunk, TranscriptKey
from seehear.speech.revisions import transcribed_media
from seehear.speech.transcript import Transcript
from seehear.text.languages import AUTO, find_language
from seehear.timecode import Span

_WHISPERS = [model.local_name for model in reversed(WHISPERS_BY_ACCURACY)]


def stored_transcript(
    key: str, *, variant: str = "", track: int | None = None, edited: bool = True, verbatim: bool = False
) -> Transcript | None:
    """Return a content's transcript with the labels that the user saw last. It needs neither the file nor a model.

    That is `variant`, or else the one that is searched and exported, of one audio `track` if that was read alone.
    Without `edited`, the user's names and corrections are left off.
    """
    media = transcribed_media(key)
    stored = chunk_db.list_transcripts(key)
    stored = {one: stored[one] for one in stored if f"track{track}" in one.pipeline.split("-")} or stored
    if not media or not stored:
        return None
    chosen = next((one for one in stored if one.variant == (variant or media[0].indexed)), None) or _choose_best(stored)
    chunks = [chunk for chunk in chunk_db.load_chunks(chosen) if chunk.recognitions]
    grouping = None
    if len({chunk.embedding_model for chunk in chunks}) == 1 and chunks[0].embedding_model:
        grouping = chunk_db.load_latest_grouping(chosen) or Grouping(0, current_settings().diarization_threshold)
    whole = Span(0.0, media[0].duration)
    return build_transcript(chosen, chunks, grouping, whole, whole, edited=edited, verbatim=verbatim)


def load_seen_transcripts(source: Source) -> list[Transcript]:
    """Return, without edits, the transcript that was read last and then the one that is searched, if that differs."""
    key = find_transcribed_key(source)
    latest = next((medium.latest for medium in transcribed_media(key)), "")
    seen = stored_transcript(key, variant=latest, edited=False)
    searched = stored_transcript(key, edited=False) if len(chunk_db.list_transcripts(key)) > 1 else None
    return list({transcript.variant: transcript for transcript in (seen, searched) if transcript}.values())


def recall_indexed_request(key: str, location: str) -> tuple[str, tuple[str, ...], int | None] | None:
    """Return the language, vocabulary and number of speakers that a medium was indexed with on purpose, if it was."""
    medium = next(iter(transcribed_media(key)), None) or db.find_predecessor(key, location)
    for one in chunk_db.list_transcripts(medium.key) if medium and medium.indexed else ():
        if medium and one.variant == medium.indexed:
            terms = (
                recognition.vocabulary for chunk in chunk_db.load_chunks(one) for recognition in chunk.recognitions
            )
            grouping = chunk_db.load_latest_grouping(one)
            return one.language, next(terms, ()), grouping.speakers if grouping else None
    return None


def build_transcript(
    transcript_key: TranscriptKey,
    chunks: list[StoredChunk],
    grouping: Grouping | None,
    whole: Span,
    span: Span,
    *,
    edited: bool = True,
    verbatim: bool = False,
    burnt_in: bool | None = None,
    obstacles: Mapping[str, str] | None = None,
) -> Transcript:
    """Label `chunks`, store the labels if they are new, and return the part of their transcript in `span`."""
    views = [ChunkView.of(chunk) for chunk in chunks]
    earlier = chunk_db.load_labels(transcript_key, grouping) if grouping else None
    labels = label_chunks(views, grouping, earlier) if grouping and earlier else None
    settings = current_settings()
    cues = (
        db.load_burnt_in(transcript_key.key) if (settings.burnt_in != "off" if burnt_in is None else burnt_in) else []
    )
    transcript = assemble(views, labels, whole, settings.chinese_script, cues, verbatim=verbatim)
    if (
        chunks
        and grouping
        and labels
        and (labels != earlier or chunk_db.load_latest_grouping(transcript_key) != grouping)
    ):
        chunk_db.save_labels(transcript_key, grouping, labels, transcript.embeddings.values())
    transcript = replace(
        transcript,
        model=transcript.model or transcript_key.model.partition("@")[0],
        variant=transcript_key.variant,
        missing=report_missing(chunks, span, obstacles or {}),
        # Loudness cannot tell a voice from any other sound.
        unheard=() if "loudness" in transcript_key.pipeline.split("-") else transcript.unheard,
    )
    return clip_transcript(apply_edits(transcript_key.key, transcript) if edited else transcript, span)


def _choose_best(stored: dict[TranscriptKey, float]) -> TranscriptKey:
    """Return the variant that the settings ask for, so that a trial of another language or model displaces nothing.

    Only a larger Whisper than the configured model goes before it. Of its equals it is the newest, as that has the
    user's latest vocabulary.
    """
    settings = current_settings()
    language = find_language(settings.language) or AUTO
    model = ""
    with tolerate(SeehearError):
        model = find_engine(settings.asr_model).name
    larger = _WHISPERS[_WHISPERS.index(model if model in _WHISPERS else "whisper-small") + 1 :]
    ages = {one: age for age, one in enumerate(stored)}

    def rank(one: TranscriptKey) -> tuple[int, ...]:
        is_good = one.model in (model, *larger)
        size = _WHISPERS.index(one.model) if one.model in larger else -1
        age = ages[one] if is_good and one.language == language else -ages[one]
        return is_good, one.language == language, "track" not in one.pipeline, round(stored[one]), size, age

    return max(stored, key=rank)
