"""Files that a user attached to a conversation in DeepSeek Harness."""

import re
from pathlib import Path

from seehear.errors import ErrorCode, SeehearError, UsageError
from seehear.hosts.folders import dsh_home

_ID = re.compile(r"(?:sha256:)?([0-9a-f]{64})")


def attachment_path(attachment_id: str) -> Path:
    """Return an attachment's file. Uploads keep their name in a folder of their own, and images have the bare hash."""
    if not (match := _ID.fullmatch(attachment_id.strip().lower())):
        raise UsageError(
            ErrorCode.BAD_ATTACHMENT,
            f"attachment_id {attachment_id!r:.100} is not `sha256:` and 64 hex digits. Give a file as path instead.",
        )
    digest = match[1]
    root = dsh_home() / "attachments" / "v1"
    places = [*sorted((root / "files" / digest[:2] / digest).glob("*")), root / "objects" / digest[:2] / digest]
    # Finder and editors leave hidden files beside the upload.
    for path in sorted(places, key=lambda path: path.name.startswith(".")):
        if path.is_file():
            return path
    raise SeehearError(
        ErrorCode.ATTACHMENT_NOT_FOUND,
        f"There is no attachment sha256:{digest} in {root}. Give its path instead, or pass DSH_HOME to seehear.",
    )
