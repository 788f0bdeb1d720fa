import json

import pytest

import seehear
from seehear import SeehearError
from tests.support.bilibili import LOGIN, SIGNED_SEARCH, UNSIGNED_SEARCH, Part
from tests.support.interfaces import cli, mcp_client, text_of
from tests.support.internet import Reply, html_reply, json_reply
from tests.support.library import talk, write_subtitles

YEAST = "Dissolve the yeast in warm water before you add the flour."
OVEN = "Bake the loaf in the oven at two hundred degrees."
SLOW_DOWN = json_reply({"code": -352, "message": "风控校验失败"})


def subtitled(remarks, title="", **options):
    return Part(title, 600, {"en-US": talk(remarks, 600)}, **options)


def test_the_clip_links_to_the_second_where_the_answer_starts(bilibili):
    bilibili.add("Knots", subtitled({100: "A bowline makes a loop that does not slip."}))
    url = bilibili.add("Bread &amp; butter", subtitled({490: YEAST}))

    result = seehear.video_search("how to dissolve yeast")

    clip = result.data["clips"][0]
    assert (clip["url"], clip["start"]) == (f"{url}?t=490", 490)
    assert clip["text"].startswith(YEAST)
    assert result.status == "complete"
    assert f'"Bread & butter" {url}: all 10:00 by subtitles' in result.text
    assert not bilibili.internet.asked(UNSIGNED_SEARCH)
    assert not bilibili.internet.asked(".m4s")


def test_each_part_has_its_own_words_and_keeps_its_number_in_links(bilibili):
    url = bilibili.add("Bread", subtitled({60: YEAST}, "Dough"), subtitled({90: OVEN}, "Baking"))

    assert seehear.video_search("oven degrees").data["clips"][0]["url"] == f"{url}?p=2&t=90"
    assert seehear.video_search("yeast").data["clips"][0]["url"] == f"{url}?p=1&t=60"


def test_in_a_long_course_the_part_named_like_the_query_is_searched(bilibili):
    lessons = [Part(f"Lesson {number}", 20, {"en": talk({}, 20)}) for number in range(9)]
    url = bilibili.add("Course", *lessons, subtitled({90: OVEN}, "The oven"))

    result = seehear.video_search("oven degrees")

    assert result.data["clips"][0]["url"] == f"{url}?p=10&t=90"
    assert "2 other parts not searched" in result.text


def test_a_second_search_asks_the_site_nothing(bilibili):
    bilibili.add("Bread", subtitled({60: YEAST}))
    first = seehear.video_search("yeast")
    bilibili.internet.requests.clear()

    assert seehear.video_search("yeast").data == first.data
    assert bilibili.internet.requests == []


def test_words_expire_after_the_days_in_the_setting(bilibili, configure):
    bilibili.add("Bread", subtitled({60: YEAST}))
    seehear.video_search("yeast")
    assert seehear.video_cache_stats().data["videos"] == 1

    configure(search_cache_days=0)

    assert seehear.video_cache_stats().data["videos"] == 0


def test_the_library_and_the_site_never_mix(bilibili, tmp_path):
    bilibili.add("Bread", subtitled({60: YEAST}))
    private = write_subtitles(tmp_path / "private.srt", talk({30: "The yeast is our trade secret."}))
    seehear.video_index(private)

    assert {clip["title"] for clip in seehear.video_search("yeast").data["clips"]} == {"Bread"}
    bilibili.internet.requests.clear()
    assert {clip["title"] for clip in seehear.library_search("yeast").data["clips"]} == {"private"}
    assert bilibili.internet.requests == []

    assert cli("cache", "clear").returncode == 0
    stats = seehear.video_cache_stats().data
    assert (stats["library"]["videos"], stats["from_sites"]["videos"]) == (1, 0)


def test_the_unsigned_search_stands_in_for_a_refused_one(bilibili):
    url = bilibili.add("Bread", subtitled({60: YEAST}))
    bilibili.faults[SIGNED_SEARCH] = SLOW_DOWN

    assert seehear.video_search("warm yeast").data["clips"][0]["url"] == f"{url}?t=60"


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(status=412), "412"),
        (SLOW_DOWN, "-352"),
        (json_reply({"code": -101, "message": "账号未登录"}), "-101"),
        (json_reply({"code": 0, "data": {"v_voucher": "voucher_1"}}), "captcha"),
        (html_reply("<html>出错啦</html>"), "a page in place of data"),
    ],
)
def test_a_refused_search_is_never_reported_as_no_results(bilibili, reply, cause):
    bilibili.faults |= {SIGNED_SEARCH: reply, UNSIGNED_SEARCH: reply}

    with pytest.raises(SeehearError, match=f"{cause}.*BILI_SESSDATA") as raised:
        seehear.video_search("yeast")

    assert raised.value.code == "site_refused"


def test_refused_streams_are_reported_as_a_refusal(bilibili):
    bilibili.add("Bread", Part())
    bilibili.faults["/x/player/wbi/playurl"] = SLOW_DOWN

    with pytest.raises(SeehearError, match="352") as raised:
        seehear.video_search("yeast")

    assert raised.value.code == "site_refused"


def test_one_refused_video_leaves_the_others_searched(bilibili):
    refused = bilibili.add("Knots", subtitled({}))
    url = bilibili.add("Bread", subtitled({60: YEAST}))
    bilibili.faults[refused.removeprefix("https://www.bilibili.com")] = Reply(status=412)

    result = seehear.video_search("yeast")

    assert (result.status, result.data["clips"][0]["url"]) == ("partial", f"{url}?t=60")
    [missing] = result.data["missing"]
    assert missing["part"] == refused
    assert "refused" in missing["reason"]


def test_a_site_with_no_results_says_so(bilibili):
    result = seehear.video_search("yeast")

    assert (result.status, result.data["clips"]) == ("complete", [])
    assert "has no video for these words" in result.text


def test_the_login_goes_to_bilibili_alone_and_is_stored_nowhere(bilibili, monkeypatch, home, capfd):
    bilibili.add("Bread", subtitled({60: YEAST}, subtitles_need_login=True))
    monkeypatch.setenv("BILI_SESSDATA", LOGIN)

    result = seehear.video_search("yeast")

    assert result.data["clips"][0]["start"] == 60
    requests = bilibili.internet.requests
    assert {request.host for request in requests if LOGIN in str(request.headers)} == {
        "api.bilibili.com",
        "www.bilibili.com",
    }
    assert any(request.host.endswith("hdslb.com") for request in requests)
    assert LOGIN not in f"{result.text}{result.data}{capfd.readouterr()}"
    assert not any(LOGIN.encode() in path.read_bytes() for path in home.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    "arguments", [{"max_videos": 6}, {"max_clips": 0}, {"audio_seconds": 59}, {"audio_seconds": 1801}, {"site": "x"}]
)
def test_an_argument_beyond_its_limit_is_refused_before_any_request(bilibili, arguments):
    with pytest.raises(SeehearError, match=next(iter(arguments))):
        seehear.video_search("yeast", **arguments)

    assert bilibili.internet.requests == []


def test_none_switches_the_tool_off_whatever_the_call_says(bilibili, configure):
    configure(search_site="none")

    with pytest.raises(SeehearError, match="Site search is off"):
        seehear.video_search("yeast", site="bilibili")

    assert bilibili.internet.requests == []


def test_youtube_is_asked_for_the_query_as_typed(internet):
    from seehear.search.sites.candidates import find_candidates

    def youtube(request):
        if not request.path.endswith("/search"):
            return html_reply("<html></html>")
        video = {"videoId": "abcdefghijk", "title": {"runs": [{"text": json.loads(request.body)["query"]}]}}
        sections = {"contents": [{"itemSectionRenderer": {"contents": [{"videoRenderer": video}]}}]}
        results = {"primaryContents": {"sectionListRenderer": sections}}
        return json_reply({"contents": {"twoColumnSearchResultsRenderer": results}})

    internet.sites["youtube.com"] = youtube

    [found] = find_candidates("youtube", 'C++ "move": 入门', 3)

    assert (found.video.url, found.video.title) == ("https://www.youtube.com/watch?v=abcdefghijk", 'C++ "move": 入门')


@pytest.mark.anyio
async def test_over_mcp_ten_long_clips_fit_the_result(bilibili, configure):
    url = bilibili.add("面包", Part("", 900, {"ai-zh": [(n, n + 4, "酵母要用温水化开" * 9) for n in range(0, 900, 5)]}))
    configure(max_result_tokens=3000)

    async with mcp_client() as client:
        text = text_of(await client.call_tool("video_search", {"query": "酵母", "max_clips": 10}))

    assert text.count(f"{url}?t=") == 10
    assert sum(1 if ord(character) > 0x2E80 else 0.25 for character in text) <= 3000
