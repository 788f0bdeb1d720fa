"""`video_cache_stats`: how much can be searched, and the space that it takes."""

from typing import TypedDict

from seehear.operations import READS_LOCALLY, tool
from seehear.result import Result, ResultData
from seehear.settings import cache_dir, data_dir
from seehear.text.quoting import format_count


class TotalsData(TypedDict):
    videos: int
    hours: float


class OwnTotalsData(TotalsData):
    gone: int


class CacheStatsData(ResultData):
    videos: int
    hours: float
    bytes: int
    library: OwnTotalsData
    from_sites: TotalsData
    database_bytes: int
    cache_bytes: int


@tool(command="cache stats", effects=READS_LOCALLY)
def video_cache_stats() -> Result[CacheStatsData]:
    """Count stored hours and disk space."""
    from seehear.search.library.maintenance import measure_storage

    held = measure_storage()
    own_hours = sum(medium.covered for medium in held.library) / 3600
    site_hours = sum(medium.covered for medium in held.from_sites) / 3600
    gone = sum(medium.gone for medium in held.library)
    data: CacheStatsData = {
        "status": "complete",
        "videos": len(held.library) + len(held.from_sites),
        "hours": round(own_hours + site_hours, 4),
        "bytes": held.total_bytes,
        "library": {"videos": len(held.library), "hours": round(own_hours, 4), "gone": gone},
        "from_sites": {"videos": len(held.from_sites), "hours": round(site_hours, 4)},
        "database_bytes": held.database_bytes,
        "cache_bytes": held.cache_bytes,
    }
    lines = [
        f"Library: {format_count(len(held.library), 'source')}, {own_hours:,.2f} hours"
        + (f" ({gone:,} whose file is gone)." if gone else "."),
        f"From site searches: {format_count(len(held.from_sites), 'video')}, {site_hours:,.2f} hours.",
        f"Database: {held.database_bytes / 1e6:,.1f} MB in {data_dir()}",
        f"Frames and downloads: {held.cache_bytes / 1e6:,.1f} MB in {cache_dir()} (`seehear cache clear` frees it)",
    ]
    return Result(data, "\n".join(lines))
