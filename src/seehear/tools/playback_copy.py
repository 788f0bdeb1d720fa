"""`playback_copy`: the page's way to play a format that the browser lacks."""

from seehear.locations import Location
from seehear.operations import tool
from seehear.result import Result, ResultData


class PlaybackCopyData(ResultData):
    path: str


@tool(command="cache convert PATH", offered=False)
def playback_copy(path: Location) -> Result[PlaybackCopyData]:
    """Put a copy that any browser plays into the cache. The web page does so when it cannot play a file.

    Args:
        path: A video or audio file.
    """
    from seehear.export.clips.playback import make_playable
    from seehear.sources.resolution import open_source

    copy = str(make_playable(open_source(path)))
    return Result({"status": "complete", "path": copy}, copy)
