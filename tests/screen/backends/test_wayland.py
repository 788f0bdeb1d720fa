"""The screen tools on real sway, through its portal and PipeWire."""

import json

import av
import pytest
from PIL import Image

import seehear
from seehear import SeehearError
from seehear.geometry import Rect
from seehear.screen.backends.wayland.desktop import MonitorGeometry, arrange_monitors
from seehear.screen.display import describe_display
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

    def event_colours():
        return [colour_at(event["path"], 600, 400) for event in seehear.screen_watch("status", watch).data["events"]]

    display.terminal("Build", colour="00ff00")

    wait_for(lambda: last_colour() == GREEN and GREEN in event_colours())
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


def test_permission_that_the_user_took_back_is_told_as_such(display, home):
    capture()
    [token] = json.loads((home / "screen-shares.json").read_text())["monitors"]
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
