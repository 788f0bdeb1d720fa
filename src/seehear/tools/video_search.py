"""`video_search`: the moment that answers a question, in videos on a site."""

from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Annotated, Literal, TypedDict

from pydantic import Field

from seehear.context import current_call
from seehear.errors import ErrorCode, SeehearError, UsageError
from seehear.operations import SHARES, call_text, from_setting, tool
from seehear.result import MissingPart, Result
from seehear.text.quoting import format_count, quoted
from seehear.timecode import clock
from seehear.tools._render.clips import ClipsData, check_query, judge_clips, make_clips_data, render_clips

if TYPE_CHECKING:
    from seehear.search.sites.query import SiteFindings, SiteQuery, VideoState

_LEAST_SECONDS = 60
_MOST_SECONDS = 1800
_MOST_VIDEOS = 5


class SearchedPartData(TypedDict):
    url: str
    origin: str
    covered_seconds: float
    duration_seconds: float


class SearchedVideoData(TypedDict):
    url: str
    title: str
    part_count: int
    parts: list[SearchedPartData]


class VideoSearchData(ClipsData):
    videos: list[SearchedVideoData]
    next: str | None


@tool(command="search QUERY", offered=lambda settings: settings.search_site != "none", effects=SHARES)
def video_search(
    query: str,
    site: Literal["bilibili", "youtube"] = from_setting("search_site"),
    max_videos: Annotated[int, Field(ge=1, le=_MOST_VIDEOS)] = from_setting("search_max_videos"),
    max_clips: Annotated[int, Field(ge=1, le=10)] = from_setting("search_max_clips"),
    audio_seconds: Annotated[int, Field(ge=0, le=_MOST_SECONDS)] = from_setting("search_audio_seconds"),
    budget_seconds: Annotated[float, Field(gt=0)] = from_setting("search_budget_seconds"),
) -> Result[VideoSearchData]:
    """Find moments in a site's top videos. The query is sent to the site: for the user's
    files use library_search.

    Subtitles are searched whole. A video without them is transcribed on this machine, from its start.

    Args:
        query: Keywords or a question.
        site: Where to search.
        max_videos: How many to look into.
        max_clips: At most.
        audio_seconds: To transcribe per video: 60-1800, or 0 for all.
        budget_seconds: Stop after this long.
    """
    call = current_call()
    if call.settings.search_site == "none":
        raise SeehearError(
            ErrorCode.SEARCH_OFF, "Site search is off. To turn it on, run `seehear config set search_site bilibili`."
        )
    if 0 < audio_seconds < _LEAST_SECONDS:
        raise UsageError(
            ErrorCode.BAD_ARGUMENT, f"audio_seconds cannot be {audio_seconds}. Give 60 to 1800, or 0 for all."
        )
    query = check_query(query)
    from seehear.search.sites.query import SiteQuery, search_site

    request = SiteQuery(query, site, max_videos, max_clips, audio_seconds, budget_seconds)
    found = search_site(request, lambda so_far: call.publish(lambda: _make_result(request, so_far())))
    errors = [video.error for video in found.videos if video.error]
    if errors and not found.findings.searched and not found.out_of_time:
        lead = f"{site} found {format_count(len(found.videos), 'video')}, but none could be searched."
        raise SeehearError(errors[0].code, f"{lead} {errors[0].message}")
    return _make_result(request, found)


def _make_result(request: "SiteQuery", found: "SiteFindings") -> Result[VideoSearchData]:
    findings = found.findings
    videos = found.videos
    missing = [MissingPart(video.url, video.error.message).as_data() for video in videos if video.error]
    missing += [MissingPart("meaning", findings.words_only).as_data()] if findings.words_only else []
    if found.out_of_time:
        missing.append(MissingPart("videos", f"The budget of {request.budget_seconds:g} s ran out.").as_data())
    advice, next_call = _suggest_next_step(request, found)
    data: VideoSearchData = {
        **make_clips_data(findings, missing),
        "videos": [_make_video_data(video) for video in videos],
        "next": next_call,
    }
    if not videos and not found.out_of_time:
        return Result(data, f"{request.site} answered, and has no video for these words. Try fewer or other words.")
    notes = [f"{advice} {next_call or ''}".strip()] if advice else []
    notes += [f"- {quoted(video.title[:80])} {video.url}: {_describe_coverage(video)}" for video in videos]
    scope = f"{format_count(sum(bool(video.parts) for video in videos), 'video')} on {request.site}"
    findings = replace(findings, total=len(findings.clips))
    text, pictures, _ = render_clips(
        findings, judge_clips(findings, scope), notes, lambda n: _tell_rest(findings.total - n)
    )
    return Result(data, text, pictures)


def _tell_rest(count: int) -> str:
    return (
        f"{count} more clips did not fit. Raise the settings max_result_tokens and max_text_chars to see them."
        if count
        else ""
    )


def _make_video_data(video: "VideoState") -> SearchedVideoData:
    parts: list[SearchedPartData] = [
        {"url": url, "origin": part.origin, "covered_seconds": part.covered, "duration_seconds": part.duration}
        for url, part in video.parts.items()
    ]
    return {"url": video.url, "title": video.title, "part_count": video.part_count, "parts": parts}


def _describe_coverage(video: "VideoState") -> str:
    facts = []
    for url, part in video.parts.items():
        number = f"part {url.rpartition('=')[2]}, " if video.part_count > 1 else ""
        extent = f"all {clock(part.duration)}" if part.is_whole else f"{clock(part.covered)} of {clock(part.duration)}"
        facts.append(f"{number}{extent} by {part.origin}" + (f" ({part.note})" if part.note else ""))
    if video.parts and (others := video.part_count - len(video.parts)):
        facts.append(f"{format_count(others, 'other part')} not searched")
    if video.error:
        facts.append(video.error.message)
    return "; ".join(facts) or "not searched yet"


def _suggest_next_step(request: "SiteQuery", found: "SiteFindings") -> tuple[str, str | None]:
    """Return what to do for more, and the call that does it."""

    def again(**changes: float) -> str:
        return call_text("video_search", **(asdict(request) | changes))

    videos = found.videos
    if found.out_of_time:
        longer = again(budget_seconds=max(request.budget_seconds, 60))
        return f"The budget of {request.budget_seconds:g} s ran out. What is done is kept. To go on:", longer
    if found.findings.has_good_match or not videos or not all(video.finished for video in videos):
        return "", None
    open_videos = [video for video in videos if not video.is_covered and not video.error]
    has_speech = any(part.origin == "speech" for video in open_videos for part in video.parts.values())
    if has_speech and request.audio_seconds:
        deeper = 0 if request.audio_seconds == _MOST_SECONDS else min(request.audio_seconds * 3, _MOST_SECONDS)
        return "To search further into these videos:", again(audio_seconds=deeper)
    if open_videos:
        every_part = call_text("library_search", query=request.query, paths=[video.url for video in open_videos])
        return "To index and search every part:", every_part
    if len(videos) == request.max_videos < _MOST_VIDEOS:
        return "To search more videos:", again(max_videos=_MOST_VIDEOS)
    return "Try other words.", None
