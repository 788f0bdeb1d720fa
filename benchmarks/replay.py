"""Listing and searching 1,000 logs and paging one of 200 MB, each as a whole command.

The logs are copies of the corpus's real ones, in equal shares from dsh (compressed), Claude Code and Codex. The large
one is a Claude Code log written over and over. The peer is a Python process that parses the same logs with `json`.
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import zstandard

from benchmarks.harness import CORPUS, SEEHEAR, Row, cold_home, in_turn, timed

LOGS = CORPUS / "agent_logs"
LOG_COUNT = 1000
LARGE_BYTES = 200_000_000
PARSE_ALL = """
import json, pathlib, sys, zstandard
for path in pathlib.Path(sys.argv[1]).rglob("*.jsonl*"):
    with (zstandard.open if path.suffix == ".zstd" else open)(path, "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
"""


def run(repeats: int) -> Iterator[Row]:
    for measure in (listing, paging):
        with tempfile.TemporaryDirectory() as folder, cold_home() as variables:
            homes = {name: str(Path(folder, name)) for name in ("DSH_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME")}
            yield from measure(Path(folder), variables | homes, repeats)


def listing(folder: Path, variables: dict[str, str], repeats: int) -> Iterator[Row]:
    write_many(folder)
    command = partial(timed, [*SEEHEAR, "replay", "list", "--json"], variables)
    first = command()
    if (total := json.loads(first.stdout)["total"]) != LOG_COUNT:
        raise RuntimeError(f"{total} of {LOG_COUNT} logs were listed")
    runs = in_turn(repeats, warm=command, peer=partial(timed, [sys.executable, "-c", PARSE_ALL, folder]))
    warm, peer = runs["warm"].seconds, runs["peer"].seconds
    for label, seconds, *target in (("first time", first.seconds), ("warm", warm, "< 1 s", warm < 1)):
        figures = f"{seconds:.2f} s", f"json {peer:.2f} s", f"{seconds / peer:.2f}× the time"
        yield Row(f"Listing {LOG_COUNT:,} logs, {label}", *figures, *target)
    for label, words in (("a common word", "phoenix"), ("a word that none holds", "xyzzy")):
        seconds = timed([*SEEHEAR, "replay", "search", words], variables).seconds
        yield Row(
            f"Searching them for {label}", f"{seconds:.2f} s", f"json {peer:.2f} s", f"{seconds / peer:.2f}× the time"
        )


def paging(folder: Path, variables: dict[str, str], repeats: int) -> Iterator[Row]:
    log = write_large(folder / "large.jsonl")
    show = [*SEEHEAR, "replay", "show", log, "--json", "--limit", 50]
    opening = timed(show, variables)
    total = 50 + json.loads(opening.stdout)["remaining"]
    runs = in_turn(
        repeats,
        last=partial(timed, [*show, "--offset", total - 50], variables),
        peer=partial(timed, [sys.executable, "-c", PARSE_ALL, folder]),
    )
    if len(json.loads(runs["last"].stdout)["items"]) != 50:
        raise RuntimeError("the last page is not whole")
    peer = runs["peer"]
    for label, own in (("first page, never seen before", opening), (f"last page of {total:,} items", runs["last"])):
        yield Row(
            f"A log of {LARGE_BYTES // 10**6} MB, {label}",
            f"{own.peak_mb:.0f} MB, {own.seconds:.1f} s",
            f"json {peer.peak_mb:.0f} MB, {peer.seconds:.1f} s",
            f"{own.peak_mb / peer.peak_mb:.2f}× the memory",
            "< 300 MB",
            own.peak_mb < 300,
        )


def write_many(folder: Path) -> None:
    dsh = zstandard.compress((LOGS / "dsh" / "goal-multi-turn-actions.session.jsonl").read_bytes())
    kinds = [
        ("DSH_HOME/sessions/project/session-{}/session.v4.jsonl.zstd", dsh),
        ("CLAUDE_CONFIG_DIR/projects/project/{}.jsonl", (LOGS / "claude_code" / "tool_heavy.jsonl").read_bytes()),
        ("CODEX_HOME/sessions/2026/rollout-{}.jsonl", (LOGS / "codex" / "agent_sessions_small.jsonl").read_bytes()),
    ]
    for number in range(LOG_COUNT):
        pattern, content = kinds[number % len(kinds)]
        path = folder / pattern.format(number)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def write_large(path: Path) -> Path:
    """Each round has ids of its own, or the reader would take it for a repeat."""
    text = (LOGS / "claude_code" / "tool_heavy.jsonl").read_text(encoding="utf-8")
    rows = "".join(json.dumps(json.loads(line)) + "\n" for line in text.splitlines())
    with path.open("w", encoding="utf-8") as log:
        for number in range(LARGE_BYTES // len(rows) + 1):
            log.write(rows.replace('uid": "', f'uid": "{number}-').replace('id": "msg_', f'id": "msg_{number}-'))
    return path
