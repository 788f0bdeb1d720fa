"""`seehear cache clear`: for people only, since it deletes."""

from seehear.operations import tool
from seehear.result import Result
from seehear.tools._render.clips import counted


@tool(command="cache clear", offered=False)
def cache_clear(library: bool = False) -> Result:
    """Delete what can be made again: frames, sheets, downloads and the words of videos that a site search found.

    Recordings, packs, skills and models always stay.

    Args:
        library: Also delete the library and every transcript.
    """
    from seehear.search.library.maintenance import clear_cache, storage_stats

    before = storage_stats()
    clear_cache(library_too=library)
    after = storage_stats()
    freed = max(before.total_bytes - after.total_bytes, 0)
    sources = counted(len(before.library), "source")
    outcome = f"Deleted the library ({sources})." if library else f"The library ({sources}) is kept."
    return Result(
        {"freed_bytes": freed, "library_videos": len(after.library)}, f"Freed {freed / 1e6:,.1f} MB. {outcome}"
    )
