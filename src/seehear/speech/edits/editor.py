"""Making, listing and undoing the edits of one medium."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from seehear.errors import ErrorCode, SeehearError, UsageError
from seehear.sources.resolution import Source
from seehear.sources.subtitles import subtitles_of
from seehear.speech.db import load_burnt_in
from seehear.speech.edits import db
from seehear.speech.edits.candidates import describe_nearest, describe_occurrences
from seehear.speech.edits.corrections import apply_correction, choose_nearest, describe_place, find_misheard
from seehear.speech.edits.names import anchor_name, is_label, match_names
from seehear.speech.edits.overlay import correct_lines, cues_as_lines, resolve_names
from seehear.speech.edits.phrases import Occurrence, fold_terms
from seehear.speech.edits.records import Correction, Edit, Naming, VoiceSample
from seehear.speech.edits.voices import MIN_SPEECH_SECONDS
from seehear.speech.pipeline import transcribe
from seehear.speech.pipeline.variants import load_seen_transcripts
from seehear.speech.transcript import Line, Transcript, merge_turns
from seehear.store.identity import record_sound
from seehear.text.quoting import one_line, quoted
from seehear.text.writing import fold_case
from seehear.timecode import precise_clock

_MAX_NAME_CHARACTERS = 80


@dataclass(frozen=True)
class EditStatus:
    """A stored edit, and how many lines it names or places it changes in today's words."""

    id: int
    edit: Edit
    count: int


@dataclass(frozen=True)
class NamedSpeaker:
    """A naming that was just stored. `not_remembered` gives the reason, if the voice was asked for in vain."""

    id: int
    seconds: float
    not_remembered: str | None = None


@dataclass(frozen=True)
class CorrectedWords:
    """A correction that was just stored, and the lines that it changed."""

    id: int
    lines: Sequence[Line]


class TranscriptEditor:
    """The edits of one medium. It transcribes the medium only when there are no words to edit."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._transcripts = load_seen_transcripts(source)

    def name_speaker(self, speaker: str, name: str, *, remember: bool) -> NamedSpeaker:
        """Name the speaker who has the label or name `speaker`. A label as the name takes a name off."""
        name = _tidy_name(name)
        transcript = self._transcripts[0] if self._transcripts else self._transcribe()
        names = resolve_names(transcript, self._load_edits())
        labels = _find_labels(transcript, names, speaker)
        old = names.get(labels[0], labels[0])
        if is_label(name.upper()):
            if remember or labels[0] not in names:
                raise UsageError(
                    ErrorCode.BAD_ARGUMENT, f"{name} is a label. To join two speakers, give both the same name."
                )
            name = ""
        samples, problem = _sample_voice(transcript, labels, name) if remember else ([], None)
        edit_id = self._save(anchor_name(transcript, labels, old, name), samples)
        return NamedSpeaker(edit_id, sum(transcript.talk_time[label] for label in labels), problem)

    def correct_words(self, old: str, new: str, at: float | None) -> CorrectedWords:
        """Store a correction of words that the transcript or the subtitles hold now."""
        old = one_line(old)
        new = one_line(new)
        if not fold_terms(old):
            raise UsageError(ErrorCode.BAD_ARGUMENT, f"old {quoted(old[:100])} holds no words.")
        if not self._transcripts and not self._subtitles:
            self._transcribe()
        texts = self._correct_texts(self._load_edits())
        for lines, heard in texts:
            found = find_misheard(lines, old, everywhere=at is None)
            if at is not None:
                found = _choose_at(lines, found, at)
            if found:
                places = tuple(describe_place(lines, each) for each in found) if heard else ()
                correction = Correction(
                    old, new, None if at is None else found[0].span(lines).start, places, loose=True
                )
                before = set(lines)
                changed = [line for line in apply_correction(lines, correction, heard=heard)[0] if line not in before]
                return CorrectedWords(self._save(correction), changed)
        raise self._explain_absence([lines for lines, _ in texts], old, at)

    def list_edits(self) -> list[EditStatus]:
        """Return every edit, oldest first."""
        edits = db.load_edits(self._source.key)
        namings = [edit for edit in edits.values() if isinstance(edit, Naming)]
        matched = match_names(self._transcripts[0], namings) if self._transcripts else {}
        spoken = self._transcripts[0].lines if self._transcripts else ()
        texts = self._correct_texts([]) if len(namings) < len(edits) else []
        statuses = []
        for edit_id, edit in edits.items():
            if isinstance(edit, Naming):
                count = sum(matched.get(line.speaker) is edit for line in spoken)
            else:
                applied = [(*apply_correction(lines, edit, heard=heard), heard) for lines, heard in texts]
                texts = [(lines, heard) for lines, _, heard in applied]
                count = max((count for _, count, _ in applied), default=0)
            statuses.append(EditStatus(edit_id, edit, count))
        return statuses

    def undo(self, edit_id: int) -> Edit:
        """Take an edit out of effect, and return it. 0 stands for the newest."""
        edit_id, edit = self._choose(edit_id, undone=False)
        db.undo_edit(edit_id)
        return edit

    def redo(self, edit_id: int) -> int:
        """Put an edit back into effect, and return its id. 0 stands for the one that was undone last."""
        edit_id, edit = self._choose(edit_id, undone=True)
        samples: list[VoiceSample] = []
        if isinstance(edit, Naming) and self._transcripts:
            labels = list(match_names(self._transcripts[0], [edit]))
            samples = _sample_voice(self._transcripts[0], labels, edit.new)[0]
        db.redo_edit(edit_id, samples)
        return edit_id

    def _save(self, edit: Edit, samples: Sequence[VoiceSample] = ()) -> int:
        record_sound(self._source.path, self._source.key)
        return db.save_edit(self._source.key, edit, samples)

    def _choose(self, edit_id: int, *, undone: bool) -> tuple[int, Edit]:
        edits = db.load_edits(self._source.key, undone=undone)
        edit_id = edit_id or next(reversed(edits), 0)
        if edit_id not in edits:
            noun = "undone edit" if undone else "edit"
            problem = f"{noun} {edit_id}. Its newest: {', '.join(map(str, list(edits)[-20:]))}" if edits else f"{noun}s"
            raise SeehearError(ErrorCode.UNKNOWN_EDIT, f"{self._source.location} has no {problem}.")
        return edit_id, edits[edit_id]

    @cached_property
    def _subtitles(self) -> list[list[Line]]:
        tracks = [*(track.cues for track in subtitles_of(self._source).tracks), load_burnt_in(self._source.key)]
        return [cues_as_lines(cues) for cues in tracks if cues]

    def _load_edits(self) -> list[Edit]:
        return list(db.load_edits(self._source.key).values())

    def _transcribe(self) -> Transcript:
        heard = transcribe(self._source)
        self._transcripts = load_seen_transcripts(self._source) or [heard]
        return self._transcripts[0]

    def _correct_texts(self, edits: Sequence[Edit]) -> list[tuple[Sequence[Line], bool]]:
        """Return each transcript and subtitle track after `edits`, with whether it is a transcript."""
        texts: list[tuple[Sequence[Line], bool]] = [(each.lines, True) for each in self._transcripts]
        texts += [(lines, False) for lines in self._subtitles]
        return [(correct_lines(lines, edits, heard=heard), heard) for lines, heard in texts]

    def _explain_absence(self, texts: Sequence[Sequence[Line]], old: str, at: float | None) -> SeehearError:
        absent = f"{quoted(old[:200])} is not said in {self._source.location}"
        for lines in texts:
            if found := find_misheard(lines, old, everywhere=False):
                where = "within one sentence. Give its time" if at is None else f"at {precise_clock(at)}. It is said at"
                return SeehearError(
                    ErrorCode.WORDS_NOT_FOUND, f"{absent} {where}: {describe_occurrences(lines, found)}."
                )
        nearest = describe_nearest(texts, old)
        return SeehearError(
            ErrorCode.WORDS_NOT_FOUND, f"{absent}. {f'Nearest: {nearest}.' if nearest else 'It has no words.'}"
        )


def find_voice_name(name: str) -> str:
    """Return the remembered name that `name` means, whatever its case."""
    known = list(dict.fromkeys(sample.name for sample in db.load_voices()))
    if name in known:
        return name
    if (found := next((each for each in known if _fold_name(each) == _fold_name(name)), None)) is None:
        listed = ", ".join(map(quoted, known[:20])) or "none"
        raise SeehearError(
            ErrorCode.UNKNOWN_VOICE, f"No voice is remembered as {quoted(name[:100])}. Remembered: {listed}."
        )
    return found


def _tidy_name(name: str) -> str:
    name = unicodedata.normalize("NFC", one_line(name))
    if not 0 < len(name) <= _MAX_NAME_CHARACTERS:
        raise UsageError(ErrorCode.BAD_ARGUMENT, f"name takes 1 to {_MAX_NAME_CHARACTERS} characters, not {len(name)}.")
    return name


def _fold_name(name: str) -> str:
    return fold_case(one_line(name)).strip("[]: ")


def _find_labels(transcript: Transcript, names: dict[str, str], speaker: str) -> list[str]:
    known = {label: names.get(label, label) for label in transcript.talk_time}
    labels = [label for label, name in known.items() if _fold_name(speaker) in (_fold_name(label), _fold_name(name))]
    if not labels:
        listed = ", ".join(label if name == label else f"{label} ({quoted(name)})" for label, name in known.items())
        hint = f"The speakers are {listed}." if known else "The transcript has no words."
        raise SeehearError(ErrorCode.UNKNOWN_SPEAKER, f"There is no speaker {quoted(speaker[:100])}. {hint}")
    return labels


def _sample_voice(transcript: Transcript, labels: Sequence[str], name: str) -> tuple[list[VoiceSample], str | None]:
    """Return the samples to remember for a speaker, or the reason why there are none."""
    if not any(label in transcript.embeddings for label in labels):
        return [], "Speakers were not told apart. Read the medium with diarize on, then name the speaker again."
    samples = [
        VoiceSample(name, transcript.embedding_model, transcript.talk_time[label], transcript.embeddings[label])
        for label in labels
        if label in transcript.embeddings and transcript.talk_time[label] >= MIN_SPEECH_SECONDS
    ]
    too_short = (
        f"A voice is remembered from {MIN_SPEECH_SECONDS:g} s of speech or more. Use a medium in which they say more."
    )
    return samples, None if samples else too_short


def _choose_at(lines: Sequence[Line], found: Sequence[Occurrence], at: float) -> list[Occurrence]:
    """Return the occurrence that a time means. A model is shown only the whole second at which a turn starts."""
    turn = next((turn for turn in merge_turns(lines) if at <= turn.start < at + 1 and at.is_integer()), None)
    in_turn = [each for each in found if turn and turn.start <= each.span(lines).start < turn.end]
    return in_turn[:1] or list(filter(None, [choose_nearest(lines, found, at)]))
