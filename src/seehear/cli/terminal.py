"""The progress bar and questions, on stderr."""

import sys
from typing import TYPE_CHECKING, TextIO

from seehear.context import Progress
from seehear.text.quoting import one_line, sanitize
from seehear.timecode import clock

if TYPE_CHECKING:
    import rich.progress


class Terminal:
    """The progress bar and questions for a person. It stays silent in a pipe."""

    def __init__(self) -> None:
        self._bar: rich.progress.Progress | None = None

    def show(self, progress: Progress) -> None:
        if not sys.stderr.isatty():
            return
        self._bar = bar = self._bar or _start_bar()
        bar.update(
            bar.task_ids[0],
            description=one_line(progress.text),
            completed=progress.share or 0,
            left=f"{clock(progress.seconds_left)} left" if progress.seconds_left else "",
        )

    def ask(self, question: str) -> bool:
        self.close()
        print(f"{sanitize(question)} [y/N] ", end="", file=sys.stderr, flush=True)
        answer = sys.stdin.readline()
        if not answer.endswith("\n") or not sys.stdin.isatty():
            print(file=sys.stderr)
        return answer.strip().lower() in ("y", "yes")

    def show_captions(self, stream: TextIO, lines: list[str], draft: str) -> None:
        """Print lines that stay and, on a terminal, the end of a draft that the next call replaces."""
        from rich.cells import cell_len
        from rich.console import Console
        from rich.control import Control
        from rich.segment import ControlType

        self.close()
        console = Console(file=stream)
        console.control(Control(ControlType.CARRIAGE_RETURN, (ControlType.ERASE_IN_LINE, 2)))
        stream.writelines(f"{line}\n" for line in lines)
        if console.is_terminal:
            while cell_len(draft) >= console.width:
                draft = draft[1:]
            console.out(draft, style="dim", end="", highlight=False)
        stream.flush()

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None


def _start_bar() -> "rich.progress.Progress":
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.fields[left]}"),
        console=Console(stderr=True),
        transient=True,
    )
    bar.add_task("", total=1, left="")
    bar.start()
    return bar
