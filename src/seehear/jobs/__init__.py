"""Watching, recording and listening: each is a folder with a journal, and a detached process that writes to it."""

from typing import Literal

JobState = Literal["running", "finished", "interrupted", "failed"]
