"""From the changes of a screen to what a person did.

They are not the same: a command that is typed with pauses and prints for a while is many changes and one step, and
three commands typed without a pause are one change.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from seehear.geometry import Rect
from seehear.jobs.notification import RECORDING_TITLE
from seehear.ocr.doubts import UNREAD
from seehear.skills.commands import is_open, is_unfinished, read_continuation
from seehear.skills.own_page import hide_own_page
from seehear.skills.prompts import Prompts, holds_command
from seehear.skills.screens import Row, Screen, diff_rows

_OWN_COMMAND = re.compile(r"seehear screen record (?:start|stop)\b")
_LEAD_IN_SECONDS = 3


@dataclass
class Step:
    """One thing that a person did, up to `screen`. `command` was typed at a prompt, and `typed` anywhere else."""

    began: float
    box: Rect
    screen: Screen
    command: str = ""
    typed: str = ""
    rows: list[Row] = field(default_factory=list)
    """What appeared, the command aside."""
    narration: list[str] = field(default_factory=list)
    command_rows: list[Row] = field(default_factory=list)
    """The command as it stood on the screen, with its prompts."""
    is_stray_output: bool = False
    """Whether the rows appeared at a waiting prompt, with no command seen."""

    @property
    def gap(self) -> str:
        """What the step may lack, if anything."""
        if UNREAD in self.command:
            return "A part of the command could not be read."
        if is_unfinished(self.command) or is_open(self.command):
            return "The command goes on, and its end was not seen."
        if self.is_stray_output:
            return "This appeared in a terminal, and the command that caused it was not seen."
        if any(holds_command(row.text) for row in self.rows):
            return "This text holds a prompt, so a command may be hidden in it."
        return ""

    def extend(self, screen: Screen, went: Sequence[Row], came: Sequence[Row]) -> None:
        """Let a later change be part of this step. A row that is rewritten, as a progress bar is, counts once."""
        rewritten = {old.key for old in went if any(new.is_level_with(old.box) and new.continues(old) for new in came)}
        self.rows = [row for row in self.rows if row.key not in rewritten] + list(came)
        self.screen = screen
        self.box = Rect.around([self.box, screen.box])


@dataclass(frozen=True)
class Remark:
    """A line of the narration."""

    start: float
    end: float
    text: str


def find_prompts(screens: Sequence[Screen]) -> Prompts:
    return Prompts(row.text for screen in screens for row in screen.rows)


def find_steps(screens: Sequence[Screen]) -> list[Step]:
    """Return the steps between the screens, of which the first is how things stood at the start."""
    prompts = find_prompts(screens)
    tracker = _StepTracker(prompts)
    for before, after in pairwise(hide_own_page(screens, prompts)):
        tracker.follow(before, after)
    return [step for step in _join_continued(tracker.steps) if not _OWN_COMMAND.match(step.command)]


def may_hide_a_command(before: Screen, after: Screen, prompts: Prompts) -> bool:
    """Tell whether the line that was being typed has left the screen, cleared or pushed out by its own output."""
    last = _find_last_prompt(before, prompts)
    if last is None:
        return False
    went, came = diff_rows(before.rows, after.rows)
    if prompts.strip_prompt(last.text):
        return last in went and not any(row.continues(last) for row in came)
    went = [row for row in went if last.shares_window_with(row)]
    return any(row != last for row in went) and not any(prompts.strip_prompt(row.text) for row in came)


def narrate(steps: Sequence[Step], remarks: Sequence[Remark]) -> list[str]:
    """Give each remark to its step, and return those that come before any.

    People announce what they are about to type, and describe what has just appeared.
    """
    opening: list[str] = []
    for remark in remarks:
        middle = (remark.start + remark.end) / 2
        begun = [step for step in steps if step.began <= middle]
        coming = steps[len(begun)] if len(begun) < len(steps) else None
        is_between = not begun or begun[-1].screen.time < middle
        if is_between and coming and (coming.command or coming.typed) and coming.began - remark.end < _LEAD_IN_SECONDS:
            coming.narration.append(remark.text)
        else:
            (begun[-1].narration if begun else opening).append(remark.text)
    return opening


def _join_continued(steps: Sequence[Step]) -> list[Step]:
    """Make one step of a command of several lines. Its later lines were taken for commands or for output."""
    joined: list[Step] = []
    for step in steps:
        last = next((earlier for earlier in reversed(joined) if earlier.command), None)
        first = step.command_rows[0] if step.command else None
        # At any other prompt, the command before was given up.
        if last and first and first.text.lstrip().startswith(">") and _continue(last, first, step.screen):
            last.extend(step.screen, (), step.rows)
            step = last
        else:
            joined.append(step)
        while step.command and step.rows and _continue(step, step.rows[0], step.screen):
            del step.rows[0]
    return joined


def _continue(step: Step, row: Row, screen: Screen) -> bool:
    """Add a row of `screen` to the step's command, and tell whether it belonged there."""
    if (line := read_continuation(step.command, row.text)) is None:
        return False
    # An empty line shows as a prompt that only waits.
    above = reversed(screen.rows[: screen.rows.index(row)] if row in screen.rows else ())
    empty = len(list(takewhile(lambda earlier: earlier.text.strip() == ">", above)))
    step.command += "\n" * (1 + empty) + line
    step.command_rows.append(row)
    return True


def _find_last_prompt(screen: Screen, prompts: Prompts) -> Row | None:
    return next((row for row in reversed(screen.rows) if prompts.strip_prompt(row.text) is not None), None)


def _was_erased(command: Row, prompt: Row, went: Sequence[Row]) -> bool:
    """Tell whether a bare prompt has taken a command's place with no scrolling, so that it never ran."""
    gone = [row.key for row in went if prompt.shares_window_with(row) and prompt.starts_where(row)]
    return gone == [command.key] and prompt.is_level_with(command.box)


def _was_redrawn(row: Row, went: Sequence[Row], changed: Rect) -> bool:
    """Tell whether a change touched a row, or the longer one that stood in its place."""
    replaced = [old for old in went if old.is_level_with(row.box) and old.starts_where(row)]
    return any(_reaches_into(changed, each.box) for each in (row, *replaced))


def _reaches_into(changed: Rect, row: Rect) -> bool:
    """Tell whether a change can have altered a letter. Both boxes are a few pixels too large, so neighbours touch."""
    common = changed.overlap(row)
    return common is not None and (min(common.size) > row.height / 4 or changed.share_in(row) > 0.5)


def _is_own_notification(row: Row) -> bool:
    return Row(RECORDING_TITLE, row.box).key in row.key


class _StepTracker:
    def __init__(self, prompts: Prompts) -> None:
        self.steps: list[Step] = []
        self._prompts = prompts
        self._open: Step | None = None
        """The step whose command is being typed or is running."""

    def follow(self, before: Screen, after: Screen) -> None:
        went, came = diff_rows(before.rows, after.rows)
        # Outside the box only the reading changed. A short word at a prompt is too small to be in the box.
        came = [row for row in came if _was_redrawn(row, went, after.box) or self._prompts.strip_prompt(row.text)]
        starts = [index for index, row in enumerate(came) if self._prompts.strip_prompt(row.text)]
        lead = came[: starts[0]] if starts else came
        if self._open and self._is_output(self._open.command_rows[0], after, lead):
            self._open.extend(after, went, self._keep_output(self._open.command_rows[0], lead))
        elif not starts and not any(map(_is_own_notification, [*went, *came])):
            self._follow_outside_commands(before, after, went, came)
        for start, end in pairwise([*starts, len(came)]):
            self._add_command(after, went, came[start], self._keep_output(came[start], came[start + 1 : end]))
        last = _find_last_prompt(after, self._prompts)
        if last and not self._prompts.strip_prompt(last.text):
            if self._open and not self._open.rows and _was_erased(self._open.command_rows[0], last, went):
                self.steps.remove(self._open)
            self._open = None

    def _drop_prompts(self, rows: Sequence[Row]) -> list[Row]:
        return [row for row in rows if self._prompts.strip_prompt(row.text) is None]

    def _keep_output(self, command: Row, rows: Sequence[Row]) -> list[Row]:
        return [row for row in self._drop_prompts(rows) if command.shares_window_with(row)]

    def _is_output(self, command: Row, after: Screen, came: Sequence[Row]) -> bool:
        if came:
            return any(map(command.shares_window_with, came))
        return not command.window or bool(command.window.overlap(after.box))

    def _add_command(self, after: Screen, went: Sequence[Row], row: Row, output: list[Row]) -> None:
        earlier = self._open.command_rows[0] if self._open else None
        was_replaced = earlier is not None and any(old.key == earlier.key for old in went)
        if self._open and earlier and was_replaced and (row.continues(earlier) or row.is_level_with(earlier.box)):
            self._open.extend(after, went, output)
        else:
            self._open = Step(after.began, after.box, after, rows=output)
            self.steps.append(self._open)
        self._open.command = self._prompts.strip_prompt(row.text) or ""
        self._open.command_rows = [row]

    def _follow_outside_commands(self, before: Screen, after: Screen, went: list[Row], came: list[Row]) -> None:
        last = self.steps[-1] if self.steps and not self.steps[-1].command else None
        grown = [old for old in went for new in came if new.is_level_with(old.box) and new.continues(old)]
        is_typing = len(came) == len(grown) == 1 and len(came[0].key) > len(grown[0].key)
        text = self._drop_prompts(came)
        waited = _find_last_prompt(before, self._prompts)
        if last and is_typing and [row.key for row in last.rows] == [grown[0].key]:
            last.extend(after, went, came)
            last.typed = came[0].text.strip()
        elif last and not before.settled:
            last.extend(after, went, came)
        elif not self._is_idle(before, after, text):
            is_stray = waited is not None and any(waited.starts_where(row) for row in self._keep_output(waited, text))
            self.steps.append(Step(after.began, after.box, after, rows=text, is_stray_output=is_stray))

    def _is_idle(self, before: Screen, after: Screen, text: list[Row]) -> bool:
        """Tell whether only seehear's page went on, or a terminal opened, changed its title or waits further down."""
        waits = _find_last_prompt(after, self._prompts)
        if not text:
            return after.shows_own_page or (waits is not None and waits.is_level_with(after.box))
        if waits is None:
            return False
        # A title bar may be an area of its own, just above the window.
        frame = (waits.window or after.box).padded(0, 2 * waits.box.height)
        if not all(row.box.share_in(frame) > 0.5 for row in text):
            return False
        is_title = all(row.box.y < frame.y + 4 * row.box.height and not waits.starts_where(row) for row in text)
        return is_title or _find_last_prompt(before, self._prompts) is None
