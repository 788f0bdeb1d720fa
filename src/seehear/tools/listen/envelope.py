"""The evidence as one JSON document that fits the room there is."""

import json
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from seehear.errors import ErrorCode, SeehearError
from seehear.operations import ResultBudget
from seehear.operations.paging import CLIPPED, fit_lines
from seehear.sound.evidence import MAX_ITEMS, FeatureEvidence
from seehear.tools.listen.data import AudioSourceData, ListenData

Report = Callable[[int], FeatureEvidence]
"""A feature's evidence, with its series summarised to a number of items."""

_MODEL_CODES = (
    ErrorCode.MODEL_CONVERSION,
    ErrorCode.MODEL_DAMAGED,
    ErrorCode.MODEL_DEVICE,
    ErrorCode.MODEL_MISSING,
    ErrorCode.MODEL_UNAVAILABLE,
)
# Nothing went wrong in these cases: the feature cannot be had here, or not yet.
_UNAVAILABLE = (
    ErrorCode.SWITCHED_OFF,
    ErrorCode.PENDING,
    ErrorCode.NO_ROOM,
    ErrorCode.RUNTIME_MISSING,
    ErrorCode.UPLOADS_NOT_ALLOWED,
    *_MODEL_CODES,
)
_FEWEST_CHARS_PER_ITEM = 15


@dataclass(frozen=True)
class Envelope:
    """All that a call has found so far. `is_whole` says that all of the range went into the features that are ready."""

    source: AudioSourceData
    coverage: dict[str, Any]
    outcomes: Mapping[str, Report | SeehearError]
    is_whole: bool
    write_call: Callable[[Sequence[str]], str]

    def fit(self, budget: ResultBudget) -> ListenData:
        """Return data that fits. Series are summarised first, then the explanations go, and last whole features."""
        most = int(min(budget.chars / _FEWEST_CHARS_PER_ITEM, MAX_ITEMS))
        if budget.fits(format_json(data := self._build_data(most))):
            return data
        if limit := bisect_left(
            range(1, most), True, key=lambda limit: not budget.fits(format_json(self._build_data(limit)))
        ):
            return self._build_data(limit)
        if not budget.fits(format_json(data := self._build_data(1, terse=True))):
            data = self._leave_features_for_later(data, budget)
        if not budget.fits(format_json(data)):
            data["evidence"] = {}
            data["next"] = "Ask for fewer features in one call, or raise max_text_chars."
        return data

    def _leave_features_for_later(self, data: ListenData, budget: ResultBudget) -> ListenData:
        """Keep the features that fit, smallest first, and give the call for the others."""
        blocks = {feature: format_json(data["evidence"][feature]) for feature in data["available_features"]}
        ready = sorted(blocks, key=lambda feature: len(blocks[feature]))

        def leave_out(features: list[str]) -> ListenData:
            no_room = dict.fromkeys(features, SeehearError(ErrorCode.NO_ROOM, "It did not fit. See next."))
            return replace(self, outcomes={**self.outcomes, **no_room})._build_data(1, terse=True)

        room = replace(budget)
        room.reserve(format_json(leave_out(ready)))
        taken = fit_lines((blocks[feature] for feature in ready), room)
        return leave_out(ready[sum(not text.endswith(CLIPPED) for text in taken) :])

    def _build_data(self, limit: int, *, terse: bool = False) -> ListenData:
        blocks = {}
        parameter_sets = {}
        for feature, outcome in self.outcomes.items():
            if isinstance(outcome, SeehearError):
                blocks[feature] = _build_missing_block(outcome)
                continue
            evidence = outcome(limit)
            if terse:
                evidence = FeatureEvidence(evidence.method, evidence.values)
            blocks[feature] = _build_ready_block(evidence)
            if evidence.shared:
                parameter_sets[evidence.shared.name] = evidence.shared.values
        ready = [feature for feature, block in blocks.items() if block["status"] == "ready"]
        missing = [feature for feature in blocks if feature not in ready]
        left_out = [feature for feature in missing if blocks[feature]["code"] == ErrorCode.NO_ROOM]
        in_sight = ready or left_out or any(blocks[feature]["code"] == ErrorCode.PENDING for feature in missing)
        data: ListenData = {
            "status": "complete" if self.is_whole and not missing else "partial" if in_sight else "failed",
            "source": self.source,
            "coverage": self.coverage,
            "requested_features": list(blocks),
            "available_features": ready,
            "missing_features": missing,
            "parameter_sets": parameter_sets,
            "evidence": blocks,
        }
        if left_out:
            data["next"] = self.write_call(left_out)
        return data


def format_json(data: Mapping[str, Any]) -> str:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"), allow_nan=False)


def _build_ready_block(evidence: FeatureEvidence) -> dict[str, Any]:
    return {
        "status": "ready",
        "method": evidence.method,
        "units": evidence.units,
        "parameters": evidence.parameters,
        **({"parameters_ref": evidence.shared.name} if evidence.shared else {}),
        **{key: value for key, value in evidence.values.items() if value or key != "remark"},
    }


def _build_missing_block(error: SeehearError) -> dict[str, Any]:
    status = "unavailable" if error.code in _UNAVAILABLE else "failed"
    return {"status": status, "code": error.code, "reason": error.message}
