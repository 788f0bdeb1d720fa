"""Two runs of the same prompt, side by side."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest

from seehear.replay.arguments import Field, split_arguments
from seehear.replay.entries import link_calls
from seehear.replay.timeline import Item

ASPECTS = ("tools", "arguments", "results", "errors", "answer")

# The model's own words about a call, which change nothing that it does.
_REMARKS = ("description", "justification")


@dataclass(frozen=True)
class RecordedCall:
    """A tool call and what came of it. `result` is None where the log has none."""

    name: str
    fields: list[Field]
    result: str | None
    ok: bool | None


@dataclass(frozen=True)
class Outcome:
    """The calls and the reply that one prompt led to, in a run in `folder`."""

    folder: str
    calls: list[RecordedCall]
    model_errors: list[str]
    answer: str

    @property
    def tools(self) -> list[str]:
        return [call.name for call in self.calls]

    @property
    def errors(self) -> list[str]:
        failures = [call.result or "" for call in self.calls if call.ok is False]
        return failures + self.model_errors

    def strip_folder(self, text: str) -> str:
        """Make the paths in `text` relative to the folder, which differs between any two runs."""
        parts = re.split(r"[\\/]+", self.folder.rstrip("\\/"))
        # A lone name, which is no absolute path, would match that word anywhere.
        if len(parts) > 1:
            folder = r"[\\/]{1,2}".join(map(re.escape, parts))
            text = re.sub(rf"(?<![\w.~-]){folder}(?:([\\/]+)|(?![\w-]))", lambda found: "" if found[1] else ".", text)
        return text

    def normalise(self, text: str) -> str:
        return " ".join(self.strip_folder(text).split())

    def normalise_arguments(self, call: RecordedCall) -> tuple[tuple[str, str], ...]:
        """Return a call's arguments in one order. Spaces stay, since they are part of what a call writes."""
        fields = [field for field in call.fields if field.name not in _REMARKS or len(call.fields) == 1]
        return tuple(sorted((field.name, self.strip_folder(field.value)) for field in fields))


@dataclass(frozen=True)
class CallPair:
    """The indexes of two corresponding calls. A call that only one run made has None for the other.

    Calls of two different tools are the same in nothing.
    """

    original: int | None
    rerun: int | None
    same_arguments: bool = False
    same_result: bool = False


@dataclass(frozen=True)
class Comparison:
    """One turn of two runs, and whether they agree in each of `ASPECTS`."""

    original: Outcome
    rerun: Outcome
    pairs: list[CallPair]
    verdicts: dict[str, bool]

    @property
    def same(self) -> bool:
        return all(self.verdicts.values())


def build_outcome(items: Sequence[Item], folder: str) -> Outcome:
    """Sum up the items that followed a prompt. A later turn, which a plugin or a task started, is no part of it."""
    spoken = [item for item in items if item.kind in ("assistant", "tool", "result")]
    own = [item for item in spoken if item.turn == spoken[0].turn]
    calls = []
    for entry in link_calls(own):
        if entry.item.kind == "tool":
            fields = split_arguments(entry.item.text)
            result = (entry.result.item.text, entry.result.item.ok) if entry.result else (None, None)
            calls.append(RecordedCall(entry.item.name, fields, *result))
    answers = [item.text for item in own if item.kind == "assistant" and item.text]
    return Outcome(folder, calls, [item.error for item in own if item.error], answers[-1] if answers else "")


def compare(original: Outcome, rerun: Outcome) -> Comparison:
    """Compare the tools called, their arguments, their results, the errors and the final answers."""
    pairs = [_compare_calls(original, rerun, before, now) for before, now in _align_calls(original, rerun)]
    verdicts = {
        "tools": _lower(original.tools) == _lower(rerun.tools),
        "arguments": all(pair.same_arguments for pair in pairs),
        "results": all(pair.same_result for pair in pairs),
        "errors": list(map(original.normalise, original.errors)) == list(map(rerun.normalise, rerun.errors)),
        "answer": original.normalise(original.answer) == rerun.normalise(rerun.answer),
    }
    return Comparison(original, rerun, pairs, verdicts)


def _align_calls(original: Outcome, rerun: Outcome) -> Iterable[tuple[int | None, int | None]]:
    """Pair the calls in order, so that one extra call does not make all later ones differ."""
    before = [(call.name.lower(), original.normalise_arguments(call)) for call in original.calls]
    now = [(call.name.lower(), rerun.normalise_arguments(call)) for call in rerun.calls]
    for _, start, end, new_start, new_end in SequenceMatcher(None, before, now, autojunk=False).get_opcodes():
        yield from zip_longest(range(start, end), range(new_start, new_end))


def _compare_calls(original: Outcome, rerun: Outcome, before: int | None, now: int | None) -> CallPair:
    if before is None or now is None:
        return CallPair(before, now)
    old = original.calls[before]
    new = rerun.calls[now]
    if old.name.lower() != new.name.lower():
        return CallPair(before, now)
    same_words = original.normalise(old.result or "") == rerun.normalise(new.result or "")
    return CallPair(
        before,
        now,
        same_arguments=original.normalise_arguments(old) == rerun.normalise_arguments(new),
        same_result=same_words and (old.ok is False) == (new.ok is False),
    )


def _lower(names: list[str]) -> list[str]:
    # Claude Code's `Bash` is dsh's `bash`.
    return [name.lower() for name in names]
