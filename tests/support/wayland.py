"""A real Wayland desktop: headless sway, its ScreenCast portal and PipeWire, in a private session."""

import json
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.display import stop_jobs
from tests.support.interfaces import wait_for
from tests.support.session import private_session
from tests.support.shared import need_programs

PORTAL_BACK_END = Path("/usr/local/libexec/seehear-tests/xdg-desktop-portal-wlr")
FIRST, SECOND = "HEADLESS-1", "HEADLESS-2"

_SWAY_CONFIG = """
xwayland disable
default_border none
output HEADLESS-1 resolution {width}x{height} position 0 0 bg #ff0000 solid_color
output HEADLESS-2 resolution 1200x800 position {width} 0 scale 2 bg #0000ff solid_color
"""
# The dialog is a script that notes each question, and answers with the output that a file names.
_PORTAL_CONFIG = """[screencast]
chooser_type=simple
chooser_cmd=echo asked >> questions; cat answer
"""
# Debian's package would install this, and tell the front end what the back end offers.
_PORTAL_DESCRIPTION = """[portal]
DBusName=org.freedesktop.impl.portal.desktop.wlr
Interfaces=org.freedesktop.impl.portal.ScreenCast;
UseIn=sway;
"""


class WaylandDisplay:
    """Two monitors: a red one, and to its right a blue one of 1200x800 pixels at 200%."""

    def __init__(self, session):
        self.session = session
        self.back_end = None

    def answer(self, output):
        """Set what the user picks when the desktop asks. An empty name declines."""
        self.session.write("answer", output and f"{output}\n")

    @property
    def questions(self):
        """How often the user has been asked."""
        log = self.session.folder / "questions"
        return len(log.read_text().split()) if log.exists() else 0

    def swaymsg(self, *words):
        return json.loads(self.session.run("swaymsg", "--raw", *words) or "null")

    def terminal(self, title, *command, colour="000000"):
        """Open a terminal that fills the first monitor."""
        self.swaymsg("focus", "output", FIRST)
        options = ("-f", "DejaVu Sans Mono:size=14", "-o", f"colors.background={colour}")
        process = self.session.spawn("foot", "-T", title, *options, *(command or ("sleep", "600")))
        wait_for(lambda: title in json.dumps(self.swaymsg("-t", "get_tree"), ensure_ascii=False))
        return process

    def start_back_end(self):
        config = self.session.write("portal.ini", _PORTAL_CONFIG)
        self.back_end = self.session.spawn(PORTAL_BACK_END, "-c", config, XDPW_PERSIST_MODE="permanent")
        self.session.await_name("org.freedesktop.impl.portal.desktop.wlr")

    def start_portal(self):
        session = self.session
        self.answer(FIRST)
        session.start_pipewire()
        session.spawn("/usr/libexec/xdg-permission-store")
        self.start_back_end()
        session.await_name("org.freedesktop.impl.portal.PermissionStore")
        portals = session.write("portals/wlr.portal", _PORTAL_DESCRIPTION).parent
        # The front end serves only callers whose /proc entry it can read, which makes it the tests' own user.
        session.spawn("/usr/libexec/xdg-desktop-portal", as_caller=True, XDG_DESKTOP_PORTAL_DIR=str(portals))
        session.await_name("org.freedesktop.portal.Desktop")


@contextmanager
def wayland_display(size=(1280, 800), portal=True):
    """Run the desktop, with the environment set as in a Wayland login for the length of the block."""
    need_programs("sway", "swaybg", "foot")
    if not PORTAL_BACK_END.exists() or not shutil.which("/usr/libexec/xdg-desktop-portal"):
        pytest.skip("the ScreenCast portal is absent: install xdg-desktop-portal and run .ci/build-portal")
    with private_session() as session, pytest.MonkeyPatch.context() as patch:
        config = session.write("sway.conf", _SWAY_CONFIG.format(width=size[0], height=size[1]))
        headless = {"WLR_BACKENDS": "headless", "WLR_HEADLESS_OUTPUTS": "2", "WLR_RENDERER": "pixman"}
        session.spawn("sway", "-c", config, **headless)
        control = wait_for(lambda: next(session.folder.glob("sway-ipc.*"), None))
        session.environment |= {"SWAYSOCK": str(control), "WAYLAND_DISPLAY": "wayland-1", "XDG_CURRENT_DESKTOP": "sway"}
        display = WaylandDisplay(session)
        wait_for(lambda: len(display.swaymsg("-t", "get_outputs") or []) == 2)
        if portal:
            display.start_portal()
        patch.setenv("WAYLAND_DISPLAY", str(session.folder / "wayland-1"))
        patch.delenv("DISPLAY", raising=False)
        try:
            yield display
        finally:
            stop_jobs()
