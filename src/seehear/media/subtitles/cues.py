"""Timed text, as it is parsed and as it is returned."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL import Image

MAX_SUBTITLE_BYTES = 20_000_000
MAX_SECONDS = 10**7


@dataclass(frozen=True)
class Cue:
    start: float
    end: float
    text: str


@dataclass(frozen=True)
class StyledCue:
    """A cue as its file has it. `markup` is its text with the tags, and `is_sign` marks one that is set as a sign."""

    start: float
    end: float
    text: str
    markup: str = ""
    is_sign: bool = False


@dataclass(frozen=True)
class BitmapCue:
    start: float
    end: float
    image: "Image.Image"


@dataclass
class ParsedCues:
    """What a parser found. `bad_cues` says where each cue is that could not be read, as in `line 7 ("...")`."""

    cues: list[StyledCue] = field(default_factory=list)
    bad_cues: list[str] = field(default_factory=list)
    note: str | None = None


@dataclass(frozen=True)
class CueSheet:
    """The clean cues of one file or track, in order of time.

    Attributes:
        fault: Which cues could not be read.
        note: What was left out on purpose.
        is_set_as_signs: Whether nearly all its cues are styled or placed as signs and songs are.
    """

    cues: list[Cue]
    encoding: str | None = None
    fault: str | None = None
    note: str | None = None
    is_set_as_signs: bool = False
