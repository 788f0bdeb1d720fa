import json
import os
import re
import stat
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from seehear import SeehearError
from seehear.doctor.agents import check_agent
from seehear.hosts import dsh_patches
from seehear.hosts.catalogue import BUNDLE, HOSTS, SECRETS
from seehear.hosts.connections import connected_hosts
from seehear.settings.file import stored_settings
from seehear.tools.connect import connect
from tests.support.interfaces import cli

JSON_WITH_COMMENTS = """\
// 我的设置
{
    "theme": "dark", /* not { "light" */
    "mcpServers": {
        // The one for work
        "docs": {"url": "http://127.0.0.1/a//b,}"}, // keep
    },
}
"""
USERS_FILES = {
    "dsh": "# 我的设置\n-   id: llm-deepseek   # mine\n    config: {key: !!js process.env.KEY}\n\n# The end\n",
    "claude": json.dumps({"projects": {"/a": {"mcpServers": {}}}, "mcpServers": {"docs": {}}}, indent=2),
    "codex": "# 我的设置\nmodel = 1\n\n[mcp_servers.docs]  # mine\ncwd='C:\\docs'\n\n# Trusted\n[projects.a]\n",
    "cursor": JSON_WITH_COMMENTS,
    "gemini": JSON_WITH_COMMENTS.replace("    ", "\t"),
    "hermes": "# 我的设置\nmodel: a\nmcp_servers:\n    docs:   # mine\n        url: x\n        env:\n\n# More\nz: 1\n",
    "opencode": JSON_WITH_COMMENTS.replace("mcpServers", "mcp"),
}
every_host = pytest.mark.parametrize("host", HOSTS)


@pytest.fixture(autouse=True)
def _users_home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE", "GEMINI_CLI_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "user"))
    monkeypatch.setenv("HERMES_HOME", str(tmp_path / "hermes"))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)


def config_of(host, content=None):
    path = HOSTS[host].config_path()
    if content is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def text_of(host):
    return config_of(host).read_text(encoding="utf-8")


def entry_of(host):
    return HOSTS[host].syntax.entry_in(text_of(host))


def server_of(host):
    entry = entry_of(host)
    if host == "opencode":
        return {"command": entry["command"][0], "env": entry["environment"]}
    return entry["seehear-mcp"]["config"] if host == "dsh" else entry


def check_of(host):
    return check_agent(host, HOSTS[host])


@every_host
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_connecting_keeps_every_line_and_removing_restores_the_file(host, newline):
    original = USERS_FILES[host].replace("\n", newline).encode()
    path = config_of(host, original)
    assert Path(connect(host).data["backup"]).read_bytes() == original
    assert connected_hosts() == [host]
    connected = path.read_bytes()
    lines = iter(connected.splitlines(keepends=True))
    assert all(line in lines for line in original.splitlines(keepends=True))

    assert connect(host).data["changed"] is False
    assert path.read_bytes() == connected
    assert len(list(path.parent.glob("*.bak"))) == 1

    connect(host, remove=True)
    assert path.read_bytes() == original
    assert connected_hosts() == []


@every_host
@pytest.mark.parametrize("content", [None, "", "\ufeff\r\n"], ids=["absent", "empty", "notepad"])
def test_a_first_connection_names_this_python_and_no_secret(host, content, monkeypatch):
    for name in SECRETS:
        monkeypatch.setenv(name, "the-value-itself")
    config_of(host, content)
    connect(host)
    assert server_of(host)["command"] == sys.executable
    assert "the-value-itself" not in text_of(host)
    assert os.environ["DSH_HOME"] not in text_of(host)


@every_host
def test_a_moved_installation_is_updated_in_place(host, monkeypatch):
    config_of(host, USERS_FILES[host])
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", "C:\\用户\\it's #1\\python.exe")
        connect(host)
        assert connect(host).data["changed"] is False
    connect(host)
    updated = text_of(host)
    config_of(host, USERS_FILES[host])
    connect(host)
    assert updated == text_of(host)


def test_the_users_additions_to_the_entry_are_kept():
    config_of("gemini", '{"mcpServers": {"seehear": {"command": "old", "trust": true, "env": {"MINE": "1"}}}}')
    config_of("codex", '[mcp_servers.seehear]\ncommand = "old"\nenv = {MINE = "1"}\nenv_vars = ["ALSO"]\n')
    for host in ("gemini", "codex"):
        connect(host)
    gemini = json.loads(text_of("gemini"))["mcpServers"]["seehear"]
    codex = tomllib.loads(text_of("codex"))["mcp_servers"]["seehear"]
    assert (gemini["command"], gemini["trust"], gemini["env"]["MINE"]) == (sys.executable, True, "1")
    assert (codex["command"], codex["env_vars"][:2], codex["env"]["MINE"]) == (sys.executable, ["ALSO", "DISPLAY"], "1")


@pytest.mark.parametrize(
    "content",
    [
        'mcp_servers = {docs = {command = "x"}}\n',
        'mcp_servers.docs.command = "x"\n[other]\n',
        '[mcp_servers]\ndocs = {command = "x"}\nseehear = {command = "old"}\n',
        '[mcp_servers.seehear]\ncommand = "old"\n[other]\n[mcp_servers.docs]\ncommand = "x"',
    ],
)
def test_codex_servers_may_be_written_in_any_form(content):
    config_of("codex", content)
    connect("codex")
    assert entry_of("codex")["command"] == sys.executable
    connect("codex", remove=True)
    assert tomllib.loads(text_of("codex"))["mcp_servers"] == {"docs": {"command": "x"}}


def test_removing_keeps_the_comment_above_the_next_table():
    connect("codex")
    config_of("codex", text_of("codex") + "\n# Trusted\n[projects.a]\n")
    connect("codex", remove=True)
    assert text_of("codex").strip() == "# Trusted\n[projects.a]"


@pytest.mark.parametrize(
    "servers", ['"a": {}, "seehear": {}', '"seehear": {}, "a": {}', '"a": {}, // x\n"seehear": {}']
)
def test_the_entry_is_removed_from_any_place_in_an_object(servers):
    config_of("cursor", f'{{"mcpServers": {{{servers}}}}}')
    connect("cursor", remove=True)
    assert json.loads(text_of("cursor").replace("// x", "")) == {"mcpServers": {"a": {}}}


def test_dshs_template_is_filled_and_left_as_a_list_again():
    config_of("dsh", "# Your patch layer\n[]\n")
    connect("dsh")
    assert list(entry_of("dsh")) == ["seehear-mcp", "seehear"]
    connect("dsh", remove=True)
    assert text_of("dsh") == "# Your patch layer\n[]\n"


@pytest.mark.parametrize(
    "content",
    [
        "- insert:\n  - id: other\n  - id: by-hand\n    config:\n      serverName: seehear\n  # mine\n- id: last\n",
        "---\n  - insert: [{id: other}]\n  - id: last\n    config:\n      text: |\n        a\n        b\n...\n",
        '[{"insert": [{"id": "other"}]}, {"id": "last"}]',
    ],
    ids=["registered by hand", "indented", "as JSON"],
)
def test_dsh_gets_the_server_once_whatever_the_layout(content):
    config_of("dsh", content)
    connect("dsh")
    assert [text_of("dsh").count(word) for word in ("serverName: seehear", "id: other", "id: last")] == [1, 1, 1]
    assert text_of("dsh").count("# mine") == content.count("# mine")


def test_the_bundle_starts_the_server_as_connect_does(monkeypatch):
    monkeypatch.delenv("SEEHEAR_HOME")
    bundled = dsh_patches.entry_in((BUNDLE / "cordis.patch.yml").read_text())["seehear-mcp"]["config"]
    assert HOSTS["dsh"].entry()["seehear-mcp"]["config"] | {"command": "seehear", "args": ["mcp"]} == bundled


@pytest.mark.parametrize(
    ("host", "content", "cause"),
    [
        ("dsh", "- id: a\n\t- b", "not valid YAML on line 2"),
        ("dsh", "id: a", "list of rows"),
        ("dsh", "- insert: [{id: other}, {id: seehear}]", "--print"),
        ("codex", "model = “o3”", "not valid TOML.*line 1"),
        ("codex", "# 我的设置".encode("gbk"), "not UTF-8"),
        ("claude", '{"a": 1\n"b": 2}', "not valid JSON.*line 2"),
        ("cursor", '{"mcpServers": []}', "should hold an object"),
        ("hermes", "a: 1\n\tb: 2", "not valid YAML on line 2"),
        ("hermes", "mcp_servers: [docs]", "under mcp_servers"),
        ("hermes", "mcp_servers:\n  seehear: &shared {command: a}\nother: *shared\n", "--print"),
        ("gemini", "[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_edited_is_named_and_left_alone(host, content, cause):
    before = config_of(host, content).read_bytes()
    with pytest.raises(SeehearError, match=cause) as raised:
        connect(host)
    assert str(config_of(host)) in raised.value.message
    assert config_of(host).read_bytes() == before


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has other permissions")
def test_a_linked_private_file_stays_linked_and_private(tmp_path):
    real = config_of("claude", "{}").rename(tmp_path / "dotfiles.json")
    real.chmod(0o600)
    config_of("claude").symlink_to(real)
    backup = Path(connect("claude").data["backup"])
    assert "seehear" in json.loads(real.read_text())["mcpServers"]
    assert [stat.S_IMODE(path.stat().st_mode) for path in (real, backup)] == [0o600, 0o600]


def test_printing_and_removing_nothing_write_no_file():
    server = tomllib.loads(cli("connect", "codex", "--print").stdout)["mcp_servers"]["seehear"]
    assert int(server["env"]["SEEHEAR_CALL_BUDGET_SECONDS"]) < server["tool_timeout_sec"]
    assert "was not connected" in connect("codex", remove=True).text
    assert not config_of("codex").parent.exists()


@pytest.mark.anyio
@pytest.mark.parametrize("folder_is_open", [True, False])
@pytest.mark.slow
async def test_the_registered_command_serves_from_a_project_that_shadows_a_module(folder_is_open, tmp_path):
    (tmp_path / "json.py").write_text("raise SystemExit('the project was imported')")
    connect("cursor")
    entry = entry_of("cursor")
    # Cursor starts it in the home folder, and fills in the folder that is open.
    args = [word.replace("${workspaceFolder}", str(tmp_path)) if folder_is_open else word for word in entry["args"]]
    cwd = Path.home() if folder_is_open else tmp_path
    server = StdioServerParameters(command=entry["command"], args=args, env=os.environ | entry["env"], cwd=cwd)
    async with Client(server) as client:
        reply = await client.call_tool("video_frames", {"path": "talk.mp4", "at": [0]})
    # No bundle names the conversation's folder here, so the answer must say where it looked.
    assert f"{tmp_path / 'talk.mp4'}. That is where the relative path leads" in reply.content[0].text


@every_host
def test_connecting_again_keeps_the_values_that_the_user_changed(host):
    connect(host)
    config_of(host, re.sub(r"""(RESULT_TOKENS\W+)\d+""", r"\g<1>4321", text_of(host)))
    assert connect(host).data["changed"] is False
    assert server_of(host)["env"]["SEEHEAR_MAX_RESULT_TOKENS"] == "4321"


@every_host
def test_the_agent_gets_the_home_that_the_user_chose(host, monkeypatch, tmp_path):
    for home in (tmp_path / "first", tmp_path / "第二个"):
        monkeypatch.setenv("SEEHEAR_HOME", str(home))
        connect(host)
        assert server_of(host)["env"]["SEEHEAR_HOME"] == str(home)


def test_dsh_gets_its_plugin_as_a_url_which_node_takes_on_windows_too():
    connect("dsh")
    assert re.fullmatch(r"file:///.*/dsh_bundle/index\.js", entry_of("dsh")["seehear"]["name"])


def test_gemini_is_given_the_variables_that_it_would_withhold(monkeypatch):
    withheld = {"XAUTHORITY": "/run/cookie", "HTTPS_PROXY": "http://me:hunter2@proxy"}
    for name, value in (withheld | {"DISPLAY": ":7", "SSL_CERT_FILE": ""}).items():
        monkeypatch.setenv(name, value)
    connect("gemini")
    env = entry_of("gemini")["env"]
    assert [env.get(name) for name in (*withheld, "DISPLAY", "SSL_CERT_FILE")] == [
        "${XAUTHORITY}",
        "${HTTPS_PROXY}",
        None,
        None,
    ]


def test_hermes_is_given_only_variables_that_are_set(monkeypatch):
    monkeypatch.setenv("DISPLAY", ":7")
    monkeypatch.delenv("HF_TOKEN", raising=False)
    connect("hermes")
    entry = entry_of("hermes")
    assert entry["env"]["DISPLAY"] == "${DISPLAY}"
    assert "HF_TOKEN" not in entry["env"]
    assert int(entry["env"]["SEEHEAR_CALL_BUDGET_SECONDS"]) < entry["timeout"]


@pytest.mark.parametrize(
    "content",
    [
        "model: a",
        "mcp_servers:\n# Next\nmodel: a\n",
        "mcp_servers: {}\nmodel: a\n",
        "---\nmodel: a\nnote: |\n  text\n...\n",
        "mcp_servers:\n  seehear:\n    command: old\n    args:\n    - x\nmodel: a\n",
        '{"model": "a"}',
    ],
)
def test_hermes_servers_may_be_written_in_any_form(content):
    config_of("hermes", content)
    connect("hermes")
    assert entry_of("hermes")["command"] == sys.executable
    connect("hermes", remove=True)
    assert entry_of("hermes") is None
    assert "model: a" in text_of("hermes")
    assert text_of("hermes").count("# Next") == content.count("# Next")


@every_host
def test_each_fault_of_a_connection_is_found_and_its_step_mends_it(host, monkeypatch, tmp_path):
    assert check_of(host) is None
    config_of(host, USERS_FILES[host])
    assert check_of(host).state == "note"
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", str(tmp_path / "gone" / "python"))
        connect(host)
    assert "is not there" in check_of(host).detail
    assert f"seehear connect {host}" in check_of(host).detail
    connect(host)
    assert check_of(host).state == "ok"
    monkeypatch.setenv("SEEHEAR_HOME", str(tmp_path / "other home"))
    assert "other home" in check_of(host).detail
    connect(host)
    assert check_of(host).state == "ok"
    config_of(host, "{[")
    assert (check_of(host).state, str(config_of(host)) in check_of(host).detail) == ("fault", True)


def test_a_script_is_not_asked_about_the_screen_and_is_told_the_command(monkeypatch):
    monkeypatch.delenv("SEEHEAR_SCREEN_ENABLED", raising=False)
    assert "seehear config set screen_enabled true" in cli("connect", "cursor").stdout
    assert "screen_enabled" not in stored_settings()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no pseudo-terminals")
@pytest.mark.parametrize(("answer", "stored"), [("y", True), ("", None)])
def test_a_person_is_asked_once_whether_agents_may_see_the_screen(answer, stored, monkeypatch):
    monkeypatch.delenv("SEEHEAR_SCREEN_ENABLED", raising=False)
    keyboard, terminal = os.openpty()
    os.write(keyboard, f"{answer}\ny\n".encode())
    command = [sys.executable, "-m", "seehear", "connect", "cursor"]
    runs = [subprocess.run(command, stdin=terminal, capture_output=True, text=True, check=True) for _ in range(2)]
    os.close(keyboard)
    os.close(terminal)
    assert ["see your screen?" in run.stderr for run in runs] == [True, False]
    assert stored_settings().get("screen_enabled") is stored
