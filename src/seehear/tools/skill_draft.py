"""`skill_draft`: the steps of a screen recording, and a SKILL.md to improve."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from seehear.context import current_call
from seehear.errors import SeehearError, UsageError
from seehear.files import write_atomically
from seehear.locations import Location, resolve_path
from seehear.operations import READS_LOCALLY, NotOverMcp, ResultBudget, call_text, tool
from seehear.result import MissingPart, Picture, Result
from seehear.text.quoting import CLOSE, OPEN, one_line, sanitize, wrap_untrusted
from seehear.timecode import Time, parse_span, precise_clock

if TYPE_CHECKING:
    from seehear.skills.draft import DraftStep
    from seehear.skills.pipeline import Draft

Writer = Literal["auto", "vision", "dsh", "none"]

_STEPS_PER_PAGE = 12
_STEP_CHARACTERS = 600
_TEXT_SHARE = 0.6
_DRAFT_TITLE = "SKILL.md:"


@tool(command="skill draft RECORDING", effects=READS_LOCALLY)
def skill_draft(
    recording: Location,
    start: Time | None = None,
    end: Time | None = None,
    cursor: str = "",
    with_: Annotated[Writer, NotOverMcp] = "auto",
    output: Annotated[Location | None, NotOverMcp] = None,
) -> Result:
    """Find the steps in a screen recording and draft a SKILL.md. Improve the draft, then call skill_install.

    A step has its frame, the box that changed, the command or text that appeared, and what was said. Secrets and the
    home path are taken out of all text.

    Args:
        recording: A video, a screen_record id or a dsh recording's folder.
        start: Such as 90 or 1:30.
        end: The end of the task.
        cursor: From the last page.
        with_: Who rewrites the draft. `auto` is the vision endpoint if one is set. Over MCP the caller does.
        output: Save the SKILL.md as this new file.
    """
    from seehear.skills.pipeline import draft_from
    from seehear.skills.recording import open_recorded

    call, first = current_call(), _position(cursor)
    target, writer = _new_file(output) if output else None, _writer(with_)
    recorded = open_recorded(recording)
    request = {"recording": recorded.name, "start": start, "end": end}
    span = parse_span(start, end, recorded.source.info.duration)
    draft = draft_from(recorded, span, lambda so_far: call.publish(lambda: _result(so_far(), request, is_final=False)))
    if writer and draft.steps:
        from seehear.skills.refinement import refined

        call.publish(lambda: _result(draft, request, is_final=False))
        draft = refined(draft, writer)
    if target:
        write_atomically(target, draft.skill.text)
    return _result(draft, request, first=first, saved=target)


def _position(cursor: str) -> int:
    if cursor and not (cursor.strip().isdecimal() and len(cursor) < 10):
        raise UsageError("bad_cursor", "That cursor is not from skill_draft. Call again without it.")
    return int(cursor or 0)


def _new_file(output: Location) -> Path:
    path = resolve_path(output)
    path = path / "SKILL.md" if path.is_dir() else path
    if path.exists():
        raise SeehearError("file_exists", f"{path} exists, and may hold edits. Name another file, or delete it.")
    return path


def _writer(choice: Writer) -> Literal["vision", "dsh"] | None:
    from seehear.endpoints.vision import has_vision_endpoint, vision_endpoint

    if current_call().caller.face == "mcp" or choice == "none":
        return None
    if choice == "auto":
        return "vision" if has_vision_endpoint() else None
    if choice == "vision":
        vision_endpoint()
    return choice


def _result(
    draft: "Draft", request: dict[str, Any], *, first: int = 0, is_final: bool = True, saved: Path | None = None
) -> Result:
    """The steps, then the lines of the skill, are numbered in one run. A cursor is a place in it."""
    steps, budget = draft.steps, ResultBudget.for_call()
    entries = [*map(_entry, steps), *([_DRAFT_TITLE, *draft.skill.text.splitlines()] if is_final else [])]
    if first and first >= len(entries):
        raise UsageError("bad_cursor", "That cursor is past the end. Call again without it.")

    def rest(shown: int) -> str:
        left = f"{len(steps) - shown} more steps and the draft" if shown < len(steps) else "The rest of the draft"
        return f"{left}: {call_text('skill_draft', **request, cursor=str(shown))}"

    heading = [budget.reserve(line) for line in ([] if first else _heading(draft, request["recording"], is_final))]
    advice = _advice(draft, saved) if is_final else []
    budget.reserve("\n".join([OPEN, CLOSE, OPEN, CLOSE, rest(0), rest(len(entries)), *advice]))
    last = _end_of_page(entries, first, len(steps), budget)
    listed, lines = entries[first : min(last, len(steps))], entries[max(first, len(steps) + 1) : last]
    text = [*heading, *([wrap_untrusted("\n".join(listed))] if listed else [])]
    text += [_DRAFT_TITLE, wrap_untrusted("\n".join(lines))] if lines else []
    text += [rest(last)] if is_final and last < len(entries) else advice
    data = _data(draft, is_final) | ({"path": str(saved)} if saved else {})
    return Result(data, "\n".join(text), _pictures(steps[first:last], budget))


def _end_of_page(entries: list[str], first: int, step_count: int, budget: ResultBudget) -> int:
    share, last = ResultBudget(budget.tokens * _TEXT_SHARE, budget.chars), first
    limit = len(entries)
    if current_call().caller.face == "mcp" and first + _STEPS_PER_PAGE < step_count:
        limit = first + _STEPS_PER_PAGE
    while last < limit and (share.try_add(entries[last]) or last == first):
        budget.reserve(entries[last])
        last += 1
    return last


def _heading(draft: "Draft", name: str, is_final: bool) -> list[str]:
    count = len(draft.steps)
    lines = [f"{count} step{'s' * (count != 1)} in {one_line(name)}{'' if is_final else ' so far'}."]
    if is_final and not count:
        lines = [f"Nothing changes on screen in {one_line(name)}, so it has no steps."]
    if draft.redactions:
        lines.append(f"Secrets and home paths hidden in the text: {draft.redactions}. The frames still show them.")
    return lines + [f"Missing {part}: {one_line(reason)}" for part, reason in draft.missing.items()]


def _entry(step: "DraftStep") -> str:
    box = ",".join(map(str, step.box))
    lines = [f"Step {step.number} at {precise_clock(step.time, 1)}, box {box}, frame {step.path}"]
    fields = {"command": step.command, "typed" if step.typed else "appeared": step.text, "said": step.narration}
    for label, words in fields.items():
        if more := max(len(words) - _STEP_CHARACTERS, 0):
            words = f"{words[:_STEP_CHARACTERS]}… ({more} more characters)"
        lines += [f"  {label}: " + words.replace("\n", "\n    ")] if words else []
    return sanitize("\n".join(lines))


def _advice(draft: "Draft", saved: Path | None) -> list[str]:
    from seehear.skills.draft import HOW_TO_REFINE

    if current_call().caller.face == "mcp":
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
    if current_call().caller.face != "cli":
        return [*lines, 'Install it with skill_install(content=result.data["skill"]).']
    if saved:
        return [*lines, f"Saved. Edit it, then install it: {call_text('skill_install_file', file=saved)}"]
    return [*lines, "Save it with --output SKILL.md, then run: seehear skill install SKILL.md"]


def _data(draft: "Draft", is_final: bool) -> dict[str, Any]:
    from seehear.skills.draft import refining_prompt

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
        "prompt": None if draft.refined_by else refining_prompt(draft.skill),
        "redactions": draft.redactions,
        "missing": [MissingPart(part, reason).as_data() for part, reason in draft.missing.items()],
    }


def _pictures(steps: "list[DraftStep]", budget: ResultBudget) -> list[Picture]:
    """A frame that shows a secret is not attached."""
    from seehear.media.pictures import picture_from_file

    if current_call().caller.face in ("cli", "web"):
        return []
    paths = list(dict.fromkeys(step.path for step in steps if not step.shows_secret))
    return [picture_from_file(path, max_pixels=budget.pixels_each(len(paths))) for path in paths]
