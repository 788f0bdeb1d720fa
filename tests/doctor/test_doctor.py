import json
import os
from pathlib import Path

import pytest

from seehear.doctor.libraries import check_library
from seehear.settings import settings_path
from seehear.store.database import database_path
from tests.support.interfaces import cli, cli_json


@pytest.fixture(autouse=True)
def _users_home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "ann-smith"))


def states_of(data):
    return {check["part"]: check["state"] for check in data["checks"]}


def test_a_sound_install_has_no_fault_and_names_what_is_yet_to_be_set_up(configure, tmp_path):
    configure(screen_enabled=False, model_cache_dir=tmp_path / "models")
    assert cli("connect", "codex").returncode == 0

    data = cli_json("doctor")

    assert (data["status"], data["missing"]) == ("complete", [])
    expected = {"av": "ok", "onnxruntime": "ok", "Codex": "ok", "pictures model": "note", "vision endpoint": "note"}
    assert states_of(data).items() >= expected.items()


def test_every_fault_is_found_in_one_run_with_its_step_and_no_secret(home, configure, monkeypatch):
    home.mkdir()
    settings_path().write_text('columns = 0\nmirror = "https://ann:s3cret-one@hub.example"\nvocabulary = "s3cret plan"')
    database_path().write_bytes(b"not a database" * 100)
    codex = Path(os.environ["CODEX_HOME"], "config.toml")
    codex.parent.mkdir()
    codex.write_text(f"[mcp_servers.seehear]\ncommand = {json.dumps(str(Path.home() / 'gone' / 'python'))}")
    configure(auto_setup=False, model_cache_dir=Path.home() / "models")
    monkeypatch.setenv("HF_TOKEN", "s3cret-two")
    monkeypatch.setenv("https_proxy", "http://ann:s3cret-three@127.0.0.1:1")

    text = cli("doctor").stdout

    faults = "\n".join(line for line in text.splitlines() if line.startswith("FAULT"))
    for step in ("columns", "Restore it from a backup", "setup install --components speech", "seehear connect codex"):
        assert step in faults
    assert "HF_TOKEN" in text
    assert "s3cret" not in text and "ann-smith" not in text


@pytest.mark.parametrize(
    ("source", "cause"), [("raise ImportError('libGL.so.1')", "libGL.so.1"), ("import os; os._exit(132)", "132")]
)
def test_a_library_that_fails_or_crashes_as_it_loads_is_a_fault(source, cause, tmp_path, monkeypatch):
    (tmp_path / "engine.py").write_text(source)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)

    check = check_library("engine", "engine", "speech")

    assert (check.state, cause in check.detail) == ("fault", True)
