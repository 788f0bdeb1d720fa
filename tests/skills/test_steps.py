from pathlib import Path

from seehear.geometry import Rect
from seehear.skills.screens import Row, Screen
from seehear.skills.steps import find_steps


def test_seehears_own_notification_is_no_step():
    form = Row("Name", Rect(10, 300, 80, 20))
    notification = Row("seehear is recording", Rect(500, 10, 200, 20))
    saved = Row("Saved", Rect(10, 400, 80, 20))
    shown = [((form,), form), ((notification, form), notification), ((form,), notification), ((form, saved), saved)]
    screens = [Screen(time, time, changed.box, Path(), rows) for time, (rows, changed) in enumerate(shown)]

    assert [step.rows for step in find_steps(screens)] == [[saved]]
