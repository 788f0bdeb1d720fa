"""Finding a model on disk, and putting it there on first use."""

import hashlib
import json
import logging
import shutil
import subprocess
import sys
import time
from pathlib import Path

from seehear.context import current_call, current_settings
from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, SeehearError, advise
from seehear.files import is_disk_full, locked, replace_file, sampled_hash, write_atomically
from seehear.hosts.folders import dsh_home
from seehear.models.catalogue import Model, describe_size
from seehear.settings.folders import shared_models_dir

_log = logging.getLogger(__name__)

_RETRY_AFTER_SECONDS = 15 * 60
# Scripts and pipes show no progress bar, so a long wait is also explained in the log.
_ANNOUNCED_BYTES = 500_000_000


def ensure_model(model: Model) -> Path:
    """Return the model's file or folder, fetched first where the settings allow. Errors say how to mend it."""
    if path := installed_path(model):
        return path
    settings = current_settings()
    if not settings.auto_setup and not find_own_copy(model) and not _find_dsh_copy(model):
        raise SeehearError(
            ErrorCode.MODEL_MISSING,
            f"The {model.component} model {model.local_name}{describe_size(model)} is not installed, "
            "and auto_setup is off."
            + advise(f"Run `seehear setup install` (tool video_reader_setup), or {_advise_copy(model)}."),
        )
    return install_model(model, settings.mirror, retry=False)


def installed_path(model: Model) -> Path | None:
    """Return where the model is ready for use, if it is. Nothing is fetched."""
    own = find_own_copy(model)
    if own and (not model.converter or (own / model.converted_file).exists()):
        return own
    path = _locate_in_cache(model)
    return path if _is_whole(path) else None


def find_own_copy(model: Model) -> Path | None:
    settings = current_settings()
    if named := model.own_path or (model.path_setting and getattr(settings, model.path_setting)):
        path = Path(named).expanduser().absolute()
        if not path.exists():
            raise SeehearError(
                ErrorCode.MODEL_MISSING, f"The setting {model.path_setting} names {path}, which is not there."
            )
        return path
    if not settings.models_dir:
        return None
    names = [model.local_name, model.repo, model.repo.rpartition("/")[2]]
    if not model.is_folder:
        names = [model.local_name, *(f"{folder}/{model.files[0].name}" for folder in (".", *names[1:]))]
    folder = Path(settings.models_dir).expanduser().absolute()
    return next((folder / name for name in names if (folder / name).exists()), None)


def install_model(model: Model, mirror: str, *, retry: bool, folder: Path | None = None) -> Path:
    """Download and convert, into the folder of models or `folder`.

    Without `retry`, a recent failure is repeated from memory.
    """
    call = current_call()
    path = _locate_in_cache(model, folder)
    with locked(
        _add_suffix(path, ".lock"), lambda: call.progress("Waiting for the download of {name}", name=model.local_name)
    ):
        if _is_whole(path):
            return path
        work = _add_suffix(path, ".download")
        source = find_own_copy(model) or _copy_from_dsh(model, work) or _download(model, work, mirror, retry=retry)
        made = _convert(model, source, work) if model.converter else source
        if not model.is_folder:
            made /= Path(model.files[0].name).name
        if path.is_dir():
            shutil.rmtree(path)
        replace_file(made, path)
        write_atomically(_add_suffix(path, ".json"), json.dumps(_stamp(path)))
        shutil.rmtree(work, ignore_errors=True)
    return path


def _locate_cache() -> Path:
    chosen = current_settings().model_cache_dir
    return Path(chosen).expanduser().absolute() if chosen else shared_models_dir()


def _locate_in_cache(model: Model, folder: Path | None = None) -> Path:
    version = model.revision[:12]
    if own := find_own_copy(model):
        files = [own] if own.is_file() else own.glob("*.safetensors")
        weights = sorted((file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files)
        version = hashlib.sha256(repr((str(own), weights)).encode()).hexdigest()[:12]
    return (folder or _locate_cache()) / version / model.local_name


def _add_suffix(path: Path, suffix: str) -> Path:
    return path.with_name(path.name + suffix)


def _stamp(path: Path) -> dict[str, str]:
    """Return hashes of sizes and sampled content, cheap enough to compare on every use."""
    return {file.name: sampled_hash(file)[:16] for file in (sorted(path.iterdir()) if path.is_dir() else [path])}


def _is_whole(path: Path) -> bool:
    try:
        return bool(json.loads(_add_suffix(path, ".json").read_bytes()).items() <= _stamp(path).items())
    except (OSError, ValueError, AttributeError) as error:
        _log.debug("%s is not installed: %s", path.name, error)
        return False


def _find_dsh_copy(model: Model) -> Path | None:
    folder = dsh_home() / model.dsh_folder
    with tolerate(OSError):
        if model.dsh_folder and all(file.is_intact(folder / file.name) for file in model.files):
            return folder
    return None


def _copy_from_dsh(model: Model, work: Path) -> Path | None:
    """Copy dsh's files if they match the pin. dsh may replace or delete its own at any time."""
    if not (folder := _find_dsh_copy(model)):
        return None
    (work / "copy").mkdir(parents=True, exist_ok=True)
    for file in model.files:
        shutil.copyfile(folder / file.name, work / "copy" / file.name)
    return work / "copy"


def _download(model: Model, work: Path, mirror: str, *, retry: bool) -> Path:
    from seehear.models.sources import count_bytes, fetch_model, list_hubs

    candidates = list_hubs(model, mirror)
    failure = work / f"failed-{hashlib.sha256(repr(candidates).encode()).hexdigest()[:12]}"
    if not retry and failure.exists() and time.time() - failure.stat().st_mtime < _RETRY_AFTER_SECONDS:
        raise _explain_unavailable(model, failure.read_text(encoding="utf-8", errors="replace"))
    if model.download_bytes > _ANNOUNCED_BYTES:
        _log.warning("Downloading the model %s%s. This happens once.", model.local_name, describe_size(model))
    before = count_bytes(work / "files")
    try:
        fetch_model(model, work / "files", candidates)
    except SeehearError as error:
        # A download that got further before the network broke goes on with the next call.
        if error.code != ErrorCode.MODEL_UNREACHABLE or count_bytes(work / "files") <= before:
            write_atomically(failure, error.message)
        raise _explain_unavailable(model, error.message) from None
    return work / "files"


def _convert(model: Model, source: Path, work: Path) -> Path:
    for leftover in work.glob("converted-*"):
        shutil.rmtree(leftover, ignore_errors=True)
    # A converter whose parent was killed may still be writing, so each run has a folder of its own.
    target = work / f"converted-{time.time_ns()}"
    target.mkdir(parents=True)
    command = [sys.executable, "-P", "-m", "seehear.models.convert", model.converter, str(source), str(target)]
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as child:
        while child.returncode is None:
            current_call().progress("Converting {name}", name=model.local_name)
            try:
                complaint = child.communicate(timeout=1)[1]
            except subprocess.TimeoutExpired:
                continue
    if child.returncode:
        # Each library words a full disk in its own way, and some say nothing of it.
        was_full = is_disk_full(work)
        shutil.rmtree(target, ignore_errors=True)
        if was_full:
            problem = f"The disk that holds {work.parent} has no room to convert the model {model.local_name}."
            raise SeehearError(ErrorCode.DISK_FULL, f"{problem} Free some space, or set model_cache_dir.")
        reason = (complaint.decode(errors="replace").strip() or f"exit code {child.returncode}").splitlines()[-1]
        raise SeehearError(
            ErrorCode.MODEL_CONVERSION, f"Cannot convert the {model.component} model in {source}: {reason}"
        )
    return target


def _explain_unavailable(model: Model, reason: str) -> SeehearError:
    return SeehearError(
        ErrorCode.MODEL_UNAVAILABLE,
        f"Cannot download the {model.component} model {model.repo}: {reason}."
        + advise(f"Try again with `seehear setup install` (tool video_reader_setup), or {_advise_copy(model)}."),
    )


def _advise_copy(model: Model) -> str:
    folder = current_settings().models_dir or "a folder that SEEHEAR_MODELS_DIR names"
    return f"put a copy named {model.local_name} in {folder}"
