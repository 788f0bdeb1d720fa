"""Making, listing and undoing the edits of one medium."""

import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from seehear.context import current_call
from seehear.errors import ErrorCode, SeehearError, UsageError
from seehear.sources.resolution import Source
from seehear.sources.subtitles import subtitles_of
from seehear.speech.db import load_burnt_in
from seehear.speech.edits import db
from seehear.speech.edits.assignments import change_speakers
from seehear.speech.edits.names import anchor_name, is_label, match_names
from seehear.speech.edits.overlay import assign_lines, correct_lines, cues_as_lines, resolve_names
from seehear.speech.edits.planning import Change, CorrectableText, PlannedCorrection, correct_texts, plan_changes
from seehear.speech.edits.records import Assignment, Correction, Edit, Naming, Outline, Translation, VoiceSample
from seehear.speech.edits.translations import collect_lines
from seehear.speech.edits.voices import MIN_SPEECH_SECONDS
from seehear.speech.pipeline import transcribe
from seehear.speech.pipeline.variants import load_seen_transcripts
from seehear.speech.transcript import Line, Transcript
from seehear.store.identity import record_sound
from seehear.text.quoting import one_line, quoted
from seehear.text.writing import fold_case
from seehear.timecode import Span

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


class TranscriptEditor:
    """The edits of one medium. It transcribes the medium only when there are no words to edit."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._transcripts = load_seen_transcripts(source)
        self._edits = db.load_edits(source.key)
        self._texts: list[CorrectableText] = []
        self._counts: dict[int, int] = {}

    def name_speaker(self, speaker: str, name: str, *, remember: bool) -> NamedSpeaker:
        """Name the speaker who has the label or name `speaker`. A label as the name takes a name off."""
        name = _tidy_name(name)
        transcript = self._transcribe()
        speakers = self._list_speakers(transcript)
        labels = _find_labels(speakers, speaker)
        old = speakers[labels[0]]
        if is_label(name.upper()):
            if remember or old == labels[0]:
                raise UsageError(
                    ErrorCode.BAD_ARGUMENT, f"{name} is a label. To join two speakers, give both the same name."
                )
            name = ""
        samples, problem = _sample_voice(transcript, labels, name) if remember else ([], None)
        (edit_id,) = self.save([anchor_name(transcript, labels, old, name)], samples)
        lines = assign_lines(transcript, transcript.lines, self._edits.values())
        seconds = sum(line.end - line.start for line in lines if line.speaker in (*labels, name))
        return NamedSpeaker(edit_id, seconds, problem)

    def assign(self, speaker: str, old: str | None, start: float, end: float | None) -> tuple[int, list[Line]]:
        """Give what anyone or `old` says in a range to a speaker or a new name. Return the edit's id and the lines."""
        transcript = self._transcribe()
        edits = self._edits.values()
        speakers = self._list_speakers(transcript)
        lines = assign_lines(transcript, correct_lines(transcript.lines, edits, heard=True), edits)
        name = _tidy_name(speaker)
        is_new = not is_label(name.upper()) and _fold_name(name) not in map(_fold_name, speakers.values())

        def anchor(who: str, also_theirs: Sequence[Span] = ()) -> Naming:
            labels = _find_labels(speakers, who)
            return anchor_name(transcript, labels, "", speakers[labels[0]], also_theirs)

        taker = Naming("", name, (), ()) if is_new else anchor(name)
        assignment = Assignment(taker, anchor(old) if old else None, start, end)
        if not (moved := change_speakers(transcript, lines, assignment)[1]):
            raise SeehearError(
                ErrorCode.NO_SPEECH,
                f"Nothing that {quoted(old) if old else 'anyone'} says in that range can go to {quoted(taker.new)}: "
                "there are no such words, or they have that speaker already.",
            )
        if not is_new:
            assignment = replace(assignment, taker=anchor(name, [Span(line.start, line.end) for line in moved]))
        return self.save([assignment])[0], moved

    def plan_corrections(self, changes: Sequence[Change]) -> list[PlannedCorrection]:
        """Find the places of each `(old, new, at)` in the words that those before it leave. Raise if any has none."""
        if not self._subtitles:
            self._transcribe()
        self._apply_corrections()
        return plan_changes(
            [*self._texts, *self._list_translations(self._edits.values())], changes, self._source.location
        )

    def list_edits(self) -> list[EditStatus]:
        """Return every edit, oldest first."""
        edits = self._edits
        transcript = self._transcripts[0] if self._transcripts else Transcript(Span(0, 0))
        matched = match_names(transcript, [edit for edit in edits.values() if isinstance(edit, Naming)])
        spoken: Sequence[Line] = transcript.lines
        if any(isinstance(edit, Correction) for edit in edits.values()):
            self._apply_corrections()
        statuses = []
        for edit_id, edit in edits.items():
            if isinstance(edit, Correction) and edit.translation:
                earlier = self._list_translations([each for number, each in edits.items() if number < edit_id])
                count = sum(len(text.locate(edit)) for text in earlier)
            elif isinstance(edit, Correction):
                count = self._counts[edit_id]
            elif isinstance(edit, Translation):
                count = len(edit.cues)
            elif isinstance(edit, Outline):
                count = int(edit_id == max(number for number, each in edits.items() if isinstance(each, Outline)))
            else:
                spoken, moved = change_speakers(transcript, spoken, edit)
                count = len(moved) + sum(matched.get(line.speaker) is edit for line in spoken)
            statuses.append(EditStatus(edit_id, edit, count))
        return statuses

    def undo(self, edit_id: int) -> Edit:
        """Take an edit out of effect, and return it. 0 stands for the newest."""
        edit_id, edit = self._choose(edit_id, undone=False)
        db.undo_edit(edit_id)
        self._reload_edits()
        return edit

    def redo(self, edit_id: int) -> int:
        """Put an edit back into effect, and return its id. 0 stands for the one that was undone last."""
        edit_id, edit = self._choose(edit_id, undone=True)
        samples: list[VoiceSample] = []
        if isinstance(edit, Naming) and self._transcripts:
            labels = list(match_names(self._transcripts[0], [edit]))
            samples = _sample_voice(self._transcripts[0], labels, edit.new)[0]
        db.redo_edit(edit_id, samples)
        self._reload_edits()
        return edit_id

    def save(self, edits: Sequence[Edit], samples: Sequence[VoiceSample] = ()) -> list[int]:
        """Store all of `edits` or none, and return their ids."""
        record_sound(self._source.path, self._source.key)
        ids = db.save_edits(self._source.key, edits, samples)
        self._edits |= zip(ids, edits, strict=True)
        return ids

    def _choose(self, edit_id: int, *, undone: bool) -> tuple[int, Edit]:
        edits = db.load_edits(self._source.key, undone=True) if undone else self._edits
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

    def _reload_edits(self) -> None:
        self._edits = db.load_edits(self._source.key)
        self._texts, self._counts = [], {}

    def _transcribe(self) -> Transcript:
        """Return the transcript that was read last, or a new one."""
        if not self._transcripts:
            heard = transcribe(self._source)
            self._transcripts = load_seen_transcripts(self._source) or [heard]
        return self._transcripts[0]

    def _list_speakers(self, transcript: Transcript) -> dict[str, str]:
        """Return what each label is called. A speaker whom an assignment brought in has a name for a label."""
        edits = self._edits.values()
        names = resolve_names(transcript, edits)
        assigned = (line.speaker for line in assign_lines(transcript, transcript.lines, edits))
        return {label: names.get(label, label) for label in (*transcript.talk_time, *assigned)}

    def _apply_corrections(self) -> None:
        """Bring `_texts`, the transcripts and subtitle tracks, up to date, and count each correction's places once."""
        if not self._texts:
            self._texts = [CorrectableText(each.lines, heard=True) for each in self._transcripts]
            self._texts += map(CorrectableText, self._subtitles)
        for edit_id, edit in self._edits.items():
            if isinstance(edit, Correction) and not edit.translation and edit_id not in self._counts:
                self._texts, found = correct_texts(self._texts, edit)
                self._counts[edit_id] = max(map(len, found), default=0)

    def _list_translations(self, edits: Collection[Edit]) -> list[CorrectableText]:
        languages = collect_lines(edits, db.load_numbers(self._source.key))
        return [CorrectableText(lines, translation=language) for language, lines in languages.items()]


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


def _find_labels(known: dict[str, str], speaker: str) -> list[str]:
    labels = [label for label, name in known.items() if _fold_name(speaker) in (_fold_name(label), _fold_name(name))]
    if not labels:
        listed = ", ".join(label if name == label else f"{label} ({quoted(name)})" for label, name in known.items())
        hint = f"The speakers are {listed}." if known else "The transcript has no words."
        raise SeehearError(ErrorCode.UNKNOWN_SPEAKER, f"There is no speaker {quoted(speaker[:100])}. {hint}")
    return labels


def _sample_voice(transcript: Transcript, labels: Sequence[str], name: str) -> tuple[list[VoiceSample], str | None]:
    """Return the samples to remember for a speaker, or the reason why there are none."""
    call = current_call()
    if call.caller.is_agent and not call.settings.remember_voices:
        allow = "`seehear config set remember_voices true`"
        return [], f"The user has not allowed agents to remember voices. Ask them to run {allow} if they agree."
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
