"""Asking the hub, its mirrors and the maker for a model's files."""

import json
import os
import time
from collections.abc import Callable
from pathlib import Path

from seehear.context import current_call
from seehear.errors import ErrorCode, SeehearError
from seehear.models.catalogue import Model, ModelFile, describe_size
from seehear.models.download import download

HUB = "https://huggingface.co"
MIRROR = "https://hf-mirror.com"
MODELSCOPE = "https://modelscope.cn"

_SHARD_INDEX = "model.safetensors.index.json"
# Seconds between tries of a download that has begun, for as long as none brings a byte.
RETRY_PAUSES = (1, 3, 8, 20)


def find_own_hub() -> str:
    return (os.environ.get("HF_ENDPOINT") or HUB).rstrip("/")


def list_hubs(model: Model, mirror: str) -> list[str]:
    if mirror == "auto":
        # The mirror sends large files on to the hub's own storage, parts of which are blocked in China.
        ordered = [find_own_hub(), MIRROR, *([MODELSCOPE] if model.modelscope_repo else [])]
    else:
        ordered = [find_own_hub()] if mirror == "off" else [mirror.rstrip("/"), find_own_hub()]
    return list(dict.fromkeys(ordered))


def count_bytes(folder: Path) -> int:
    """Return how much of a model has been downloaded to `folder`."""
    return sum(file.stat().st_size for file in folder.glob("*"))


def fetch_model(model: Model, folder: Path, candidates: list[str]) -> None:
    """Download the files that `folder` still lacks."""
    call = current_call()
    finished_bytes = 0

    def report(size: int) -> None:
        name = model.local_name + describe_size(model)
        call.progress("Downloading {name}", finished_bytes + size, model.download_bytes or None, name=name)

    # The size is said before the first byte.
    report(0)
    wanted = list(model.files)
    while wanted:
        file = wanted.pop(0)
        target = folder / Path(file.name).name
        try:
            if not file.is_intact(target):
                _fetch_with_retries(model, file, target, candidates, report)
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


def _fetch_with_retries(
    model: Model, file: ModelFile, target: Path, candidates: list[str], on_bytes: Callable[[int], None]
) -> None:
    """Wait for a broken network to come back. A machine that never got a byte of the model is not kept waiting."""
    failures = 0
    while True:
        before = count_bytes(target.parent)
        try:
            return _fetch(model, file, target, candidates, on_bytes)
        except SeehearError as error:
            after = count_bytes(target.parent)
            failures = 0 if after > before else failures + 1
            if error.code != ErrorCode.MODEL_UNREACHABLE or not after or failures >= len(RETRY_PAUSES):
                raise
        current_call().progress("Waiting for the network, to go on with {name}", name=model.local_name)
        time.sleep(RETRY_PAUSES[failures])


def _fetch(model: Model, file: ModelFile, target: Path, candidates: list[str], on_bytes: Callable[[int], None]) -> None:
    """Download from the first hub that can be connected to. Those that cannot move to the end of `candidates`.

    A hub's refusal is final.
    """
    reasons = []
    # Someone who names a hub of their own wants it asked, not the maker.
    if model.url and candidates[0] == HUB:
        try:
            return download(model.url, file, target, on_bytes)
        except SeehearError as error:
            reasons.append(error.message)
    for hub in list(candidates):
        folder = f"{model.repo}/resolve/{model.revision}"
        if hub == MODELSCOPE:
            # It has revisions of its own, so only the hash tells that its file is the pinned one.
            folder = f"models/{model.modelscope_repo}/resolve/master"
        token = os.environ.get("HF_TOKEN", "") if hub == find_own_hub() else ""
        try:
            return download(f"{hub}/{folder}/{file.name}", file, target, on_bytes, token)
        except SeehearError as error:
            reasons.append(error.message)
            if error.code != ErrorCode.MODEL_UNREACHABLE:
                raise SeehearError(error.code, "; ".join(reasons)) from None
            candidates.append(candidates.pop(0))
    raise SeehearError(ErrorCode.MODEL_UNREACHABLE, "; ".join(reasons))
