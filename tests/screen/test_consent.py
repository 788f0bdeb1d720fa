"""What an agent may see, and what the person at the machine is told."""

from contextlib import contextmanager

import pytest

import seehear
from seehear import SeehearError
from seehear.context import Call, Caller, calling
from seehear.jobs import notification
from seehear.settings import save_settings
from tests.support.display import BLACK, BLUE, RED, colour_at, virtual_display
from tests.support.interfaces import wait_for
from tests.support.session import private_session


@pytest.fixture
def display():
    with virtual_display() as display:
        yield display


def as_agent(tool, *action, **arguments):
    with calling(Call(Caller("mcp"))):
        return tool(*action, **arguments)


def refusal(tool, *action, **arguments):
    with pytest.raises(SeehearError) as caught:
        as_agent(tool, *action, **arguments)
    return caught.value


def test_agent_is_refused_until_the_user_allows_it_and_the_user_needs_no_consent(display, home):
    calls = [(seehear.screen_capture,), (seehear.screen_record, "start"), (seehear.screen_watch, "start")]
    for call in calls:
        assert "`seehear config set screen_enabled true`" in refusal(*call).message
    assert list(home.glob("*/*-*/")) == []
    assert seehear.screen_capture().data["total_frames"] == 1

    save_settings({"screen_enabled": True})

    assert as_agent(seehear.screen_capture).data["total_frames"] == 1


def test_users_window_is_all_that_an_agent_sees_or_hears_of(display):
    display.xterm("Build", "-bg", "red", geometry="30x8+100+100")
    display.xterm("Vault", "-bg", "blue", geometry="30x8+250+150")
    save_settings({"screen_enabled": True, "screen_region": "window:Build"})
    window = seehear.screen_capture().data["area"]

    for region in ("full", "monitor:1", "0,0,1280,800", "window:xterm"):
        result = as_agent(seehear.screen_capture, region=region)
        path = result.data["frames"][0]["path"]
        assert (result.data["area"], colour_at(path, 50, 100), colour_at(path, 250, 120)) == (window, RED, BLACK)
        assert "Vault" not in result.text
    for region in ("window:Vault", "900,600,50,50"):
        assert refusal(seehear.screen_capture, region=region).code == "outside_region"
    assert refusal(seehear.screen_record, "start", region="window:Vault").code == "outside_region"
    assert colour_at(seehear.screen_capture(region="window:Vault").data["frames"][0]["path"], 200, 100) == BLUE


def test_users_rectangle_bounds_an_agents_recording_and_changing_it_ends_that(display):
    save_settings({"screen_enabled": True, "screen_region": "100,100,200,120"})
    recording = as_agent(seehear.screen_record, "start", region="full", fps=2).data
    assert seehear.video_read(recording["path"], frames=1).data["source"]["width"] == 200

    save_settings({"screen_region": "0,0,50,50"})

    wait_for(lambda: "changed the region" in seehear.screen_record("status", recording["id"]).data["reason"])


@contextmanager
def notification_server(on_notify):
    """Stand in for the desktop's notification daemon, on a private bus."""

    def answer(_, body):
        on_notify(*body[3:5])
        return "u", (1,)

    with private_session() as session:
        session.serve("org.freedesktop.Notifications", answer)
        yield


def test_on_plasma_the_notification_passes_do_not_disturb_and_is_closed_again(monkeypatch):
    monkeypatch.setattr(notification, "_SHOWN_MILLISECONDS", 1)
    calls = []
    with private_session() as session:
        session.serve("org.freedesktop.Notifications", lambda *call: calls.append(call) or ("u", (7,)))
        assert notification.show_notification("Elsewhere", "")
        session.serve("org.kde.plasmashell", None)
        assert notification.show_notification("On Plasma", "")
        wait_for(lambda: len(calls) == 3)

    assert [body[6] for _, body in calls[:2]] == [{}, {"urgency": ("y", 2)}]
    assert calls[2] == ("CloseNotification", (7,))


def test_recording_is_announced_with_its_windows_title_as_text(display):
    display.xterm("<b>Build</b>")
    shown = []

    with notification_server(lambda *words: shown.extend(words)):
        seehear.screen_record("start", region="window:Build", seconds=1)

    assert shown[0] == "seehear is recording"
    assert "&lt;b&gt;Build&lt;/b&gt;" in shown[1]


def test_watch_is_announced_and_does_not_report_its_own_notification(display):
    toasts = []
    with notification_server(lambda *_: toasts.append(display.paint(900, 20, 300, 80))):
        watch = seehear.screen_watch("start", interval_ms=50).data["id"]

    display.paint(100, 400, 200, 80, RED)
    display.xdotool("windowunmap", "--sync", *toasts)

    events = wait_for(lambda: seehear.screen_watch("wait", watch).data["events"])
    assert [event["box"] for event in events] == [[96, 400, 208, 80]]
