"""ONNX Runtime sessions that keep to their share of the cores."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from seehear.errors import ErrorCode, SeehearError
from seehear.runtimes import import_runtime


def open_session(
    path: Path, threads: int, rewrite: Callable[[Path], bytes] | None = None, *, prepack: bool = True
) -> Any:
    """Load the model at `path`, or the one that `rewrite` makes of it. Raises `model_damaged` if it does not load.

    Without `prepack`, the weights are used where they lie in their file: the model opens at once, and runs slower.
    """
    onnxruntime = import_runtime("onnxruntime")
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    # Idle threads would spin on cores that recognition needs.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.add_session_config_entry("session.disable_prepacking", str(int(not prepack)))
    # Inputs differ in length, and a plan kept for each length would grow without end.
    options.enable_mem_pattern = False
    # The arena of each session would keep the most that it ever needed, and more as it fragments.
    options.enable_cpu_mem_arena = False
    try:
        return onnxruntime.InferenceSession(rewrite(path) if rewrite else str(path), options, ["CPUExecutionProvider"])
    except Exception as error:  # Its exceptions share no narrower base.
        raise SeehearError(
            ErrorCode.MODEL_DAMAGED, f"{path} is not an ONNX model that loads. Replace or delete it."
        ) from error
