"""The words that an export holds: a transcript or a track of subtitles, with the user's edits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from seehear.burnt_in.pipeline import BurntInMode, add_burnt_in
from seehear.errors import ErrorCode, SeehearError
from seehear.export.excerpts import cut_lines, trim_subtitles
from seehear.media.subtitles import Cue
from seehear.ocr.subtitles import read_all_subtitles
from seehear.result import MissingPart
from seehear.sources.resolution import Source
from seehear.sources.subtitles import BURNT_IN, TRANSLATION, Subtitles, Track, subtitles_of
from seehear.speech.edits import edit_track, list_translations
from seehear.speech.edits.overlay import cues_as_lines
from seehear.speech.pipeline import stored_transcript, transcribe
from seehear.speech.pipeline.grid import find_transcribed_key
from seehear.speech.transcript import Line, Transcript
from seehear.text.languages import find_language
from seehear.text.quoting import one_line, quoted
from seehear.timecode import Span

AUTO = "auto"
SPEECH = "speech"
SUBTITLES = "subtitles"
_TOLERANCE_SECONDS = 0.05


@dataclass(frozen=True)
class SpokenText:
    """Lines, and the `transcript` that they are from, or None for subtitles. `origin` names which for a reader.

    `choice` asks for the same words again. A text in two languages also `is_translation`.
    """

    lines: Sequence[Line]
    origin: str
    language: str
    transcript: Transcript | None = None
    missing: Sequence[MissingPart] = ()
    choice: str = SPEECH
    is_translation: bool = False

    @property
    def has_word_times(self) -> bool:
        return self.transcript is not None and not self.transcript.estimated_times

    def covers(self, span: Span) -> bool:
        """Return whether all of `span` has been transcribed."""
        return self.transcript is not None and any(
            covered.start <= span.start + _TOLERANCE_SECONDS and covered.end >= span.end - _TOLERANCE_SECONDS
            for covered in self.transcript.covered
        )

    def within(self, span: Span) -> "SpokenText":
        return replace(self, lines=(cut_lines if self.transcript else trim_subtitles)(self.lines, span))


@dataclass(frozen=True)
class WordSources:
    """The places that a source's words may come from, as far as the caller allows them.

    Attributes:
        span: The part of the source that words may be wanted from.
        choice: `auto`, `speech`, `subtitles`, `burnt-in`, `translation`, a language or a track's number.
            Two, as in `zh,en`, are for `read_languages`, and here allow everything.
        output: The file being written. It may lie beside the source, and is not read as its subtitles.
        verbatim: Whether a transcript keeps its flagged words.
    """

    source: Source
    span: Span
    choice: str
    audio_track: int | None
    output: Path
    verbatim: bool = False
    with_translations: bool = True

    @property
    def choices(self) -> list[str]:
        return [each.strip() for each in self.choice.replace("，", ",").split(",") if each.strip()] or [AUTO]

    @property
    def _is_open(self) -> bool:
        return self.choice == AUTO or len(self.choices) > 1

    @property
    def allows_speech(self) -> bool:
        return (self._is_open or self.choice == SPEECH) and self.source.info.audio is not None

    def read(self, span: Span, *, subtitles_first: bool = False, vocabulary: Sequence[str] = ()) -> SpokenText:
        """Return the stored transcript, else the subtitles, else a new transcript of `span`."""
        stored = self.load_transcript(span)
        if stored and stored.lines and not subtitles_first:
            return stored
        if heard := self._find_heard_language(span):
            return heard
        if tracks := self.load_subtitles(speech_only=self.allows_speech):
            return tracks[0]
        spoken = stored or self.transcribe(span, vocabulary)
        # Where only music plays, subtitles are all the words that there are.
        return spoken if spoken.lines else next(iter(self.load_subtitles()), spoken)

    def load_transcript(self, covering: Span | None = None) -> SpokenText | None:
        """Return the transcript that the library holds. It may be only a part, unless it must be `covering` a span."""
        key = find_transcribed_key(self.source)
        stored = stored_transcript(key, track=self.audio_track, verbatim=self.verbatim) if self.allows_speech else None
        if not stored or (self.audio_track and stored.tracks != (self.audio_track,)):
            return None
        spoken = _from_transcript(stored)
        return spoken if covering is None or spoken.covers(covering) else None

    def transcribe(self, span: Span, vocabulary: Sequence[str] = ()) -> SpokenText:
        if self.source.info.audio is None:
            if self.choice != SPEECH and (faults := subtitles_of(self.source).faults):
                problem = f"{self.source.location} has no audio, and its subtitles cannot be read. {faults[0]}"
                raise SeehearError(ErrorCode.NO_SUBTITLES, problem)
            lacking = "audio" if self.choice == SPEECH else "audio and no subtitles"
            raise SeehearError(ErrorCode.NO_AUDIO, f"{self.source.location} has no {lacking}, so it has no words.")
        self.read_burnt_in(span)
        return _from_transcript(
            transcribe(self.source, span, audio_track=self.audio_track, vocabulary=vocabulary, verbatim=self.verbatim)
        )

    def read_burnt_in(self, span: Span) -> list[Cue]:
        """Return the cues in the picture. Once they are read, the transcript takes their wording."""
        tracks = add_burnt_in(self.source, subtitles_of(self.source), span).tracks
        return [cue for track in tracks if track.origin == BURNT_IN for cue in track.cues]

    def load_subtitles(self, *, speech_only: bool = False) -> list[SpokenText]:
        """Return the allowed tracks, those that stand for the speech first. A choice that has none is an error."""
        if self.choice == SPEECH:
            return []
        found = subtitles_of(self.source)
        if not any(track.stands_for_speech or self._names_translation(track) for track in self._choose_tracks(found)):
            # Reading subtitles that are stored as pictures is slow, so they come last.
            mode: BurntInMode | None = "on" if self.choice == BURNT_IN else None
            found = add_burnt_in(self.source, read_all_subtitles(self.source, self.span), self.span, mode)
        tracks = self._choose_tracks(found)
        if self._is_open:
            tracks = [track for track in tracks if track.stands_for_speech or not speech_only]
            others = [track for track in tracks if track.path != self.output]
            tracks = others if others or self.allows_speech else tracks
        elif not tracks:
            listed = [
                f"{number} {quoted(each.language or 'unknown')}"
                for number, each in enumerate(self._list_tracks(found), 1)
            ]
            lacking = "subtitles" if self.choice == SUBTITLES else f"subtitle track {quoted(self.choice)}"
            skipped = [f"{quoted(each.name)} was skipped: {each.reason.rstrip('.')}." for each in found.skipped]
            causes = [f"Its tracks: {', '.join(listed)}."] if listed else found.faults[:1] or skipped[:1]
            sentences = [f"{self.source.location} has no {lacking}.", *causes, "words=speech transcribes it."]
            raise SeehearError(ErrorCode.NO_SUBTITLES, " ".join(sentences))
        return [self._from_track(track) for track in tracks]

    def match_tracks(self) -> list[Track]:
        """Return the chosen tracks among those that need no OCR."""
        return self._choose_tracks(subtitles_of(self.source))

    def _find_heard_language(self, span: Span) -> SpokenText | None:
        """Return the stored transcript, if the choice is its language and no track has that."""
        if not (language := find_language(self.choice)) or self.match_tracks():
            return None
        stored = replace(self, choice=SPEECH).load_transcript(span)
        return stored if stored and stored.language == language else None

    def _list_tracks(self, found: Subtitles) -> list[Track]:
        return found.ranked_tracks + (list_translations(self.source.key) if self.with_translations else [])

    def _names_translation(self, track: Track) -> bool:
        return track.origin == TRANSLATION and not self._is_open and self.choice != SUBTITLES

    def _choose_tracks(self, found: Subtitles) -> list[Track]:
        tracks = [
            track
            for number, track in enumerate(self._list_tracks(found), 1)
            if self._is_open
            or self.choice in (SUBTITLES, track.origin, str(number), find_language(track.language or ""))
            or (track.language or "").lower().startswith(self.choice)
        ]
        if not tracks and (code := find_language(self.choice)) and code != self.choice:
            return replace(self, choice=code)._choose_tracks(found)
        if any(map(self._names_translation, tracks)):
            # Whoever has revised an exported translation means that file.
            tracks.sort(key=lambda track: -(track.path.stat().st_mtime if track.path else track.stored_at))
            tracks.sort(key=lambda track: (track.language or "").lower() != self.choice)
        return tracks

    def _from_track(self, track: Track) -> SpokenText:
        language = track.language or ""
        lines = cues_as_lines(edit_track(self.source.key, track).cues, language)
        origin = f"the subtitles {quoted(track.path.name)}" if track.path else f"subtitle stream {track.stream}"
        names = {BURNT_IN: "the burnt-in subtitles", TRANSLATION: f"the translation ({language})"}
        is_named = self.choice not in (AUTO, SUBTITLES)
        return SpokenText(
            lines,
            names.get(track.origin, origin),
            language,
            missing=[MissingPart("subtitles", track.fault)] if track.fault else [],
            choice=self.choice if is_named else BURNT_IN if track.origin == BURNT_IN else language.lower() or SUBTITLES,
            is_translation=track.origin == TRANSLATION,
        )


def _from_transcript(transcript: Transcript) -> SpokenText:
    origin = f"the transcript ({', '.join(filter(None, (*transcript.languages, one_line(transcript.model))))})"
    return SpokenText(transcript.lines, origin, transcript.language, transcript, transcript.missing)
