"""The shape of the evidence envelope."""

from typing import Any, NotRequired, TypedDict

from seehear.result import ResultData


class AudioSourceData(TypedDict):
    sha256: str | None
    format: str
    sample_rate_hz: int
    channels: int
    duration_seconds: float


class ListenData(ResultData):
    """The envelope. Each block of `evidence` has a `status`, and then its feature's own keys or a `reason`."""

    source: AudioSourceData
    coverage: dict[str, Any]
    requested_features: list[str]
    available_features: list[str]
    missing_features: list[str]
    parameter_sets: dict[str, Any]
    evidence: dict[str, dict[str, Any]]
    next: NotRequired[str]
