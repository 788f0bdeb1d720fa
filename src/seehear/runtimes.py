"""Importing the compiled libraries that may be absent, or unable to load, on a user's machine."""

import sys
from importlib import import_module
from typing import Any

from seehear.errors import ErrorCode, SeehearError

VC_REDISTRIBUTABLE = "https://aka.ms/vs/17/release/vc_redist.x64.exe"

RUNTIMES = {
    "ctranslate2": "CTranslate2",
    "onnxruntime": "ONNX Runtime",
    "kaldi_native_fbank": "kaldi-native-fbank",
}
"""The modules that need Microsoft's C++ runtime on Windows, with the names that people know them by."""


def import_runtime(module: str) -> Any:
    """Import a compiled library, or raise `runtime_missing` with the step that makes it load."""
    try:
        return import_module(module)
    # CTranslate2 loads its DLL through ctypes, which raises FileNotFoundError.
    except (ImportError, OSError) as error:
        name = RUNTIMES.get(module, module)
        raise SeehearError(
            ErrorCode.RUNTIME_MISSING, f"{name} does not load ({error}). {_advise(module, error)}"
        ) from None


def _advise(module: str, error: Exception) -> str:
    if isinstance(error, ModuleNotFoundError) and error.name == module.partition(".")[0]:
        return "It is not installed. Intel Macs have no build of it; elsewhere, install seehear again."
    if sys.platform == "win32":
        return f"Install the latest Microsoft Visual C++ Redistributable from {VC_REDISTRIBUTABLE}, and call again."
    return "Install seehear again."
