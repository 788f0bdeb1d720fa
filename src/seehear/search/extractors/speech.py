"""Speech, transcribed where no subtitles stand for it."""

from collections.abc import Mapping

from seehear.search.db.rows import SCREEN, SPEECH, EvidenceLine
from seehear.search.extractors.interface import Evidence, IndexOptions
from seehear.sources.resolution import Source
from seehear.speech.transcript import CROSSTALK, STAND_IN, Transcript


class SpeechExtractor:
    kind = SPEECH
    version = 1
    is_default = True

    def applies_to(self, source: Source, found: Mapping[str, Evidence]) -> bool:
        return source.info.audio is not None and not any(evidence.stands_for_speech for evidence in found.values())

    def extract(self, source: Source, options: IndexOptions, found: Mapping[str, Evidence]) -> Evidence:
        from seehear.ocr.vocabulary import pick_terms
        from seehear.speech.db import mark_variant
        from seehear.speech.pipeline import stored_transcript, transcribe, transcribed_media
        from seehear.speech.pipeline.variants import recall_indexed_request

        asked = options.language, options.vocabulary, options.speakers
        request = asked if options.speech_digest else recall_indexed_request(source.key, source.location)
        language, vocabulary, speakers = request or asked
        heard = transcribe(
            source,
            language=language,
            speakers=speakers,
            vocabulary=vocabulary,
            screen_terms=pick_terms(line.text for line in found.get(SCREEN, Evidence()).lines),
        )
        mark_variant(source.key, "indexed", heard.variant if request else "")
        # Search shows what an export would, which may be the words of a larger model.
        transcript = stored_transcript(source.key) or heard
        return Evidence(
            make_speech_lines(transcript),
            labels=[transcript.language],
            stands_for_speech=True,
            damage=describe_missing(transcript, "audio"),
            revision="".join(str(known.revision) for known in transcribed_media(source.key)),
            stand_in=describe_missing(heard if heard.variant == transcript.variant else transcript, STAND_IN),
        )


def make_speech_lines(transcript: Transcript) -> list[EvidenceLine]:
    return [
        EvidenceLine(line.start, line.end, line.text, SPEECH, line.speaker if transcript.diarized else "")
        for line in transcript.lines
        if line.text != CROSSTALK
    ]


def describe_missing(transcript: Transcript, part: str) -> str:
    return " ".join(missing.reason for missing in transcript.missing if missing.part == part)
