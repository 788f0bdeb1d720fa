from contextlib import closing

from seehear.screen.backends import open_desktop
from tests.support.display import virtual_display

TITLES = ["build — ~/café", "会议记录 會議", "Привет, Ελλάδα", "한국어 ｶﾅ かな", "Łódź € ✓"]


def test_xterms_titles_are_read_in_any_script():
    with virtual_display() as display, closing(open_desktop()) as desktop:
        for title in TITLES:
            display.xterm(title)

        assert sorted(window.title for window in desktop.windows()) == sorted(TITLES)
