import base64
import io
import json
import os
import re
import stat
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import seehear
from seehear import SeehearError
from seehear.context import Call, calling
from seehear.screen.capture.captures import take_capture
from seehear.screen.display import describe_display
from seehear.settings import save_settings
from tests.support.display import BLACK, BLUE, GREEN, RED, WHITE, colour_at, virtual_display
from tests.support.interfaces import cli, cli_json, mcp_client, text_of, wait_for

COUNTER = ("sh", "-c", "i=0; while sleep 0.02; do echo $((i += 1)); done")


@pytest.fixture
def display():
    with virtual_display() as display:
        yield display


def shot(**arguments):
    return seehear.screen_capture(**arguments).data["frames"][0]["path"]


def size_of(path):
    with Image.open(path) as image:
        return image.size


def refusal(**arguments):
    with pytest.raises(SeehearError) as caught:
        seehear.screen_capture(**arguments)
    return caught.value


def burst_with(interference, region, seconds=30):
    """A capture during which `interference` runs, once the first frame is taken."""
    begun = Event()

    def capture():
        with calling(Call(on_progress=lambda _: begun.set())):
            return take_capture(region, seconds=seconds, fps=5, width=0, mouse=False, keep_original=False)

    with ThreadPoolExecutor() as pool:
        running = pool.submit(capture)
        assert begun.wait(60)
        interference()
        return running.result()


def test_screen_monitors_and_rectangles_show_their_own_pixels(display):
    display.add_monitor(800, 0, 480, 800)
    display.add_monitor(0, 0, 800, 600, primary=True)
    display.paint(100, 200, 50, 50, RED)
    display.paint(800, 0, 50, 50, BLUE)

    full, first, second, part = (shot(region=name) for name in ("full", "monitor:1", "monitor:2", "90,190,70,70"))

    assert list(map(size_of, (full, first, second, part))) == [(1280, 800), (800, 600), (480, 800), (70, 70)]
    assert [colour_at(full, 820, 20), colour_at(first, 120, 220), colour_at(second, 20, 20)] == [BLUE, RED, BLUE]
    assert [colour_at(part, 5, 5), colour_at(part, 15, 15)] == [BLACK, RED]
    assert describe_display().detail == "800x600, 480x800"
    assert "Monitor 2 is 800,0,480,800" in refusal(region="monitor:3").message


def test_rectangle_is_cut_to_the_screen_or_refused(display):
    result = seehear.screen_capture(region="-50,-20,150,120")

    assert result.data["area"] == [0, 0, 100, 100]
    assert "off the screen" in result.text
    assert refusal(region="5000,0,10,10").code == "off_screen"


def test_window_is_cropped_and_what_hides_it_is_named(display):
    back = display.xterm("会议 notes", "-bg", "red", geometry="30x8+100+100")
    assert colour_at(shot(region="window:会议"), 200, 100) == RED
    assert colour_at(shot(region="window:xterm"), 200, 100) == RED

    display.xterm("Mail", "-bg", "blue", geometry="30x8+250+150")
    assert 'Partly covered by "Mail" (xterm)' in seehear.screen_capture(region="window:会议").text
    assert refusal(region="window:Edge").message == (
        'No window matches "Edge". Open windows: "Mail" (xterm), "会议 notes" (xterm).'
    )

    display.xdotool("windowminimize", "--sync", back)
    assert refusal(region="window:会议").code == "window_minimised"
    assert re.search(r'\d+x\d+ +xterm +"会议 notes" +\(minimised\)', cli("screen", "windows").stdout)


def test_whatever_covers_a_window_is_blanked_and_a_wholly_covered_one_is_refused(display):
    display.xterm("Build", "-bg", "red", geometry="40x12+100+100")
    display.xterm("Vault", "-bg", "blue", geometry="10x3+250+200")
    display.paint(120, 300, 60, 40, GREEN)

    with Image.open(shot(region="window:Build")) as image:
        places = [(x, y) for x in range(4, image.width - 40, 8) for y in range(44, image.height, 8)]
        # A frame's title bar is neither red nor black.
        assert {colour_at(image, x, y) for x, y in places} == {RED, BLACK}

    display.xterm("Safe", "-bg", "blue", geometry="70x20+20+20")
    assert refusal(region="window:Build").code == "window_covered"


def test_chosen_window_is_told_from_its_twin_and_never_replaced_by_it(display):
    chosen = display.xterm("Terminal", "-bg", "red", geometry="30x8+100+100")
    display.xterm("Terminal", "-bg", "blue", geometry="30x8+600+100")
    region = cli_json("screen", "windows")["windows"][1]["region"]
    assert colour_at(shot(region=region), 200, 100) == RED
    display.xdotool("set_window", "--name", "Renamed", chosen)
    assert colour_at(shot(region=region), 200, 100) == RED

    display.xdotool("windowkill", chosen)
    wait_for(lambda: len(cli_json("screen", "windows")["windows"]) == 1)

    assert refusal(region=region).code == "no_window"


def test_burst_follows_a_renamed_window_and_keeps_its_frames_when_it_closes(display):
    window = display.xterm("Before", "-bg", "green", geometry="30x8+100+100")

    def rename_move_and_close():
        display.xdotool("set_window", "--name", "After", window, "windowmove", "--sync", window, 600, 400)
        folder = next(Path(os.environ["SEEHEAR_HOME"]).glob("captures/*"))
        saved = len(list(folder.iterdir()))
        wait_for(lambda: len(list(folder.iterdir())) >= saved + 6)
        display.xdotool("windowkill", window)

    capture = burst_with(rename_move_and_close, "window:Before")

    moved = [frame for frame in capture.manifest.frames if frame.area[0] >= 600]
    assert GREEN in [colour_at(capture.path.with_name(frame.file), 200, 100) for frame in moved]
    assert "was closed" in capture.manifest.gap


def test_settings_give_the_defaults(display, configure):
    display.xterm("Title of today", "-bg", "red", geometry="30x8+100+100")
    configure(screen_region="window:today", screen_process="xterm", screen_width=100)

    path = shot()

    assert (size_of(path)[0], colour_at(path, 70, 30)) == (100, RED)
    assert refusal(region="window:Other").code == "no_window"


def test_pointer_is_drawn_only_when_asked(display):
    display.xdotool("mousemove", "--sync", 300, 300)
    assert [colour_at(shot(mouse=mouse), 303, 308) for mouse in (False, True)] == [BLACK, WHITE]


def test_turning_capture_off_ends_a_burst_and_refuses_the_next(display):
    capture = burst_with(lambda: save_settings({"screen_enabled": False}), "0,0,64,64")

    assert "turned off" in capture.manifest.gap
    assert refusal().code == "screen_disabled"


def test_too_many_frames_lower_the_rate(display, monkeypatch):
    monkeypatch.setattr("seehear.screen.capture.burst.MAX_FRAMES", 6)

    result = seehear.screen_capture(seconds=0.5, fps=30, sheet=True, frames=4)

    assert "Lowered from 30 to 12 fps" in result.text
    assert result.data["total_frames"] <= 6
    assert result.images[0].path == Path(result.data["sheet"])


@pytest.mark.anyio
async def test_paging_over_mcp_delivers_every_frame_once_and_within_the_limits(configure):
    configure(max_result_tokens=4000, screen_enabled=True)
    with virtual_display((2560, 1600)) as display:
        display.xterm("Counter", command=COUNTER)
        async with mcp_client() as client:
            replies = [await client.call_tool("screen_capture", {"seconds": 2, "fps": 4, "width": 0})]
            manifest = re.search("Manifest: (.*)", text_of(replies[0]))[1]
            while offset := re.search(r"Next: .*offset=(\d+)", text_of(replies[-1])):
                replies.append(
                    await client.call_tool("screen_frames_read", {"manifest": manifest, "offset": int(offset[1])})
                )

    times = [frame["time"] for frame in json.loads(Path(manifest).read_bytes())["frames"]]
    images = [base64.b64decode(block.data) for reply in replies for block in reply.content if block.type == "image"]
    named = [int(number) for reply in replies for number in re.findall(r"Frame (\d+) at", text_of(reply))]
    assert len(replies) > 1
    assert named == list(range(len(times))) == list(range(len(images)))
    assert times == sorted(set(times))
    assert all(max(size_of(io.BytesIO(image))) <= 1568 and len(image) <= 1_000_000 for image in images)


@pytest.fixture
def manifest(tmp_path):
    """Thirty frames that change at every tenth."""
    folder = tmp_path / "截图 100%"
    folder.mkdir()
    frames = []
    for index in range(30):
        Image.new("RGB", (32, 20), (index // 10 * 100, 0, 0)).save(folder / f"{index}.jpg")
        facts = {"time": index / 5, "file": f"{index}.jpg", "unchanged": index % 10 > 0}
        frames.append(facts | {"width": 32, "height": 20, "area": [0, 0, 32, 20]})
    record = {"version": 1, "created_at": "2026-01-01T00:00:00Z", "region": "full", "fps": 5, "frames": frames}
    (folder / "manifest.json").write_text(json.dumps(record))
    return folder / "manifest.json"


@settings(max_examples=12)
@given(count=st.integers(1, 40), changes_only=st.booleans())
def test_pages_of_any_size_cover_the_capture(manifest, count, changes_only):
    pages, offset = [], 0
    while not pages or pages[-1].data["remaining_frames"]:
        pages.append(seehear.screen_frames_read(manifest, offset=offset, count=count, changes_only=changes_only))
        offset = pages[-1].data["read_frames"]

    assert [frame["index"] for page in pages for frame in page.data["frames"]] == list(range(30))
    assert sum(len(page.images) for page in pages) == (3 if changes_only else 30)


def test_still_screen_is_named_and_not_attached(display):
    manifest = seehear.screen_capture(seconds=1, fps=10, region="0,0,64,64").data["manifest"]

    result = seehear.screen_frames_read(manifest, changes_only=True)

    assert len(result.images) == 1
    assert re.search(r"Frames? 1.*: unchanged", result.text)


def test_lost_frame_costs_that_frame_alone(manifest):
    manifest.with_name("1.jpg").write_bytes(b"")

    result = seehear.screen_frames_read(manifest, count=3)

    assert (result.status, len(result.images), result.data["missing"][0]["part"]) == ("partial", 2, "frame 1")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [('"version": 1', '"version": 2', "newer seehear"), ('"0.jpg"', '"../0.jpg"', "damaged"), ("}]}", "", "damaged")],
)
def test_bad_manifest_is_refused_with_its_cause(manifest, old, new, cause):
    manifest.write_text(manifest.read_text().replace(old, new))
    with pytest.raises(SeehearError, match=cause):
        seehear.screen_frames_read(manifest)


def test_small_print_is_read_at_true_size(display):
    display.xterm("Build", command=("sh", "-c", "echo Deployment finished; cat"), geometry="40x4+40+40", font_size=11)
    arguments = {"region": "window:Build", "width": 100}

    assert "screen_capture(" in seehear.screen_capture(**arguments).text
    wait_for(lambda: "Deployment finished" in seehear.screen_capture(**arguments, ocr=True).data["frames"][0]["text"])


def test_captures_are_private_and_old_ones_are_pruned(display, configure):
    configure(screen_keep=3)
    paths = [Path(shot(region="0,0,8,8")) for _ in range(4)]
    for path, hours in zip(paths, (3, 2, 1, 24 * 8), strict=True):
        os.utime(path.parent, (time.time() - hours * 3600,) * 2)

    newest = Path(shot(region="0,0,8,8")).parent

    assert [path.exists() for path in paths] == [False, True, True, False]
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (newest, *newest.iterdir())} == {0}
    with pytest.raises(SeehearError, match="pruned"):
        seehear.screen_frames_read(paths[0].with_name("manifest.json"))


@pytest.mark.parametrize(
    ("variable", "value", "advice"),
    [
        ("WAYLAND_DISPLAY", "/nonexistent", "DBUS_SESSION_BUS_ADDRESS"),
        ("DISPLAY", "", "pass DISPLAY"),
        ("DISPLAY", "none", "XAUTHORITY"),
    ],
)
def test_no_usable_display_says_what_to_do(display, monkeypatch, variable, value, advice):
    with monkeypatch.context() as patch:
        patch.setenv(variable, value)
        assert advice in refusal().message
        assert not describe_display().ready
