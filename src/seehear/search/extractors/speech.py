"""Speech, transcribed where no subtitles stand for it."""

from collections.abc import Mapping

from seehear.search.db.rows import SCREEN, SPEECH, EvidenceLine
from seehear.search.extractors.interface import Evidence, IndexOptions
from seehear.sources.resolution import Source
from seehear.speech.transcript import CROSSTALK, Transcript


class SpeechExtractor:
    kind = SPEECH
    version = 1
    is_default = True

    def applies_to(self, source: Source, found: Mapping[str, Evidence]) -> bool:
        return source.info.audio is not None and not any(evidence.stands_for_speech for evidence in found.values())

    def extract(self, source: Source, options: IndexOptions, found: Mapping[str, Evidence]) -> Evidence:
        from seehear.ocr.vocabulary import pick_terms
        from seehear.speech.pipeline import transcribe, transcribed_media

        shown = pick_terms(line.text for line in found.get(SCREEN, Evidence()).lines)
        vocabulary = list(dict.fromkeys([*options.vocabulary, *shown]))
        transcript = transcribe(source, language=options.language, speakers=options.speakers, vocabulary=vocabulary)
        return Evidence(
            make_speech_lines(transcript),
            labels=[transcript.language],
            stands_for_speech=True,
            damage=describe_damage(transcript),
            revision="".join(str(known.revision) for known in transcribed_media(source.key)),
            edition=transcript.edition if vocabulary or options.speech_digest else "",
        )


def make_speech_lines(transcript: Transcript) -> list[EvidenceLine]:
    return [
        EvidenceLine(line.start, line.end, line.text, SPEECH, line.speaker if transcript.diarized else "")
        for line in transcript.lines
        if line.text != CROSSTALK
    ]


def describe_damage(transcript: Transcript) -> str:
    return " ".join(missing.reason for missing in transcript.missing if missing.part == "audio")
