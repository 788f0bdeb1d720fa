"""`seehear replay delete`: for people only."""

from seehear.operations import tool
from seehear.result import Result, ResultData


class ReplayDeleteData(ResultData):
    id: str
    path: str
    paths: list[str]


@tool(command="replay delete ID", offered=False)
def replay_delete(id: str) -> Result[ReplayDeleteData]:
    """Delete a stored pack, with every copy of it. The agents' own logs are never touched.

    Args:
        id: The pack's whole id, from `seehear replay list --host pack`.
    """
    from seehear.replay.pack_store import delete_pack

    copies = delete_pack(id)
    paths = [str(copy.path) for copy in copies]
    data = ReplayDeleteData(status="complete", id=copies[0].name, path=paths[0], paths=paths)
    return Result(data, f"Deleted the pack {copies[0].name} ({', '.join(paths)}).")
