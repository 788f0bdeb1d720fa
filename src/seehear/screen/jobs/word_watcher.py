"""The work of a watch that waits for words to appear or to go."""

from typing import NoReturn

from PIL import Image

from seehear.ocr.engine import TextLine
from seehear.ocr.order import in_reading_order
from seehear.ocr.reader import ScreenReader
from seehear.screen.capture.stills import to_jpeg, write_private
from seehear.screen.desktop import Screenshot
from seehear.screen.display import open_capturer
from seehear.screen.jobs.capture_loop import CaptureLoop, FinishedError
from seehear.screen.jobs.entries import WatchEvent, WatchRequest
from seehear.screen.jobs.journal import ScreenJob
from seehear.screen.notification import WATCHING_TITLE, show_notification
from seehear.screen.watch.notices import post_event
from seehear.screen.watch.tiles import Sample, changed_cells
from seehear.screen.watch.words import WordTrigger

_AT_START = "That was already so when the watch began. If it is about other text, watch a smaller region."


def watch_for_words(job: ScreenJob, request: WatchRequest) -> NoReturn:
    """Watch until the one event has been reported or the job ends, which is raised as `FinishedError`."""
    trigger = WordTrigger(request.until_text, request.until_gone)
    reader = _ChangeReader()
    with open_capturer(request.region, max_fps=request.max_fps) as view:
        shot = view.grab()
        loop = CaptureLoop(job, view, request.seconds)
        show_notification(WATCHING_TITLE, f"Watching {view.subject}. Stop it in seehear ui.")
        # The whole picture is read before the call returns, so that no event has to wait for that.
        sighting = trigger.feed(reader.read(shot), is_covered=view.is_covered)
        remark = _AT_START if sighting else ""
        loop.announce()
        now = 0.0
        while not sighting:
            loop.wait_until(now + request.interval_seconds)
            now = loop.clock.seconds()
            if latest := loop.grab():
                shot = latest
                sighting = trigger.feed(reader.read(shot), is_covered=view.is_covered)
        event = WatchEvent(
            number=1,
            time=round(now, 2),
            box=sighting.box or (0, 0, *shot.size),
            settled=True,
            note=f"{remark} {loop.note_obstruction()}".strip(),
            text=sighting.text,
            outcome=sighting.outcome,
        )
        write_private(job.folder / event.file, to_jpeg(shot, shot.size))
        job.write(event)
        post_event(job, event, view.subject, request.caller)
    raise FinishedError("words_seen", sighting.outcome)


class _ChangeReader:
    """Reads the rows that changed, and nothing at all for a still screen or a blinking cursor."""

    def __init__(self) -> None:
        self._reader = ScreenReader()
        self._shot: Screenshot | None = None
        self._sample: Sample | None = None
        self._rows: list[TextLine] = []

    def read(self, shot: Screenshot) -> list[TextLine]:
        """Return all the picture's rows of text."""
        if self._shot and shot.equals(self._shot):
            return self._rows
        self._shot = shot
        sample = Sample.of(shot)
        if self._sample is None or changed_cells(self._sample, sample).any():
            self._sample = sample
            image = Image.frombuffer("RGB", shot.size, bytes(shot.bgra), "raw", "BGRX", 0, 1)
            self._rows = in_reading_order(self._reader.read(image))
        return self._rows
