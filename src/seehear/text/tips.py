"""Advice that an agent needs only once in a conversation."""

from seehear.text.quoting import CLOSE, OPEN

TIP = "Tip: "
"""Starts such a line. Two are the same advice if they differ only from their first bracket on, as two calls do."""


def drop_known_tips(text: str, known: set[str]) -> str:
    """Return a result's text without the tips that are `known`, and add the others to those."""
    kept = []
    is_foreign = False
    for line in text.split("\n"):
        is_foreign = (is_foreign or OPEN in line) and CLOSE not in line
        if line.startswith(TIP) and not is_foreign:
            if (advice := line.partition("(")[0]) in known:
                continue
            known.add(advice)
        kept.append(line)
    return "\n".join(kept)
