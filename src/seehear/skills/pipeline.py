"""A recording's steps and the draft of its skill, with secrets taken out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from textwrap import dedent
from time import monotonic

from seehear.errors import SeehearError
from seehear.ocr.doubts import list_doubts
from seehear.skills.document import Skill
from seehear.skills.draft import DraftStep, draft_skill
from seehear.skills.screens import Screen
from seehear.skills.settled_screens import read_settled_screens
from seehear.skills.steps import Remark, Step, find_steps, narrate
from seehear.skills.task_video import TaskVideo
from seehear.speech.spoken import said_in
from seehear.text.quoting import sanitize
from seehear.text.redaction import Redactor
from seehear.timecode import Span

_SECONDS_BETWEEN_PARTIALS = 5


@dataclass(frozen=True)
class Draft:
    """A skill and the steps that it was made from. `missing` has the reason for each part that it lacks."""

    steps: list[DraftStep]
    skill: Skill
    redactions: int
    missing: dict[str, str] = field(default_factory=dict)
    refined_by: str = ""


def draft_from_video(video: TaskVideo, span: Span, on_partial: Callable[[Callable[[], Draft]], object]) -> Draft:
    """Find the steps in `span` and draft their skill. `on_partial` gets a function that makes the draft so far."""
    next_partial = 0.0

    def offer(screens: list[Screen]) -> None:
        nonlocal next_partial
        if monotonic() >= next_partial:
            on_partial(lambda: _build_draft(video.title, screens, [], {}))
            next_partial = monotonic() + _SECONDS_BETWEEN_PARTIALS

    settled = read_settled_screens(video.source, span, offer)
    missing = dict(settled.missing)
    remarks = []
    if video.is_running:
        missing["end"] = "The recording is still running. Stop it, then draft again."
    if video.source.info.audio:
        on_partial(lambda: _build_draft(video.title, settled.screens, [], missing))
    try:
        remarks = [Remark(cue.start, cue.end, cue.text) for cue in said_in(video.source, span)]
    except SeehearError as error:
        missing["narration"] = error.message
    return _build_draft(video.title, settled.screens, remarks, missing)


def _build_draft(title: str, screens: Sequence[Screen], remarks: Sequence[Remark], missing: dict[str, str]) -> Draft:
    redactions = 0
    redactor = Redactor()
    shown = {screen.time: redactor.learn("\n".join(row.text for row in screen.rows)) for screen in screens}

    def clean(text: str) -> str:
        nonlocal redactions
        redacted = redactor.redact(redactor.learn(sanitize(text)))
        redactions += redacted.count
        return redacted.text

    def clean_step(number: int, step: Step) -> DraftStep:
        screen = step.screen
        text = clean(dedent("\n".join(row.text for row in step.rows)))
        command = clean(step.command)
        # Another reading of a secret would give it away.
        doubts = [doubt for row in step.command_rows for doubt in row.doubts if doubt.word in command]
        return DraftStep(
            number=number,
            time=screen.time,
            path=screen.path,
            box=step.box,
            text=text,
            command=command,
            typed=text if step.typed else "",
            narration=clean(" ".join(step.narration)),
            shows_secret=redactor.redact(shown[screen.time]).secrets > 0,
            doubts=sanitize(list_doubts(doubts)),
            gap=step.gap,
        )

    found = find_steps(screens)
    opening = narrate(found, remarks)
    steps = [clean_step(number, step) for number, step in enumerate(found, 1)]
    skill = draft_skill(clean(title), clean(" ".join(opening)), steps)
    if gaps := [str(step.number) for step in steps if step.gap]:
        advice = "Look at their frames, or record again with only the terminal's window shared."
        missing = missing | {"commands": f"These steps may lack all or part of a command: {', '.join(gaps)}. {advice}"}
    return Draft(steps, skill, redactions, missing)
