"""`seehear replay rerun`: for people only, since dsh really runs its tools."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from seehear.context import current_call
from seehear.errors import ErrorCode, SeehearError, UsageError
from seehear.locations import Location, resolve_path, strip_quotes
from seehear.operations import tool
from seehear.result import Result
from seehear.tools.replay_rerun.data import RerunData, RerunPlanData

if TYPE_CHECKING:
    from seehear.replay.rerun import PlannedTurn


@tool(command="replay rerun ID", offered=False)
def replay_rerun(
    id: Location,
    folder: Location | None = None,
    yes: bool = False,
    dry_run: bool = False,
    model: str = "",
    plan: str = "",
) -> Result[RerunPlanData | RerunData]:
    """Send a conversation's prompts to a fresh dsh conversation, and compare the two runs turn by turn.

    dsh really runs its tools and calls its model, so the prompts are shown first. Needs the extra `dsh`.

    Args:
        id: From `seehear replay list`, or the path of a log or pack.
        folder: Where dsh works. It is made if it is not there.
        yes: Do not ask.
        dry_run: Only show the prompts.
        model: The model to use. Default: dsh's own default.
        plan: From a dry run. Runs exactly the prompts that it showed, though the log may have grown.
    """
    from seehear.replay.catalogue import find_session
    from seehear.replay.rerun import limit_to_plan, plan_turns
    from seehear.tools.replay_rerun.report import list_prompts, report_plan

    session = find_session(id)
    turns = limit_to_plan(plan_turns(session), plan) if plan else plan_turns(session)
    if not turns:
        raise SeehearError(ErrorCode.NO_PROMPTS, "That conversation has no message from the user to send.")
    place = _resolve_folder(folder) if folder else None
    if dry_run:
        return report_plan(turns, session.summary, place)
    if place is None:
        raise UsageError(
            ErrorCode.MISSING_ARGUMENT, "Name the folder that dsh may change with --folder, such as a copy."
        )
    question = f"{list_prompts(turns, session.summary)}\ndsh will really run tools for these, in {place}. Go on?"
    if not (yes or current_call().confirm(question)):
        raise SeehearError(ErrorCode.NOT_CONFIRMED, "Nothing was run. --yes runs it without asking.")
    place.mkdir(parents=True, exist_ok=True)
    return _run_turns(turns, place, model)


def _run_turns(turns: list["PlannedTurn"], folder: Path, model: str) -> Result[RerunData]:
    """Rerun the turns. However that ends, those that have finished are compared."""
    from seehear.replay.rerun import rerun
    from seehear.tools.replay_rerun.report import RerunReport

    report = RerunReport(turns, folder)
    try:
        with closing(rerun(turns, folder, model)) as comparisons:
            for session, comparison in comparisons:
                report.session = session
                report.comparisons.append(comparison)
                current_call().publish(report.as_result)
    except (SeehearError, KeyboardInterrupt) as error:
        if not report.comparisons:
            raise
        return report.as_result(str(error) or "The rerun was cancelled.")
    return report.as_result()


def _resolve_folder(folder: Location) -> Path:
    typed = strip_quotes(folder)
    # The page's server runs wherever it happened to be started.
    from_home = current_call().caller.interface == "web" and not typed.lower().startswith(("~", "file:"))
    path = resolve_path(Path.home() / typed if from_home else folder)
    if path.exists() and not path.is_dir():
        raise SeehearError(ErrorCode.NOT_A_FOLDER, f"{path} is a file. Name a folder for dsh to work in.")
    return path
