import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seehear import SeehearError
from seehear.media.subtitles import MAX_SUBTITLE_BYTES, Cue, parse_cue_sheet, read_subtitle_file
from tests.support.shared import corpus

CHINESE = ["大家好，欢迎收看今天的节目。", "我们来谈一谈怎样学习计算机程序设计。", "这个问题其实没有那么复杂。"]

ROLLING = """WEBVTT
Kind: captions

00:00:00.000 --> 00:00:02.000 align:start position:0%
\x20
so<00:00:00.400><c> today</c><00:00:00.900><c> we</c>

00:00:02.000 --> 00:00:02.010 align:start position:0%
so today we
\x20

00:00:02.010 --> 00:00:04.000 align:start position:0%
so today we
bake<00:00:02.500><c> some</c><00:00:03.000><c> bread</c>

00:00:04.000 --> 00:00:04.010
bake some bread
\x20

00:00:04.010 --> 00:00:06.000
bake some bread
together
"""

ASS = r"""[Script Info]
ScriptType: v4.00+

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:03.00,0:00:04.00,Default,,0,0,0,,Later, with\ha comma
Dialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,{\an8\c&HFF00FF&}Hello{\i1}\Nthere
Dialogue: 1,0:00:01.00,0:00:02.00,Shadow,,0,0,0,,{\blur3}Hello\Nthere
Comment: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,A translator's note
Dialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,{\p1}m 0 0 l 100 0 100 100{\p0}
"""


def cues_in(text):
    return parse_cue_sheet(text).cues


def srt(texts):
    return "".join(f"{n}\n00:00:{n:02},000 --> 00:00:{n + 1:02},000\n{text}\n\n" for n, text in enumerate(texts, 1))


def texts_of(text):
    return [cue.text for cue in parse_cue_sheet(text).cues]


def test_srt_loses_its_styling_and_keeps_its_words():
    lines = [r'{\an8}<font color="red"><i>Hi</i></font>', "List<int> a = {1}; a < b", "R&D &amp; more", "Room\n101"]
    assert texts_of(srt(lines)) == ["Hi", "List<int> a = {1}; a < b", "R&D & more", "Room\n101"]


@pytest.mark.parametrize("header", ["", "WEBVTT\n\n"])
@pytest.mark.parametrize(
    "timing",
    [
        "00:01:03 --> 00:01:04.5",
        "01:03,000-->01:04,500",
        "0:1:3,0 -> 0:1:4,5",
        "00：01：03，000 —> 00：01：04，500",
        "00:01:03:000 --> 00:01:04:500",
    ],
)
def test_a_timing_typed_loosely_is_not_taken_for_words(header, timing):
    cues = cues_in(f"{header}1\n00:00:01.000 --> 00:00:02.000\nOne\n\n2\n{timing}\nTwo\n")
    assert cues == [Cue(1, 2, "One"), Cue(63, 64.5, "Two")]


def test_a_bilibili_line_with_no_content_has_no_words():
    assert cues_in('{"body": [{"from": 1, "to": 2, "content": null}]}') == []


def test_words_that_were_said_twice_stay_twice():
    assert texts_of(srt(["No.", "No.", "No.", "42"])) == ["No.", "No.", "No.", "42"]


def test_rolling_captions_give_each_line_once():
    assert cues_in(ROLLING) == [
        Cue(0, 2.01, "so today we"),
        Cue(2.01, 4.01, "bake some bread"),
        Cue(4.01, 6, "together"),
    ]


def test_vtt_notes_names_and_styles_are_not_words():
    text = (
        "WEBVTT\n\nSTYLE\n::cue { color: red }\n\nintro\n00:01.000 --> 00:02.000\n<v Ann>Hello <c.loud>you</c>\n\n"
        "NOTE check this\n\nsecond-cue\n01:00:03.000 --> 01:00:04.500 line:0\n7\n"
    )
    assert parse_cue_sheet(text).cues == [Cue(1, 2, "Ann: Hello you"), Cue(3603, 3604.5, "7")]


def test_ass_drops_overrides_comments_drawings_and_doubled_layers():
    assert cues_in(ASS) == [Cue(1, 2, "Hello\nthere"), Cue(3, 4, "Later, with a comma")]


def test_bilibili_json_is_read():
    text = json.dumps({"font_size": 0.4, "body": [{"from": 0.4, "to": 2.1, "location": 2, "content": "你好"}]})
    assert parse_cue_sheet(text).cues == [Cue(0.4, 2.1, "你好")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "gbk"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, line_end):
    (tmp_path / "a.srt").write_bytes(srt(CHINESE).replace("\n", line_end).encode(encoding))
    assert [cue.text for cue in read_subtitle_file(tmp_path / "a.srt").cues] == CHINESE


@pytest.mark.parametrize(
    ("plain", "other"), [("lec10a.srt", "lec10a.gbk.srt"), ("lec10a.chn.ass", "lec10a.chn.utf16.ass")]
)
def test_real_files_read_alike_in_another_encoding(plain, other):
    cues = read_subtitle_file(corpus(f"subtitles/sicp/{plain}")).cues
    assert len(cues) > 840
    assert read_subtitle_file(corpus(f"subtitles/derived/{other}")).cues == cues


@pytest.mark.parametrize(
    "content", [b"just some notes", b'{"body": 3}', b'{"a":' * 100_000, bytes(range(256))], ids=range(4)
)
def test_other_content_is_refused_by_name(tmp_path, content):
    (tmp_path / "a.srt").write_bytes(content)
    with pytest.raises(SeehearError, match=r"Cannot read .*a\.srt"):
        read_subtitle_file(tmp_path / "a.srt")


def test_a_file_over_the_limit_is_refused(tmp_path):
    with (tmp_path / "a.srt").open("wb") as file:
        file.truncate(MAX_SUBTITLE_BYTES + 1)
    with pytest.raises(SeehearError, match="limit of 20 MB"):
        read_subtitle_file(tmp_path / "a.srt")


def quarters(texts, start=0):
    return "".join(
        f"00:00:{n / 4:06.3f} --> 00:00:{(n + 1) / 4:06.3f}\n{text}\n\n" for n, text in enumerate(texts, start)
    )


def highlight(line, tags=("<u>", "</u>")):
    words = line.split()
    return [" ".join([*words[:n], word.join(tags), *words[n + 1 :]]) for n, word in enumerate(words)]


def ass(*events):
    return "[Script Info]\n\n[Events]\n" + "".join(f"{event}\n" for event in events)


def syllables(effect):
    return [
        rf"Dialogue: 1,0:00:0{n / 2:.2f},0:00:0{n / 2 + 0.5:.2f},Song,,0,0,0,{effect},{{\pos({n * 20},10)}}{syllable}"
        for n, syllable in enumerate(["morn", "ing", "o", "ver", "wa", "ter"])
    ]


SPOKEN = "Dialogue: 0,0:00:04.00,0:00:05.50,Default,,0,0,0,,We planted apples."
SBV = "0:00:01.000,0:00:02.500\nOne[br]two\n\n0:00:03.000,0:00:04.000\n1984\n"
TTML = """<?xml version="1.0" encoding="utf-16"?>
<tt xmlns="http://www.w3.org/ns/ttml" xmlns:ttp="http://www.w3.org/ns/ttml#parameter"
    ttp:tickRate="10000000" ttp:frameRate="25">
  <head><metadata>Not a word</metadata></head>
  <body><div>
    <p begin="00:00:01.000" end="00:00:02:12">Fish &amp; <span>chips</span><br/>
       R&D</p>
    <p begin="30000000t" dur="1500ms">Ticks</p>
  </div>
  <div begin="10s"><p begin="1s" end="2s">Later</p></div></body>
</tt>"""
JSON3 = json.dumps({"events": [{"tStartMs": 1000, "dDurationMs": 500, "segs": [{"utf8": "so"}, {"utf8": " today"}]}]})


def test_two_times_in_a_line_of_text_are_no_timing():
    lines = ["The outage ran from 14:02:10.250 to 14:07:45.900.", "14:02 - 15:30", "input --> output"]
    assert texts_of(srt(lines)) == lines


def test_sbv_ttml_and_youtubes_json_are_read():
    assert cues_in(SBV) == [Cue(1, 2.5, "One\ntwo"), Cue(3, 4, "1984")]
    assert cues_in(TTML) == [Cue(1, 2.48, "Fish & chips\nR&D"), Cue(3, 4.5, "Ticks"), Cue(11, 12, "Later")]
    assert cues_in(JSON3) == [Cue(1, 1.5, "so today")]


@pytest.mark.parametrize("text", [TTML, srt(["Ticks and tocks"])], ids=["ttml", "srt"])
def test_colour_codes_nuls_and_hard_spaces_change_nothing(text):
    pasted = text.replace("Ticks", "\x1b[32mTicks\x1b[0m\0").replace(" ", "\xa0")
    assert parse_cue_sheet(pasted) == parse_cue_sheet(text)


def test_ttml_expands_no_entity():
    text = '<!DOCTYPE tt [<!ENTITY a "boom">]><tt><body><p begin="1s" end="2s">&a;</p></body></tt>'
    assert texts_of(text) == ["&a;"]


@pytest.mark.parametrize(
    ("text", "place"),
    [
        (srt(["One", "Two", "Three"]).replace("00:00:02,000 -->", "00:00:O2,000 -->"), "line 6"),
        (srt(["One", "Two", "Three"]).replace("00:00:02,000 --> 00:00:03,000\n", ""), "line 6"),
        (srt(["One", "Two", "Three"]).replace(" --> 00:00:03,000", " -->"), "line 6"),
        (
            "WEBVTT\n\n00:01.000 --> 00:02.000\nOne\n\n00:0x.000 --> 00:03.000\nTwo\n\n00:03.000 --> 00:04.000\nThree",
            "line 6",
        ),
        ("0:00:01.000,0:00:02.000\nOne\n\n0:00:O2.000,0:00:03.000\nTwo\n\n0:00:03.000,0:00:04.000\nThree", "line 4"),
        (
            ass(
                *(
                    f"Dialogue: 0,0:00:{n},0:00:09.00,A,,0,0,0,,{t}"
                    for n, t in [("01.00", "One"), ("x", "Two"), ("03.00", "Three")]
                )
            ),
            "line 5",
        ),
        ('<tt><body><p begin="1s">One</p><p begin="soon">Two</p><p begin="3s">Three</p></body></tt>', "Two"),
        ('<tt><body><p begin="1s">One</p><p begin="3s">Three</p>\n<p begin=', "line 2"),
        (
            json.dumps(
                {"body": [{"from": n, "to": 9, "content": t} for n, t in [(1, "One"), ("?", "Two"), (3, "Three")]]}
            ),
            "row 2",
        ),
    ],
    ids=range(9),
)
def test_a_bad_cue_is_named_and_spoils_no_other(text, place):
    sheet = parse_cue_sheet(text)
    assert [cue.text for cue in sheet.cues] == ["One", "Three"]
    assert place in sheet.fault


@pytest.mark.parametrize("tags", [("<u>", "</u>"), ('<font color="#00ff00">', "</font>"), (r"{\c&H0FF&}", r"{\r}")])
def test_highlighted_words_collapse_to_lines_and_a_line_said_again_stays(tags):
    first, second = highlight("Row your boat", tags), highlight("gently down", tags)
    cues = cues_in(quarters([*first, *first, second[0], "gently down", second[1]]))
    assert cues == [Cue(0, 0.75, "Row your boat"), Cue(0.75, 1.5, "Row your boat"), Cue(1.5, 2.25, "gently down")]


def test_the_same_word_in_two_speakers_colours_is_said_twice():
    assert texts_of(srt(['<font color="red">No.</font>', '<font color="blue">No.</font>'])) == ["No.", "No."]


def test_lines_that_are_revealed_or_flashed_word_by_word_are_whole():
    assert texts_of(quarters(["We", "We planted", "We planted apples.", "Then", "Then rain."])) == [
        "We planted apples.",
        "Then rain.",
    ]
    assert texts_of(quarters(["We", "planted", "apples.", "我们", "种了", "苹果。"])) == [
        "We planted apples.",
        "我们种了苹果。",
    ]


def test_karaoke_gives_its_line_and_not_its_syllables():
    line = r"Comment: 0,0:00:00.00,0:00:03.00,Song,,0,0,0,karaoke,{\k50}morn{\k50}ing {\k50}o{\k50}ver {\k99}water"
    assert texts_of(ass(line, *syllables("fx"), SPOKEN)) == ["morning over water", "We planted apples."]


@pytest.mark.parametrize("effect", ["fx", ""])
def test_karaoke_syllables_without_their_line_are_counted_and_left_out(effect):
    sheet = parse_cue_sheet(ass(*syllables(effect), SPOKEN))
    assert sheet.cues == [Cue(4, 5.5, "We planted apples.")]
    assert "6 karaoke syllables" in sheet.note


seeded = settings(max_examples=100)
words = st.lists(st.text("abcdé你好", min_size=1, max_size=5), min_size=2, max_size=6)
lines = st.lists(words.map(" ".join), min_size=1, max_size=8).map(
    lambda found: [f"{number}: {line}" for number, line in enumerate(found)]
)


@seeded
@given(lines)
def test_clean_up_gives_back_the_lines_however_they_were_shown(said):
    assert texts_of(srt(said)) == said
    assert texts_of(quarters([cue for line in said for cue in highlight(line)])) == said
    revealed = [" ".join(line.split()[: n + 1]) for line in said for n in range(len(line.split()))]
    assert texts_of(quarters(revealed)) == said
    assert texts_of(quarters(["\n".join(said[max(n - 1, 0) : n + 1]) for n in range(len(said))])) == said


@seeded
@given(lines, st.data())
def test_one_mistyped_timing_costs_only_its_cue(said, data):
    blocks = srt([*said, "The end"]).split("\n\n")
    bad = data.draw(st.integers(0, len(said) - 1))
    number, timing, text = blocks[bad].split("\n")
    place = data.draw(st.sampled_from([index for index, sign in enumerate(timing) if sign.isdigit()]))
    blocks[bad] = f"{number}\n{timing[:place]}{data.draw(st.sampled_from('Ol?'))}{timing[place + 1 :]}\n{text}"
    sheet = parse_cue_sheet("\n\n".join(blocks))
    assert [cue.text for cue in sheet.cues] == [*said[:bad], *said[bad + 1 :], "The end"]
    assert f"line {4 * bad + 2} " in sheet.fault


@settings(seeded, max_examples=400)
@given(
    st.sampled_from([ROLLING, ASS, srt(CHINESE), SBV, TTML, JSON3, ass(*syllables("fx"))]),
    st.integers(0, 500),
    st.integers(0, 40),
    st.text(max_size=8),
)
def test_a_mangled_file_gives_ordered_cues_or_a_clear_error(text, place, length, noise):
    try:
        cues = cues_in(text[:place] + noise + text[place + length :])
    except SeehearError as error:
        assert error.code in ("not_subtitles", "damaged_subtitles")
    else:
        assert all(0 <= cue.start <= cue.end and cue.text for cue in cues)
        assert cues == sorted(cues, key=lambda cue: cue.start)
