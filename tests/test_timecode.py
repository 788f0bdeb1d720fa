import pytest
from hypothesis import given
from hypothesis import strategies as st

from seehear import SeehearError
from seehear.timecode import Span, clock, merge_spans, parse_span, parse_time, precise_clock


@pytest.mark.parametrize(
    ("typed", "seconds"),
    [
        (90, 90),
        ("90", 90),
        (" 1:30 ", 90),
        ("00:01:30.5", 90.5),
        ("00:01:30,500", 90.5),
        ("1m30s", 90),
        ("1h 2m", 3720),
        ("90:00", 5400),
        ("１：３０", 90),
        ("1分30秒", 90),
        (".5", 0.5),
    ],
)
def test_times_are_read_as_people_type_them(typed, seconds):
    assert parse_time(typed) == seconds


@pytest.mark.parametrize("typed", ["", "soon", "-5", -5, "1:75", "1:75:00", "1:2:3:4", "nan", float("inf"), "1,500"])
def test_what_is_not_a_time_is_refused_with_examples(typed):
    with pytest.raises(SeehearError, match=r"start .* 1:30"):
        parse_time(typed, "start")


@given(st.integers(0, 100 * 3600 * 1000))
def test_a_printed_time_reads_back(milliseconds):
    assert parse_time(precise_clock(milliseconds / 1000)) == pytest.approx(milliseconds / 1000, abs=1e-6)
    assert parse_time(clock(milliseconds / 1000)) == milliseconds // 1000


@given(st.text("0123456789:.,hms -e", max_size=12) | st.text(max_size=8))
def test_any_text_is_a_time_or_a_clear_error(text):
    try:
        assert parse_time(text) >= 0
    except SeehearError as error:
        assert error.code == "bad_time"


@given(st.lists(st.tuples(st.integers(0, 60), st.integers(1, 10))))
def test_merged_spans_cover_the_same_moments_and_never_touch(pairs):
    spans = [Span(start, start + length) for start, length in pairs]
    merged = merge_spans(spans)

    def moments(spans):
        return {second for span in spans for second in range(span.start, span.end)}

    assert moments(merged) == moments(spans)
    assert all(merged[index].end < merged[index + 1].start for index in range(len(merged) - 1))


def test_a_range_is_clipped_to_the_medium_and_must_start_inside_it():
    assert parse_span("0:05", 99, 20) == Span(5, 20)
    with pytest.raises(SeehearError, match=r"past the end: the file lasts 0:20"):
        parse_span(25, None, 20)
    with pytest.raises(SeehearError, match="must be after"):
        parse_span(10, 5, 20)
