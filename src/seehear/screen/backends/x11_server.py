"""Questions to the X server about windows, following the ICCCM and EWMH conventions."""

import re
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import xcffib
from xcffib import res, xproto

from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError
from seehear.geometry import Rect
from seehear.screen.desktop import Window, process_name

_MAX_PROPERTY_WORDS = 16384

# In compound text, an escape sequence sets what the bytes below 128 or those above stand for.
# Python's ISO 2022 codecs lack the latter.
_TOKEN = re.compile(
    rb"\x1b%G(?P<utf8>.*?)(?:\x1b%@|\Z)|\x1b(?P<escape>[ -/]*[0-~]?)|(?P<low>[^\x1b\x80-\xff]+)|(?P<high>[\x80-\xff]+)",
    re.DOTALL,
)
_DOUBLE_BYTE_SETS = {"A": "gb2312", "B": "euc_jp", "C": "euc_kr"}
_ISO_8859_PARTS = dict(zip("ABCDLGFHMVTY_bf", (*range(1, 12), *range(13, 17)), strict=True))
_LOW_SETS = {"(B": "ascii", "(J": "ascii"} | {f"$({name}": codec for name, codec in _DOUBLE_BYTE_SETS.items()}
_HIGH_SETS = (
    {")I": "shift_jis"}
    | {f"-{name}": f"iso8859_{part}" for name, part in _ISO_8859_PARTS.items()}
    | {f"$){name}": codec for name, codec in _DOUBLE_BYTE_SETS.items()}
)
# The double-byte codecs expect the high bit.
_RAISED = bytes(byte | 0x80 if byte > 0x20 else byte for byte in range(256))


class XServer:
    def __init__(self) -> None:
        with _translate_errors():
            self._connection = xcffib.connect()
            self._core = self._connection.core
            self._root = self._connection.setup.roots[self._connection.pref_screen].root
            self.is_xwayland = self._has_extension("XWAYLAND")
            self._knows_clients = self._has_extension("X-Resource")
        self._atoms: dict[str, int] = {}

    def close(self) -> None:
        self._connection.disconnect()

    def pointer(self) -> tuple[int, int] | None:
        with _translate_errors():
            reply = self._core.QueryPointer(self._root).reply()
        return (reply.root_x, reply.root_y) if reply.same_screen else None

    def font_dpi(self) -> float:
        with _translate_errors():
            found = re.search(rb"^Xft\.dpi:\s*(\d+)", self._property(self._root, "RESOURCE_MANAGER"), re.MULTILINE)
        return int(found[1]) if found else 96

    def windows(self) -> list[Window]:
        with _translate_errors():
            managed = self._numbers(self._root, "_NET_CLIENT_LIST_STACKING")
            # With no window manager, the root's children are the applications' own windows.
            back_to_front = managed or list(self._core.QueryTree(self._root).reply().children)
            found = [self.window(window_id) for window_id in reversed(back_to_front) if not self._is_shell(window_id)]
        # A window manager that has no windows to manage still has its own, of one pixel.
        sized = [window for window in found if window and min(window.area.size) > 1]
        return [window for window in sized if managed or (window.title and not window.minimised)]

    def window(self, window_id: int) -> Window | None:
        # Any request fails once the window is gone.
        with _translate_errors(), tolerate(xcffib.Error):
            shown = self._core.GetWindowAttributes(window_id).reply().map_state == xproto.MapState.Viewable
            hidden = self._atom("_NET_WM_STATE_HIDDEN") in self._numbers(window_id, "_NET_WM_STATE")
            title = self._text(window_id, "_NET_WM_NAME") or self._text(window_id, "WM_NAME")
            pid = self._pid(window_id)
            process = (process_name(pid) if pid else "") or self._text(window_id, "WM_CLASS").partition("\0")[0]
            return Window(window_id, title, process, self._area(window_id), hidden or not shown, pid)
        return None

    def windows_above(self, window_id: int) -> list[Window]:
        # The root's children are the window manager's frames, and the toasts and menus that it does not manage.
        with _translate_errors():
            stack = list(self._core.QueryTree(self._root).reply().children)
            if (own_frame := self._top_level(window_id)) not in stack:
                return []
            asked = [(top, self._core.GetWindowAttributes(top)) for top in stack[stack.index(own_frame) + 1 :]]
            shown = []
            for top, answer in asked:
                with tolerate(xcffib.Error):
                    facts = answer.reply()
                    if facts.map_state == xproto.MapState.Viewable and facts._class != xproto.WindowClass.InputOnly:
                        shown.append(top)
            managed = self._numbers(self._root, "_NET_CLIENT_LIST") if shown else []
            clients = {self._top_level(client): client for client in managed}
            found = [self._describe_cover(top, clients.get(top, top), window_id) for top in reversed(shown)]
        return [window for window in found if window]

    def _describe_cover(self, frame: int, client: int, beneath: int) -> Window | None:
        """Return the window `client` with the area of its frame, unless it is a menu or dialog of `beneath`."""
        with tolerate(xcffib.Error):
            if beneath not in self._numbers(client, "WM_TRANSIENT_FOR") and (window := self.window(client)):
                # Some window managers give a window that draws its own shadow a frame of that same size.
                has_shadow = bool(self._numbers(client, "_GTK_FRAME_EXTENTS"))
                return window if has_shadow else replace(window, area=self._area(frame))
        return None

    def _top_level(self, window_id: int) -> int | None:
        """Return the child of the root that holds a window, or None if the window is gone."""
        with tolerate(xcffib.Error):
            while (parent := self._core.QueryTree(window_id).reply().parent) != self._root:
                window_id = parent
            return window_id
        return None

    def _is_shell(self, window_id: int) -> bool:
        with tolerate(xcffib.Error):
            kinds = self._numbers(window_id, "_NET_WM_WINDOW_TYPE")
            return any(self._atom(f"_NET_WM_WINDOW_TYPE_{name}") in kinds for name in ("DESKTOP", "DOCK"))
        return False

    def _area(self, window_id: int) -> Rect:
        size = self._core.GetGeometry(window_id).reply()
        corner = self._core.TranslateCoordinates(window_id, self._root, 0, 0).reply()
        # GTK draws its shadow inside the window.
        left, right, top, bottom = [*self._numbers(window_id, "_GTK_FRAME_EXTENTS"), 0, 0, 0, 0][:4]
        return Rect(corner.dst_x + left, corner.dst_y + top, size.width - left - right, size.height - top - bottom)

    def _pid(self, window_id: int) -> int:
        # The server knows the true process, whereas a sandboxed program declares a number from its own namespace.
        pids = []
        if self._knows_clients:
            question = res.ClientIdSpec.synthetic(window_id, res.ClientIdMask.LocalClientPID)
            answers = self._connection(res.key).QueryClientIds(1, [question]).reply().ids
            pids = [pid for answer in answers for pid in answer.value if pid]
        return pids[0] if pids else 0

    def _has_extension(self, name: str) -> bool:
        return bool(self._core.QueryExtension(len(name), name).reply().present)

    def _atom(self, name: str) -> int:
        if name not in self._atoms:
            self._atoms[name] = self._core.InternAtom(False, len(name), name).reply().atom
        return self._atoms[name]

    def _typed_property(self, window_id: int, name: str) -> tuple[int, bytes]:
        any_type = xproto.GetPropertyType.Any
        reply = self._core.GetProperty(False, window_id, self._atom(name), any_type, 0, _MAX_PROPERTY_WORDS).reply()
        return reply.type, reply.value.buf()

    def _property(self, window_id: int, name: str) -> bytes:
        return self._typed_property(window_id, name)[1]

    def _numbers(self, window_id: int, name: str) -> list[int]:
        value = self._property(window_id, name)
        return list(array("I", value[: len(value) // 4 * 4]))

    def _text(self, window_id: int, name: str) -> str:
        kind, value = self._typed_property(window_id, name)
        if kind == self._atom("COMPOUND_TEXT"):
            return decode_compound_text(value)
        return value.decode("latin-1" if kind == xproto.Atom.STRING else "utf-8", "replace")


@contextmanager
def _translate_errors() -> Iterator[None]:
    try:
        yield
    except xcffib.ConnectionException as error:
        raise SeehearError(ErrorCode.NO_DISPLAY, "The X display is gone, or refuses this program.") from error


def decode_compound_text(value: bytes) -> str:
    """Decode compound text, in which Xlib programs such as xterm give a title that is not Latin-1."""
    low = "ascii"
    high = "latin_1"
    text = ""
    for token in _TOKEN.finditer(value):
        if escape := token["escape"]:
            low = _LOW_SETS.get(escape.decode(), low)
            high = _HIGH_SETS.get(escape.decode(), high)
        elif token["low"]:
            text += (token["low"] if low == "ascii" else token["low"].translate(_RAISED)).decode(low, "replace")
        elif token["high"]:
            text += token["high"].decode(high, "replace")
        elif token["utf8"]:
            text += token["utf8"].decode(errors="replace")
    return text
