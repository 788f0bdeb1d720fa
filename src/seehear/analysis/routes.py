"""Choosing between frames and the video itself, and falling back from one to the other."""

from collections.abc import Callable

from seehear.analysis import prompts
from seehear.analysis.footage import Footage
from seehear.analysis.frame_analyzer import FrameAnalyzer
from seehear.analysis.record import VideoAnalysis
from seehear.context import current_call, current_settings
from seehear.endpoints.chat import Attachment
from seehear.endpoints.client import EndpointError
from seehear.endpoints.vision import ask_vision, vision_endpoint
from seehear.errors import ErrorCode, SeehearError
from seehear.media.clip import copy_clip, encode_clip, is_plain_mp4
from seehear.sources.resolution import Source
from seehear.timecode import Span

MAX_UPLOAD_BYTES = 50_000_000
"""The limit on a video once it is encoded as base64."""

_UNDECODABLE = (ErrorCode.NO_FRAMES, ErrorCode.DAMAGED_MEDIA)
# Frames would meet these too.
_NOT_ABOUT_THE_VIDEO = (
    ErrorCode.ENDPOINT_UNREACHABLE,
    ErrorCode.ENDPOINT_UNAUTHORIZED,
    ErrorCode.ENDPOINT_RATE_LIMITED,
)


def analyze(
    footage: Footage, question: str, span: Span, on_partial: Callable[[VideoAnalysis], object]
) -> VideoAnalysis:
    endpoint = vision_endpoint()
    settings = current_settings()
    analysis = VideoAnalysis(span, endpoint.address, endpoint.is_local, settings.vision_model)
    video = footage.video
    if video and video.info.damage:
        analysis.missing["end"] = video.info.damage
    wants_video = settings.vision_route == "video" or (settings.vision_route == "auto" and not endpoint.is_loopback)
    if video and wants_video and _try_video(video, question, analysis, on_partial):
        return analysis
    try:
        FrameAnalyzer(footage, question, analysis, on_partial).run()
    except SeehearError as error:
        if not video or error.code not in _UNDECODABLE or analysis.video_bytes:
            raise
        _send_undecoded(video, question, analysis, error)
    return analysis


def _try_video(
    video: Source, question: str, analysis: VideoAnalysis, on_partial: Callable[[VideoAnalysis], object]
) -> bool:
    """Send the video, and return whether the endpoint answered from it."""
    analysis.route = "video"
    on_partial(analysis)
    try:
        is_cut = analysis.span.start > 0 or analysis.span.end < video.info.duration
        _send(_make_clip(video, analysis.span, is_cut), analysis.span if is_cut else None, question, analysis)
        return True
    except EndpointError as error:
        if error.code in _NOT_ABOUT_THE_VIDEO:
            raise
        analysis.note_fallback(f"The video was not accepted, so frames were sent. {error.message}")
    except SeehearError as error:
        if error.code == ErrorCode.TOO_LARGE:
            analysis.note_fallback(
                f"The video is over {MAX_UPLOAD_BYTES // 10**6} MB once encoded, so frames were sent."
            )
        elif error.code not in _UNDECODABLE:
            raise
    analysis.route = "frames"
    return False


def _send_undecoded(video: Source, question: str, analysis: VideoAnalysis, cause: SeehearError) -> None:
    """Send the video as it is stored. The server may have a decoder that seehear lacks."""
    analysis.route = "video"
    analysis.span = Span(0.0, video.info.duration)
    analysis.note_fallback("No frame could be decoded here, so the whole video was sent.")
    try:
        _send(_copy(video), None, question, analysis)
    except SeehearError as error:
        raise SeehearError(cause.code, f"{cause.message} Sending the whole video failed too: {error.message}") from None


def _make_clip(video: Source, span: Span, is_cut: bool) -> bytes:
    if not is_cut and is_plain_mp4(video.info):
        return _copy(video)
    call = current_call()
    return encode_clip(
        video.path,
        video.info,
        span,
        _limit_bytes(),
        lambda time: call.progress("Cutting the video", time, span.seconds),
    )


def _copy(video: Source) -> bytes:
    return copy_clip(video.path, _limit_bytes(), lambda: current_call().progress("Packing the video"))


def _limit_bytes() -> int:
    return (MAX_UPLOAD_BYTES - len("data:video/mp4;base64,")) // 4 * 3


def _send(clip: bytes, cut: Span | None, question: str, analysis: VideoAnalysis) -> None:
    analysis.video_bytes = len(clip)
    analysis.requests += 1
    analysis.answer = ask_vision([*prompts.label_video(cut, Attachment(clip, "video/mp4")), question]).text
