"""The desktop as far as the user has shared it."""

import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import combinations

from seehear.errors import ErrorCode, SeehearError
from seehear.geometry import Rect
from seehear.screen.backends.wayland.libpipewire import load_libpipewire
from seehear.screen.backends.wayland.portal import MONITOR, WINDOW, PortalSession, SharedSource, is_screen_locked
from seehear.screen.backends.wayland.repaint import request_repaint
from seehear.screen.backends.wayland.stream import VideoStream
from seehear.screen.desktop import OutOfSightError, Screenshot, ShareRequest, Window

_PICKED_WINDOW = 1
_CHECK_SECONDS = 0.25
# GNOME ends the shares as it begins to lock, and reports the lock about a second later, after its animation.
_LOCKING_SECONDS = 4
_LOCKED = "The screen is locked. Unlock it."
_REVOKED = (
    "The share was ended from the desktop: the user stopped it, or its window or monitor is gone. "
    "The next call asks the user again."
)
_NOT_RENEWED = "The earlier share is no longer allowed, and the user declined to renew it. The next call asks again."
_NO_WINDOWS = "This Wayland desktop shares whole monitors only. Give full, monitor:N or x,y,w,h as the region."


@dataclass(frozen=True)
class MonitorGeometry:
    """Where the compositor puts a monitor, in its scaled units, and how many pixels the monitor's frames have."""

    logical: Rect
    pixels: tuple[int, int]

    @property
    def scale(self) -> float:
        return max(self.pixels) / max(self.logical.size)


def arrange_monitors(monitors: Sequence[MonitorGeometry]) -> list[Rect]:
    """Return each monitor's area in true pixels, with the first at the origin and none over another."""
    # Distances grow by the largest scale, so that the densest monitor keeps all its pixels.
    scale = max(monitor.scale for monitor in monitors)
    origin = monitors[0].logical
    areas = [
        Rect(round((each.logical.x - origin.x) * scale), round((each.logical.y - origin.y) * scale), *each.pixels)
        for each in monitors
    ]
    if not any(_is_stacked(one, other) for one, other in combinations(areas, 2)):
        return areas
    # wlroots puts every monitor at 0,0. They go side by side, in the order in which they were shared.
    return [Rect(sum(before.width for before in areas[:index]), 0, *area.size) for index, area in enumerate(areas)]


def _is_stacked(one: Rect, other: Rect) -> bool:
    """Tell a true overlap from the pixel or two that a fractional scale rounds to."""
    common = one.overlap(other)
    return common is not None and min(common.size) > 2


@dataclass
class _Feed:
    source: SharedSource
    stream: VideoStream
    pixels: tuple[int, int] = (1, 1)

    def measure(self) -> MonitorGeometry:
        with self.stream.latest_frame() as frame:
            if frame is not None:
                self.pixels = frame.shape[1], frame.shape[0]
        return MonitorGeometry(Rect(*self.source.position, *(self.source.size or self.pixels)), self.pixels)


class WaylandDesktop:
    """The shared monitors or, if the request names a window, the one that the user picks, alone on a monitor.

    Making one only checks for the portal. The user is asked when something is first wanted of the screen.
    """

    def __init__(self, request: ShareRequest) -> None:
        self._request = request
        self._source_type = WINDOW if request.window else MONITOR
        with closing(PortalSession()) as portal:
            if not portal.offers(self._source_type):
                raise SeehearError(ErrorCode.NO_WINDOW_SHARING, _NO_WINDOWS)
        load_libpipewire()
        self._cleanup = ExitStack()
        self._sessions: list[PortalSession] = []
        self._feeds: list[_Feed] = []
        self._last_grab: tuple[object, Screenshot] | None = None
        self._holds_change = False
        self._revocation: Future[bool] | None = None
        self._locked_until = 0.0

    def monitors(self) -> list[Rect]:
        return arrange_monitors([feed.measure() for feed in self._live_feeds()])

    def scale_of(self, monitor: Rect) -> float:
        scales = {area: feed.measure().scale for area, feed in zip(self.monitors(), self._feeds, strict=True)}
        return round(scales.get(monitor, 1.0), 2)

    def windows(self) -> list[Window]:
        if not (name := self._request.window):
            return []
        return [Window(_PICKED_WINDOW, name, "picked by the user", self.monitors()[0], minimised=False)]

    def window(self, window_id: int) -> Window | None:
        return next((window for window in self.windows() if window.id == window_id), None)

    def windows_above(self, window_id: int) -> list[Window]:
        """Return nothing: the compositor sends a window's own pixels, whatever covers it."""
        return []

    def pointer(self) -> tuple[int, int] | None:
        """Return None: the compositor draws the real pointer into the frames, if the request asks for it."""
        return None

    def grab(self, area: Rect, window: Window | None = None) -> Screenshot:
        feeds = self._live_feeds()
        state = (area, [feed.stream.frame_count for feed in feeds])
        if self._last_grab and self._last_grab[0] == state:
            self._pass_on_change()
            return self._last_grab[1]
        shot = Screenshot(area, area.size, bytearray(area.pixels * 4))
        for monitor, feed in zip(self.monitors(), feeds, strict=True):
            if part := area.overlap(monitor):
                with feed.stream.latest_frame() as frame:
                    if frame is None or frame.shape[:2] != (monitor.height, monitor.width):
                        raise OutOfSightError(
                            ErrorCode.OFF_SCREEN, "The shared picture is paused, or is changing its size."
                        )
                    shot.pixels[part.slices_in(area)] = frame[part.slices_in(monitor)]
        self._holds_change |= not (self._last_grab and shot.equals(self._last_grab[1]))
        self._last_grab = (state, shot)
        return shot

    def close(self) -> None:
        self._cleanup.close()
        self._feeds = []
        self._sessions = []
        self._revocation = self._last_grab = None
        self._pass_on_change()

    def _pass_on_change(self) -> None:
        """Repaint once after a change has settled, for any other share from which this one has taken it."""
        if self._holds_change:
            self._holds_change = False
            request_repaint()

    def _live_feeds(self) -> list[_Feed]:
        if self._revocation and (self._revocation.done() or any(feed.stream.has_ended for feed in self._feeds)):
            if self._revocation.result():
                raise SeehearError(ErrorCode.SHARE_REVOKED, _REVOKED)
            self.close()
        if not self._feeds:
            self._require_unlocked()
            try:
                self._start_sessions()
            except BaseException:
                self.close()
                raise
            closing_down = threading.Event()
            watcher = self._cleanup.enter_context(ThreadPoolExecutor(1))
            self._revocation = watcher.submit(self._await_revocation, closing_down)
            self._cleanup.callback(closing_down.set)
        return self._feeds

    def _require_unlocked(self) -> None:
        """Refuse to ask behind the lock screen, which would spend the token on a dialog that nobody sees."""
        if time.monotonic() >= self._locked_until:
            if not is_screen_locked():
                return
            self._locked_until = time.monotonic() + _CHECK_SECONDS
        raise OutOfSightError(ErrorCode.SCREEN_LOCKED, _LOCKED)

    def _await_revocation(self, closing_down: threading.Event) -> bool:
        """Wait for the share to end, and tell whether that is for good, and not only for a lock or by `close`.

        It has a thread of its own, since a lock can come and go between two looks of a slow watch.
        """
        while not (any(each.was_closed() for each in self._sessions) or any(f.stream.has_ended for f in self._feeds)):
            if closing_down.wait(_CHECK_SECONDS):
                return False
        if is_screen_locked(within=_LOCKING_SECONDS):
            return False
        # A token would still work, and let the next call undo what the user has just done.
        with self._request.restore_tokens() as tokens:
            tokens.clear()
        return True

    def _start_sessions(self) -> None:
        with self._request.restore_tokens() as tokens:
            if not tokens or self._request.ask_for_more:
                tokens.append("")
            for index, token in enumerate(tokens):
                # A token is spent by its use, whatever comes of it.
                tokens[index] = ""
                session = self._cleanup.enter_context(closing(PortalSession()))
                self._sessions.append(session)
                sources, tokens[index] = self._start(session, token)
                # The portal names no primary monitor. The one at the origin comes closest.
                for source in sorted(sources, key=lambda source: (source.position != (0, 0), source.position)):
                    stream = VideoStream(session.open_remote(), source.node, self._request.max_fps)
                    self._feeds.append(_Feed(source, self._cleanup.enter_context(closing(stream))))

    def _start(self, session: PortalSession, token: str) -> tuple[list[SharedSource], str]:
        try:
            return session.start(self._source_type, mouse=self._request.mouse, restore_token=token)
        except SeehearError as error:
            if token and error.code == ErrorCode.SHARE_REFUSED:
                raise SeehearError(ErrorCode.SHARE_REVOKED, _NOT_RENEWED) from error
            raise
