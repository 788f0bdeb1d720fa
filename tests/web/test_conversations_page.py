import json
import os
from pathlib import Path

import psutil
import pytest

import seehear
from seehear.replay.catalogue import packs_dir
from tests.support.interfaces import wait_for
from tests.support.logs import (
    BEGAN,
    claude_image,
    codex_log,
    codex_message,
    codex_prompt,
    codex_row,
    dsh_call,
    dsh_log,
    dsh_prompt,
    dsh_reply,
    dsh_result,
    saved,
)
from tests.support.media import slide
from tests.support.page import (
    HOSTILE,
    activity,
    agree,
    button,
    expect,
    find_serious_violations,
    open_page,
    save_download,
    scrolls_sideways,
    warns_before_leaving,
)

LONG_OUTPUT = "\n".join(f"row {number}" for number in range(200)) + "\nneedle at the end"
SECRET = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


@pytest.fixture
def claude_log():
    edit = {"file_path": "app.py", "old_string": "retries = 1", "new_string": "retries = 3"}
    messages = [
        ("user", f"Fix {HOSTILE}"),
        (
            "assistant",
            [{"type": "thinking", "thinking": "A private thought"}, {"type": "text", "text": "這是會議記錄。"}],
        ),
        (
            "assistant",
            [{"type": "tool_use", "id": "a", "name": "Bash", "input": {"command": 'git commit -m "fix login"'}}],
        ),
        ("assistant", [{"type": "tool_use", "id": "b", "name": "Read", "input": {"path": "C:\\app\\.env"}}]),
        ("user", [{"type": "tool_result", "tool_use_id": "b", "content": f"Refused {SECRET}", "is_error": True}]),
        ("user", [{"type": "tool_result", "tool_use_id": "a", "content": LONG_OUTPUT}]),
        ("assistant", [{"type": "tool_use", "id": "c", "name": "Edit", "input": edit}]),
        ("user", [{"type": "text", "text": "Like this"}, claude_image(slide("hi"))]),
    ]
    log = Path(os.environ["CLAUDE_CONFIG_DIR"]) / "projects" / "-work" / "c0ffee.jsonl"
    log.parent.mkdir(parents=True)
    common = {"sessionId": "c0ffee", "cwd": "/work", "timestamp": "2026-01-02T03:04:05Z"}
    rows = [
        common | {"type": role, "uuid": str(number), "message": {"role": role, "content": content}}
        for number, (role, content) in enumerate(messages)
    ]
    log.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return log


def import_pack(path, items, **meta):
    placed = [{"turn": 1, "step": 1, "time": 0} | item for item in items]
    meta = {"title": path.stem, "exportedAt": 1_700_000_000_000, **meta}
    path.write_text(json.dumps({"format": "dsh-replay-pack", "version": 1, "meta": meta, "items": placed}))
    return seehear.session_replay("import", path).data["id"]


def open_claude_log(page, site):
    open_page(page, site, "conversations")
    page.get_by_role("link", name="Fix <script>").click()


def test_calls_hold_their_results_and_can_be_read(page, site, claude_log):
    with claude_log.open("a", encoding="utf-8") as log:
        log.write('{"type": "user", "mess\n{}\n')
    open_claude_log(page, site)
    items = page.locator(".item")

    expect(items.first).to_contain_text(HOSTILE)
    expect(items.first).to_contain_text("2 Jan 2026")
    expect(page.locator("main :is(script, img[onerror])")).to_have_count(0)
    expect(page.locator(".notice.warning")).to_be_in_viewport()
    expect(page.get_by_text("A private thought")).to_be_hidden()
    expect(items.filter(has_text="Bash").locator("dd")).to_have_text('git commit -m "fix login"')
    expect(items.filter(has_text="Bash").locator(".result")).to_contain_text("row 0")
    expect(page.locator(".diff :is(del, ins)")).to_have_text(["retries = 1", "retries = 3"])
    page.get_by_alt_text("Attached image").click()
    expect(page.get_by_role("dialog").get_by_role("img")).to_have_js_property("naturalWidth", 640)
    page.keyboard.press("Escape")

    page.get_by_role("radio", name="Errors").check()
    expect(items).to_have_text([f"ReadShow in its placepathC:\\app\\.envErrorRefused {SECRET}"])
    expect(button(page, "Delete")).to_have_count(0)
    page.set_viewport_size({"width": 390, "height": 780})
    assert not scrolls_sideways(page)


def test_search_in_a_conversation_marks_counts_and_reveals_its_hits(page, site, claude_log):
    open_claude_log(page, site)

    for question, marks in {
        '"fix login"': ["fix login"],
        "C:\\app": ["C:\\app"],
        "会议": ["會議"],
        "NEEDLE": ["needle"],
    }.items():
        page.get_by_role("searchbox").fill(question)
        expect(page.locator(".item mark")).to_have_text(marks)
        expect(page.locator(".item mark").first).to_be_in_viewport()
        expect(page.get_by_text("Matches: 1")).to_be_visible()


def test_one_search_covers_every_conversation_and_opens_a_hit_in_its_place(page, site, claude_log, tmp_path):
    prompts = [f"prompt {number}" + " walrus" * (number in (150, 240)) for number in range(250)]
    import_pack(tmp_path / "long.json", [{"kind": "user", "text": prompt} for prompt in prompts])
    open_page(page, site, "conversations")
    page.get_by_role("radio", name="Packs").check()
    page.get_by_role("searchbox").fill("walrus")
    current = page.locator(".item[aria-current]")

    page.get_by_role("link", name="prompt 150 walrus").click()
    expect(current).to_contain_text("prompt 150")
    expect(current).to_be_in_viewport()
    expect(page.get_by_text("prompt 149")).to_be_in_viewport()
    expect(page.get_by_text("Match 1 of 2")).to_be_visible()
    page.get_by_role("link", name="Next match").click()
    expect(current).to_contain_text("prompt 240")

    page.locator("a.back").click()
    expect(page.get_by_role("searchbox")).to_have_value("walrus")
    expect(page.get_by_role("radio", name="Packs")).to_be_checked()


def test_long_conversation_comes_in_pages_that_outlast_a_failure_and_a_reload(page, site, tmp_path):
    prompts = [f"prompt {number}" for number in range(130)]
    pack = import_pack(tmp_path / "long.json", [{"kind": "user", "text": prompt} for prompt in prompts])
    open_page(page, site, f"conversations/{pack}")
    expect(page.locator(".item")).to_have_count(100)

    page.route("**/api/calls", lambda route: route.abort(), times=1)
    button(page, "Show more").click()
    button(page, "Try again").click()

    expect(page.locator(".item .prose")).to_have_text(prompts)
    page.reload()
    expect(page.locator(".item .prose")).to_have_text(prompts)
    expect(button(page, "Show more")).to_have_count(0)


def test_export_is_redacted_and_can_be_imported_and_deleted(page, site, claude_log, tmp_path):
    open_claude_log(page, site)
    button(page, "Export").click()
    page.get_by_label("A note for whoever gets it").fill("See the second call.")
    pack = save_download(page, tmp_path, lambda: agree(page, "Export"))

    expect(activity(page, pack.name)).to_contain_text("hidden: 1. A secret can be missed")
    expect(activity(page, pack.name)).to_contain_text("Pictures left out: 1.")
    assert "Refused" in pack.read_text(encoding="utf-8")
    assert SECRET not in pack.read_text(encoding="utf-8")

    page.go_back()
    (tmp_path / "other.json").write_text("{}")
    page.locator("input[type=file]").set_input_files(tmp_path / "other.json")
    expect(page.get_by_role("alert")).to_contain_text("other.json")
    page.locator("input[type=file]").set_input_files(claude_log)
    expect(page.get_by_role("alert")).to_contain_text("That is an agent's log, not a pack.")
    expect(page.get_by_role("alert")).not_to_contain_text("`show`")
    page.locator("input[type=file]").set_input_files(pack)
    expect(page.get_by_text("See the second call.")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)
    address = page.url
    button(page, "Delete").click()
    agree(page, "Delete")
    expect(page.locator(".session")).to_have_count(1)

    page.goto(address)
    expect(page.get_by_role("alert")).to_contain_text("That conversation is no longer there.")
    expect(page.locator("a.back")).to_be_visible()


@pytest.mark.parametrize(("is_too_late", "outcome"), [(False, "Cancelled."), (True, "Download")])
def test_cancelled_export_downloads_nothing(page, site, claude_log, is_too_late, outcome):
    downloads = []
    held = []
    page.on("download", downloads.append)
    open_claude_log(page, site)
    expect(page.locator(".item").first).to_be_visible()
    workers = [child for child in psutil.Process().children(recursive=True) if "seehear.workers" in child.cmdline()]
    for worker in workers:
        worker.suspend()
    button(page, "Export").click()
    agree(page, "Export")
    cancel = button(activity(page, "Fix"), "Cancel")
    expect(cancel).to_be_visible()

    page.route("**/api/activities", lambda route: held.append(route))
    wait_for(lambda: page.wait_for_timeout(50) or held)
    if is_too_late:
        for worker in workers:
            worker.resume()
        wait_for(lambda: site.client.get("/api/activities").json()["activities"][0]["state"] == "finished")
    cancel.click()
    held[0].continue_()
    page.unroute("**/api/activities")

    expect(activity(page, "Fix")).to_contain_text(outcome)
    page.reload()
    assert not downloads


def test_pack_on_its_way_is_listed_warns_before_leaving_and_can_be_cancelled(page, site, tmp_path):
    page.route("**/conversations/import?*", lambda _: None)
    open_page(page, site, "conversations")

    page.locator("input[type=file]").set_input_files(saved(tmp_path / "large.json", b"{}"))

    expect(activity(page, "large.json").get_by_role("progressbar")).to_be_visible()
    assert warns_before_leaving(page)
    button(activity(page, "large.json"), "Cancel").click()
    expect(page.locator(".activity")).to_have_count(0)
    assert not warns_before_leaving(page)


def test_pack_with_its_keys_in_any_order_is_deleted_from_dshs_folder_too(page, site, tmp_path):
    items = [{"kind": "user", "turn": 1, "step": 1, "time": 0, "text": "A long prompt. " * 1000}]
    pack = {"items": items, "meta": {"title": "Shared", "exportedAt": 1}, "version": 1, "format": "dsh-replay-pack"}
    shared = saved(tmp_path / "shared.json", json.dumps(pack).encode())
    open_page(page, site, "conversations")
    page.locator("input[type=file]").set_input_files(shared)
    expect(page.locator(".item")).to_contain_text("A long prompt.")
    (stored,) = packs_dir().glob("*.json")
    copy = saved(Path(os.environ["DSH_HOME"], "replay-packs", stored.name), stored.read_bytes())

    page.locator("a.back").click()
    expect(page.locator(".session .badge")).to_have_text(["Pack"])
    button(page, "Delete").click()
    expect(page.get_by_role("dialog")).to_contain_text(f"replay plugin is deleted too: {copy}")
    agree(page, "Delete")

    expect(page.get_by_text("No conversations yet")).to_be_visible()
    assert not copy.exists()


def test_going_back_finds_the_list_at_its_page_and_place(page, site):
    for number in range(95):
        dsh_log(f"session-{number}", dsh_prompt(f"Task {number}"), createdAt=BEGAN + number * 1000)
    last = page.locator(".session .title-link").last
    open_page(page, site, "conversations")
    page.get_by_role("link", name="Next").click()
    expect(last).to_have_text("Task 0")

    for go_back in (page.go_back, page.locator("a.back").click):
        last.click()
        expect(page.locator(".item")).to_have_count(1)
        go_back()
        expect(last).to_have_text("Task 0")
        expect(last).to_be_in_viewport()


def test_hit_in_a_calls_result_opens_at_that_call_and_is_counted(page, site, claude_log):
    open_page(page, site, "conversations?q=needle")

    page.locator(".hit").click()

    expect(page.locator(".item[aria-current] .tool-name")).to_have_text("Bash")
    expect(page.locator(".item mark")).to_be_in_viewport()
    expect(page.get_by_text("Match 1 of 1")).to_be_visible()


def test_search_pages_hold_each_hit_once_and_name_the_damaged_logs(page, site):
    for number in range(60):
        words = f"Task {number}" + " walrus" * (number < 45) + " narwhal" * (number == 0)
        dsh_log(f"session-{number}", dsh_prompt(words), createdAt=BEGAN + number * 1000)
    dsh_log("named", dsh_prompt("Elsewhere"), cwd="/tmp/walrus")
    torn = codex_log("torn", codex_prompt("Half written"))
    torn.write_bytes(torn.read_bytes() + b'{"type": "eve')
    titles = page.locator(".session .title-link")
    hits = [f"Task {number} walrus" for number in range(44, 0, -1)] + ["Task 0 walrus narwhal", "Elsewhere"]
    open_page(page, site, "conversations?q=walrus")

    for start, position in [(0, "Page 1"), (20, "Page 2"), (40, "Page 3 of 3")]:
        if start:
            page.get_by_role("link", name="Next").click()
        expect(titles).to_have_text(hits[start : start + 20])
        expect(page.locator(".page-links .time")).to_have_text(position)

    for question, found in [("narwhal", ["Task 0 walrus narwhal"]), ("unicorn", [])]:
        page.get_by_role("searchbox").fill(question)
        expect(page.locator(".hit mark") if found else page.get_by_text("No match")).to_have_text(
            [question if found else "No match"]
        )
        expect(titles).to_have_text(found)
        expect(page.locator(".page-links, #page .notice")).to_have_count(0)
    page.get_by_text("Damaged logs that could be searched only in part: 1").click()
    page.get_by_role("link", name="Half written").click()
    expect(page.locator(".item")).to_contain_text("Half written")


def test_failed_commands_patches_and_withdrawn_turns_are_shown_as_such(page, site):
    missing = "bash: shuf: command not found\n[exit code: 127]"
    results = [missing, "[killed by signal: SIGKILL]", "[exit code: 1]\nis how dsh says it", "[exit code: 0]"]
    dsh_log("shell", dsh_prompt("Pick"), *(row for text in results for row in (dsh_call("bash"), dsh_result(text))))
    patch = "apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: a.py\n-it's old\n+it's new\n*** End Patch\nEOF\n"
    commands = [["bash", "-lc", patch], ["bash", "-lc", "ls -l | wc"], ["git", "commit", "-m", "a b"]]
    calls = [
        codex_row(
            "response_item",
            type="function_call",
            name="shell",
            call_id=str(at),
            arguments=json.dumps({"command": words}),
        )
        for at, words in enumerate(commands)
    ]
    failure = codex_row("response_item", type="function_call_output", call_id="2", output="Exit code: 1\nOutput:\nno")
    rollback = codex_row("event_msg", type="thread_rolled_back", num_turns=1)
    codex_log(
        "patch",
        codex_prompt("Mend"),
        *calls,
        failure,
        codex_prompt("A walrus"),
        codex_message("assistant", "No"),
        rollback,
    )

    open_page(page, site, "conversations/shell?kind=errors")
    expect(page.locator(".result:has(.bad) pre")).to_have_text(results[:2])
    expect(page.get_by_text("Matches: 2")).to_be_visible()

    open_page(page, site, "conversations?q=walrus")
    page.get_by_role("link", name="Withdrawn A walrus").click()
    expect(page.get_by_text("Turns that were withdrawn by going back: 1")).to_be_visible()
    expect(page.locator(".diff :is(del, ins)")).to_have_text(["it's old", "it's new"])
    expect(page.locator(".arguments > *")).to_have_text(["command", "ls -l | wc", "command", "git commit -m 'a b'"])
    expect(page.locator(".item:has(.bad) dd")).to_have_text("git commit -m 'a b'")


def test_replies_are_markdown_that_fetches_and_runs_nothing_and_prompts_stay_text(page, site):
    reply = f"""# Plan
**注意：**文件在 C:\\app\\.env {HOSTILE}

| Name | Size |
|---|--:|
| a **walrus** | {"9" * 200} |

```html
<b>kept</b>
```
3. [docs](https://docs.invalid/narwhal) [run](javascript:window.hacked=1) [local](/api/settings)
4. ![chart](https://pictures.invalid/a.png)
"""
    nested = "*a " * 60 + "b" + " a*" * 60
    dsh_log("marked", dsh_prompt("# Not **bold**"), dsh_reply(reply), dsh_reply(nested))
    drawn = page.locator(".markdown")
    page.set_viewport_size({"width": 390, "height": 780})
    open_page(page, site, "conversations/marked")

    expect(page.locator(".item .prose")).to_have_text(["# Not **bold**", nested])
    expect(drawn.locator("h3, strong, pre")).to_have_text(["Plan", "注意：", "walrus", "<b>kept</b>"])
    expect(drawn.locator("p").first).to_have_text(f"注意：文件在 C:\\app\\.env {HOSTILE}")
    expect(drawn.get_by_role("columnheader")).to_have_text(["Name", "Size"])
    expect(drawn.locator("ol")).to_have_attribute("start", "3")
    expect(drawn.locator("a")).to_have_text(["docs", "chart"])
    expect(drawn.locator("img, script, b")).to_have_count(0)
    assert not scrolls_sideways(page)
    assert not find_serious_violations(page)

    page.get_by_role("searchbox").fill("walrus")
    expect(drawn.locator("td mark")).to_have_text("walrus")
    page.get_by_role("searchbox").fill("narwhal")
    expect(page.locator(".prose mark")).to_have_text("narwhal")
