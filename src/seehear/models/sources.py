"""Asking the hub, its mirror and the maker for a model's files."""

import json
import os
from collections.abc import Callable
from pathlib import Path

from seehear.context import current_call
from seehear.errors import ErrorCode, SeehearError
from seehear.models.catalogue import Model, ModelFile, describe_size
from seehear.models.download import download

HUB = "https://huggingface.co"
MIRROR = "https://hf-mirror.com"

_SHARD_INDEX = "model.safetensors.index.json"


def find_own_hub() -> str:
    return (os.environ.get("HF_ENDPOINT") or HUB).rstrip("/")


def list_hubs(mirror: str) -> list[str]:
    ordered = {"off": [find_own_hub()], "auto": [find_own_hub(), MIRROR]}.get(
        mirror, [mirror.rstrip("/"), find_own_hub()]
    )
    return list(dict.fromkeys(ordered))


def fetch_model(model: Model, folder: Path, candidates: list[str]) -> None:
    """Download the files that `folder` still lacks."""
    call = current_call()
    finished_bytes = 0

    def report(size: int) -> None:
        call.progress(
            f"Downloading {model.local_name}{describe_size(model)}", finished_bytes + size, model.download_bytes or None
        )

    # The size is said before the first byte.
    report(0)
    wanted = list(model.files)
    while wanted:
        file = wanted.pop(0)
        target = folder / Path(file.name).name
        try:
            if not file.is_intact(target):
                _fetch(model, file, target, candidates, report)
        except SeehearError as error:
            if error.code != ErrorCode.MODEL_ABSENT or file.sha256:
                raise
            if file.name == "model.safetensors":
                wanted.append(ModelFile(_SHARD_INDEX))
            elif not file.optional:
                raise SeehearError(error.code, f"{error.message} for {file.name}") from None
            continue
        finished_bytes += target.stat().st_size
        if file.name == _SHARD_INDEX:
            wanted += map(ModelFile, sorted(set(json.loads(target.read_bytes())["weight_map"].values())))


def _fetch(model: Model, file: ModelFile, target: Path, candidates: list[str], on_bytes: Callable[[int], None]) -> None:
    """Download from the first hub that can be connected to. Those that cannot are dropped from `candidates`.

    A hub's refusal is final.
    """
    reasons = []
    # Someone who names a hub of their own wants it asked, not the maker.
    if model.url and candidates[0] == HUB:
        try:
            return download(model.url, file, target, on_bytes)
        except SeehearError as error:
            reasons.append(error.message)
    while candidates:
        hub = candidates[0]
        token = os.environ.get("HF_TOKEN", "") if hub == find_own_hub() else ""
        try:
            return download(f"{hub}/{model.repo}/resolve/{model.revision}/{file.name}", file, target, on_bytes, token)
        except SeehearError as error:
            reasons.append(error.message)
            if error.code != ErrorCode.MODEL_UNREACHABLE:
                raise SeehearError(error.code, "; ".join(reasons)) from None
            candidates.pop(0)
    raise SeehearError(ErrorCode.MODEL_UNREACHABLE, "; ".join(reasons))
