import os
import re
import signal

import pytest

import seehear
from seehear import SeehearError
from seehear.geometry import Rect
from seehear.jobs.journal import Started
from seehear.notices import pending_notices
from seehear.screen.display import open_capturer
from seehear.screen.watch.tiles import Sample
from seehear.screen.watch.trigger import Trigger
from seehear.screen.watch.watches import get_watch
from seehear.settings import save_settings
from tests.support.display import GREEN, RED, colour_at, virtual_display
from tests.support.interfaces import cli_json, wait_for
from tests.support.wire import text_in, wire

BLINKING = ("-bc", "-bcn", 60, "-bcf", 60)


@pytest.fixture
def display():
    with virtual_display((1920, 1080)) as display:
        yield display


def start(**arguments):
    return seehear.screen_watch(action="start", interval_ms=50, **arguments).data["id"]


def act(action, watch, **arguments):
    return seehear.screen_watch(action=action, id=watch, **arguments).data


def ending(watch):
    wait_for(lambda: act("status", watch)["state"] != "running")
    return act("status", watch)


def open_blinking_terminal(display, view):
    """Return once it has blinked, and so is wholly drawn."""
    display.xterm("Prompt", *BLINKING, command=("cat",))
    blinks(view, 4)


def blinks(view, count):
    """Shots that each differ from the one before."""
    shots = [view.grab()]
    while len(shots) <= count:
        shots.append(wait_for(lambda: (shot := view.grab()) and not shot.equals(shots[-1]) and shot))
    return shots


def test_cursor_blinking_for_thirty_samples_is_no_event(display):
    with open_capturer("full") as view:
        open_blinking_terminal(display, view)
        first, *rest = map(Sample.of, blinks(view, 30))

    trigger = Trigger(first, threshold=0.02)
    assert [trigger.feed(2 * step, sample) for step, sample in enumerate(rest, 1)] == [None] * 30


def test_toast_beside_a_blinking_cursor_is_exactly_one_event(display, configure):
    with open_capturer("full") as view:
        open_blinking_terminal(display, view)
    watch = start()
    display.paint(1600, 980, 300, 80, RED)

    [event] = act("wait", watch)["events"]

    assert event["box"] == [1600, 976, 304, 88]
    assert colour_at(event["path"], 1700, 1000) == RED
    configure(call_budget_seconds=1)
    assert act("wait", watch)["events"] == []
    assert cli_json("screen", "watch", "stop")["events"] == [event]


def test_new_line_in_a_renamed_window_comes_with_its_text_and_closing_ends_the_watch(display):
    window = display.xterm("Build", *BLINKING, command=("sh", "-c", "read key; echo Build failed with errors; cat"))
    with open_capturer("full") as view:
        blinks(view, 4)
    watch = start(region="window:Build", ocr=True)
    display.xdotool("set_window", "--name", "Other", window, "key", "Return")

    [event] = wait_for(lambda: act("wait", watch)["events"])
    display.xdotool("windowkill", window)

    assert "Build failed with errors" in event["text"]
    assert Rect(0, 0, 400, 80).overlap(Rect(*event["box"])) == Rect(*event["box"])
    assert ending(watch)["reason"] == "its window was closed"
    assert "no longer watching" in pending_notices(watch)[-1].text


def test_awaited_words_give_one_notice_after_any_number_of_other_lines(display):
    script = "read key; for n in 1 2 3 4; do echo compiling part $n; sleep 0.3; done; echo 错误 Build FAILED; cat"
    display.xterm("Build", command=("sh", "-c", script), geometry="40x4+40+40")
    watch = start(region="window:Build", until_text="build failed")
    assert act("status", watch)["state"] == "running"

    display.xdotool("key", "Return")

    assert ending(watch)["reason"] == '"build failed" is on the screen'
    [notice] = pending_notices(watch)
    [event] = act("wait", watch)["events"]
    assert "Build FAILED" in event["text"]
    assert "Build FAILED" in notice.text
    assert event["box"][3] < 40


def test_watch_tells_when_chinese_words_go_and_says_so_of_words_that_were_there_already(display):
    script = "echo 正在编译项目; read key; clear; cat"
    display.xterm("Build", "-fd", "Noto Sans Mono CJK SC", command=("sh", "-c", script), geometry="30x3+40+40")
    wait_for(lambda: "编译" in seehear.screen_capture(region="window:Build", ocr=True).text)
    [there] = act("wait", start(region="window:Build", until_text="編譯"))["events"]
    watch = start(region="window:Build", until_gone="正在编译")
    assert act("status", watch)["state"] == "running"

    display.xdotool("key", "Return")

    assert "already" in there["note"]
    assert ending(watch)["reason"] == '"正在编译" is gone'


def test_event_that_cannot_be_queued_fails_the_watch(display, home):
    watch = start()
    (home / "notices").write_text("in the way")

    display.paint(100, 100, 300, 80)

    assert ending(watch)["state"] == "failed"


def test_killed_watch_is_interrupted_and_its_events_are_still_delivered_once(display):
    watch = start()
    for count, x in enumerate((100, 900), 1):
        display.paint(x, 100, 300, 80, GREEN)
        wait_for(lambda count=count: len(pending_notices(watch)) == count)

    os.kill(get_watch(watch).job.last(Started).pid, signal.SIGKILL)

    assert ending(watch)["state"] == "interrupted"
    assert [event["box"][0] for event in act("wait", watch)["events"]] == [96, 896]
    assert act("wait", watch)["events"] == []


def test_watch_tells_claude_code_and_outlives_its_server_with_the_event_still_queued(display, configure):
    configure(screen_enabled=True)
    with wire(client="claude-code") as server:
        started = server.call("screen_watch", action="start", interval_ms=50)
        display.paint(100, 100, 300, 80)
        assert "saw a change" in server.notification("notifications/claude/channel")["content"]
    watch = re.search(r"watch-[\w-]+", text_in(started))[0]

    display.paint(900, 100, 300, 80)

    wait_for(lambda: len(pending_notices(watch)) == 2)
    result = seehear.screen_watch(action="wait", id=watch)
    assert ([event["number"] for event in result.data["events"]], len(result.images)) == ([1, 2], 2)


def test_watch_ends_by_itself_at_its_limit_and_when_capture_is_turned_off(display):
    short, long = start(max_minutes=0.005), start()
    assert ending(short)["reason"] == "it reached its time limit"

    save_settings({"screen_enabled": False})

    assert ending(long)["reason"] == "screen capture was turned off"
    with pytest.raises(SeehearError, match="turned off"):
        start()


def test_watch_that_cannot_start_says_why_and_leaves_nothing(display, home):
    with pytest.raises(SeehearError, match='No window matches "Edge"'):
        start(region="window:Edge")
    assert list(home.glob("watches/*")) == []
    with pytest.raises(SeehearError, match="No watch has the id"):
        act("wait", "../recordings")
