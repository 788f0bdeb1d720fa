from pathlib import Path

import pytest

from seehear.geometry import Rect
from seehear.skills.screens import Row, Screen
from seehear.skills.steps import find_steps

DESKTOP = Rect(0, 0, 1280, 800)
TERMINAL = Rect(400, 200, 600, 400)
PAGE = ["Recordings·seehear", "127.0.0.1:8765/#/recordings", "Record a task once"]


def rows_in(window, lines):
    return tuple(
        Row(line, Rect(window.x + 4, window.y + 20 * number, 8 * len(line), 16), window)
        for number, line in enumerate(lines)
    )


def steps_of(*shown):
    """Each screen is the lines of a terminal, or the rows of any windows. They are a second and a half apart."""
    screens = [rows_in(TERMINAL, each) if isinstance(each, list) else each for each in shown]
    return find_steps([Screen(1.5 * at, 1.5 * at, DESKTOP, Path(), rows) for at, rows in enumerate(screens)])


def test_seehears_own_notification_is_no_step():
    form = Row("Name", Rect(10, 300, 80, 20))
    notification = Row("seehear is recording", Rect(500, 10, 200, 20))
    saved = Row("Saved", Rect(10, 400, 80, 20))
    shown = [((form,), form), ((notification, form), notification), ((form,), notification), ((form, saved), saved)]
    screens = [Screen(time, time, changed.box, Path(), rows) for time, (rows, changed) in enumerate(shown)]

    assert [step.rows for step in find_steps(screens)] == [[saved]]


def test_seehears_own_page_is_no_step_but_a_window_over_it_is():
    def page(clock):
        return rows_in(DESKTOP, [*PAGE, "Running now", f"Recording·0:0{clock}", "is sharing your screen. Stop sharing"])

    dialog = rows_in(TERMINAL, ["Invoice was exported"])
    steps = steps_of(rows_in(DESKTOP, PAGE), page(1), page(3), page(4) + dialog, page(6) + dialog, page(7))

    assert [step.rows for step in steps] == [list(dialog)]


@pytest.mark.parametrize(
    ("text", "changed", "count"),
    [
        ("Librar y", TERMINAL, 0),
        ("Librar y", Rect(66, 200, 300, 100), 0),
        ("Librar y", Rect(0, 214, 300, 100), 0),
        ("Lib", Rect(30, 200, 30, 16), 1),
        ("Librar.", Rect(54, 212, 3, 3), 1),
    ],
)
def test_a_row_beside_a_change_is_new_only_if_the_change_cut_it_short(text, changed, count):
    behind = Rect(0, 200, 1280, 600)
    before, after = rows_in(behind, ["Librar"]), rows_in(behind, [text])

    steps = find_steps([Screen(0, 0, DESKTOP, Path(), before), Screen(2, 2, changed, Path(), after)])

    assert [row for step in steps for row in step.rows] == [*after] * count


def test_a_change_in_another_window_is_not_output_and_does_not_end_the_command():
    typed, done = rows_in(TERMINAL, ["$ make"]), rows_in(TERMINAL, ["$ make", "Built", "$"])
    mail = rows_in(DESKTOP, ["New mail"])

    command, other = steps_of(["$"], typed, mail + typed, mail + done)

    assert (command.command, [row.text for row in command.rows], other.rows) == ("make", ["Built"], list(mail))


@pytest.mark.parametrize(
    ("shown", "command"),
    [
        (["$ tar -czf a.tgz \\", "> --exclude=.git ."], "tar -czf a.tgz \\\n--exclude=.git ."),
        (["$ cat > a <<'END'", "> if x:", ">     it's", "> END"], "cat > a <<'END'\nif x:\n    it's\nEND"),
        (["$ cat > a <<EOF", "heredoc> one", "heredoc> EOF"], "cat > a <<EOF\none\nEOF"),
        (['$ git commit -m "One', '> two"'], 'git commit -m "One\ntwo"'),
        (["$ for f in *; do", "> wc $f", "> done"], "for f in *; do\nwc $f\ndone"),
        (["$ docker run \\", "  --rm \\", "  redis"], "docker run \\\n  --rm \\\n  redis"),
        ([">>> for n in range(3):", "...     print(n)"], "for n in range(3):\n    print(n)"),
        (["PS C:\\> dir |", ">> sort"], "dir |\nsort"),
    ],
)
@pytest.mark.parametrize("at_once", [True, False], ids=["pasted", "typed"])
def test_a_command_of_several_lines_is_one_step(shown, command, at_once):
    typing = [] if at_once else [[*shown[:count], ">"] for count in range(1, len(shown)) if shown[count][:2] == "> "]

    [step] = steps_of(["$"], *typing, [*shown, "ok", "$"])

    assert (step.command, [row.text for row in step.rows], step.gap) == (command, ["ok"], "")


@pytest.mark.parametrize(
    "lines", [["$ npm test", "> app@1.0 test"], ["$ dir C:\\", "Users"], ["$ echo $((1<<2))", "4"]]
)
def test_output_that_looks_like_more_of_the_command_is_output(lines):
    [step] = steps_of(["$"], [*lines, "$"])
    assert (step.command, [row.text for row in step.rows]) == (lines[0][2:], lines[1:])


@pytest.mark.parametrize(
    ("lines", "gap"),
    [
        (["$ cat > a <<EOF"], "its end was not seen"),
        (["$ echo [unread]", "$"], "could not be read"),
        (["$ ls", "Library ann@laptop:~$ git commit", "$"], "may be hidden"),
        (["removed 3 files", "$"], "command that caused it was not seen"),
    ],
)
def test_a_step_says_what_it_may_lack(lines, gap):
    [step] = steps_of(["$"], lines)
    assert gap in step.gap


def test_a_command_that_was_typed_and_erased_is_no_step():
    steps = steps_of(["$"], ["$ rm -r build"], ["$"], ["$ make", "$"])
    assert [step.command for step in steps] == ["make"]
