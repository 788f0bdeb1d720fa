"""Having a model rewrite a draft. If it cannot, the draft stays."""

import logging
import re
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Literal

from PIL import Image

from seehear.context import current_settings
from seehear.endpoints.chat import Part
from seehear.endpoints.client import EndpointError
from seehear.endpoints.vision import ask_vision
from seehear.errors import ErrorCode, SeehearError
from seehear.hosts.dsh_conversation import ask_dsh
from seehear.skills.document import Skill, parse_skill
from seehear.skills.draft import build_refining_prompt
from seehear.skills.pipeline import Draft
from seehear.text.quoting import CLOSE, OPEN
from seehear.text.redaction import redact

# With the draft, more would overflow a small context.
_MAX_FRAMES = 6
_FENCED_FILE = re.compile(r"^(`{3,})\w*[ \t]*\n(---[ \t]*\n.*)^\1[ \t]*$", re.DOTALL | re.MULTILINE)
_BARE_FILE = re.compile(r"^---[ \t]*\n(?=\w+:).*", re.DOTALL | re.MULTILINE)


def refine_draft(draft: Draft, writer: Literal["vision", "dsh"]) -> Draft:
    """Return the draft as `writer` rewrites it, or as it was, with the reason."""
    name = "dsh" if writer == "dsh" else current_settings().vision_model
    try:
        answer = redact(_rewrite_with_dsh(draft) if writer == "dsh" else _rewrite_with_vision(draft))
        skill = _extract_skill(answer.text)
    except SeehearError as error:
        reason = (
            f"The answer of {name} was not used. {error.message}"
            if error.code == ErrorCode.BAD_SKILL
            else error.message
        )
        return replace(draft, missing=draft.missing | {"refinement": reason})
    return replace(draft, skill=skill, redactions=draft.redactions + answer.count, refined_by=name)


def _rewrite_with_dsh(draft: Draft) -> str:
    # dsh has tools, so it works where there is nothing of the user's.
    with tempfile.TemporaryDirectory(prefix="seehear-skill-", ignore_cleanup_errors=True) as folder:
        return ask_dsh(f"{build_refining_prompt(draft.skill)} Use no tools.", Path(folder))


def _rewrite_with_vision(draft: Draft) -> str:
    steps = [step for step in draft.steps if not step.shows_secret]
    prompt = build_refining_prompt(draft.skill)
    count = min(len(steps), _MAX_FRAMES, current_settings().vision_frames)
    frames: list[Part | Image.Image] = []
    for step in (steps[(index + 1) * len(steps) // count - 1] for index in range(count)):
        with Image.open(step.path) as image:
            frames += [f"The screen after step {step.number}:", image.convert("RGB")]
    try:
        return ask_vision([*frames, prompt]).text
    except EndpointError as error:
        if not frames or error.code not in (ErrorCode.ENDPOINT_REFUSED, ErrorCode.ENDPOINT_FAILED):
            raise
        logging.getLogger(__name__).debug("Asking again without the frames after: %s", error.code)
    return ask_vision([prompt]).text


def _extract_skill(answer: str) -> Skill:
    """Parse the skill in an answer. Models put a word before the file, a fence around it, or both."""
    for tag in (OPEN, CLOSE):
        answer = answer.replace(tag, "").replace(tag.replace("<", "‹"), "")
    if found := _FENCED_FILE.search(answer):
        return parse_skill(found[2])
    return parse_skill(found[0] if (found := _BARE_FILE.search(answer)) else answer)
