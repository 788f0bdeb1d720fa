"""From the changes of a screen to what a person did.

They are not the same: a command that is typed with pauses and prints for a while is many changes and one step, and
three commands typed without a pause are one change.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from seehear.geometry import Rect
from seehear.screen.notification import RECORDING_TITLE
from seehear.skills.commands import mend_command
from seehear.skills.prompts import Prompts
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
    tracker = _StepTracker(find_prompts(screens))
    for before, after in pairwise(screens):
        tracker.follow(before, after)
    return [step for step in tracker.steps if not _OWN_COMMAND.match(step.command)]


def may_hide_a_command(before: Screen, after: Screen, prompts: Prompts) -> bool:
    """Tell whether the line that was being typed has left the screen, cleared or pushed out by its own output."""
    last = _find_last_prompt(before, prompts)
    if last is None:
        return False
    went, came = diff_rows(before.rows, after.rows)
    if prompts.strip_prompt(last.text):
        return last in went and not any(row.continues(last) for row in came)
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


def _find_last_prompt(screen: Screen, prompts: Prompts) -> Row | None:
    return next((row for row in reversed(screen.rows) if prompts.strip_prompt(row.text) is not None), None)


def _is_own_notification(row: Row) -> bool:
    return Row(RECORDING_TITLE, row.box).key in row.key


class _StepTracker:
    def __init__(self, prompts: Prompts) -> None:
        self.steps: list[Step] = []
        self._prompts = prompts
        self._open: Row | None = None
        """The row of the last step's command, for as long as it is being typed or is running."""

    def follow(self, before: Screen, after: Screen) -> None:
        went, came = diff_rows(before.rows, after.rows)
        # Outside the box only the reading changed. A short word at a prompt is too small to be in the box.
        came = [row for row in came if row.is_level_with(after.box) or self._prompts.strip_prompt(row.text)]
        starts = [index for index, row in enumerate(came) if self._prompts.strip_prompt(row.text)]
        lead = came[: starts[0]] if starts else came
        if self._open and self._is_output(self._open, after, lead):
            self.steps[-1].extend(after, went, self._drop_prompts(lead))
        elif not starts and not any(map(_is_own_notification, [*went, *came])):
            self._follow_outside_commands(before, after, went, came)
        for start, end in pairwise([*starts, len(came)]):
            self._add_command(after, went, came[start], self._drop_prompts(came[start + 1 : end]))
        last = _find_last_prompt(after, self._prompts)
        if last and not self._prompts.strip_prompt(last.text):
            self._open = None

    def _drop_prompts(self, rows: Sequence[Row]) -> list[Row]:
        return [row for row in rows if self._prompts.strip_prompt(row.text) is None]

    def _is_output(self, command: Row, after: Screen, came: Sequence[Row]) -> bool:
        # A change that starts further right, and is not under the command, is in another window.
        left = after.box.x - command.box.x
        indent = 2 * command.box.height
        return abs(left) <= indent or (0 < left <= command.box.width + indent) or any(map(command.starts_where, came))

    def _add_command(self, after: Screen, went: Sequence[Row], row: Row, output: list[Row]) -> None:
        earlier = self._open
        was_replaced = earlier is not None and any(old.key == earlier.key for old in went)
        if earlier and was_replaced and (row.continues(earlier) or row.is_level_with(earlier.box)):
            self.steps[-1].extend(after, went, output)
        else:
            self.steps.append(Step(after.began, after.box, after, rows=output))
        self.steps[-1].command = mend_command(self._prompts.strip_prompt(row.text) or "")
        self._open = row

    def _follow_outside_commands(self, before: Screen, after: Screen, went: list[Row], came: list[Row]) -> None:
        self._open = None
        last = self.steps[-1] if self.steps and not self.steps[-1].command else None
        grown = [old for old in went for new in came if new.is_level_with(old.box) and new.continues(old)]
        is_typing = len(came) == len(grown) == 1 and len(came[0].key) > len(grown[0].key)
        if last and is_typing and [row.key for row in last.rows] == [grown[0].key]:
            last.extend(after, went, came)
            last.typed = came[0].text
        elif last and not before.settled:
            last.extend(after, went, came)
        elif not self._is_only_enter(after, came):
            self.steps.append(Step(after.began, after.box, after, rows=self._drop_prompts(came)))

    def _is_only_enter(self, after: Screen, came: Sequence[Row]) -> bool:
        """Tell whether a prompt only waits again, one line further down."""
        last = _find_last_prompt(after, self._prompts)
        return last is not None and last.is_level_with(after.box) and not self._drop_prompts(came)
