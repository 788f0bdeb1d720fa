"""`seehear replay rerun`: for people only, since dsh really runs its tools."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from seehear.context import current_call
from seehear.errors import SeehearError, UsageError
from seehear.locations import Location, resolve_path
from seehear.operations import call_text, tool
from seehear.result import MissingPart, Result
from seehear.text.quoting import one_line, sanitize, wrap_untrusted

if TYPE_CHECKING:
    from seehear.replay.comparison import Comparison
    from seehear.replay.timeline import Item

_QUOTED_CHARS = 300


@tool(command="replay rerun ID", offered=False)
def replay_rerun(
    id: Location, folder: Location | None = None, yes: bool = False, dry_run: bool = False, model: str = ""
) -> Result:
    """Send a conversation's prompts to a fresh dsh conversation, and compare the two runs turn by turn.

    dsh really runs its tools and calls its model, so the prompts are shown first. Needs the extra `dsh`.

    Args:
        id: From `seehear replay list`, or the path of a log or pack.
        folder: Where dsh works. It is made if it is not there.
        yes: Do not ask.
        dry_run: Only show the prompts.
        model: The model to use. Default: dsh's own default.
    """
    from seehear.replay.catalogue import find_session
    from seehear.replay.rerun import recorded_turns, rerun

    if not (turns := recorded_turns(find_session(id))):
        raise SeehearError("no_prompts", "That conversation has no message from the user to send.")
    prompts = [prompt for prompt, _ in turns]
    if dry_run:
        return Result({"prompts": [prompt.text for prompt in prompts]}, _shown(prompts))
    place, call = _folder(folder), current_call()
    question = f"{_shown(prompts)}\ndsh will really run tools for these, in {place}. Go on?"
    if not (yes or call.confirm(question)):
        raise SeehearError("not_confirmed", "Nothing was run. --yes runs it without asking.")
    place.mkdir(parents=True, exist_ok=True)
    session, done = "", list["Comparison"]()
    try:
        for session, comparison in rerun(turns, place, model):
            done.append(comparison)
            call.publish(partial(_report, session, place, done, len(turns), "They have not run yet."))
    except SeehearError as error:
        if not done:
            raise
        return _report(session, place, done, len(turns), error.message)
    return _report(session, place, done, len(turns), "")


def _folder(folder: Location | None) -> Path:
    if not folder:
        raise UsageError("missing_argument", "Name the folder that dsh may change with --folder, such as a copy.")
    path = resolve_path(folder)
    if path.exists() and not path.is_dir():
        raise SeehearError("not_a_folder", f"{path} is a file. Name a folder for dsh to work in.")
    return path


def _shown(prompts: list["Item"]) -> str:
    """Every word, since a pack from someone else may hide a command at the end of a long prompt."""
    from seehear.text.redaction import MARK

    lines = [
        f"{number}. " + sanitize(prompt.text).replace("\n", "\n   ") + " [image]" * len(prompt.images)
        for number, prompt in enumerate(prompts, 1)
    ]
    redacted = any(MARK in prompt.text for prompt in prompts)
    return wrap_untrusted("\n".join(lines)) + (f"\n{MARK} is sent as it stands." if redacted else "")


def _report(session: str, folder: Path, done: list["Comparison"], total: int, why_unfinished: str) -> Result:
    alike = sum(turn.same for turn in done)
    body = [line for number, turn in enumerate(done, 1) for line in _compared(number, turn)]
    lines = [f"Reran {len(done)} of {total} prompts in {folder}: {alike} the same, {len(done) - alike} different."]
    lines += [
        wrap_untrusted("\n".join(body)),
        f"The new conversation: {call_text('session_replay', action='show', id=session)}",
    ]
    data = {"session": session, "folder": str(folder), "same": alike == total, "turns": list(map(_as_data, done))}
    if len(done) < total:
        data |= {"status": "partial", "missing": [MissingPart("later turns", why_unfinished).as_data()]}
        lines.append(f"The later prompts are missing. {why_unfinished}")
    return Result(data, "\n".join(lines))


def _compared(number: int, turn: "Comparison") -> list[str]:
    lines = [f"Turn {number}: {_short(turn.prompt)}"]
    aspects = (
        ("tools", turn.same_tools, ", ".join(turn.original.tools), ", ".join(turn.rerun.tools)),
        ("errors", turn.same_errors, "; ".join(turn.original.errors), "; ".join(turn.rerun.errors)),
        ("answer", turn.same_answer, turn.original.answer, turn.rerun.answer),
    )
    for name, same, before, now in aspects:
        if same and before == now:
            lines.append(f"  {name:<6}  same: {_short(now)}")
        else:
            lines += [f"  {name:<6}  was:  {_short(before)}", f"          now:  {_short(now)}"]
    return lines


def _short(text: str) -> str:
    line = one_line(text) or "(none)"
    return line if len(line) <= _QUOTED_CHARS else line[:_QUOTED_CHARS] + "…"


def _as_data(turn: "Comparison") -> dict[str, Any]:
    verdicts = {"same_tools": turn.same_tools, "same_errors": turn.same_errors, "same_answer": turn.same_answer}
    return asdict(turn) | verdicts
