"""`skill_draft`: the steps of a screen recording, and a SKILL.md to improve."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NotRequired, TypedDict

from seehear.context import current_call
from seehear.errors import ErrorCode, SeehearError, UsageError
from seehear.locations import Location, resolve_path
from seehear.operations import READS_FILES_OR_URLS, NotOverMcp, ResultBudget, call_text, tool
from seehear.operations.paging import PageItem, Positions, Section, cursor_text, fill_page, number_items, parse_cursor
from seehear.result import MissingPart, MissingPartData, Result, ResultData
from seehear.text.quoting import one_line, sanitize
from seehear.timecode import Time, parse_span, precise_clock

if TYPE_CHECKING:
    from seehear.skills.draft import DraftStep
    from seehear.skills.pipeline import Draft

Writer = Literal["auto", "vision", "dsh", "none"]

_STEPS_PER_PAGE = 12
_STEP_CHARACTERS = 600
_PICTURE_SHARE = 0.55
_STEPS = "s"
_DRAFT = "d"


class SkillStepData(TypedDict):
    number: int
    time: float
    path: str
    box: list[int]
    text: str
    command: str
    output: str
    narration: str


class SkillDraftData(ResultData):
    steps: list[SkillStepData]
    skill: str
    refined_by: str | None
    prompt: str | None
    redactions: int
    missing: list[MissingPartData]
    path: NotRequired[str]


@tool(command="skill draft RECORDING", effects=READS_FILES_OR_URLS)
def skill_draft(
    recording: Location,
    start: Time | None = None,
    end: Time | None = None,
    cursor: str = "",
    with_: Annotated[Writer, NotOverMcp] = "auto",
    output: Annotated[Location | None, NotOverMcp] = None,
) -> Result[SkillDraftData]:
    """Draft a SKILL.md from a screen recording. Improve it, then call skill_install.

    A step has its frame, the box that changed, the command or text that appeared, and what was said. Secrets and the
    home path are taken out of all text.

    Args:
        recording: A video, screen_record id or dsh recording's folder.
        start: Such as 90 or 1:30.
        end: The end of the task.
        cursor: From the last page.
        with_: Who rewrites the draft. `auto` is the vision endpoint if one is set. Over MCP the caller does.
        output: Save the SKILL.md as this new file.
    """
    from seehear.destination import Destination
    from seehear.skills.pipeline import draft_from_video
    from seehear.skills.task_video import open_task_video

    call = current_call()
    positions = parse_cursor(cursor)
    target = _resolve_new_file(output) if output else None
    writer = _choose_writer(with_)
    video = open_task_video(recording)
    request = {"recording": video.name, "start": start, "end": end}
    span = parse_span(start, end, video.source.info.duration)
    draft = draft_from_video(
        video, span, lambda so_far: call.publish(lambda: _render(so_far(), request, {}, is_final=False))
    )
    if writer and draft.steps:
        from seehear.skills.refinement import refine_draft

        call.publish(lambda: _render(draft, request, {}, is_final=False))
        draft = refine_draft(draft, writer)
    if target:
        Destination(target).save(draft.skill.text.encode(errors="replace"))
    return _render(draft, request, positions, saved=target)


def _resolve_new_file(output: Location) -> Path:
    path = resolve_path(output)
    path = path / "SKILL.md" if path.is_dir() else path
    if path.exists():
        raise SeehearError(
            ErrorCode.FILE_EXISTS, f"{path} exists, and may hold edits. Name another file, or delete it."
        )
    return path


def _choose_writer(choice: Writer) -> Literal["vision", "dsh"] | None:
    from seehear.endpoints.vision import has_vision_endpoint, vision_endpoint

    if current_call().caller.interface == "mcp" or choice == "none":
        return None
    if choice == "auto":
        return "vision" if has_vision_endpoint() else None
    if choice == "vision":
        vision_endpoint()
    return choice


def _render(
    draft: "Draft", request: dict[str, Any], positions: Positions, *, is_final: bool = True, saved: Path | None = None
) -> Result[SkillDraftData]:
    """Return a page of the steps, followed by the lines of the skill once all steps have been shown."""
    budget = ResultBudget.for_call()
    heading = [] if positions else _format_heading(draft, request["recording"], is_final)
    advice = _format_advice(draft, saved) if is_final else []
    longest_rest = _format_rest(request, {_STEPS: 10**4, _DRAFT: 10**4}, steps_left=10**4)
    budget.reserve("\n".join([*heading, longest_rest, *advice]))
    steps = draft.steps[positions.get(_STEPS, 0) :]
    candidates = steps[:_STEPS_PER_PAGE] if current_call().caller.interface == "mcp" else steps
    sections = [Section(_STEPS, "steps", _build_step_items(candidates, budget), lead=True, foreign=True)]
    if is_final and len(candidates) == len(steps):
        sections.append(
            Section(_DRAFT, "lines", number_items(draft.skill.text.splitlines()), "SKILL.md:", foreign=True)
        )
    page = fill_page(sections, positions, budget)
    if positions and not page.text and is_final:
        raise UsageError(ErrorCode.BAD_CURSOR, "That cursor is past the end. Call again without it.")
    steps_left = len(draft.steps) - page.positions.get(_STEPS, 0)
    ending = [_format_rest(request, page.positions, steps_left)] if is_final and (steps_left or page.left) else advice
    data = _build_data(draft, is_final)
    if saved:
        data["path"] = str(saved)
    return Result(data, "\n".join(filter(None, [*heading, page.text, *ending])), page.pictures)


def _build_step_items(steps: "list[DraftStep]", budget: ResultBudget) -> list[PageItem]:
    """Make an item of each step, with its frame unless that shows a secret or is attached already."""
    from seehear.media.pictures import picture_from_file

    takes_pictures = current_call().caller.interface not in ("cli", "web")
    unattached = {step.path for step in steps if takes_pictures and not step.shows_secret}
    max_pixels = ResultBudget(budget.tokens * _PICTURE_SHARE).pixels_each(len(unattached))
    items = []
    for step in steps:
        pictures = [picture_from_file(step.path, max_pixels=max_pixels)] if step.path in unattached else []
        unattached.discard(step.path)
        items.append(PageItem(_format_step(step), step.number, pictures))
    return items


def _format_rest(request: dict[str, Any], positions: Positions, steps_left: int) -> str:
    left = f"{steps_left} more steps and the draft" if steps_left else "The rest of the draft"
    return f"{left}: {call_text('skill_draft', **request, cursor=cursor_text(positions))}"


def _format_heading(draft: "Draft", name: str, is_final: bool) -> list[str]:
    count = len(draft.steps)
    lines = [f"{count} step{'s' * (count != 1)} in {one_line(name)}{'' if is_final else ' so far'}."]
    if is_final and not count:
        lines = [f"Nothing changes on screen in {one_line(name)}, so it has no steps."]
    if draft.redactions:
        lines.append(f"Secrets and home paths hidden in the text: {draft.redactions}. The frames still show them.")
    return lines + [f"Missing {part}: {one_line(reason)}" for part, reason in draft.missing.items()]


def _format_step(step: "DraftStep") -> str:
    lines = [f"Step {step.number} at {precise_clock(step.time, 1)}, box {step.box}, frame {step.path}"]
    fields = {
        "command": step.command,
        "doubtful": step.doubts,
        "typed" if step.typed else "appeared": step.text,
        "said": step.narration,
        "incomplete": step.gap,
    }
    for label, words in fields.items():
        if more := max(len(words) - _STEP_CHARACTERS, 0):
            words = f"{words[:_STEP_CHARACTERS]}… ({more} more characters)"
        lines += [f"  {label}: " + words.replace("\n", "\n    ")] if words else []
    return sanitize("\n".join(lines))


def _format_advice(draft: "Draft", saved: Path | None) -> list[str]:
    from seehear.skills.draft import HOW_TO_REFINE

    if current_call().caller.interface == "mcp":
        return [
            f"Now rewrite the draft. {HOW_TO_REFINE} Show it to the user, then call skill_install. "
            "video_frames with ocr=true gives a frame's whole text."
        ]
    if draft.refined_by:
        lines = [f"{one_line(draft.refined_by)} rewrote the draft. Read it before you install it."]
    else:
        lines = [
            "This is only a draft, made from the screen's text. To improve it, paste it into any agent with this:",
            f"  Rewrite this SKILL.md as a skill that an agent can follow. {HOW_TO_REFINE}",
        ]
    if current_call().caller.interface != "cli":
        return [*lines, 'Install it with skill_install(content=result.data["skill"]).']
    if saved:
        return [*lines, f"Saved. Edit it, then install it: {call_text('skill_install_file', file=saved)}"]
    return [*lines, "Save it with --output SKILL.md, then run: seehear skill install SKILL.md"]


def _build_data(draft: "Draft", is_final: bool) -> SkillDraftData:
    from seehear.skills.draft import build_refining_prompt

    return {
        "status": "complete" if is_final and not draft.missing else "partial",
        "steps": [
            {
                "number": step.number,
                "time": step.time,
                "path": str(step.path),
                "box": list(step.box),
                "text": "\n".join(filter(None, (step.command, step.text))),
                "command": step.command,
                "output": step.text if step.command else "",
                "narration": step.narration,
            }
            for step in draft.steps
        ],
        "skill": draft.skill.text,
        "refined_by": draft.refined_by or None,
        "prompt": None if draft.refined_by else build_refining_prompt(draft.skill),
        "redactions": draft.redactions,
        "missing": [MissingPart(part, reason).as_data() for part, reason in draft.missing.items()],
    }
