"""The `.data` of `replay_rerun`."""

from typing import NotRequired, TypedDict

from seehear.result import MissingPartData, ResultData


class RerunPlanData(ResultData):
    prompts: list[str]
    images: list[int]
    withdrawn: int
    plan: str
    folder: NotRequired[str]


class RecordedFieldData(TypedDict):
    name: str
    value: str


class RecordedCallData(TypedDict):
    name: str
    fields: list[RecordedFieldData]
    result: str | None
    ok: bool | None


class OutcomeData(TypedDict):
    calls: list[RecordedCallData]
    tools: list[str]
    errors: list[str]
    model_errors: list[str]
    answer: str


class CallPairData(TypedDict):
    original: int | None
    rerun: int | None
    same_arguments: bool
    same_result: bool


class ComparedTurnData(TypedDict):
    prompt: str
    images: int
    same: bool
    same_tools: bool
    same_arguments: bool
    same_results: bool
    same_errors: bool
    same_answer: bool
    original: OutcomeData
    rerun: OutcomeData
    pairs: list[CallPairData]


class RerunData(ResultData):
    session: str
    folder: str
    total: int
    same: bool
    compared: list[str]
    turns: list[ComparedTurnData]
    missing: list[MissingPartData]
