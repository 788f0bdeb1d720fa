"""`live_listen`: following a meeting as it happens."""

import math
import time
from typing import Annotated, Literal

from pydantic import Field

from seehear.context import current_call
from seehear.live.data import LiveData
from seehear.operations import CAPTURES_SCREEN, NotOverMcp, TermList, Tool, from_setting
from seehear.result import Result
from seehear.timecode import Time, parse_time

_REPLY_MARGIN_SECONDS = 1

live_listen = Tool(
    "live_listen",
    "Transcribe a meeting live. wait returns when a word is said; read gives what is new.",
    effects=CAPTURES_SCREEN,
)


@live_listen.action("start", command="live start")
def start(
    audio: Literal["microphone", "system", "both"] = "both",
    words: TermList | None = None,
    language: str = from_setting("language"),
    vocabulary: TermList | None = None,
    max_minutes: Annotated[float, Field(gt=0, le=1440)] = 180,
    foreground: Annotated[bool, NotOverMcp] = False,
) -> Result[LiveData]:
    """Start recording sound and transcribing it. It outlives this call, and ends by itself.

    Agents need the setting `live_enabled`. With `both`, whoever speaks into the microphone is `You`.

    Args:
        audio: Source.
        words: To await.
        language: en, zh...
        vocabulary: Jargon.
        max_minutes: Limit.
        foreground: Stay and print captions. Ctrl+C stops the listening.
    """
    from seehear.live.records import ListenRequest
    from seehear.live.sessions import start_session
    from seehear.speech.vocabulary import collect_terms
    from seehear.text.languages import language_code
    from seehear.tools.live_listen.report import follow, report_start

    request = ListenRequest(
        audio=audio,
        language=language_code(language),
        vocabulary=collect_terms(vocabulary or ()),
        seconds=max_minutes * 60,
        title=time.strftime("Live %Y-%m-%d %H.%M"),
        caller=current_call().caller,
    )
    session = start_session(request, collect_terms(words or ()))
    if not foreground:
        return report_start(session)
    follow(session)
    return stop(session.id)


@live_listen.action("wait", command="live wait")
def wait(id: str | None = None, words: TermList | None = None) -> Result[LiveData]:
    """Return each saying of an awaited word once, waiting for one until the call budget is spent.

    Words match by spelling or by sound. A fault or the session's end also ends the wait.

    Args:
        id: From start.
        words: More to wait for, from now on.
    """
    from seehear.live.sessions import await_news, await_words, get_session
    from seehear.speech.vocabulary import collect_terms
    from seehear.tools.live_listen.report import deliver_news

    call = current_call()
    await_words(session := get_session(id), collect_terms(words or ()))
    budget = call.seconds_to_reply() - _REPLY_MARGIN_SECONDS
    return deliver_news(*await_news(session, budget if math.isfinite(budget) else call.settings.call_budget_seconds))


@live_listen.action("read", command="live read")
def read(id: str | None = None, last: Time | None = None) -> Result[LiveData]:
    """Return what was said since this caller last read. Words that are not final come again, until they are.

    Args:
        id: From start.
        last: Seconds back.
    """
    from seehear.live.sessions import get_session
    from seehear.tools.live_listen.report import deliver_words

    return deliver_words(get_session(id), None if last is None or last == "" else parse_time(last, "last"))


@live_listen.action("status", command="live status")
def status(id: str | None = None) -> Result[LiveData]:
    """Tell how a session stands, and list its events without taking any from `wait`.

    Args:
        id: From start. Without it, the one that is running, or else the latest.
    """
    from seehear.live.sessions import get_session
    from seehear.tools.live_listen.report import report_status

    return report_status(get_session(id))


@live_listen.action("stop", command="live stop")
def stop(id: str | None = None) -> Result[LiveData]:
    """Stop listening, and leave the recording in the library with its transcript.

    Args:
        id: From start.
    """
    from seehear.live.sessions import get_session, stop_session
    from seehear.tools.live_listen.report import report_end, show_finishing

    return report_end(stop_session(get_session(id), show_finishing))
