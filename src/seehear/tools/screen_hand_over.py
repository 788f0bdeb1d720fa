"""`seehear screen hand-over`: letting agents have one recording, capture or watch."""

from seehear.locations import Location, resolve_path, strip_quotes
from seehear.operations import tool
from seehear.result import Result, ResultData


class HandOverData(ResultData):
    id: str
    handed_over: bool


@tool(command="screen hand-over RECORDING", offered=False)
def screen_hand_over(recording: Location, take_back: bool = False) -> Result[HandOverData]:
    """Let agents list and open one recording, capture or watch, whatever the settings let them see of the screen.

    Args:
        recording: Its id, or the path of its folder or of a file in it.
        take_back: Leave it to the settings again.
    """
    from seehear.access import find_captured, set_handed_over

    folder = find_captured(strip_quotes(recording), resolve_path(recording))
    set_handed_over(folder, not take_back)
    outcome = "only as far as the settings allow" if take_back else "with all that it holds now or gains later"
    data: HandOverData = {"status": "complete", "id": folder.name, "handed_over": not take_back}
    return Result(data, f"Agents can open {folder.name} {outcome}.")
