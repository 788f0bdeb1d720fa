"""`video_cache_stats`: how much can be searched, and the space that it takes."""

from seehear.operations import READS_LOCALLY, tool
from seehear.result import Result
from seehear.tools._render.clips import counted


@tool(command="cache stats", effects=READS_LOCALLY)
def video_cache_stats() -> Result:
    """Count the stored videos, their hours of transcript and the disk space used."""
    from seehear.search.library.maintenance import storage_stats
    from seehear.settings import cache_dir, data_dir

    held = storage_stats()
    own_hours, site_hours = (sum(m.covered for m in media) / 3600 for media in (held.library, held.from_sites))
    gone = sum(medium.gone for medium in held.library)
    data = {
        "videos": len(held.library) + len(held.from_sites),
        "hours": round(own_hours + site_hours, 4),
        "bytes": held.total_bytes,
        "library": {"videos": len(held.library), "hours": round(own_hours, 4), "gone": gone},
        "from_sites": {"videos": len(held.from_sites), "hours": round(site_hours, 4)},
        "database_bytes": held.database_bytes,
        "cache_bytes": held.cache_bytes,
    }
    lines = [
        f"Library: {counted(len(held.library), 'source')}, {own_hours:,.2f} hours"
        + (f" ({gone:,} whose file is gone)." if gone else "."),
        f"From site searches: {counted(len(held.from_sites), 'video')}, {site_hours:,.2f} hours.",
        f"Database: {held.database_bytes / 1e6:,.1f} MB in {data_dir()}",
        f"Frames and downloads: {held.cache_bytes / 1e6:,.1f} MB in {cache_dir()} (`seehear cache clear` frees it)",
    ]
    return Result(data, "\n".join(lines))
