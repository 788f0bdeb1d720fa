"""Finding the media in a folder."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from seehear.context import current_call
from seehear.diagnostics import tolerate
from seehear.sources.subtitles import sidecars_of

SUBTITLE_SUFFIXES = frozenset((".ass", ".bcc", ".srt", ".ssa", ".vtt"))
_MEDIA_SUFFIXES = frozenset(
    ".3gp .aac .aif .aiff .amr .ape .asf .avi .caf .f4v .flac .flv .m2ts .m4a .m4b .m4v .mka .mkv .mov .mp3 .mp4 .mpeg "  # noqa: SIM905
    ".mpg .mts .mxf .oga .ogg .ogv .opus .rm .rmvb .ts .vob .wav .webm .wma .wmv".split()
)
_TRANSPORT_PACKET_BYTES = 188


def sources_in(folder: Path, on_error: Callable[[OSError], object]) -> Iterator[Path]:
    """Media at any depth, and subtitles that belong to none. Hidden names and links to folders are passed over."""
    for parent, folders, names in os.walk(folder, onerror=on_error):
        current_call().progress("Looking for media")
        folders[:] = sorted(name for name in folders if not name.startswith((".", "$RECYCLE", "node_modules")))
        files = [Path(parent, name) for name in sorted(names) if not name.startswith(".")]
        media = [path for path in files if _is_media(path)]
        subtitles = [path for path in files if path.suffix.lower() in SUBTITLE_SUFFIXES]
        sidecars = {sidecar for path in media for sidecar in sidecars_of(path)} if subtitles else set()
        yield from media
        yield from (path for path in subtitles if path not in sidecars)


def _is_media(path: Path) -> bool:
    if path.suffix.lower() in (".ts", ".mts") and path.is_file():
        # TypeScript has these suffixes too. A transport stream has a "G" in each packet, at most 4 bytes in.
        with tolerate(OSError), path.open("rb") as file:
            head = file.read(3 * (_TRANSPORT_PACKET_BYTES + 4))
            return any(head[lead :: _TRANSPORT_PACKET_BYTES + lead][:3] == b"GGG" for lead in (0, 4))
    return path.suffix.lower() in _MEDIA_SUFFIXES
