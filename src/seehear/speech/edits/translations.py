"""A medium's translations, put together from the batches in which they came."""

from collections.abc import Iterable

from seehear.speech.edits.corrections import apply_correction
from seehear.speech.edits.records import Correction, CueNumbers, Edit, TranslatedCue, Translation
from seehear.speech.transcript import Line


def collect_cues(edits: Iterable[Edit], language: str) -> dict[int, TranslatedCue]:
    """Return the newest translation of each cue into a language, by its number."""
    batches = (edit for edit in edits if isinstance(edit, Translation) and edit.language == language)
    return {cue.number: cue for batch in batches for cue in batch.cues}


def collect_lines(edits: Iterable[Edit], numbers: CueNumbers) -> dict[str, list[Line]]:
    """Return each language's lines in order of time, with the corrections that were made to them."""
    times = {slot.number: (slot.start, slot.end) for slot in numbers.slots}
    languages: dict[str, list[Line]] = {}
    for edit in edits:
        if isinstance(edit, Translation):
            texts = {times[cue.number]: cue.text for cue in edit.cues}
            kept = [line for line in languages.get(edit.language, ()) if (line.start, line.end) not in texts]
            new = [Line(*span, text, language=edit.language) for span, text in texts.items() if text]
            languages[edit.language] = sorted(kept + new, key=lambda line: line.start)
        elif isinstance(edit, Correction) and edit.translation in languages:
            languages[edit.translation], _ = apply_correction(languages[edit.translation], edit, heard=False)
    return {language: lines for language, lines in languages.items() if lines}
