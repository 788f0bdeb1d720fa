"""What every operation returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, Literal, TypedDict

from typing_extensions import TypeVar

Status = Literal["complete", "partial", "failed"]

Data = TypeVar("Data", bound=Mapping[str, Any], default=Mapping[str, Any], covariant=True)


class ResultData(TypedDict):
    """The keys that every tool's `.data` has."""

    status: Status


class MissingPartData(TypedDict):
    part: str
    reason: str


@dataclass(frozen=True)
class MissingPart:
    """A part that a result lacks. `reason` gives the cause and the step that mends it."""

    part: str
    reason: str

    def as_data(self) -> MissingPartData:
        return {"part": self.part, "reason": self.reason}


@dataclass(frozen=True)
class Picture:
    """An encoded image, sized for a model. `path` is the full-size file, where one is kept."""

    data: bytes = field(repr=False)
    mime_type: str
    width: int
    height: int
    path: Path | None = None


@dataclass(frozen=True)
class Result(Generic[Data]):
    """Evidence in three forms: `data` for programs, `text` for readers and `images` to look at."""

    data: Data
    text: str
    images: list[Picture] = field(default_factory=list)

    def __post_init__(self) -> None:
        object.__setattr__(self, "data", {"status": "complete", **self.data})

    @property
    def status(self) -> Status:
        status: Status = self.data["status"]
        return status

    def __str__(self) -> str:
        return self.text
