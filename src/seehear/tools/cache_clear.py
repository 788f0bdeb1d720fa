"""`seehear cache clear`: for people only, since it deletes."""

from seehear.context import current_call
from seehear.errors import ErrorCode, SeehearError
from seehear.operations import tool
from seehear.result import MissingPart, MissingPartData, Result, ResultData
from seehear.store.cache_folders import clear_cache_folders
from seehear.text.quoting import format_count

_QUESTION = (
    "Delete the whole library, with every transcript, name, correction and uploaded copy? "
    "The words of files that are gone cannot be made again."
)


class CacheClearData(ResultData):
    """`library_videos` is how many sources remain. It is None where the database cannot be read."""

    freed_bytes: int
    library_videos: int | None
    missing: list[MissingPartData]


@tool(command="cache clear", offered=False)
def cache_clear(library: bool = False, yes: bool = False) -> Result[CacheClearData]:
    """Delete what can be made again: frames, sheets, downloads and the words of videos that a site search found.

    Screen captures, recordings, packs, skills, remembered voices and models always stay.

    Args:
        library: Also delete the library, with every transcript, name, correction and uploaded copy. It asks first.
        yes: Do not ask.
    """
    from seehear.search.library.catalogue import list_own_media
    from seehear.search.library.maintenance import clear_library, clear_site_words, measure_bytes

    if library and not (yes or current_call().confirm(_QUESTION)):
        raise SeehearError(ErrorCode.NOT_CONFIRMED, "Nothing was deleted. --yes deletes the library without asking.")
    before = measure_bytes()
    # Files go first, since the database cannot be written on a full disk, or at all if it is damaged.
    spared = clear_cache_folders()
    missing = []
    remaining = None
    try:
        sources = format_count(len(list_own_media()), "source")
        clear = clear_library if library else clear_site_words
        clear()
        remaining = len(list_own_media())
        outcome = f"Deleted the library ({sources})." if library else f"The library ({sources}) is kept."
    except SeehearError as error:
        if library:
            raise
        outcome = f"The words from site searches may remain. {error.message}"
        missing.append(MissingPart("database", outcome).as_data())
    freed = max(before - measure_bytes(), 0)
    in_use = f" Running calls use {format_count(spared, 'folder')}, which stayed." if spared else ""
    data: CacheClearData = {
        "status": "partial" if missing else "complete",
        "freed_bytes": freed,
        "library_videos": remaining,
        "missing": missing,
    }
    return Result(data, f"Freed {freed / 1e6:,.1f} MB. {outcome}{in_use}")
