"""Sending prompts to a fresh dsh conversation, through dsh's Python SDK."""

import base64
import logging
import shutil
import sysconfig
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from seehear.context import current_call
from seehear.errors import ErrorCode, SeehearError
from seehear.hosts.dsh_patches import chosen_model
from seehear.hosts.folders import dsh_home
from seehear.text.quoting import one_line

_START_SECONDS = 120
_STOP_SECONDS = 10
MAX_SILENT_SECONDS = 600
"""How long a model may think, or a tool run, with no sign of life."""
_HEARTBEAT_SECONDS = 0.5


@dataclass(frozen=True)
class Prompt:
    """One message from the user."""

    text: str
    images: Sequence[tuple[str, bytes]] = ()
    """Each is a MIME type and an encoded image."""


@dataclass(frozen=True)
class DshReply:
    """One finished turn."""

    session_id: str
    text: str
    """The final answer."""
    error: str | None
    """Why the turn failed, if it did."""
    events: list[dict[str, Any]]
    """The rows that the turn added to the conversation's log."""


def converse(prompts: Sequence[Prompt | str], folder: Path, *, model: str = "") -> Generator[DshReply, None, None]:
    """Yield the reply to each prompt in turn. dsh really runs its tools, in `folder`."""
    call = current_call()
    call.progress("Starting dsh")
    options = chosen_model(dsh_home()) | ({"model": model} if model else {})
    # The harness closes first, which ends a turn that the thread still waits for.
    with ThreadPoolExecutor(1) as thread, started_harness(cwd=str(folder), **options) as harness:
        session = harness.start_session()
        for done, prompt in enumerate(prompts):
            blocks = _as_blocks(Prompt(prompt) if isinstance(prompt, str) else prompt)
            run = _await_turn(
                thread, partial(session.run, blocks), partial(call.progress, "Asking dsh", done, len(prompts))
            )
            yield DshReply(run.session_id, run.final_response, _read_failure(run.finish_reason, run.events), run.events)


def _await_turn(thread: ThreadPoolExecutor, run: Callable[..., Any], heartbeat: Callable[[], object]) -> Any:
    """Run a turn in `thread`, and show meanwhile that this process is alive, however long the model thinks."""
    heard_at = time.monotonic()

    def hear(_notification: object) -> None:
        nonlocal heard_at
        heard_at = time.monotonic()

    turn = thread.submit(run, on_notification=hear)
    while not wait([turn], _HEARTBEAT_SECONDS).done:
        if time.monotonic() - heard_at > MAX_SILENT_SECONDS:
            raise SeehearError(
                ErrorCode.DSH_FAILED,
                f"dsh's model or one of its tools was silent for {MAX_SILENT_SECONDS:g} s, so dsh was stopped. "
                "Check that the model answers in dsh itself.",
            )
        heartbeat()
    return turn.result()


def ask_dsh(prompt: Prompt | str, folder: Path) -> str:
    """Return the final answer to one prompt."""
    (reply,) = converse([prompt], folder)
    if reply.error:
        raise SeehearError(ErrorCode.DSH_FAILED, f"dsh's model gave no answer: {one_line(reply.error)[:400]}")
    return reply.text


def users_own_dsh() -> str | None:
    """Return a `dsh` on the PATH, other than the one that the SDK installs beside this Python."""
    found = shutil.which("dsh")
    return found if found and Path(found).parent != Path(sysconfig.get_path("scripts")) else None


@contextmanager
def started_harness(**options: Any) -> Iterator[Any]:
    """Start the SDK's harness on the user's dsh home. Their own dsh is tried first, then the SDK's."""
    try:
        from deepseek_harness.errors import HarnessError
    except ImportError:
        raise SeehearError(
            ErrorCode.DSH_MISSING, 'This needs dsh\'s Python SDK. Install seehear with its extra: pip install ".[dsh]".'
        ) from None
    try:
        with ExitStack() as stack:
            harness = None
            if own := users_own_dsh():
                try:
                    harness = stack.enter_context(_start_harness(own, options))
                except (HarnessError, OSError) as error:
                    logging.warning("%s did not start for the SDK (%.200s). Using the SDK's own dsh.", own, error)
            yield harness or stack.enter_context(_start_harness(None, options))
    except (HarnessError, TimeoutError) as error:
        raise SeehearError(ErrorCode.DSH_FAILED, f"dsh stopped: {one_line(str(error))[:600]}") from None


@contextmanager
def _start_harness(program: str | None, options: dict[str, Any]) -> Iterator[Any]:
    from deepseek_harness import DeepSeekHarness

    harness = DeepSeekHarness(
        dsh_bin=program,
        dsh_home=str(dsh_home()),
        initialize_timeout_seconds=_START_SECONDS,
        shutdown_timeout_seconds=_STOP_SECONDS,
        **options,
    )
    harness.client.start()
    # The SDK leaves its pipes open, which a long-lived worker would pile up.
    process = harness.client._proc
    try:
        harness.start()
        yield harness
    finally:
        harness.close()
        for pipe in (process.stdout, process.stderr) if process else ():
            pipe.close()


def _as_blocks(prompt: Prompt) -> list[dict[str, Any]]:
    images = [
        {"type": "image", "mimeType": kind, "data": base64.b64encode(raw).decode()} for kind, raw in prompt.images
    ]
    return [{"type": "text", "text": prompt.text}, *images] if prompt.text else images


def _read_failure(finish_reason: str | None, events: list[dict[str, Any]]) -> str | None:
    if finish_reason != "error":
        return None
    error = [event for event in events if event["type"] == "turn/end"][-1]["data"]["reason"].get("error")
    return str(error.get("message", error) if isinstance(error, dict) else error)
