"""A recording that a browser makes, and sends in chunks."""

import logging
import shutil
import time
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from seehear.context import current_call, current_settings
from seehear.devices import AudioChoice
from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError, UsageError
from seehear.files import replace_file, replacing
from seehear.jobs.journal import STOPPED, Ended, Job, JournalNote
from seehear.screen.consent import require_audio_consent, require_screen_consent
from seehear.screen.folders import recordings_root
from seehear.screen.jobs.entries import UploadChunk, UploadRequest
from seehear.sources.recording_titles import MAX_TITLE_CHARACTERS, save_recording_title
from seehear.store.identity import carry_id, media_key
from seehear.store.locks import named_lock
from seehear.text.quoting import quoted

MAX_UPLOAD_BYTES = 8_000_000_000
ABANDONED_SECONDS = 8
"""The page sends a chunk every second. With none for this long, an upload is interrupted until the next."""

_REVIVABLE_SECONDS = 24 * 3600
_SILENCED = "Recording sound was turned off. The rest is silent."
_SUFFIXES = {"video/webm": ".webm", "video/x-matroska": ".webm", "video/mp4": ".mp4"}


@dataclass(frozen=True)
class Upload:
    """A browser's recording. As it is streamed, its file has neither a duration nor a seek index."""

    job: Job
    path: Path

    @classmethod
    def create(cls, mime_type: str, title: str, audio: AudioChoice) -> Self:
        require_screen_consent(current_call())
        if audio != "none":
            require_audio_consent(current_settings())
        if not (suffix := _SUFFIXES.get(mime_type.partition(";")[0].strip().lower())):
            raise UsageError(
                ErrorCode.BAD_ARGUMENT, f"A recording must be video/webm or video/mp4, not {quoted(mime_type)}."
            )
        job = Job.create(recordings_root(), "rec", UploadRequest(title=title[:MAX_TITLE_CHARACTERS], audio=audio))
        upload = cls(job, job.folder / f"{job.id}{suffix}")
        upload.path.touch(mode=0o600)
        save_recording_title(upload.path, title[:MAX_TITLE_CHARACTERS])
        return upload

    @classmethod
    def find(cls, job: Job) -> Self | None:
        paths = (job.folder / f"{job.id}{suffix}" for suffix in _SUFFIXES.values())
        return next((cls(job, path) for path in paths if path.exists()), None)

    def append(self, index: int, data: bytes) -> None:
        require_screen_consent(current_call())
        with self._lock():
            last = self.job.last(UploadChunk) or UploadChunk(count=0, total_bytes=0)
            if 0 <= index < last.count:
                return
            if self.job.last(Ended):
                raise SeehearError(ErrorCode.RECORDING_ENDED, f"{self.job.id} has ended. Start a new recording.")
            if index != last.count:
                raise SeehearError(
                    ErrorCode.PIECE_OUT_OF_ORDER, f"{self.job.id} needs chunk {last.count} next, not {index}."
                )
            if last.total_bytes + len(data) > MAX_UPLOAD_BYTES:
                raise SeehearError(
                    ErrorCode.TOO_LARGE, f"A recording holds at most {MAX_UPLOAD_BYTES // 10**9} GB. Stop it."
                )
            if self._streamed_copy.exists():
                replace_file(self._streamed_copy, self.path)
            with self.path.open("r+b") as file:
                # A crash may have left part of this chunk behind.
                file.truncate(last.total_bytes)
                file.seek(last.total_bytes)
                file.write(data)
            self.job.write(UploadChunk(count=index + 1, total_bytes=last.total_bytes + len(data)))

    def check_silenced(self) -> bool:
        """Return whether the user has turned its sound off, and note when. It stays off to the end."""
        request = self.job.last(UploadRequest)
        if request and request.audio != "none" and not (current_settings().screen_audio_enabled or self.job.notes()):
            self.job.write(JournalNote(time=time.time() - request.at, text=_SILENCED, missing_part="audio"))
        return bool(self.job.notes())

    def finish(self) -> None:
        self._end(Ended(state="finished", reason=STOPPED, code="stopped"))

    def ending(self) -> Ended | None:
        """Return how it ended, or None while chunks come. One that is found abandoned gets its duration and index."""
        if ended := self.job.last(Ended):
            return ended
        if not self._is_silent_for(ABANDONED_SECONDS):
            return None
        abandoned = Ended(state="interrupted", reason="the browser stopped sending it", code="abandoned")
        if self._is_silent_for(_REVIVABLE_SECONDS):
            self._end(abandoned)
        elif not self._streamed_copy.exists():
            with self._lock(), tolerate(OSError):
                if self._is_silent_for(ABANDONED_SECONDS) and not self._streamed_copy.exists():
                    with replacing(self._streamed_copy) as draft:
                        draft.touch(mode=0o600)
                        shutil.copyfile(self.path, draft)
                    self._index(self._streamed_copy)
        return abandoned

    @property
    def _audio(self) -> AudioChoice:
        request = self.job.last(UploadRequest)
        return request.audio if request else "none"

    @property
    def _streamed_copy(self) -> Path:
        """The bytes as they were sent, kept beside an abandoned upload in case its laptop was only asleep."""
        return self.path.with_stem("streamed")

    def _lock(self) -> AbstractContextManager[None]:
        return named_lock(self.job.id)

    def _is_silent_for(self, seconds: float) -> bool:
        return time.time() - self.job.last_written() > seconds

    def _end(self, ended: Ended) -> None:
        with self._lock():
            if self.job.last(Ended):
                return
            self._index(self._streamed_copy if self._streamed_copy.exists() else self.path)
            if not measure_duration(self.path):
                ended = Ended(state="failed", reason="what was uploaded is not a video", code="not_a_video")
            self.job.write(ended)
            self._streamed_copy.unlink(missing_ok=True)

    def _index(self, streamed: Path) -> None:
        from seehear.screen.record.remux import remux

        call = current_call()
        try:
            key = media_key(self.path)
            remux(streamed, self.path, self._audio, lambda seconds: call.progress("Finishing the recording", seconds))
            carry_id(key, self.path)
        except (SeehearError, OSError) as error:
            logging.getLogger(__name__).debug("%s stays as it was uploaded: %s", self.path, error)


def measure_duration(path: Path) -> float:
    """Return the seconds that a recording's file holds, or 0 if it does not play."""
    from seehear.media.probe import probe

    with tolerate(SeehearError):
        return probe(path).duration
    return 0.0
