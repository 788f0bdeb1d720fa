"""A result as content blocks that every host accepts."""

import base64

from mcp import types

from seehear.errors import SeehearError
from seehear.operations import ResultBudget
from seehear.result import Result
from seehear.settings import Settings
from seehear.text.quoting import CLOSE, OPEN, one_line

_CUT = "[Cut to fit max_text_chars and max_result_tokens. Ask for a smaller part.]"
_LEFT_OUT = "[{} of the images did not fit and were left out.]"
_MAX_ERROR_CHARS = 4000


def as_reply(result: Result, settings: Settings) -> types.CallToolResult:
    """Turn a result into content blocks within the limits.

    Tools page their own results. The limits are enforced here too, since a breach can end a conversation.
    """
    text = result.text
    pictures = result.images
    budget = ResultBudget.over_mcp(settings)
    if not (budget.try_add(text) and all(budget.try_add_image(picture.width, picture.height) for picture in pictures)):
        budget = ResultBudget.over_mcp(settings)
        budget.reserve(f"{CLOSE}\n{_CUT}\n{_LEFT_OUT.format(len(pictures))}")
        if not budget.fits(text):
            text = budget.prefix(text)
            text += f"\n{CLOSE}\n{_CUT}" if text.count(OPEN) > text.count(CLOSE) else f"\n{_CUT}"
        budget.reserve(text)
        pictures = [picture for picture in pictures if budget.try_add_image(picture.width, picture.height)]
        if left_out := len(result.images) - len(pictures):
            text += "\n" + _LEFT_OUT.format(left_out)
    content: list[types.ContentBlock] = [_text_block(text)]
    content += [
        types.ImageContent(type="image", mime_type=picture.mime_type, data=base64.b64encode(picture.data).decode())
        for picture in pictures
    ]
    return types.CallToolResult(content=content, is_error=result.status == "failed")


def as_error(error: SeehearError) -> types.CallToolResult:
    text = f"{one_line(error.message)[:_MAX_ERROR_CHARS]} ({error.code})"
    return types.CallToolResult(content=[_text_block(text)], is_error=True)


def _text_block(text: str) -> types.TextContent:
    # A file name that is not UTF-8 holds surrogates, which JSON cannot carry.
    return types.TextContent(type="text", text=text.encode(errors="replace").decode())
