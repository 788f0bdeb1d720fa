from types import SimpleNamespace

import pytest

from seehear import SeehearError
from seehear.geometry import Rect
from seehear.regions import MonitorNumber, WholeDesktop, WindowName, find_window, parse_region
from seehear.screen.desktop import Screenshot, Window
from seehear.screen.region_capturer import RegionCapturer

WINDOWS = [
    Window(number, title, process, Rect(0, 0, 100, 100), minimised)
    for number, (title, process, minimised) in enumerate(
        [
            ("seehear screen capture --region window:edge", "WindowsTerminal.exe", False),
            ("Notes about chrome", "kate", False),
            ("Notes", "notepad.exe", False),
            ("Inbox - Microsoft\u200b Edge", "msedge.exe", True),
            ("新闻 - Microsoft\u200b Edge", "msedge.exe", False),
            ("New tab", "chrome.exe", False),
        ]
    )
]


@pytest.mark.parametrize(
    ("text", "region"),
    [
        (" Full ", WholeDesktop()),
        ("Monitor: 2", MonitorNumber(2)),
        ("monitor：２", MonitorNumber(2)),
        ("-1920, -40, 800, 600", Rect(-1920, -40, 800, 600)),
        ("[10，20，30，40]", Rect(10, 20, 30, 40)),
        ("window:Build [id 41.7]", WindowName("Build", identity=(41, 7))),
        ("window：C:\\a, b", WindowName("C:\\a, b")),
    ],
)
def test_regions_are_understood_as_people_type_them(text, region):
    assert parse_region(text) == region


@pytest.mark.parametrize("text", ["Edge", "window:", "monitor:x", "1,2,3", "0,0,0,10", "0,0,10,-5", "9" * 5000])
def test_malformed_region_is_refused(text):
    with pytest.raises(SeehearError) as caught:
        parse_region(text)
    assert caught.value.code == "bad_region"


@pytest.mark.parametrize(
    ("name", "title"),
    [
        (WindowName("Notes"), "Notes"),
        (WindowName('"notes"'), "Notes"),
        (WindowName("chrome"), "Notes about chrome"),
        (WindowName("chrome.exe"), "New tab"),
        (WindowName("edge"), "新闻 - Microsoft\u200b Edge"),
        (WindowName("Microsoft Edge"), "新闻 - Microsoft\u200b Edge"),
        (WindowName("Notes", process="kate"), "Notes about chrome"),
        (WindowName("An old title", identity=(5, 0)), "New tab"),
    ],
)
def test_window_is_found_by_exact_title_then_part_then_process(name, title):
    assert find_window(name, WINDOWS).title == title


@pytest.mark.parametrize(
    "name", [WindowName("An old title", process="chrome"), WindowName("New tab", identity=(5, 99))]
)
def test_another_window_of_the_same_program_never_stands_in(name):
    with pytest.raises(SeehearError, match="No window matches"):
        find_window(name, WINDOWS)


@pytest.mark.parametrize(
    ("region", "area"),
    [
        ("full", (-1920, -200, 4480, 1800)),
        ("monitor:2", (-1920, -200, 1920, 1080)),
        ("-100,-50,300,200", (-100, -50, 300, 200)),
    ],
)
def test_monitor_left_of_the_primary_one_has_a_negative_origin(region, area):
    # X11 has no such layout, and Windows and macOS do.
    desktop = SimpleNamespace(
        monitors=lambda: [Rect(0, 0, 2560, 1600), Rect(-1920, -200, 1920, 1080)],
        grab=lambda area: Screenshot(area, area.size, bytearray()),
    )
    assert RegionCapturer(desktop, parse_region(region)).grab().area == area
