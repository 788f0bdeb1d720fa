"""What an agent needs to be told only once: advice in a conversation, and a folder in a list of its files."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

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


def give_folders_once(text: str, roots: Iterable[Path]) -> str:
    """Name a folder within `roots` above the lines that list its files, and no longer in each of them."""
    within = "|".join(re.escape(f"{root}{os.sep}") for root in roots)
    listed = re.compile(rf"(?<=  |: )(?:{within})\S*[\\/]")
    lines = [(line, found[0] if (found := listed.search(line)) else "") for line in text.split("\n")]
    uses = Counter(folder for _, folder in lines)
    kept = []
    current = ""
    for line, folder in lines:
        if folder and uses[folder] > 2:
            kept += [f"In {folder}"] * (folder != current)
            current = folder
            kept.append(line.replace(f" {folder}", " "))
        else:
            kept.append(line)
    return "\n".join(kept)
