"""Calls with their results, and finding words in one conversation or in all."""

import pytest

import seehear
from tests.support.logs import (
    BEGAN,
    as_agent,
    codex_log,
    codex_row,
    dsh_call,
    dsh_log,
    dsh_prompt,
    dsh_reply,
    dsh_result,
    items_of,
)


@pytest.fixture
def _parallel_calls():
    calls = [dsh_call("bash", "a", command='git commit -m "fix login"'), dsh_call("read", "b", path=r"C:\new\計劃.txt")]
    results = [dsh_result("第二份計劃", call_id="b"), dsh_result("nothing to commit", failed=True, call_id="a")]
    dsh_log("session-1", dsh_prompt("Go"), *calls, *results, dsh_reply("Ｄone"))


@pytest.mark.usefixtures("_parallel_calls")
def test_each_call_has_its_own_result_whatever_the_page_or_filter():
    assert [item.get("call_index") for item in items_of("session-1")] == [None, None, None, 2, 1, None]
    pages = [items_of("session-1", paired=True, offset=offset, limit=1) for offset in (1, 2, 3)]
    assert [page[0].get("result", {}).get("text") for page in pages] == ["nothing to commit", "第二份計劃", None]
    (failure,) = items_of("session-1", paired=True, kinds=["error"])
    assert [(field["name"], field["value"]) for field in failure["fields"]] == [
        ("command", 'git commit -m "fix login"')
    ]
    assert "git commit" in seehear.session_replay("show", "session-1", kinds=["error"]).text


@pytest.mark.usefixtures("_parallel_calls")
@pytest.mark.parametrize(
    ("query", "indexes"),
    [
        ('git commit -m "fix login"', [1]),
        (r"c:\NEW", [2]),
        ("计划", [2, 3]),
        ("done", [5]),
        ('"to commit"', [4]),
        ('"commit to"', []),
        ("(.*", []),
    ],
)
def test_words_are_found_as_they_were_meant(query, indexes):
    shown = seehear.session_replay("show", "session-1", query=query, limit=1).data
    assert (shown["match_indexes"], shown["total"]) == (indexes, len(indexes))


@pytest.mark.usefixtures("_parallel_calls")
def test_a_match_has_its_place_and_its_own_script():
    items = items_of("session-1", highlight="计划")
    assert len(items) == 6
    assert items[2]["matches"] == [{"field": "fields.0", "start": 7, "end": 9, "text": "計劃"}]
    assert items[3]["matches"] == [{"field": "text", "start": 3, "end": 5, "text": "計劃"}]


def test_edits_come_as_diffs():
    dsh_log(
        "session-1",
        dsh_call("edit", file_path="a.py", old_string="one\n-- two", new_string="one\n2"),
        dsh_call("MultiEdit", file_path="b.py", edits=[{"old_string": "x", "new_string": "y"}]),
        dsh_call("write", file_path="c.py", content="new\n"),
    )
    patch = "*** Begin Patch\n*** Update File: d.py\n one\n-two\n+2\n*** End Patch"
    codex_log("codex-1", codex_row("response_item", type="custom_tool_call", name="apply_patch", input=patch))
    diffs = [diff for id_ in ("session-1", "codex-1") for item in items_of(id_, paired=True) for diff in item["diffs"]]
    assert {diff["path"]: [line["sign"] + line["text"] for line in diff["lines"]] for diff in diffs} == {
        "a.py": [" one", "--- two", "+2"],
        "b.py": ["-x", "+y"],
        "c.py": ["+new"],
        "d.py": [" one", "-two", "+2"],
    }


@pytest.mark.usefixtures("_parallel_calls")
def test_a_hit_in_any_conversation_opens_in_its_place():
    dsh_log("session-2", dsh_prompt("Other"), *[dsh_reply("filler " * 99 + "新计划")] * 5, createdAt=BEGAN + 1000)
    dsh_log("session-3", dsh_prompt("Nothing"))
    results = seehear.session_replay("search", "计划").data["results"]
    assert [(each["session"]["id"], each["count"]) for each in results] == [("session-2", 5), ("session-1", 1)]
    for result in results:
        hit = result["hits"][0]
        (match,) = hit["matches"]
        assert hit["snippet"][match["start"] : match["end"]] in ("计划", "計劃")
        (item,) = items_of(result["session"]["id"], offset=hit["index"], limit=1, paired=True, highlight="计划")
        assert item["matches"]


def test_hits_are_paged_within_the_budget_without_gap_or_repeat(configure, tmp_path):
    configure(max_text_chars=2000, replay_scope="all")
    for number in range(30):
        dsh_log(f"session-{number}", dsh_prompt("needle " * 30 if number % 3 else "hay"), createdAt=BEGAN - number)
    found = []
    offset = 0
    while offset is not None:
        page = as_agent(tmp_path, "search", "needle", offset=offset)
        assert len(page.text) <= 2000
        found += [each["session"]["id"] for each in page.data["results"]]
        offset = page.data["next_offset"]
    assert found == [f"session-{number}" for number in range(30) if number % 3]


def test_a_search_made_again_finds_what_the_log_has_gained():
    events = [dsh_prompt("Deploy it"), dsh_reply("No")]
    dsh_log("session-1", *events)
    for _ in range(2):
        assert [item["index"] for item in items_of("session-1", query="deploy")] == [0]

    dsh_log("session-1", *events, dsh_prompt("Deploy it now"))

    for _ in range(2):
        page = seehear.session_replay("show", "session-1", query="deploy", limit=1).data
        assert (page["match_indexes"], page["next_offset"]) == ([0, 2], 2)


def test_the_users_search_for_a_secret_tells_an_agent_nothing():
    dsh_log("session-1", dsh_prompt("Use password=tiger4711"))

    assert len(items_of("session-1", query="tiger47")) == 1
    assert as_agent("/tmp/project", "show", "session-1", query="tiger47").data["total"] == 0
