import ast
import re
import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

import seehear
from seehear.context import Call, Caller, calling
from seehear.operations.budget import text_tokens
from tests.support.logs import BEGAN, dsh_log, dsh_prompt, dsh_result, dsh_rows, jsonl, saved

SEEDED = settings(max_examples=25)
TOKENS, CHARS = 900, 2000


def pages(configure, **arguments):
    """Every page that an agent gets by making the call that each one ends with."""
    configure(max_result_tokens=TOKENS, max_text_chars=CHARS, replay_scope="all")
    while arguments:
        with calling(Call(Caller("mcp"))):
            page = seehear.session_replay(**arguments)
        assert len(page.text) <= CHARS
        assert text_tokens(page.text) <= TOKENS
        yield page
        following = re.search(r"more(?: items?)?: (session_replay\(.*\))\Z", page.text)
        keywords = ast.parse(following[1], mode="eval").body.keywords if following else []
        arguments = {keyword.arg: ast.literal_eval(keyword.value) for keyword in keywords}


@SEEDED
@given(
    texts=st.lists(st.builds(str.__mul__, st.sampled_from(["x", "字", "line\n"]), st.integers(1, 900)), max_size=12),
    query=st.sampled_from(["", "字"]),
    limit=st.sampled_from([None, 1, 3]),
)
def test_pages_fit_and_give_every_match_once_in_order(configure, texts, query, limit):
    with tempfile.TemporaryDirectory() as folder:
        log = saved(Path(folder, "log.jsonl"), jsonl(dsh_rows("s", map(dsh_prompt, texts))))
        shown = "\n".join(page.text for page in pages(configure, action="show", id=log, query=query, limit=limit))
    assert re.findall(r"^#(\d+) user: ", shown, re.MULTILINE) == [
        str(index) for index, text in enumerate(texts) if query in text
    ]


def test_a_clipped_result_is_read_whole_across_pages(configure):
    dsh_log("session-1", dsh_result("§" * 9000))
    (clipped,) = pages(configure, action="show", id="session-1")
    assert 'session_replay(action="show", id="session-1", offset=0, limit=1)' in clipped.text
    assert sum(page.text.count("§") for page in pages(configure, action="show", id="session-1", limit=1)) == 9000


def test_a_long_list_is_paged_without_gap_or_repeat(configure):
    for number in range(40):
        dsh_log(f"session-{number}", dsh_prompt("标题" * 30), createdAt=BEGAN - number * 1000)
    ids = [session["id"] for page in pages(configure, action="list") for session in page.data["sessions"]]
    assert ids == [f"session-{number}" for number in range(40)]
