"""Sending a conversation's prompts to dsh again, exactly as they were shown."""

import hashlib
import unicodedata
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from seehear.errors import ErrorCode, SeehearError
from seehear.hosts.dsh_conversation import Prompt, converse
from seehear.replay.catalogue import ConversationInfo
from seehear.replay.comparison import Comparison, Outcome, build_outcome, compare
from seehear.replay.formats.dsh import read_events
from seehear.replay.summaries import read_timeline
from seehear.replay.timeline import Item, LogFindings
from seehear.replay.values import strip_terminal_codes
from seehear.text.quoting import sanitize

# Scripts and emoji need the joiners, and no words can be written in them.
_JOINERS = "\u200c\u200d"


@dataclass(frozen=True)
class PlannedTurn:
    """A prompt as it is shown and sent, and what came of it the first time."""

    prompt: Prompt
    original: Outcome


def plan_turns(session: ConversationInfo) -> list[PlannedTurn]:
    """Return the turns that still stand. A withdrawn one is never among them."""
    turns: list[list[Item]] = []
    for item in read_timeline(session.summary):
        if item.withdrawn:
            continue
        if item.kind == "user":
            turns.append([])
        if turns:
            turns[-1].append(item)
    folder = session.summary.metadata.cwd
    return [PlannedTurn(_build_prompt(prompt), build_outcome(rest, folder)) for prompt, *rest in turns]


def name_plan(turns: list[PlannedTurn]) -> str:
    """Return a token that stands for exactly these prompts, with their images."""
    digest = hashlib.sha256()
    for turn in turns:
        images = [(media_type, hashlib.sha256(raw).hexdigest()) for media_type, raw in turn.prompt.images]
        digest.update(ascii((turn.prompt.text, images)).encode())
    return f"{len(turns)}-{digest.hexdigest()[:16]}"


def limit_to_plan(turns: list[PlannedTurn], plan: str) -> list[PlannedTurn]:
    """Return the turns that `plan` stands for, without any that the log has gained since."""
    count = plan.partition("-")[0]
    planned = turns[: int(count)] if count.isdecimal() and len(count) < 10 else []
    if not planned or name_plan(planned) != plan:
        raise SeehearError(
            ErrorCode.CONVERSATION_CHANGED,
            "The prompts are no longer those that were shown. Nothing was run: look again.",
        )
    return planned


def rerun(turns: list[PlannedTurn], folder: Path, model: str) -> Generator[tuple[str, Comparison], None, None]:
    """Yield the new conversation's id with each turn's comparison, as the turn ends."""
    with closing(converse([turn.prompt for turn in turns], folder, model=model)) as replies:
        for reply, turn in zip(replies, turns, strict=True):
            items = [item.map_texts(strip_terminal_codes) for item in read_events(reply.events, LogFindings())]
            yield reply.session_id, compare(turn.original, build_outcome(items, str(folder)))


def _build_prompt(item: Item) -> Prompt:
    """Build what is sent. What cannot be seen is dropped, since a pack from someone else may hide words in it."""
    visible = "".join(each for each in item.text if unicodedata.category(each) != "Cf" or each in _JOINERS)
    images = [(image.media_type, raw) for image in item.images if (raw := image.read_bytes())]
    lost = ["[image not kept]"] * (len(item.images) - len(images))
    text = "\n".join(filter(None, [sanitize(visible), *lost]))
    return Prompt(text or ("" if images else "[empty]"), images)
