import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

import seehear
from seehear import SeehearError
from seehear.context import Call, Caller, calling
from seehear.skills.document import compose_skill, parse_skill
from seehear.tools.skill_install import skill_install_file
from tests.support.wire import wire


def skill(name="deploy-site", description="Deploys the site.", body="1. Run `make`."):
    return f"---\nname: {name}\ndescription: {description}\n---\n\n{body}\n"


def frontmatter(text):
    return YAML(typ="safe").load(text.split("\n---\n")[0])


def installed(result):
    return Path(result.data["path"]).read_text(encoding="utf-8")


@pytest.fixture
def folder():
    return Path(os.environ["DSH_HOME"], "skills")


@pytest.mark.parametrize(
    ("host", "variable"), [("dsh", "DSH_HOME"), ("claude", "CLAUDE_CONFIG_DIR"), ("codex", "CODEX_HOME")]
)
def test_a_skill_lands_in_its_hosts_folder_and_nothing_beside_it(host, variable):
    result = seehear.skill_install(skill(), host=host)

    root = Path(os.environ[variable])
    assert [path for path in root.rglob("*") if path.is_file()] == [root / "skills" / "deploy-site" / "SKILL.md"]
    assert installed(result).endswith("\n---\n\n1. Run `make`.\n")


@pytest.mark.parametrize(
    "description", ["Use when: x breaks", "Fixes bug #2", "部署网站：先构建", "yes", 'Say "hi" \\o/']
)
def test_a_description_as_people_type_it_becomes_valid_yaml(description):
    result = seehear.skill_install(skill(description=description))

    assert frontmatter(installed(result)) == {"name": "deploy-site", "description": description}


@settings(max_examples=60)
@given(st.text(st.characters(exclude_categories=["Cs"]), min_size=1).filter(str.split))
def test_any_description_is_read_back_as_written(description):
    text = compose_skill({"name": "a", "description": description}, "Do it.").text

    assert frontmatter(text)["description"] == parse_skill(text).description == " ".join(description.split())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_a_file_saved_on_windows_installs_the_same(tmp_path, encoding):
    content = skill(description="把网站部署到服务器上。", body="首先构建项目，然后上传文件，最后检查页面是否正常。")
    (tmp_path / "SKILL.md").write_bytes(content.replace("\n", "\r\n").encode(encoding))

    assert installed(skill_install_file(tmp_path / "SKILL.md")) == parse_skill(content).text


def test_a_chats_fence_goes_and_other_keys_stay():
    content = skill().replace("\n---", "\ndisable-model-invocation: true\n---")

    result = seehear.skill_install(f"```markdown\n{content}```")

    assert frontmatter(installed(result))["disable-model-invocation"] is True


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        *((skill(name), "kebab-case") for name in ("../up", "a/b", "a\\b", "Deploy Site", "部署", "nul", "a" * 65)),
        ("# Deploy", "must start with frontmatter"),
        (skill(description=""), "needs a description"),
        (skill(description="x" * 1025), "at most 1024"),
        (skill(description='"open'), "not valid YAML"),
        (skill(body=""), "no instructions"),
    ],
)
def test_a_bad_skill_is_refused_with_its_fault_and_writes_nothing(folder, content, cause):
    with pytest.raises(SeehearError, match=cause):
        seehear.skill_install(content)

    assert not folder.parent.exists()


@pytest.mark.parametrize("place", ["deploy-site/SKILL.md", "deploy-site.md", "other-folder/SKILL.md"])
def test_a_skill_of_that_name_is_replaced_only_when_told(folder, place):
    (folder / place).parent.mkdir(parents=True)
    (folder / place).write_text(skill(body="Mine."))

    with pytest.raises(SeehearError, match="already at"):
        seehear.skill_install(skill())
    assert "Mine." in (folder / place).read_text()

    result = seehear.skill_install(skill(), overwrite=True).data

    assert result["replaced"]
    assert "make" in (folder / place).read_text()
    assert Path(result["backup"]).read_text() == skill(body="Mine.")


def test_over_mcp_a_skill_goes_to_the_host_that_calls():
    with wire(client="claude-code") as server:
        server.call("skill_install", content=skill())

    assert Path(os.environ["CLAUDE_CONFIG_DIR"], "skills", "deploy-site", "SKILL.md").is_file()
    assert not Path(os.environ["DSH_HOME"]).exists()


def test_an_unknown_client_gets_the_only_host_there_is_or_must_name_one(tmp_path, monkeypatch):
    for name in ("DSH_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))

    with calling(Call(Caller("mcp", host="cursor"))):
        with pytest.raises(SeehearError, match="host is required"):
            seehear.skill_install(skill())
        (tmp_path / ".claude").mkdir()
        assert seehear.skill_install(skill()).data["host"] == "claude"


def test_a_secret_is_refused_by_its_line_and_a_placeholder_is_not(folder):
    with pytest.raises(SeehearError, match="on line 7") as caught:
        seehear.skill_install(skill(body="1. Sign in.\n2. Run `DB_PASSWORD=hunter2Xq9z make`."))
    assert (caught.value.code, "hunter2" in caught.value.message) == ("skill_has_secret", False)
    assert not folder.exists()

    body = "Run `DB_PASSWORD=$PASSWORD make`, with password: [REDACTED] and token: <your token>."
    body += "\n- password: ask the user\n- API key: provided by the user"
    assert body in installed(seehear.skill_install(skill(body=body)))


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege on Windows")
def test_nothing_is_written_through_a_link_that_leaves_the_folder(folder, tmp_path):
    folder.mkdir(parents=True)
    (folder / "deploy-site").symlink_to(tmp_path)

    with pytest.raises(SeehearError, match="outside"):
        seehear.skill_install(skill(), overwrite=True)

    assert not list(tmp_path.iterdir())
