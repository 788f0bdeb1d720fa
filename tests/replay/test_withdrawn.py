"""Turns that the person took back, as each agent records it."""

import json
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import seehear
from seehear.tools.replay_rerun import replay_rerun
from tests.support.logs import (
    claude_row,
    codex_message,
    codex_prompt,
    codex_row,
    dsh_log,
    dsh_prompt,
    dsh_reply,
    dsh_rows,
    items_of,
    jsonl,
    listed,
    prompts_of,
    saved,
)

SEEDED = settings(max_examples=20)


class ClaudeWriter:
    """Each turn has parallel calls and a hook, which branch without taking anything back."""

    def __init__(self):
        self.rows = []
        self.leaf = None
        self.turn_parents = []

    def add(self, row, parent):
        self.rows.append({**row, "uuid": f"u{len(self.rows)}", "parentUuid": parent})
        return self.rows[-1]["uuid"]

    def prompt(self, text):
        self.turn_parents.append(self.leaf)
        prompt = self.add(claude_row("user", text), self.leaf)
        first = self.add(claude_row("assistant", [{"type": "tool_use", "id": "a", "name": "Read"}]), prompt)
        second = self.add(claude_row("assistant", [{"type": "tool_use", "id": "b", "name": "Glob"}]), first)
        self.add({"type": "progress"}, second)
        self.add(claude_row("user", [{"type": "tool_result", "tool_use_id": "b", "content": text}]), second)
        result = self.add(claude_row("user", [{"type": "tool_result", "tool_use_id": "a", "content": text}]), first)
        self.leaf = self.add(claude_row("assistant", text), result)

    def rewind(self, turns):
        self.leaf = self.turn_parents[-turns]
        del self.turn_parents[-turns:]

    def compact(self):
        boundary = self.add({"type": "system", "subtype": "compact_boundary", "logicalParentUuid": self.leaf}, None)
        self.leaf = self.add(claude_row("user", "So far", isCompactSummary=True), boundary)

    def save(self, folder):
        return saved(folder / "log.jsonl", jsonl(self.rows))


class CodexWriter:
    """Older releases write a rollback into the log."""

    def __init__(self):
        self.rows = [codex_row("session_meta", id="t")]

    def prompt(self, text):
        self.rows += [codex_message("user", text), codex_prompt(text), codex_message("assistant", text)]

    def rewind(self, turns):
        self.rows.append(codex_row("event_msg", type="thread_rolled_back", num_turns=turns))

    def compact(self):
        self.rows.append(codex_row("compacted", message="So far"))

    def save(self, folder):
        return saved(folder / "log.jsonl", jsonl(self.rows))


class PaginatedCodexWriter:
    """Newer releases start a file that builds on a part of an earlier one."""

    def __init__(self, *, ordinals=True):
        self.ordinals = ordinals
        self.files = {}
        self.turn_starts = []
        self.start_file("t", None)

    def start_file(self, id_, base):
        self.current = id_
        self.files[id_] = b""
        self.ordinal = base["end_ordinal_exclusive"] if base else 0
        self.add(codex_row("session_meta", id="t", history_base=base))

    def add(self, *rows):
        for row in rows:
            self.files[self.current] += jsonl([row | {"ordinal": self.ordinal} if self.ordinals else row])
            self.ordinal += 1

    def prompt(self, text):
        offset = len(self.files[self.current])
        self.turn_starts.append(
            {"thread_id": self.current, "end_ordinal_exclusive": self.ordinal, "end_byte_offset": offset}
        )
        self.add(codex_prompt(text), codex_message("assistant", text))

    def rewind(self, turns):
        self.start_file(f"r{len(self.files):02}", self.turn_starts[-turns])
        del self.turn_starts[-turns:]

    def compact(self):
        self.add(codex_row("compacted", message="So far"))

    def save(self, folder):
        """Return the oldest file, which must stand for the whole thread."""
        names = {id_: "t" if id_ == "t" else f"t_{id_}" for id_ in self.files}
        paths = [
            saved(folder / f"rollout-2026-10-02T10-00-00-{names[id_]}.jsonl", raw) for id_, raw in self.files.items()
        ]
        return paths[0]


class DshWriter:
    """Plugins rewind by replacing messages, as compaction does."""

    def __init__(self):
        self.events = []
        self.turn_starts = []

    def prompt(self, text):
        self.turn_starts.append(len(self.events))
        self.events += [dsh_prompt(text), dsh_reply(text)]

    def replace(self, start, source):
        span = {"op": "replace", "startSeq": start, "endSeq": len(self.events) - 1}
        self.events.append((*dsh_prompt("\u200b", source), {"surfaceOp": span}))

    def rewind(self, turns):
        self.replace(self.turn_starts[-turns], "rewind")
        del self.turn_starts[-turns:]

    def compact(self):
        self.replace(0, "compact-checkpoint")

    def save(self, folder):
        return saved(folder / "log.jsonl", jsonl(dsh_rows("s", self.events)))


WRITERS = {
    "claude": ClaudeWriter,
    "codex": CodexWriter,
    "codex by ordinal": PaginatedCodexWriter,
    "codex by byte": lambda: PaginatedCodexWriter(ordinals=False),
    "dsh": DshWriter,
}


def planned(reference):
    return replay_rerun(reference, dry_run=True).data["prompts"]


@pytest.mark.parametrize("agent", WRITERS)
@SEEDED
@given(steps=st.lists(st.sampled_from(["prompt", "prompt", "compact", 1, 2, 3]), max_size=10))
def test_only_turns_that_stand_are_rerun_from_a_log_and_from_its_pack(agent, steps):
    writer = WRITERS[agent]()
    standing = []
    for number, step in enumerate(["prompt", *steps, "prompt"]):
        if step == "prompt":
            standing.append(f"Task {number}")
            writer.prompt(standing[-1])
        elif step == "compact":
            if standing:
                writer.compact()
        elif step <= len(standing):
            writer.rewind(step)
            del standing[-step:]
    with tempfile.TemporaryDirectory() as folder:
        log = writer.save(Path(folder))
        pack = Path(seehear.session_replay("export", log, out=folder).data["path"])
        assert planned(log) == planned(pack) == standing
        live = [item for item in items_of(log) if not item.get("withdrawn")]
        assert {item["text"] for item in live if "text" in item} == set(standing)
        assert len(json.loads(pack.read_bytes())["items"]) == len(live)


def rewound(writer):
    writer.prompt("List the drafts.")
    writer.prompt("Delete all the drafts.")
    writer.rewind(1)
    writer.prompt("Archive the oldest.")
    return writer


def test_a_withdrawn_turn_is_marked_and_stays_so_in_a_pack_made_of_what_was_shown(tmp_path):
    shown = seehear.session_replay("show", rewound(ClaudeWriter()).save(tmp_path))
    assert "user (withdrawn): Delete all the drafts." in shown.text
    assert [(note["code"], note["count"]) for note in shown.data["notes"]] == [("withdrawn", 1)]
    pack = {"format": "dsh-replay-pack", "version": 1, "meta": {}, "items": shown.data["items"]}
    assert planned(saved(tmp_path / "a.json", json.dumps(pack).encode())) == ["List the drafts.", "Archive the oldest."]


def test_a_rewind_with_nothing_after_it_counts_where_claude_code_notes_it(tmp_path):
    writer = ClaudeWriter()
    writer.prompt("One")
    writer.prompt("Two")
    writer.rewind(1)
    writer.rows.append({"type": "last-prompt", "leafUuid": writer.leaf, "explicit": True})
    assert planned(writer.save(tmp_path)) == ["One"]


def test_a_first_prompt_that_was_edited_before_any_reply_is_withdrawn(tmp_path):
    writer = ClaudeWriter()
    writer.add(claude_row("user", "Delete it"), None)
    writer.prompt("Archive it")
    assert planned(writer.save(tmp_path)) == ["Archive it"]


@pytest.mark.parametrize("break_", ["lost parent", "/clear", "summary"])
def test_a_break_in_the_tree_takes_nothing_back(tmp_path, break_):
    writer = ClaudeWriter()
    writer.prompt("One")
    roots = {
        "/clear": claude_row("user", "<command-name>/clear</command-name>"),
        "summary": claude_row("user", "So far", isCompactSummary=True),
    }
    writer.leaf = writer.add(roots[break_], None) if break_ in roots else "gone"
    writer.prompt("Two")
    assert planned(writer.save(tmp_path)) == ["One", "Two"]


def test_a_codex_thread_in_several_files_is_listed_once_under_its_name():
    home = Path(os.environ["CODEX_HOME"])
    first = rewound(PaginatedCodexWriter()).save(home / "sessions" / "2026" / "10" / "02")
    saved(home / "session_index.jsonl", jsonl({"id": "t", "thread_name": name} for name in ("Old name", "Drafts")))
    hidden = first.rename(home / first.name)
    assert seehear.session_replay("show", "t").status == "partial"
    (home / "archived_sessions").mkdir()
    hidden.rename(home / "archived_sessions" / first.name)
    assert [(each["id"], each["title"], each["messages"]) for each in listed()] == [("t", "Drafts", 4)]
    assert prompts_of("t") == ["List the drafts.", "Archive the oldest."]


def test_a_codex_fork_has_the_turns_that_it_started_from(tmp_path):
    writer = PaginatedCodexWriter()
    writer.prompt("Shared")
    writer.prompt("Only in the first")
    header = codex_row("session_meta", id="fork", history_base=writer.turn_starts[1])
    fork = saved(tmp_path / "rollout-2026-10-03T10-00-00-fork.jsonl", jsonl([header, codex_prompt("Only in the fork")]))
    assert planned(writer.save(tmp_path)) == ["Shared", "Only in the first"]
    assert planned(fork) == ["Shared", "Only in the fork"]


def test_a_queued_prompt_that_was_never_sent_is_shown_and_not_rerun(tmp_path):
    inbox = ("agent/inbox/spliced", {"target": "next-turn", "start": 0, "inserted": [dsh_prompt("Later")[1]]})
    queued = {"type": "queue-operation", "operation": "enqueue", "content": "Later"}
    claude = saved(tmp_path / "log.jsonl", jsonl([claude_row("user", "Now"), queued]))
    for log in (dsh_log("session-1", dsh_prompt("Now"), inbox), claude):
        assert "user (queued, never sent): Later" in seehear.session_replay("show", log).text
        assert planned(log) == ["Now"]
