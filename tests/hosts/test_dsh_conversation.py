import os
import sys
from pathlib import Path

import pytest

from seehear import SeehearError
from seehear.hosts import dsh_conversation
from seehear.hosts.dsh_conversation import ask_dsh
from tests.support.dsh import Refuse, Say, scripted_model


def test_the_users_default_model_answers_even_if_their_own_dsh_cannot_start(tmp_path, monkeypatch, caplog):
    with scripted_model() as model:
        monkeypatch.setattr(dsh_conversation, "users_own_dsh", lambda: sys.executable)
        with Path(os.environ["DSH_HOME"], "cordis.patch.yml").open("a") as patch:
            patch.write("- id: agent-default-model\n  config: {provider: deepseek-official, model: deepseek-v4-pro}\n")
        model.will(Say("你好"))
        assert ask_dsh("Greet me", tmp_path) == "你好"
    assert "Greet me" in model.prompts()
    assert model.requests[-1]["model"] == "deepseek-v4-pro"
    assert "Using the SDK's own dsh" in caplog.text


def test_a_failure_of_the_model_is_an_error_with_its_cause(tmp_path):
    with scripted_model() as model, pytest.raises(SeehearError, match="The script refuses"):
        model.will(Refuse())
        ask_dsh("Greet me", tmp_path)
