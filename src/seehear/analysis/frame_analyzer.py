"""Showing a model frames: a long range in parts, and no more at once than the server takes."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from urllib.parse import urlsplit

from seehear.analysis import prompts
from seehear.analysis.footage import Footage, find_matching_times
from seehear.analysis.prompts import PartNote
from seehear.analysis.record import NotesCache, VideoAnalysis
from seehear.context import current_call
from seehear.endpoints.chat import ChatReply, Part, read_overflow, takes_one_image, was_too_much
from seehear.endpoints.client import EndpointError
from seehear.endpoints.vision import ask_vision, attach_image
from seehear.errors import ErrorCode, SeehearError
from seehear.media.frames import Frame
from seehear.media.sheet import contact_sheet
from seehear.timecode import Span

_SHEET_EDGE = 1344
# About 2,500 tokens in any script. Ollama's usual context is 4,096, and it drops what is over without a word.
_NOTE_BYTES = 7500
_SPEECH_BYTES = 4500
# With frames this far apart, whole shots fall between them.
_SPARSE_SECONDS = 3
_MAX_MATCHES = 32
_OLLAMA_PORT = 11434
# A model that sees fewer frames together cannot follow what happens, so a sheet serves it better.
_MIN_BATCH = 4
_CONTEXT_SHARE = 0.85
_RAISE_CONTEXT = "For separate frames, raise the server's context length (for Ollama, OLLAMA_CONTEXT_LENGTH=32768)."


class FrameAnalyzer:
    """One question on its way to an answer. What the server refuses once is not tried again in later parts."""

    def __init__(
        self, footage: Footage, question: str, analysis: VideoAnalysis, on_partial: Callable[[VideoAnalysis], object]
    ) -> None:
        self._footage = footage
        self._question = question
        self._analysis = analysis
        self._on_partial = on_partial
        self._call = current_call()
        self._settings = settings = self._call.settings
        self._batch = settings.vision_frames
        self._sheet_edge = _SHEET_EDGE
        # Ollama's default context holds three to five frames, and one sheet of them all.
        is_ollama = urlsplit(analysis.address).port == _OLLAMA_PORT
        self._as_sheet = settings.vision_route == "sheet" or (settings.vision_route == "auto" and is_ollama)
        self._speech_bytes = _SPEECH_BYTES
        self._parts = _split_span(analysis.span, settings.vision_part_seconds, settings.vision_max_parts)
        self._parts_done = 0

    def run(self) -> None:
        analysis = self._analysis
        self._on_partial(analysis)
        self._match_question()
        if len(self._parts) == 1:
            notes = self._view(analysis.span)
            analysis.notes = notes if len(notes) > 1 else []
            analysis.answer = self._combine(notes) if len(notes) > 1 else notes[0].text
            return
        notes_cache = NotesCache(self._footage.key, self._question, analysis)
        try:
            self._view_parts(notes_cache)
            analysis.answer = self._combine(analysis.notes)
        except EndpointError as error:
            if not analysis.notes:
                raise
            analysis.missing["answer"] = f"{error.message} The notes so far are kept: the same call goes on from them."

    def _match_question(self) -> None:
        span = self._analysis.span
        slots = len(self._parts) * self._settings.vision_frames
        if (video := self._footage.video) and span.seconds / slots >= _SPARSE_SECONDS:
            count = min(math.ceil(slots / 2), _MAX_MATCHES)
            self._analysis.matching_times = find_matching_times(video, self._question, span, count)

    def _view_parts(self, notes_cache: NotesCache) -> None:
        analysis = self._analysis
        lost = []
        for part in self._parts:
            try:
                if not notes_cache.load(part):
                    notes_cache.add(part, self._view(part))
            except SeehearError as error:
                if error.code != ErrorCode.NO_FRAMES:
                    raise
                lost.append(str(part))
                analysis.missing["frames"] = f"The file is damaged: no frame can be read in {', '.join(lost)}."
            self._parts_done += 1
            self._on_partial(analysis)
        if not analysis.notes:
            raise SeehearError(ErrorCode.NO_FRAMES, analysis.missing.pop("frames"))

    def _view(self, span: Span) -> list[PartNote]:
        settings = self._settings
        matching = self._analysis.matching_times
        frames = self._footage.take_frames(span, settings.vision_frames, settings.vision_long_edge, matching)
        said, problem = self._footage.read_speech(span)
        if problem:
            self._analysis.missing["transcript"] = problem
        return self._take_notes(span, frames, said)

    def _take_notes(self, span: Span, frames: list[Frame], said: list[PartNote]) -> list[PartNote]:
        """Return a note for each request that these frames take. The note on the whole range is the answer itself."""
        while self._as_sheet or len(frames) <= self._batch:
            question = self._question if span == self._analysis.span else prompts.ask_for_notes(span, self._question)
            try:
                reply = self._show(frames, self._select_speech(span, said), question)
            except EndpointError as error:
                if not self._scale_down(error, len(frames), bool(said)):
                    raise
                continue
            if self._as_sheet or not reply.missed_images(len(frames)):
                return [PartNote(span, reply.text)]
            self._use_sheet(f"The server dropped frames, so they went again as a contact sheet. {_RAISE_CONTEXT}")
        half = len(frames) // 2
        middle = round((frames[half - 1].time + frames[half].time) / 2, 3)
        return [
            *self._take_notes(Span(span.start, middle), frames[:half], said),
            *self._take_notes(Span(middle, span.end), frames[half:], said),
        ]

    def _show(self, frames: list[Frame], said: list[PartNote], question: str) -> ChatReply:
        analysis = self._analysis
        times = [frame.time for frame in frames]
        edge = self._settings.vision_long_edge
        pictures: list[Part]
        if self._as_sheet and len(frames) > 1:
            analysis.used_sheet = True
            columns = math.ceil(math.sqrt(len(frames)))
            tiles = [(frame.time, frame.image) for frame in frames]
            sheet = contact_sheet(tiles, columns=columns, tile_width=min(edge, self._sheet_edge // columns))
            pictures = prompts.label_sheet(times, attach_image(sheet, self._sheet_edge))
        else:
            pictures = prompts.label_frames([(frame.time, attach_image(frame.image, edge)) for frame in frames])
        analysis.frame_times |= set(times)
        analysis.sent_speech |= bool(said)
        return self._ask([*pictures, *prompts.quote_speech(said), question])

    def _select_speech(self, span: Span, said: list[PartNote]) -> list[PartNote]:
        lines = [line for line in said if line.span.start < span.end and line.span.end > span.start]
        size = _count_bytes(lines)
        if size <= self._speech_bytes:
            return lines
        self._analysis.note_fallback("More is said than fits beside the frames, so lines of it were left out evenly.")
        count = len(lines) * self._speech_bytes // size
        return [lines[index * len(lines) // count] for index in range(count)]

    def _scale_down(self, error: EndpointError, count: int, has_speech: bool) -> bool:
        """Make the next request smaller. Return False when no smaller one is worth trying."""
        too_much = was_too_much(error)
        if count > 1 and not self._as_sheet:
            overflow = read_overflow(error)
            fitting = min(int(count * _CONTEXT_SHARE / overflow), count - 1) if overflow else math.ceil(count / 2)
            if overflow and fitting < _MIN_BATCH:
                self._use_sheet(
                    f"Few frames fit the model's context, so they went as a contact sheet. {_RAISE_CONTEXT}"
                )
            elif too_much and count > 2 and not takes_one_image(error):
                self._batch = fitting
                self._analysis.note_fallback(
                    "The frames overflowed the model's context, so they went in smaller batches."
                )
                return True
            # A server that cannot take several images does not always say so.
            elif error.code in (ErrorCode.ENDPOINT_REFUSED, ErrorCode.ENDPOINT_FAILED):
                self._use_sheet("The server did not take several images, so the frames went as a contact sheet.")
            return self._as_sheet
        if too_much and count > 1 and self._sheet_edge == _SHEET_EDGE:
            self._sheet_edge //= 2
            return True
        if too_much and has_speech and self._speech_bytes:
            self._speech_bytes = self._speech_bytes // 4 if self._speech_bytes == _SPEECH_BYTES else 0
            return True
        return False

    def _use_sheet(self, reason: str) -> None:
        self._as_sheet = True
        self._analysis.note_fallback(reason)

    def _combine(self, notes: Sequence[PartNote], *, final: bool = True) -> str:
        if len(notes) <= 2 or _count_bytes(notes) <= _NOTE_BYTES:
            try:
                return self._ask(prompts.ask_from_notes(notes, self._question, final=final)).text
            except EndpointError as error:
                if len(notes) <= 2 or not was_too_much(error):
                    raise
        halves = notes[: len(notes) // 2], notes[len(notes) // 2 :]
        return self._combine([self._merge(half) for half in halves], final=final)

    def _merge(self, notes: Sequence[PartNote]) -> PartNote:
        if len(notes) == 1:
            return notes[0]
        return PartNote(Span(notes[0].span.start, notes[-1].span.end), self._combine(notes, final=False))

    def _ask(self, parts: list[Part]) -> ChatReply:
        # Combining the notes counts as one more part.
        total = len(self._parts) + 1 if len(self._parts) > 1 else None
        self._analysis.requests += 1
        return ask_vision(
            parts,
            while_waiting=lambda: self._call.progress(
                "Asking {name}", self._parts_done, total, name=self._analysis.model
            ),
        )


def _split_span(span: Span, seconds: float, most: int) -> list[Span]:
    count = min(max(math.ceil(span.seconds / seconds), 1), most)
    edges = [round(span.start + span.seconds * index / count, 3) for index in range(1, count)]
    return [Span(*pair) for pair in pairwise([span.start, *edges, span.end])]


def _count_bytes(notes: Sequence[PartNote]) -> int:
    return sum(len(note.text.encode(errors="replace")) + 10 for note in notes)
