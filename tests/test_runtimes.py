import sys

import pytest

from seehear import SeehearError
from seehear.runtimes import VC_REDISTRIBUTABLE, import_runtime


@pytest.mark.parametrize("failure", ["ImportError('DLL load failed')", "FileNotFoundError('Could not find module')"])
def test_a_library_that_windows_cannot_load_names_the_redistributable(failure, tmp_path, monkeypatch):
    (tmp_path / "engine.py").write_text(f"raise {failure}")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "platform", "win32")

    with pytest.raises(SeehearError) as refusal:
        import_runtime("engine")

    assert refusal.value.code == "runtime_missing"
    assert VC_REDISTRIBUTABLE in refusal.value.message


def test_a_library_that_is_absent_is_not_blamed_on_windows(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(SeehearError, match="not installed"):
        import_runtime("no_such_engine")
