import hashlib
import json
import os
import re
import stat
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import seehear
from seehear import SeehearError
from seehear.replay import stored_comparisons
from tests.support.interfaces import cli, cli_json
from tests.support.logs import dsh_call, dsh_log, dsh_prompt, dsh_reply, dsh_result, items_of, listed, prompts_of, saved

KEY = "sk-" + "a1B2c3D4" * 4
SEEDED = settings(max_examples=40)

PLUGIN_PACK = {
    "format": "dsh-replay-pack",
    "version": 1,
    "meta": {"exportedAt": 1790000000000, "title": "问候", "sourceSessionId": "session-1"},
    "items": [
        {"kind": "user", "turn": 1, "step": 1, "time": 1, "text": "你好"},
        {"kind": "tool", "turn": 1, "step": 1, "time": 2, "name": "bash", "callId": "c1", "argsText": "{}"},
        {"kind": "result", "turn": 1, "step": 1, "time": 3, "callId": "c1", "text": "no", "ok": False},
        {"kind": "assistant", "turn": 1, "step": 2, "time": 4, "text": "Hello", "reasoning": "Greet"},
    ],
}


def pack_file(folder, name="shared.replay.json", **changes):
    return saved(Path(folder, name), json.dumps(PLUGIN_PACK | changes).encode())


def exported(reference, **options):
    return Path(seehear.session_replay("export", reference, **options).data["path"]).read_text(encoding="utf-8")


def test_a_pack_of_the_plugin_keeps_its_id_and_comes_out_the_same(tmp_path):
    id_ = seehear.session_replay("import", pack_file(tmp_path)).data["id"]
    assert id_ == hashlib.sha1("session-1|1790000000000|问候".encode()).hexdigest()[:12]
    assert json.loads(exported(id_, out=tmp_path / "again.replay.json")) == PLUGIN_PACK


def test_the_plugins_stored_packs_are_listed_and_a_pack_is_deleted(tmp_path):
    pack_file(Path(os.environ["DSH_HOME"], "replay-packs"), "0123456789ab.json")
    own = seehear.session_replay("import", pack_file(tmp_path)).data["id"]
    log = dsh_log("session-1", dsh_prompt("Keep me"))
    assert {each["id"] for each in listed(host="pack")} == {"0123456789ab", own}
    assert cli_json("replay", "delete", own)["id"] == own
    assert "Logs are never deleted" in cli("replay", "delete", "session-1").stderr
    assert log.exists()
    assert [each["id"] for each in listed(host="pack")] == ["0123456789ab"]


def test_another_pack_with_the_same_id_replaces_nothing(tmp_path):
    first = seehear.session_replay("import", pack_file(tmp_path)).data
    assert seehear.session_replay("import", pack_file(tmp_path)).data["already"]
    second = seehear.session_replay("import", pack_file(tmp_path, items=[{"kind": "user", "text": "Other"}])).data
    assert [prompts_of(pack["id"]) for pack in (first, second)] == [["你好"], ["Other"]]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(PLUGIN_PACK, ensure_ascii=False, indent=4).replace("\n", "\r\n").encode("utf-8-sig"),
        json.dumps(PLUGIN_PACK, ensure_ascii=False).encode("utf-16"),
        json.dumps({"about": "long " * 2000, **dict(reversed(PLUGIN_PACK.items()))}).encode(),
        json.dumps({"meta": {"notes": "long " * 2000}} | PLUGIN_PACK | {"meta": {"notes": "long " * 2000}}).encode(),
    ],
    ids=["notepad", "powershell", "format last", "keys reordered"],
)
def test_a_pack_saved_by_another_program_imports(tmp_path, content):
    assert prompts_of(seehear.session_replay("import", saved(tmp_path / "pack (1).json", content)).data["id"]) == [
        "你好"
    ]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format": "other"}, '"format"'),
        ({"version": 2}, "reads version 1"),
        ({"meta": None}, '"meta"'),
        ({"items": {}}, '"items"'),
        ({"items": [{"kind": "user", "text": 5}]}, r"items\[0\]"),
    ],
)
def test_a_bad_pack_is_refused_with_its_fault_and_not_stored(tmp_path, changes, cause):
    with pytest.raises(SeehearError, match=cause):
        seehear.session_replay("import", pack_file(tmp_path, **changes))
    assert listed() == []


@pytest.mark.parametrize("format_", ["pack", "html", "md"])
def test_an_export_is_redacted_and_says_how_much(tmp_path, format_):
    command = dsh_call("bash", command=f"cat /home/mei/.env\n{KEY}")
    dsh_log("session-1", dsh_prompt("Deploy"), command, dsh_result("DB_PASSWORD=hunter22"), cwd="/home/mei/app")
    result = seehear.session_replay("export", "session-1", format=format_, out=tmp_path)
    text = Path(result.data["path"]).read_text(encoding="utf-8")
    assert not re.search(f"{KEY}|hunter22|mei", text)
    assert "Redacted 2 secrets and 2 home paths" in result.text
    assert KEY in exported("session-1", format=format_, out=tmp_path, redact=False)


def test_a_value_that_is_hidden_once_is_hidden_before_that_too(tmp_path):
    dsh_log("session-1", dsh_prompt("word " * 13 + "try swordfish42"), dsh_reply("Set DB_PASSWORD=swordfish42"))
    assert "swo" not in exported("session-1", out=tmp_path)
    assert "swo" not in next(tmp_path.iterdir()).name


def test_a_title_cut_inside_a_key_leaks_none_of_it(tmp_path):
    dsh_log("session-1", dsh_prompt("word " * 13 + KEY))
    assert "a1B2" not in exported("session-1", out=tmp_path)
    assert "a1b2" not in next(tmp_path.iterdir()).name


def test_a_longer_conversation_only_adds_lines_to_its_pack(tmp_path):
    dsh_log("session-1", dsh_prompt("One"), dsh_reply("Two"))
    before = exported("session-1", out=tmp_path / "a.replay.json").splitlines()
    dsh_log("session-1", dsh_prompt("One"), dsh_reply("Two"), dsh_prompt("Three"))
    after = iter(exported("session-1", out=tmp_path / "b.replay.json").splitlines())
    assert all(line in after for line in before if "exportedAt" not in line)


def test_a_page_keeps_a_logs_words_as_text_and_loads_nothing(tmp_path):
    words = '<script>alert(1)</script><img src="http://example.invalid/x"> ``` ![x](y)'
    dsh_log("session-1", dsh_prompt(words), dsh_call(words), dsh_result(words), dsh_reply(words, words), cwd=words)
    page = exported("session-1", out=tmp_path / "page.html")
    assert "&lt;script&gt;alert(1)" in page
    assert not re.search("<script|<img|<link", page)
    assert f"````text\n{words}\n````" in exported("session-1", out=tmp_path / "notes.md")


def test_an_export_replaces_no_other_file(tmp_path):
    log, mine = dsh_log("session-1", dsh_prompt("Hello")), saved(tmp_path / "hello.md", b"mine")
    with pytest.raises(SeehearError, match="--overwrite"):
        exported("session-1", out=mine)
    with pytest.raises(SeehearError, match="the conversation itself"):
        exported("session-1", out=log, overwrite=True)
    assert seehear.session_replay("export", "session-1", format="md", out=tmp_path).data["path"].endswith("hello-2.md")
    assert mine.read_bytes() == b"mine"


WORDS = st.lists(st.text(max_size=8) | st.sampled_from([KEY, "password=", "/home/mei/", "\n", '"']), max_size=5).map(
    "".join
)
EVENTS = st.one_of(
    st.builds(dsh_prompt, WORDS),
    st.builds(dsh_reply, WORDS, WORDS),
    st.builds(dsh_call, st.just("bash"), command=WORDS),
    st.builds(dsh_result, WORDS, st.booleans()),
)
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["data", "mediaType"]), inner),
    max_leaves=5,
)


@SEEDED
@given(st.lists(EVENTS, max_size=6))
def test_any_conversation_is_a_fixed_point_of_export_and_import(events):
    with tempfile.TemporaryDirectory() as folder:
        log, first = dsh_log(Path(folder).name, *events, cwd="/home/mei/app"), Path(folder, "a.replay.json")
        text = exported(log, out=first)
        assert exported(seehear.session_replay("import", first).data["id"], out=Path(folder, "b.json")) == text
        assert "a1B2c3D4" not in text


@SEEDED
@given(st.integers(0, 3), st.sampled_from(["kind", "text", "time", "turn", "ok", "images", "error", "name"]), ANY_JSON)
def test_a_pack_with_any_value_anywhere_is_read_or_refused(index, key, value):
    items = [item | {key: value} if number == index else item for number, item in enumerate(PLUGIN_PACK["items"])]
    with tempfile.TemporaryDirectory() as folder:
        try:
            id_ = seehear.session_replay("import", pack_file(folder, items=items)).data["id"]
        except SeehearError as error:
            assert error.code == "bad_pack"
        else:
            assert len(items_of(id_)) >= 3
            assert "<html" in exported(id_, out=Path(folder, "page.html"))


def test_a_packs_notes_show_and_its_kinds_are_read_in_any_case(tmp_path):
    items = [{"kind": "USER", "text": "Hi"}, {"kind": "turn-end"}, {"kind": "poll", "text": "Which?"}]
    pack = pack_file(tmp_path, items=items, meta={"notes": "Start at turn 2"})
    shown = seehear.session_replay("show", seehear.session_replay("import", pack).data["id"])
    assert [(item["kind"], item["text"]) for item in shown.data["items"]] == [("user", "Hi")]
    assert [note["count"] for note in shown.data["notes"]] == [1]
    assert shown.data["session"]["notes"] == "Start at turn 2"
    assert "Start at turn 2" in shown.text


def test_deleting_a_pack_takes_every_copy_and_leaves_none_of_its_words(tmp_path):
    id_ = seehear.session_replay("import", pack_file(tmp_path)).data["id"]
    pack_file(Path(os.environ["DSH_HOME"], "replay-packs"), f"{id_}.json")
    stored_comparisons.save(id_, {"prompt": "surprise"})
    assert len(cli_json("replay", "delete", id_)["paths"]) == 2
    files = [path for path in Path(os.environ["SEEHEAR_HOME"]).rglob("*") if path.is_file()]
    assert not [path for path in files if "你好".encode() in path.read_bytes()]
    assert (listed(), stored_comparisons.load(id_)) == ([], None)


def test_a_redacted_export_is_private_and_has_pictures_only_when_asked(tmp_path):
    picture = {"mediaType": "image/png", "data": "UElDVFVSRQ=="}
    pack = pack_file(tmp_path, items=[{"kind": "user", "text": "Look", "images": [picture]}])
    result = seehear.session_replay("export", pack, out=tmp_path / "a.replay.json")
    assert (result.data["images"], result.data["images_left_out"]) == (0, 1)
    assert "Left out 1 image" in result.text
    assert picture["data"] not in (tmp_path / "a.replay.json").read_text(encoding="utf-8")
    assert sys.platform == "win32" or stat.S_IMODE((tmp_path / "a.replay.json").stat().st_mode) == 0o600
    assert picture["data"] in exported(pack, out=tmp_path / "b.html", redact=False)
    for flag, count in (("--images", 1), ("--no-images", 0)):
        assert cli_json("replay", "export", pack, "--out", tmp_path, flag)["images"] == count
