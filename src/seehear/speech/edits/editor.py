"""Making, listing and undoing the edits of one medium."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce

from seehear.context import current_call
from seehear.errors import ErrorCode, SeehearError, UsageError
from seehear.sources.resolution import Source
from seehear.sources.subtitles import subtitles_of
from seehear.speech.db import load_burnt_in
from seehear.speech.edits import db
from seehear.speech.edits.assignments import change_speakers
from seehear.speech.edits.candidates import describe_nearest, describe_occurrences
from seehear.speech.edits.corrections import (
    choose_nearest,
    describe_place,
    find_misheard,
    locate_correction,
)
from seehear.speech.edits.names import anchor_name, is_label, match_names
from seehear.speech.edits.overlay import assign_lines, correct_lines, cues_as_lines, resolve_names
from seehear.speech.edits.phrases import Occurrence, fold_terms
from seehear.speech.edits.records import Assignment, Correction, Edit, Naming, Outline, Translation, VoiceSample
from seehear.speech.edits.rewriting import rewrite
from seehear.speech.edits.translations import collect_lines
from seehear.speech.edits.voices import MIN_SPEECH_SECONDS
from seehear.speech.pipeline import transcribe
from seehear.speech.pipeline.variants import load_seen_transcripts
from seehear.speech.transcript import Line, Transcript, merge_turns
from seehear.store.identity import record_sound
from seehear.text.quoting import one_line, quoted
from seehear.text.writing import fold_case, join_text
from seehear.timecode import Span, precise_clock

_MAX_NAME_CHARACTERS = 80
_MAX_FAILURES = 5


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
class ChangedPlace:
    """When corrected words are said, and the line that holds them before and after."""

    span: Span
    before: str
    after: str


@dataclass(frozen=True)
class PlannedCorrection:
    """A correction, its places in the first text that has its words, and how many more it has in other tracks."""

    correction: Correction
    places: Sequence[ChangedPlace]
    in_other_tracks: int


@dataclass(frozen=True)
class _Text:
    """A transcript, which was `heard`, a subtitle track, or the `translation` into a language."""

    lines: Sequence[Line]
    heard: bool = False
    translation: str = ""

    def locate(self, correction: Correction) -> list[Occurrence]:
        is_meant = correction.translation == self.translation
        return locate_correction(self.lines, correction, heard=self.heard) if is_meant else []


class TranscriptEditor:
    """The edits of one medium. It transcribes the medium only when there are no words to edit."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._transcripts = load_seen_transcripts(source)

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
        lines = assign_lines(transcript, transcript.lines, self._load_edits())
        seconds = sum(line.end - line.start for line in lines if line.speaker in (*labels, name))
        return NamedSpeaker(edit_id, seconds, problem)

    def assign(self, speaker: str, old: str | None, start: float, end: float | None) -> tuple[int, list[Line]]:
        """Give what anyone or `old` says in a range to a speaker or a new name. Return the edit's id and the lines."""
        transcript = self._transcribe()
        edits = self._load_edits()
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

    def plan_corrections(self, changes: Sequence[tuple[str, str, float | None]]) -> list[PlannedCorrection]:
        """Find the places of each `(old, new, at)` in the words that those before it leave. Raise if any has none."""
        if not self._subtitles:
            self._transcribe()
        texts = self._correct_texts(self._load_edits())
        plans = []
        failures: dict[int, SeehearError] = {}
        for number, change in enumerate(changes, 1):
            try:
                correction = self._anchor_change(texts, *change)
            except SeehearError as error:
                failures[number] = error
                if len(failures) == _MAX_FAILURES:
                    break
                continue
            corrected, found = _apply(texts, correction)
            first = next(index for index, own in enumerate(found) if own)
            places = [_preview(texts[first].lines, each, correction) for each in found[first]]
            plans.append(PlannedCorrection(correction, places, sum(map(len, found)) - len(places)))
            texts = corrected
        if failures:
            failure = next(iter(failures.values()))
            listed = " ".join(f"Change {number}: {each.message}" for number, each in failures.items())
            raise type(failure)(failure.code, f"Nothing was changed. {listed}") if changes[1:] else failure
        return plans

    def list_edits(self) -> list[EditStatus]:
        """Return every edit, oldest first."""
        edits = db.load_edits(self._source.key)
        transcript = self._transcripts[0] if self._transcripts else Transcript(Span(0, 0))
        matched = match_names(transcript, [edit for edit in edits.values() if isinstance(edit, Naming)])
        spoken: Sequence[Line] = transcript.lines
        texts = self._correct_texts([]) if any(isinstance(edit, Correction) for edit in edits.values()) else []
        statuses = []
        for edit_id, edit in edits.items():
            if isinstance(edit, Correction) and edit.translation:
                earlier = self._list_translations([each for number, each in edits.items() if number < edit_id])
                count = sum(len(text.locate(edit)) for text in earlier)
            elif isinstance(edit, Correction):
                texts, found = _apply(texts, edit)
                count = max(map(len, found), default=0)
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

    def save(self, edits: Sequence[Edit], samples: Sequence[VoiceSample] = ()) -> list[int]:
        """Store all of `edits` or none, and return their ids."""
        record_sound(self._source.path, self._source.key)
        return db.save_edits(self._source.key, edits, samples)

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
        """Return the transcript that was read last, or a new one."""
        if not self._transcripts:
            heard = transcribe(self._source)
            self._transcripts = load_seen_transcripts(self._source) or [heard]
        return self._transcripts[0]

    def _list_speakers(self, transcript: Transcript) -> dict[str, str]:
        """Return what each label is called. A speaker whom an assignment brought in has a name for a label."""
        edits = self._load_edits()
        names = resolve_names(transcript, edits)
        assigned = (line.speaker for line in assign_lines(transcript, transcript.lines, edits))
        return {label: names.get(label, label) for label in (*transcript.talk_time, *assigned)}

    def _anchor_change(self, texts: Sequence[_Text], old: str, new: str, at: float | None) -> Correction:
        """Tie a change to its places in the first text that has its words."""
        old, new = one_line(old), one_line(new)
        if not fold_terms(old):
            raise UsageError(ErrorCode.BAD_ARGUMENT, f"old {quoted(old[:100])} holds no words.")
        for text in texts:
            lines = text.lines
            found = find_misheard(lines, old, everywhere=at is None)
            if found := found if at is None else _choose_at(lines, found, at):
                places = tuple(describe_place(lines, each) for each in found) if text.heard else ()
                time = None if at is None else found[0].span(lines).start
                correction = Correction(old, new, time, places, loose=True, whole=True, translation=text.translation)
                if text.locate(correction):
                    return correction
                if at is not None:
                    return replace(correction, repeats=True)
        raise self._explain_absence([text.lines for text in texts], old, at)

    def _correct_texts(self, edits: Sequence[Edit]) -> list[_Text]:
        """Return each transcript, subtitle track and translation after `edits`."""
        texts = [_Text(correct_lines(each.lines, edits, heard=True), heard=True) for each in self._transcripts]
        texts += [_Text(correct_lines(lines, edits, heard=False)) for lines in self._subtitles]
        return texts + self._list_translations(edits)

    def _list_translations(self, edits: Sequence[Edit]) -> list[_Text]:
        languages = collect_lines(edits, db.load_numbers(self._source.key))
        return [_Text(lines, translation=language) for language, lines in languages.items()]

    def _explain_absence(self, texts: Sequence[Sequence[Line]], old: str, at: float | None) -> SeehearError:
        absent = f"{quoted(old[:200])} is not said in {self._source.location}"
        for lines in texts:
            if found := find_misheard(lines, old, everywhere=False):
                if at is not None:
                    problem = f"{absent} at {precise_clock(at)}. It is said at"
                elif find_misheard(lines, old, everywhere=True):
                    problem = f"{quoted(old[:200])} is a part of the new words wherever it is said. Give its time"
                else:
                    problem = f"{absent} as whole words within one sentence. Give more words, or its time"
                return SeehearError(ErrorCode.WORDS_NOT_FOUND, f"{problem}: {describe_occurrences(lines, found)}.")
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


def _apply(texts: Sequence[_Text], correction: Correction) -> tuple[list[_Text], list[list[Occurrence]]]:
    """Return the texts after a correction, and its places in each."""
    found = [text.locate(correction) for text in texts]
    pairs = zip(texts, found, strict=True)
    return [replace(text, lines=rewrite(text.lines, own, correction.old, correction.new)) for text, own in pairs], found


def _preview(lines: Sequence[Line], occurrence: Occurrence, correction: Correction) -> ChangedPlace:
    before = lines[occurrence.first_line : occurrence.last_line + 1]
    within = replace(occurrence, first_line=0, last_line=len(before) - 1)
    after = rewrite(before, [within], correction.old, correction.new)
    texts = (reduce(join_text, (line.text for line in each), "") for each in (before, after))
    return ChangedPlace(occurrence.span(lines), *texts)


def _choose_at(lines: Sequence[Line], found: Sequence[Occurrence], at: float) -> list[Occurrence]:
    """Return the occurrence that a time means. A model is shown only the whole second at which a turn starts."""
    turn = next((turn for turn in merge_turns(lines) if at <= turn.start < at + 1 and at.is_integer()), None)
    in_turn = [each for each in found if turn and turn.start <= each.span(lines).start < turn.end]
    return in_turn[:1] or list(filter(None, [choose_nearest(lines, found, at)]))
