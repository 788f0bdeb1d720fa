"""`seehear replay delete`: for people only."""

from seehear.operations import tool
from seehear.result import Result


@tool(command="replay delete ID", offered=False)
def replay_delete(id: str) -> Result:
    """Delete a stored pack. The agents' own logs are never touched.

    Args:
        id: The pack's whole id, from `seehear replay list --host pack`.
    """
    from seehear.replay.pack_store import delete_pack

    pack = delete_pack(id)
    return Result({"id": pack.name, "path": str(pack.path)}, f"Deleted the pack {pack.name} ({pack.path}).")
