"""Pixels and monitors through mss, which all the back ends share."""

from collections.abc import Iterator
from contextlib import contextmanager

from mss import MSS, ScreenShotError

from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError
from seehear.geometry import Rect
from seehear.screen.desktop import Screenshot


class Grabber:
    def __init__(self) -> None:
        self._session: MSS | None = None

    def monitors(self) -> list[Rect]:
        # A session remembers the first layout that it saw, so each question needs a new one.
        with _translate_errors(), MSS() as session:
            whole, *each = session.monitors
        # A virtual X server may declare no monitors.
        ordered = sorted(each or [whole], key=lambda monitor: not monitor.get("is_primary"))
        return [Rect(monitor["left"], monitor["top"], monitor["width"], monitor["height"]) for monitor in ordered]

    def grab(self, area: Rect) -> Screenshot:
        try:
            with _translate_errors():
                self._session = self._session or MSS()
                taken = self._session.grab((area.x, area.y, area.right, area.bottom))
        except SeehearError:
            # Its buffers may no longer fit the screen.
            self.close()
            raise
        return Screenshot(area, (taken.width, taken.height), taken.raw)

    def close(self) -> None:
        if self._session:
            with tolerate(ScreenShotError):
                self._session.close()
        self._session = None


@contextmanager
def _translate_errors() -> Iterator[None]:
    try:
        yield
    except ScreenShotError as error:
        cause = " ".join(str(error).split()).rstrip(".")
        raise SeehearError(ErrorCode.CAPTURE_FAILED, f"The screen cannot be captured: {cause}.") from error
