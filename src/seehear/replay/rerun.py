"""Sending a conversation's prompts to dsh again."""

from collections.abc import Iterator
from pathlib import Path

from seehear.hosts.dsh_conversation import Prompt, converse
from seehear.replay.catalogue import ConversationInfo
from seehear.replay.comparison import Comparison, Outcome, outcome_of, turns_of
from seehear.replay.formats import dsh
from seehear.replay.images import image_bytes
from seehear.replay.summaries import open_conversation
from seehear.replay.timeline import Item, SessionMetadata

Turns = list[tuple[Item, Outcome]]


def recorded_turns(session: ConversationInfo) -> Turns:
    return turns_of(open_conversation(session.summary.path).items())


def rerun(turns: Turns, folder: Path, model: str) -> Iterator[tuple[str, Comparison]]:
    """Yield the new conversation's id with each turn, as it ends."""
    prompts = [_prompt(item) for item, _ in turns]
    for reply, (prompt, original) in zip(converse(prompts, folder, model=model), turns, strict=True):
        yield reply.session_id, Comparison(prompt.text, original, outcome_of(dsh.read(reply.events, SessionMetadata())))


def _prompt(item: Item) -> Prompt:
    images = [(image.media_type, raw) for image in item.images if (raw := image_bytes(image))]
    return Prompt(item.text or ("" if images else "[image]"), images)
