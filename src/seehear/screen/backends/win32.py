"""Windows 10 (1703) and later, through user32, dwmapi and shcore."""

import ctypes
import sys
from ctypes import POINTER, byref, sizeof
from ctypes.wintypes import BOOL, DWORD, HANDLE, HMONITOR, HWND, INT, LONG, LPARAM, LPVOID, LPWSTR, POINT, RECT, UINT
from itertools import takewhile
from typing import Any

import mss.windows.gdi

from seehear.errors import ErrorCode, SeehearError
from seehear.geometry import Rect
from seehear.screen.backends.grabber import Grabber
from seehear.screen.desktop import OutOfSightError, Screenshot, Window, process_name

assert sys.platform == "win32"

_DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2 = -4
_DWMWA_EXTENDED_FRAME_BOUNDS = 9
_DWMWA_CLOAKED = 14
_GA_ROOTOWNER = 3
_GWL_EXSTYLE = -20
_WS_EX_TRANSPARENT = 0x20
_WS_EX_TOOLWINDOW = 0x80
_MONITOR_DEFAULTTONEAREST = 2
_MDT_EFFECTIVE_DPI = 0
_DESKTOP_READOBJECTS = 1
_S_OK = 0

_LOCKED = (
    "The desktop cannot be seen: it is locked, shows an administrator prompt, or seehear runs outside it "
    "(as a service or over SSH). Unlock it, and run seehear as the signed-in user."
)


class _WindowPlacement(ctypes.Structure):
    _fields_ = (
        ("length", UINT),
        ("flags", UINT),
        ("showCmd", UINT),
        ("ptMinPosition", POINT),
        ("ptMaxPosition", POINT),
        ("rcNormalPosition", RECT),
    )


def _function(library: str, name: str, result: Any, *arguments: Any) -> Any:
    # A prototype of our own, since `ctypes.windll` shares its argument types with every other library.
    return ctypes.WINFUNCTYPE(result, *arguments)((name, ctypes.WinDLL(library)))


_EnumWindowsProc = ctypes.WINFUNCTYPE(BOOL, HWND, LPARAM)
_CloseDesktop = _function("user32", "CloseDesktop", BOOL, HANDLE)
_EnumWindows = _function("user32", "EnumWindows", BOOL, _EnumWindowsProc, LPARAM)
_GetAncestor = _function("user32", "GetAncestor", HWND, HWND, UINT)
_GetCursorPos = _function("user32", "GetCursorPos", BOOL, POINTER(POINT))
_GetWindowLong = _function("user32", "GetWindowLongW", LONG, HWND, INT)
_GetWindowPlacement = _function("user32", "GetWindowPlacement", BOOL, HWND, POINTER(_WindowPlacement))
_GetWindowRect = _function("user32", "GetWindowRect", BOOL, HWND, POINTER(RECT))
_GetWindowText = _function("user32", "GetWindowTextW", INT, HWND, LPWSTR, INT)
_GetWindowThreadProcessId = _function("user32", "GetWindowThreadProcessId", DWORD, HWND, POINTER(DWORD))
_IsIconic = _function("user32", "IsIconic", BOOL, HWND)
_IsWindowVisible = _function("user32", "IsWindowVisible", BOOL, HWND)
_MonitorFromRect = _function("user32", "MonitorFromRect", HMONITOR, POINTER(RECT), DWORD)
_OpenInputDesktop = _function("user32", "OpenInputDesktop", HANDLE, DWORD, BOOL, DWORD)
_SetThreadDpiAwarenessContext = _function("user32", "SetThreadDpiAwarenessContext", HANDLE, HANDLE)
_DwmGetWindowAttribute = _function("dwmapi", "DwmGetWindowAttribute", LONG, HWND, DWORD, LPVOID, DWORD)
_GetDpiForMonitor = _function("shcore", "GetDpiForMonitor", LONG, HMONITOR, INT, POINTER(UINT), POINTER(UINT))


class WindowsDesktop:
    def __init__(self) -> None:
        # A process declares its awareness only once, perhaps before seehear loads. A thread can always do so.
        self._former_awareness = _SetThreadDpiAwarenessContext(_DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2)
        # This flag makes the pointer flicker at every grab, and the composed desktop has layered windows without it.
        mss.windows.gdi.CAPTUREBLT = 0
        self._grabber = Grabber()

    def monitors(self) -> list[Rect]:
        return self._grabber.monitors()

    def scale_of(self, monitor: Rect) -> float:
        handle = _MonitorFromRect(RECT(monitor.x, monitor.y, monitor.right, monitor.bottom), _MONITOR_DEFAULTTONEAREST)
        across = UINT()
        down = UINT()
        return across.value / 96 if _GetDpiForMonitor(handle, _MDT_EFFECTIVE_DPI, across, down) == _S_OK else 1.0

    def windows(self) -> list[Window]:
        found = [self.window(handle) for handle in _list_handles() if _is_application_window(handle)]
        return [window for window in found if window and window.title and window.area.pixels]

    def windows_above(self, window_id: int) -> list[Window]:
        handles = takewhile(lambda handle: handle != window_id, _list_handles())
        found = [self.window(handle) for handle in handles if _may_cover(handle, window_id)]
        return [window for window in found if window and not window.minimised and window.area.pixels]

    def window(self, window_id: int) -> Window | None:
        pid = DWORD()
        if not _GetWindowThreadProcessId(window_id, pid):
            return None
        title = ctypes.create_unicode_buffer(1024)
        _GetWindowText(window_id, title, len(title))
        hidden = _IsIconic(window_id) or not _IsWindowVisible(window_id) or _is_cloaked(window_id)
        # A title cut inside a surrogate pair could not be printed or stored.
        whole_title = title.value.encode(errors="ignore").decode()
        return Window(window_id, whole_title, process_name(pid.value), _area(window_id), bool(hidden), pid.value)

    def pointer(self) -> tuple[int, int] | None:
        point = POINT()
        return (point.x, point.y) if _GetCursorPos(point) else None

    def grab(self, area: Rect, window: Window | None = None) -> Screenshot:
        # Behind the secure desktop, copying either fails or gives black.
        try:
            shot = self._grabber.grab(area)
        except SeehearError as error:
            raise OutOfSightError(ErrorCode.SCREEN_LOCKED, _LOCKED) from error
        if shot.is_black and not _has_input_desktop():
            raise OutOfSightError(ErrorCode.SCREEN_LOCKED, _LOCKED)
        return shot

    def close(self) -> None:
        self._grabber.close()
        if self._former_awareness:
            _SetThreadDpiAwarenessContext(self._former_awareness)


def _list_handles() -> list[int]:
    """List the top-level windows, front to back."""
    handles: list[int] = []

    def collect(handle: int, _: int) -> bool:
        handles.append(handle)
        return True

    _EnumWindows(_EnumWindowsProc(collect), 0)
    return handles


def _may_cover(handle: int, window_id: int) -> bool:
    """Tell whether a window could hide another. Its own menus and dialogs, and click-through overlays, do not."""
    if not _IsWindowVisible(handle) or _GetWindowLong(handle, _GWL_EXSTYLE) & _WS_EX_TRANSPARENT:
        return False
    return bool(_GetAncestor(handle, _GA_ROOTOWNER) != window_id)


def _is_application_window(handle: int) -> bool:
    """Tell an application's window from the wallpaper, overlays and suspended Store apps, which count as visible."""
    is_accessory = _GetWindowLong(handle, _GWL_EXSTYLE) & (_WS_EX_TOOLWINDOW | _WS_EX_TRANSPARENT)
    return bool(_IsWindowVisible(handle)) and not is_accessory and not _is_cloaked(handle)


def _is_cloaked(handle: int) -> bool:
    cloaked = DWORD()
    return _DwmGetWindowAttribute(handle, _DWMWA_CLOAKED, byref(cloaked), sizeof(cloaked)) == _S_OK and bool(cloaked)


def _area(handle: int) -> Rect:
    edges = RECT()
    if _IsIconic(handle):
        placement = _WindowPlacement(length=sizeof(_WindowPlacement))
        _GetWindowPlacement(handle, placement)
        edges = placement.rcNormalPosition
    # GetWindowRect includes the invisible resize border, so it comes second.
    elif _DwmGetWindowAttribute(handle, _DWMWA_EXTENDED_FRAME_BOUNDS, byref(edges), sizeof(edges)) != _S_OK:
        _GetWindowRect(handle, edges)
    return Rect.between(edges.left, edges.top, edges.right, edges.bottom)


def _has_input_desktop() -> bool:
    if desktop := _OpenInputDesktop(0, False, _DESKTOP_READOBJECTS):
        _CloseDesktop(desktop)
    return bool(desktop)
