"""The failures that seehear expects."""

from contextvars import ContextVar
from enum import StrEnum, auto
from typing import Any


class ErrorCode(StrEnum):
    """The kinds of failure. Each equals its name in lower case, which is what users see."""

    # Calls and their arguments
    AMBIGUOUS_DATE = auto()
    BAD_ARGUMENT = auto()
    BAD_BAND = auto()
    BAD_CURSOR = auto()
    BAD_DATE = auto()
    BAD_RANGE = auto()
    BAD_TIME = auto()
    BUSY = auto()
    CANCELLED = auto()
    INTERNAL_ERROR = auto()
    MISSING_ARGUMENT = auto()
    NO_ROOM = auto()
    NOT_CONFIRMED = auto()
    PENDING = auto()
    STALLED = auto()
    SWITCHED_OFF = auto()
    UNKNOWN_ARGUMENT = auto()
    UNKNOWN_TOOL = auto()
    USAGE = auto()
    WORKER_DIED = auto()

    # Files and media
    BAD_CROP = auto()
    BAD_PATH = auto()
    DAMAGED_MEDIA = auto()
    DAMAGED_SUBTITLES = auto()
    EMPTY_FILE = auto()
    FEATURE_FAILED = auto()
    FILE_EXISTS = auto()
    IO_ERROR = auto()
    NO_AUDIO = auto()
    NO_VIDEO = auto()
    NOT_A_FILE = auto()
    NOT_A_FOLDER = auto()
    NOT_FOUND = auto()
    NOT_MEDIA = auto()
    NOT_SUBTITLES = auto()
    OCR_UNAVAILABLE = auto()
    PERMISSION_DENIED = auto()
    TOO_LARGE = auto()
    UNSUPPORTED_AUDIO = auto()

    # Settings and storage
    BAD_SETTINGS = auto()
    DATABASE_DAMAGED = auto()
    DATABASE_ERROR = auto()
    DISK_FULL = auto()
    NEWER_HOME = auto()

    # Models
    MIRROR_NOT_ALLOWED = auto()
    MODEL_ABSENT = auto()
    MODEL_CONVERSION = auto()
    MODEL_CORRUPT = auto()
    MODEL_DAMAGED = auto()
    MODEL_DEVICE = auto()
    MODEL_MISSING = auto()
    MODEL_REFUSED = auto()
    MODEL_UNAVAILABLE = auto()
    MODEL_UNREACHABLE = auto()
    RUNTIME_MISSING = auto()
    UNKNOWN_MODEL = auto()

    # Speech, edits and exports
    AMBIGUOUS_QUOTE = auto()
    BAD_FORMAT = auto()
    NO_AUDIO_TRACK = auto()
    NO_FONT = auto()
    NO_SPEECH = auto()
    NO_SUBTITLES = auto()
    UNKNOWN_EDIT = auto()
    UNKNOWN_LANGUAGE = auto()
    UNKNOWN_SPEAKER = auto()
    UNKNOWN_VOICE = auto()
    WORDS_NOT_FOUND = auto()

    # The library
    BAD_IMAGE = auto()
    CLUSTER_FAILED = auto()
    CLUSTER_UNREACHABLE = auto()
    NO_MEDIA = auto()
    NO_PICTURES = auto()
    NO_WORDS = auto()
    NOT_INDEXED = auto()
    RAY_MISSING = auto()

    # Sites and endpoints
    BAD_SOURCE = auto()
    BAD_URL = auto()
    ENDPOINT_BAD_REPLY = auto()
    ENDPOINT_EMPTY = auto()
    ENDPOINT_FAILED = auto()
    ENDPOINT_NOT_FOUND = auto()
    ENDPOINT_RATE_LIMITED = auto()
    ENDPOINT_REFUSED = auto()
    ENDPOINT_TIMEOUT = auto()
    ENDPOINT_UNAUTHORIZED = auto()
    ENDPOINT_UNREACHABLE = auto()
    NO_FRAMES = auto()
    NO_VISION_ENDPOINT = auto()
    PLAYLIST = auto()
    PRIVATE_URL = auto()
    SEARCH_OFF = auto()
    SITE_REFUSED = auto()
    SITE_UNREACHABLE = auto()
    UPLOADS_NOT_ALLOWED = auto()
    URL_FAILED = auto()

    # The screen
    AUDIO_DISABLED = auto()
    BAD_MANIFEST = auto()
    BAD_REGION = auto()
    CAPTURE_FAILED = auto()
    LIVE_DISABLED = auto()
    NO_AUDIO_DEVICE = auto()
    NO_DISPLAY = auto()
    NO_MONITOR = auto()
    NO_PERMISSION = auto()
    NO_PIPEWIRE = auto()
    NO_PORTAL = auto()
    NO_WINDOW = auto()
    NO_WINDOW_SHARING = auto()
    NOT_AN_UPLOAD = auto()
    NOT_STARTED = auto()
    OFF_SCREEN = auto()
    OUTSIDE_REGION = auto()
    PIECE_OUT_OF_ORDER = auto()
    PORTAL_FAILED = auto()
    RECORDING_ENDED = auto()
    SCREEN_DISABLED = auto()
    SCREEN_LOCKED = auto()
    SHARE_REFUSED = auto()
    SHARE_REVOKED = auto()
    SHARE_UNANSWERED = auto()
    STILL_RUNNING = auto()
    TOO_MANY = auto()
    UNKNOWN_RECORDING = auto()
    UNKNOWN_WATCH = auto()
    WAYLAND = auto()
    WINDOW_CLOSED = auto()
    WINDOW_COVERED = auto()
    WINDOW_MINIMISED = auto()
    WITHHELD = auto()

    # Skills
    BAD_SKILL = auto()
    NOT_A_RECORDING = auto()
    SKILL_EXISTS = auto()
    SKILL_HAS_SECRET = auto()
    SKILL_OUTSIDE_FOLDER = auto()

    # Agents and their conversations
    AMBIGUOUS_SESSION = auto()
    ATTACHMENT_NOT_FOUND = auto()
    BAD_ATTACHMENT = auto()
    BAD_HOST_CONFIG = auto()
    BAD_PACK = auto()
    CONVERSATION_CHANGED = auto()
    DSH_FAILED = auto()
    DSH_MISSING = auto()
    NO_PROMPTS = auto()
    OTHER_PROJECT = auto()
    UNKNOWN_LOG = auto()
    UNKNOWN_PACK = auto()
    UNKNOWN_SESSION = auto()

    # The web page
    BAD_REQUEST = auto()
    DRAFT_CHANGED = auto()
    PORT_UNAVAILABLE = auto()
    RERUN_RUNNING = auto()


class SeehearError(Exception):
    """A failure with a stable `code` and one line that names the thing, the cause and the way out.

    `values` are for the page, which words a failure by its code. A `cause` among them picks one of several wordings.
    """

    def __init__(self, code: ErrorCode, message: str, **values: object) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.values = values

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.code, self.message), {"values": self.values}


class UsageError(SeehearError):
    """The call itself is malformed, whatever the files hold. The command line exits 2."""


wants_advice = ContextVar("seehear_wants_advice", default=True)
"""Off during the calls of the page, which has buttons and fields in place of commands."""


def advise(advice: str) -> str:
    """Return the end of a message that names a command or an argument, for a caller who can use it."""
    return f" {advice}" if wants_advice.get() else ""
