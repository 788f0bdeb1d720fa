"""Answering a tool call within the budget, in content blocks that every host accepts."""

import base64
import logging
import threading
import time
import uuid
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

import anyio
from anyio import to_thread
from mcp import types

from seehear.context import Caller, Progress
from seehear.errors import ErrorCode, SeehearError, UsageError
from seehear.notices import post_notice, take_notices
from seehear.operations import ResultBudget, all_tools
from seehear.operations.startup import prepare_home
from seehear.result import Result
from seehear.settings import Settings, data_dir, load_settings
from seehear.store.cache_folders import media_root
from seehear.text.quoting import CLOSE, OPEN, one_line
from seehear.text.tips import drop_known_tips, give_folders_once
from seehear.workers.supervisor import Supervisor
from seehear.workers.tool_call import ToolCall

CALLER_ARGUMENT = "_caller"
"""Where the dsh bundle puts the conversation's id and directory."""

ReportProgress = Callable[[float, float | None, str], Awaitable[None]]

_DSH_CLIENT = "dsh-mcp-client"
_CODEX_CLIENT = "codex-mcp-client"
_PROGRESS_SECONDS = 0.25

_CUT = "[Cut to fit max_text_chars and max_result_tokens. Ask for a smaller part.]"
_LEFT_OUT = "[{} of the images did not fit and were left out.]"
_FORWARD = "[Image blocks after this text: {}. In a script, pass each of content.slice(1) to image(). Print none.]"
_MAX_ERROR_CHARS = 4000


class Calls:
    """The calls of one server."""

    def __init__(self) -> None:
        self.own_session = f"mcp-{uuid.uuid4().hex[:12]}"
        """Stands for the conversation when the host names none."""
        self._tips_given: defaultdict[str | None, set[str]] = defaultdict(set)
        self._supervisor = Supervisor(on_background_end=_announce)
        # Merely starting creates no home.
        if data_dir().exists():
            threading.Thread(target=prepare_home, daemon=True).start()

    def close(self) -> None:
        self._supervisor.close()

    async def answer(
        self, name: str, arguments: dict[str, Any], client: str | None, report: ReportProgress
    ) -> types.CallToolResult:
        """Run a call for the client of that name, and answer with its result or what it has at the budget."""
        began = time.time()
        try:
            settings = load_settings()
            caller = self._identify_caller(arguments, client)
            _check_offered(name, arguments, settings)
            # Encoding and sending the reply take a moment too.
            reply_by = began + settings.call_budget_seconds - min(0.5, settings.call_budget_seconds / 10)
            job = self._supervisor.submit(name, arguments, caller, reply_by)
            if job.outcome is not None:
                take_notices(_topic(job))
            try:
                await _follow(job, reply_by, report)
            except BaseException:
                self._supervisor.cancel(job)
                raise
            unfinished = job.result()
            result = unfinished if self._supervisor.detach(job) else job.result()
            text = drop_known_tips(result.text, self._tips_given[caller.session])
            result = replace(result, text=give_folders_once(text, [media_root(), data_dir() / "captures"]))
            wants_images = settings.images or arguments.get("images")
            return as_reply(result if wants_images else replace(result, images=[]), settings, client)
        except SeehearError as error:
            return as_error(error)

    def _identify_caller(self, arguments: dict[str, Any], client: str | None) -> Caller:
        """Take out what the dsh bundle says of the caller.

        Under any other host the model itself would have written it, and could name another project's folder to read
        that project's conversations. There it stays, and is refused as an unknown argument.
        """
        if client != _DSH_CLIENT:
            return Caller("mcp", None, self.own_session, client)
        given = arguments.pop(CALLER_ARGUMENT, None)
        items = given.items() if isinstance(given, dict) else ()
        facts = {name: value for name, value in items if isinstance(value, str)}
        return Caller("mcp", facts.get("cwd"), facts.get("session", self.own_session), "dsh")


def _check_offered(name: str, arguments: dict[str, Any], settings: Settings) -> None:
    offered = {tool.name: tool for tool in all_tools().values() if tool.is_offered(settings)}
    if name not in offered:
        raise UsageError(
            ErrorCode.UNKNOWN_TOOL, f"{name!r} is not a tool here, or is switched off. Use {', '.join(offered)}."
        )
    parameters = offered[name].parameters
    for argument in arguments:
        if (parameter := parameters.get(argument.rstrip("_"))) and not parameter.over_mcp:
            raise UsageError(ErrorCode.UNKNOWN_ARGUMENT, f"{argument} is for the command line only ({parameter.flag}).")


async def _follow(job: ToolCall, reply_by: float, report: ReportProgress) -> None:
    shown: Progress | None = None
    steps = 0
    while (left := reply_by - time.time()) > 0:
        if await to_thread.run_sync(job.wait, min(left, _PROGRESS_SECONDS)):
            return
        await anyio.lowlevel.checkpoint()
        if job.progress and job.progress != shown:
            # The number must only ever grow, while each stage's share starts again at zero.
            shown = job.progress
            steps += 1
            await report(steps, None, shown.text if shown.share is None else f"{shown.text}: {shown.share:.0%}")


def _topic(job: ToolCall) -> str:
    return f"call-{job.id}"


def _announce(job: ToolCall) -> None:
    ending = "finished"
    if isinstance(job.outcome, SeehearError):
        ending = "been stopped to make way for newer calls" if job.outcome.code == ErrorCode.CANCELLED else "failed"
    text = f"seehear: the background work has {ending}. Call {job.as_text()} again for the result."
    try:
        post_notice(_topic(job), text, {"tool": job.request.tool}, job.request.caller)
    except OSError as error:
        logging.warning("Cannot queue a notice: %s", error)


def as_reply(result: Result, settings: Settings, client: str | None = None) -> types.CallToolResult:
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
    # Codex's models call tools from a script, and see only what it hands on. Its budget leaves room for the line.
    if pictures and client == _CODEX_CLIENT:
        text += "\n" + _FORWARD.format(len(pictures))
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
