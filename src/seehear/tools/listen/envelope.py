"""The evidence as one JSON document that fits the room there is."""

import json
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from seehear.errors import SeehearError
from seehear.operations import ResultBudget
from seehear.sound.evidence import MAX_ITEMS, Evidence

Report = Callable[[int], Evidence]
"""A feature's evidence, with its series summarised to a number of items."""

# Nothing went wrong in these cases: the feature cannot be had here, or not yet.
_UNAVAILABLE = ("switched_off", "pending", "no_room", "runtime_missing", "uploads_not_allowed", "model_")
_FEWEST_CHARS_PER_ITEM = 15


@dataclass(frozen=True)
class Envelope:
    head: Mapping[str, Any]
    """The source and the coverage."""
    outcomes: Mapping[str, Report | SeehearError]
    whole: bool
    """Whether all of the range went into the features that are ready."""
    call_for: Callable[[Sequence[str]], str]

    def fitted(self, budget: ResultBudget) -> dict[str, Any]:
        """Series get shorter first. Then the explanations go, and last whole features, largest first."""
        most = int(min(budget.chars / _FEWEST_CHARS_PER_ITEM, MAX_ITEMS))
        if budget.fits(as_text(data := self._data(most))):
            return data
        if limit := bisect_left(range(1, most), True, key=lambda limit: not budget.fits(as_text(self._data(limit)))):
            return self._data(limit)
        shorter, data = self, self._data(1, terse=True)
        while not budget.fits(as_text(data)) and (ready := data["available_features"]):
            largest = max(ready, key=lambda feature: len(as_text(data["evidence"][feature])))
            no_room = SeehearError("no_room", "It did not fit. See next.")
            shorter = replace(shorter, outcomes={**shorter.outcomes, largest: no_room})
            data = shorter._data(1, terse=True)
        if not budget.fits(as_text(data)):
            data |= {"evidence": {}, "next": "Ask for fewer features in one call, or raise max_text_chars."}
        return data

    def _data(self, limit: int, *, terse: bool = False) -> dict[str, Any]:
        blocks, parameter_sets = {}, {}
        for feature, outcome in self.outcomes.items():
            if isinstance(outcome, SeehearError):
                blocks[feature] = _missing_block(outcome)
                continue
            evidence = outcome(limit)
            if terse:
                evidence = Evidence(evidence.method, evidence.values)
            blocks[feature] = _ready_block(evidence)
            if evidence.shared:
                parameter_sets[evidence.shared.name] = evidence.shared.values
        ready = [feature for feature, block in blocks.items() if block["status"] == "ready"]
        missing = [feature for feature in blocks if feature not in ready]
        left_out = [feature for feature in missing if blocks[feature]["code"] == "no_room"]
        in_sight = ready or left_out or any(blocks[feature]["code"] == "pending" for feature in missing)
        return {
            "status": "complete" if self.whole and not missing else "partial" if in_sight else "failed",
            **self.head,
            "requested_features": list(blocks),
            "available_features": ready,
            "missing_features": missing,
            "parameter_sets": parameter_sets,
            "evidence": blocks,
        } | ({"next": self.call_for(left_out)} if left_out else {})


def as_text(data: Mapping[str, Any]) -> str:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"), allow_nan=False)


def _ready_block(evidence: Evidence) -> dict[str, Any]:
    return {
        "status": "ready",
        "method": evidence.method,
        "units": evidence.units,
        "parameters": evidence.parameters,
        **({"parameters_ref": evidence.shared.name} if evidence.shared else {}),
        **{key: value for key, value in evidence.values.items() if value or key != "remark"},
    }


def _missing_block(error: SeehearError) -> dict[str, Any]:
    status = "unavailable" if error.code.startswith(_UNAVAILABLE) else "failed"
    return {"status": status, "code": error.code, "reason": error.message}
