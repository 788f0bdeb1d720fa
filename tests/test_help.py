import pytest

from seehear.cli import main


@pytest.mark.parametrize(
    ("words", "command", "tool"),
    [
        (["screen", "frames"], "seehear screen capture", "screen_capture"),
        (["skill", "draft"], "seehear screen record", "screen_record"),
    ],
)
def test_help_names_commands_where_a_model_is_told_of_tools(capsys, monkeypatch, words, command, tool):
    monkeypatch.setenv("COLUMNS", "300")
    with pytest.raises(SystemExit):
        main([*words, "--help"])
    shown = capsys.readouterr().out
    assert (command in shown, tool in shown) == (True, False)
