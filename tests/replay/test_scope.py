"""What an agent may read of past conversations."""

from pathlib import Path

import pytest

import seehear
from seehear import SeehearError
from tests.support.logs import as_agent, dsh_call, dsh_log, dsh_prompt, dsh_result, listed

TOKEN = "ghp_" + "a1B2c3" * 6


@pytest.fixture
def project(tmp_path):
    (tmp_path / "shop" / ".git").mkdir(parents=True)
    (tmp_path / "shop" / "src").mkdir()
    events = [dsh_prompt("word " * 12 + TOKEN), dsh_call("bash", command="mysql -phunter22"), dsh_result(TOKEN)]
    dsh_log("session-own", *events, cwd=str(tmp_path / "shop" / "src"))
    dsh_log("session-other", *events, cwd=str(tmp_path / "shop-private"))
    return tmp_path / "shop"


def ids_for(project):
    return sorted(session["id"] for session in as_agent(project, "list").data["sessions"])


def test_an_agent_is_shown_its_own_project_until_the_user_allows_all(project, configure):
    assert ids_for(project) == ids_for(project / "src") == ["session-own"]
    assert [each["session"]["id"] for each in as_agent(project, "search", "word").data["results"]] == ["session-own"]
    assert "replay_scope all" in as_agent(project, "list").text
    configure(replay_scope="all")
    assert ids_for(project) == ["session-other", "session-own"]


def test_a_folder_above_the_projects_does_not_open_them(project, tmp_path, monkeypatch):
    assert "session-own" not in ids_for(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    assert ids_for(tmp_path) == ids_for(tmp_path.anchor) == []


@pytest.mark.parametrize("action", ["show", "export"])
def test_another_projects_conversation_is_refused_by_id_prefix_and_path(project, action):
    path = next(each["path"] for each in listed() if each["id"] == "session-other")
    for reference in ("session-other", "session-oth", path, str(Path(path).parent)):
        with pytest.raises(SeehearError) as raised:
            as_agent(project, action, reference)
        assert raised.value.code in ("other_project", "unknown_session")


def test_an_agent_can_neither_read_a_secret_nor_spell_it_out(project):
    for action, arguments in (("list", []), ("show", ["session-own"]), ("search", ["word"]), ("search", ["mysql"])):
        result = as_agent(project, action, *arguments)
        assert "[REDACTED]" in result.text
        assert not any(part in f"{result.text} {result.data}" for part in ("a1B2", "hunter"))
    assert as_agent(project, "search", "hunter").data["results"] == []
    assert as_agent(project, "show", "session-own", query="ghp_a1").data["total"] == 0
    assert TOKEN in seehear.session_replay("show", "session-other").text


def test_a_pack_is_open_to_the_project_that_imported_it_and_to_no_other(project, tmp_path):
    pack = seehear.session_replay("export", "session-other", out=tmp_path).data["path"]
    stored = as_agent(project, "import", pack).data
    assert stored["id"] in ids_for(project)
    assert as_agent(project, "show", stored["id"]).data["total"] == 3
    for action in ("show", "import"):
        with pytest.raises(SeehearError, match="replay_scope"):
            as_agent(tmp_path / "third", action, stored["path"])
