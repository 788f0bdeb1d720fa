"""The screen tools on real sway, through its portal and PipeWire."""

import json
from itertools import chain, repeat

import av
import pytest
from PIL import Image

import seehear
from seehear import SeehearError
from seehear.geometry import Rect
from seehear.screen.backends.wayland.desktop import MonitorGeometry, arrange_monitors
from seehear.screen.display import describe_display, lend_restore_tokens, open_capturer
from tests.support.display import BLACK, BLUE, GREEN, RED, colour_at
from tests.support.interfaces import cli_json, wait_for
from tests.support.wayland import FIRST, SECOND, wayland_display


@pytest.fixture
def display():
    with wayland_display() as display:
        yield display


def capture(**arguments):
    """The size of a shot, and the colours at its top left and bottom right."""
    with Image.open(seehear.screen_capture(width=0, **arguments).data["frames"][0]["path"]) as image:
        return image.size, colour_at(image, 5, 5), colour_at(image, image.width - 5, image.height - 5)


def event_colours(watch):
    return [colour_at(event["path"], 600, 400) for event in seehear.screen_watch("status", watch).data["events"]]


def refusal(**arguments):
    with pytest.raises(SeehearError) as caught:
        seehear.screen_capture(**arguments)
    return caught.value


def test_user_is_asked_once_and_a_still_screen_is_captured_again(display):
    assert describe_display().ready
    assert display.questions == 0

    wait_for(lambda: capture() == ((1280, 800), RED, RED))
    display.answer("")

    assert cli_json("screen", "capture", "--region", "10,20,300,200")["area"] == [10, 20, 300, 200]
    assert display.questions == 1


def test_second_monitor_is_shared_beside_the_first_in_true_pixels_whatever_its_scale(display):
    assert "seehear screen share --add" in refusal(region="monitor:2").message
    display.answer(SECOND)

    cli_json("screen", "share", "--add")

    wait_for(lambda: capture() == ((2480, 800), RED, BLUE))
    assert capture(region="monitor:2") == ((1200, 800), BLUE, BLUE)
    assert capture(region="1200,0,200,100") == ((200, 100), RED, BLUE)
    display.swaymsg("output", SECOND, "scale", "1.5")
    wait_for(lambda: capture(region="monitor:2") == ((1200, 800), BLUE, BLUE))
    assert display.questions == 2
    assert [monitor["width"] for monitor in cli_json("screen", "share")["monitors"]] == [1200]


@pytest.mark.parametrize("transform", ["90", "flipped-270"])
def test_turned_monitor_is_upright(display, transform):
    display.swaymsg("output", FIRST, "transform", transform)
    display.terminal("Corner", "sh", "-c", r"printf '\033[48;2;0;255;0m    '; sleep 600")

    wait_for(lambda: capture() == ((800, 1280), GREEN, BLACK))


def test_watch_and_recording_at_once_both_see_a_single_change(display):
    watch = seehear.screen_watch("start", interval_ms=100).data["id"]
    recording = seehear.screen_record("start", fps=10, width=320).data

    def last_colour():
        with av.open(recording["path"]) as video:
            return colour_at(list(video.decode(video=0))[-1].to_image(), 200, 100)

    display.terminal("Build", colour="00ff00")

    wait_for(lambda: last_colour() == GREEN and GREEN in event_colours(watch))
    assert display.questions == 1


def test_refusal_is_told_and_the_next_call_asks_again(display):
    display.answer("")
    assert refusal().code == "share_refused"
    with pytest.raises(SeehearError, match="declined"):
        seehear.screen_record("start")

    display.answer(FIRST)

    assert (capture()[0], display.questions) == ((1280, 800), 3)


def test_share_that_the_desktop_ends_stops_a_recording_and_is_not_restored_unasked(display, home):
    recording = seehear.screen_record("start", fps=5).data["id"]

    display.back_end.terminate()

    ended = wait_for(lambda: (now := seehear.screen_record("status", recording).data)["state"] != "running" and now)
    assert (ended["reason_code"], ended["seconds"] > 0) == ("share_revoked", True)
    assert json.loads((home / "screen-shares.json").read_text()) == {}


class GnomeLock:
    """Stands in for GNOME's lock screen, which ends every share before it says that it is active."""

    def __init__(self, display):
        self.display = display
        self.answers = []
        self.coming = repeat(False)
        display.session.serve("org.gnome.ScreenSaver", self._answer)

    def lock(self):
        self.coming = chain([False], repeat(True))
        self.display.back_end.kill()
        self.display.back_end.wait()
        wait_for(lambda: True in self.answers)

    def unlock(self):
        self.display.start_back_end()
        wait_for(lambda: describe_display().ready)
        self.coming = repeat(False)

    def _answer(self, method, _):
        assert method == "GetActive"
        self.answers.append(next(self.coming))
        return "b", (self.answers[-1],)


def test_gnomes_lock_pauses_a_watch_and_a_recording_and_they_go_on_unasked(display):
    gnome = GnomeLock(display)
    watch = seehear.screen_watch("start", interval_ms=200).data["id"]
    recording = seehear.screen_record("start", fps=2, width=320).data["id"]

    def both_noted(words):
        jobs = [seehear.screen_watch("status", watch).data, seehear.screen_record("status", recording).data]
        assert [job["reason"] for job in jobs] == ["", ""]
        return all(words in "".join(job["notes"][-1:]) for job in jobs)

    gnome.lock()
    wait_for(lambda: both_noted("The screen is locked"))
    display.terminal("Build", colour="00ff00")
    gnome.unlock()

    wait_for(lambda: both_noted("In full view again"))
    wait_for(lambda: GREEN in event_colours(watch))
    assert display.questions == 1


def test_lock_between_two_looks_or_before_a_call_keeps_the_share(display):
    gnome = GnomeLock(display)
    with open_capturer("full") as view:
        gnome.lock()
        gnome.unlock()
        assert view.grab().size == (1280, 800)

    gnome.coming = repeat(True)
    assert refusal().code == "screen_locked"
    gnome.coming = repeat(False)

    assert (capture()[0], display.questions) == ((1280, 800), 1)


def test_each_application_keeps_a_token_of_its_own(monkeypatch, tmp_path):
    groups = tmp_path / "cgroup"
    monkeypatch.setattr("seehear.screen.display._CONTROL_GROUPS", groups)

    def swap_token(unit, new):
        groups.write_text(f"0::/user.slice/user-1000.slice/user@1000.service/app.slice/{unit}\n")
        with lend_restore_tokens() as tokens:
            old, tokens[:] = list(tokens), [new]
        return old

    assert swap_token("app-gnome-cursor-2437.scope", "cursor") == []
    assert swap_token("app-org.kde.konsole@5f2a.service", "konsole") == []
    assert swap_token("app-org.gnome.Terminal.slice/vte-spawn-1b.scope", "no application") == []
    assert swap_token("app-gnome-cursor-9001.scope", "") == ["cursor"]
    assert swap_token("app-org.kde.konsole@77c0.service/tab(12).scope", "") == ["konsole"]
    assert swap_token("tmux-spawn-3.scope", "") == ["no application"]


def test_permission_that_the_user_took_back_is_told_as_such(display, home):
    capture()
    [[token]] = json.loads((home / "screen-shares.json").read_text()).values()
    store = "org.freedesktop.impl.portal.PermissionStore"
    delete = (f"/{store.replace('.', '/')}", f"{store}.Delete", "string:screencast", f"string:{token}")
    display.session.run("dbus-send", "--print-reply", f"--dest={store}", *delete)
    display.answer("")

    assert refusal().code == "share_revoked"


def test_missing_portal_names_the_packages():
    with wayland_display(portal=False):
        assert (refusal().code, "xdg-desktop-portal" in describe_display().detail) == ("no_portal", True)


def test_window_is_refused_where_the_portal_shares_monitors_only(display):
    assert refusal(region="window:Build").code == "no_window_sharing"


def test_picked_window_is_remembered_by_its_name(display, monkeypatch):
    # No portal that runs without a GPU shares windows, so a monitor stands in for the one that the user picks.
    monkeypatch.setattr("seehear.screen.backends.wayland.desktop.WINDOW", 1)
    display.answer(SECOND)
    result = seehear.screen_capture(region="window:Build").data
    display.answer(FIRST)

    assert (result["subject"], result["area"]) == ('window "Build" (picked by the user)', [0, 0, 1200, 800])
    assert [capture(region=region)[0][0] for region in ("window:Build", "window:Mail")] == [1200, 1280]


def test_monitors_that_the_portal_places_keep_their_arrangement_and_all_their_pixels():
    laptop = MonitorGeometry(Rect(0, 0, 1440, 900), (2880, 1800))
    above = MonitorGeometry(Rect(-200, -1080, 1920, 1080), (1920, 1080))

    assert arrange_monitors([laptop, above]) == [Rect(0, 0, 2880, 1800), Rect(-400, -2160, 1920, 1080)]
    assert (laptop.scale, above.scale) == (2, 1)
