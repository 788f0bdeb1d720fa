"""The suffixes by which media and subtitles are told from other files. Import it freely: it needs no PyAV."""

from pathlib import Path

from seehear.diagnostics import tolerate
from seehear.media.bilibili import is_half, picture_half


def _suffixes(names: str) -> frozenset[str]:
    return frozenset(f".{name}" for name in names.split())


AUDIO_SUFFIXES = _suffixes(
    "3ga aac ac3 adts aif aifc aiff amr ape au awb caf dsf dts eac3 ec3 flac m4a m4b m4r mka mp1 mp2 mp3 mpa mpc mpga "
    "oga ogg opus ra rf64 silk slk spx thd tta voc w64 wav wave weba wma wv"
)
VIDEO_SUFFIXES = _suffixes(
    "3g2 3gp 3gpp asf avi divx dv dvr-ms f4v flv h264 h265 hevc ivf m1v m2p m2t m2ts m2v m4v mk3d mkv mov mp4 mpe mpeg "
    "mpg mts mxf nut ogm ogv qt rm rmvb tod ts vob webm wmv wtv y4m"
)
MEDIA_SUFFIXES = AUDIO_SUFFIXES | VIDEO_SUFFIXES
PICTURE_SUFFIXES = _suffixes("avif bmp gif heic heif jfif jpeg jpg png tif tiff webp")
SUBTITLE_SUFFIXES = _suffixes("ass bcc dfxp json3 sbv srt ssa ttml vtt")
"""Text subtitles. Bilibili's may also be `.json`, which most often is something else."""
BITMAP_SUBTITLE_SUFFIXES = _suffixes("idx sup")
UNREAD_SUBTITLE_SUFFIXES = _suffixes("lrc sami scc smi srv1 srv2 srv3 sub")
"""Subtitles in formats that are not read, and are reported as skipped."""

_TRANSPORT_PACKET_BYTES = 188


def is_media_file(path: Path) -> bool:
    """Tell whether a file in a folder is video or audio, by its suffix. A video in two halves counts once."""
    if path.suffix.lower() in (".ts", ".mts") and path.is_file():
        # TypeScript has these suffixes too. A transport stream has a "G" in each packet, at most 4 bytes in.
        with tolerate(OSError), path.open("rb") as file:
            head = file.read(3 * (_TRANSPORT_PACKET_BYTES + 4))
            return any(head[lead :: _TRANSPORT_PACKET_BYTES + lead][:3] == b"GGG" for lead in (0, 4))
    return path == picture_half(path) if is_half(path) else path.suffix.lower() in MEDIA_SUFFIXES


def is_subtitle_file(path: Path) -> bool:
    """Tell whether a file that the user named is to be read as text subtitles."""
    return path.suffix.lower() in SUBTITLE_SUFFIXES | {".json"}
