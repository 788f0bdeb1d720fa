"""What a rerun shows before it starts, and what it reports."""

from dataclasses import asdict, dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import cast

from seehear.operations import call_text
from seehear.replay.comparison import ASPECTS, CallPair, Comparison, Outcome, RecordedCall
from seehear.replay.conversation import Summary
from seehear.replay.rerun import PlannedTurn, name_plan
from seehear.result import MissingPart, Result
from seehear.text.quoting import format_count, one_line, shorten, wrap_untrusted
from seehear.text.redaction import MARK
from seehear.tools.replay_rerun.data import CallPairData, ComparedTurnData, OutcomeData, RerunData, RerunPlanData

_QUOTED_CHARS = 300
_DATA_CHARS = 20_000
_COMPARED = (
    "Compared: the tools called, their arguments and results, errors, and the final answer. "
    "The two folders' paths and the model's description of a call are set aside. Files are not compared."
)


def list_prompts(turns: list[PlannedTurn], summary: Summary) -> str:
    """List every word that will be sent, since a pack from someone else may hide a command in a long prompt."""
    prompts = [
        f"{number}. " + turn.prompt.text.replace("\n", "\n   ") + " [image]" * len(turn.prompt.images)
        for number, turn in enumerate(turns, 1)
    ]
    lines = [wrap_untrusted("\n".join(prompts)), *summary.list_damage()]
    if summary.withdrawn_prompts:
        lines.append(f"Left out: {format_count(summary.withdrawn_prompts, 'withdrawn prompt')}.")
    if any(MARK in turn.prompt.text for turn in turns):
        lines.append(f"{MARK} is sent as it stands.")
    return "\n".join(lines)


def report_plan(turns: list[PlannedTurn], summary: Summary, folder: Path | None) -> Result[RerunPlanData]:
    data = RerunPlanData(
        status="complete",
        prompts=[turn.prompt.text for turn in turns],
        images=[len(turn.prompt.images) for turn in turns],
        withdrawn=summary.withdrawn_prompts,
        plan=name_plan(turns),
    )
    if folder:
        data["folder"] = str(folder)
    where = f" in {folder}" if folder else ""
    return Result(data, f"{list_prompts(turns, summary)}\nTo run exactly these{where}, add --plan {data['plan']}")


@dataclass
class RerunReport:
    """A rerun so far. `session` is the id of the new conversation."""

    turns: list[PlannedTurn]
    folder: Path
    session: str = ""
    comparisons: list[Comparison] = field(default_factory=list)

    def as_result(self, why_unfinished: str = "They have not run.") -> Result[RerunData]:
        done = list(zip(self.turns, self.comparisons, strict=False))
        total = len(self.turns)
        alike = sum(comparison.same for comparison in self.comparisons)
        failed = sum(bool(comparison.rerun.model_errors) for comparison in self.comparisons)
        missing = [MissingPart("later turns", why_unfinished)] if len(done) < total else []
        body = [line for number, pair in enumerate(done, 1) for line in _describe_turn(number, *pair)]
        lines = [
            f"Reran {len(done)} of {total} prompts in {self.folder}: {alike} the same, {len(done) - alike} different.",
            *([f"The model failed in {format_count(failed, 'turn')}."] if failed else []),
            wrap_untrusted("\n".join(body)),
            _COMPARED,
            f"The new conversation: {call_text('session_replay', action='show', id=self.session)}",
            *(f"The later prompts are missing. {part.reason}" for part in missing),
        ]
        data = RerunData(
            status="partial" if missing else "complete",
            session=self.session,
            folder=str(self.folder),
            total=total,
            same=alike == total,
            compared=list(ASPECTS),
            turns=[_as_turn_data(*pair) for pair in done],
            missing=[part.as_data() for part in missing],
        )
        return Result(data, "\n".join(lines))


def _describe_turn(number: int, turn: PlannedTurn, comparison: Comparison) -> list[str]:
    original = comparison.original
    rerun = comparison.rerun
    verdicts = comparison.verdicts
    lines = [f"Turn {number}: {_excerpt(turn.prompt.text or '[image]')}"]
    lines += _contrast("tools", ", ".join(original.tools), ", ".join(rerun.tools), same=verdicts["tools"])
    if comparison.pairs and verdicts["arguments"] and verdicts["results"]:
        lines += _contrast("calls", "", "every argument and result", same=True)
    for pair in comparison.pairs:
        lines += _describe_calls(comparison, pair)
    lines += _contrast("errors", "; ".join(original.errors), "; ".join(rerun.errors), same=verdicts["errors"])
    return lines + _contrast("answer", original.answer, rerun.answer, same=verdicts["answer"])


def _describe_calls(comparison: Comparison, pair: CallPair) -> list[str]:
    if pair.same_arguments and pair.same_result:
        return []
    old = None if pair.original is None else comparison.original.calls[pair.original]
    new = None if pair.rerun is None else comparison.rerun.calls[pair.rerun]
    lines = _contrast("call", _format_call(old), _format_call(new), same=pair.same_arguments)
    if old and new:
        lines += _contrast("result", old.result or "", new.result or "", same=pair.same_result)
    return lines


def _format_call(call: RecordedCall | None) -> str:
    return " ".join([call.name, *(f"{field.name}={field.value}".lstrip("=") for field in call.fields)]) if call else ""


def _contrast(aspect: str, before: str, now: str, *, same: bool) -> list[str]:
    if same:
        return [f"  {aspect:<6}  same: {_excerpt(now)}"]
    before = one_line(before)
    now = one_line(now)
    # Long texts are quoted from just before their first difference.
    shared = next((at for at, pair in enumerate(zip_longest(before, now)) if pair[0] != pair[1]), 0)
    start = shared - _QUOTED_CHARS // 4 if shared > _QUOTED_CHARS * 3 // 4 else 0
    lead = "…" if start else ""
    return [f"  {aspect:<6}  was:  {lead}{_excerpt(before[start:])}", f"          now:  {lead}{_excerpt(now[start:])}"]


def _excerpt(text: str) -> str:
    return shorten(one_line(text) or "(none)", _QUOTED_CHARS)


def _as_turn_data(turn: PlannedTurn, comparison: Comparison) -> ComparedTurnData:
    verdicts = comparison.verdicts
    return {
        "prompt": turn.prompt.text,
        "images": len(turn.prompt.images),
        "same": comparison.same,
        "same_tools": verdicts["tools"],
        "same_arguments": verdicts["arguments"],
        "same_results": verdicts["results"],
        "same_errors": verdicts["errors"],
        "same_answer": verdicts["answer"],
        "original": _as_outcome_data(comparison.original),
        "rerun": _as_outcome_data(comparison.rerun),
        "pairs": [cast(CallPairData, asdict(pair)) for pair in comparison.pairs],
    }


def _as_outcome_data(outcome: Outcome) -> OutcomeData:
    return {
        "calls": [
            {
                "name": call.name,
                "fields": [{"name": field.name, "value": shorten(field.value, _DATA_CHARS)} for field in call.fields],
                "result": call.result and shorten(call.result, _DATA_CHARS),
                "ok": call.ok,
            }
            for call in outcome.calls
        ],
        "tools": outcome.tools,
        "errors": [shorten(error, _DATA_CHARS) for error in outcome.errors],
        "model_errors": [shorten(error, _DATA_CHARS) for error in outcome.model_errors],
        "answer": outcome.answer,
    }
