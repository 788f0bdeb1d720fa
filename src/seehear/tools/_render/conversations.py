"""The phrases that reading and rerunning a conversation share."""

from seehear.replay.conversation import Summary
from seehear.text.quoting import one_line


def count_noun(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def list_damage(summary: Summary) -> list[str]:
    return [f"Part of the log was skipped: {one_line(summary.problem)}."] if summary.problem else []
