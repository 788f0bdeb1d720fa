from datetime import UTC, date, datetime

import pytest

from seehear import SeehearError
from seehear.text.dates import find_stamp, parse_days

THURSDAY = date(2026, 3, 12)
AT_14_UTC = datetime(2026, 3, 5, 14, tzinfo=UTC).astimezone().strftime("%Y-%m-%d %H:%M")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("GMT20260305-140012_Recording_1920x1080", AT_14_UTC),
        ("PXL_20260305_140012345", AT_14_UTC),
        ("2026-03-05T14:00:12.000000Z", AT_14_UTC),
        ("2026-03-05T22:00:12+0800", AT_14_UTC),
        ("Weekly-20260305_140012-Meeting Recording", "2026-03-05 14:00"),
        ("2026-03-05 14-00-12", "2026-03-05 14:00"),
        ("2026:03:05 14:00:12", "2026-03-05 14:00"),
        ("Screen Recording 2026-03-05 at 2.00.12\u202fPM", "2026-03-05 14:00"),
        ("VID-20260305-WA0001", "2026-03-05 00:00"),
        ("2026年3月5日 周会", "2026-03-05 00:00"),
        ("1970-01-01T00:00:00.000000Z", None),
        ("talk 1920x1080 2019", None),
        ("order 720260305123", None),
    ],
)
def test_a_date_is_read_as_recorders_write_it(name, expected):
    stamp = find_stamp(name)
    assert (stamp and stamp.strftime("%Y-%m-%d %H:%M")) == expected


@pytest.mark.parametrize(
    ("typed", "first", "last"),
    [
        *((typed, 5, 5) for typed in ("2026-03-05", "2026/3/5", "2026年3月5日", "3月5日", "7d", "1w", "March 5")),
        ("yesterday", 11, 11),
        ("昨天", 11, 11),
        ("last week", 2, 8),
        ("上周", 2, 8),
        ("2026-03", 1, 31),
    ],
)
def test_days_are_read_as_people_type_them(typed, first, last):
    assert parse_days("since", typed, THURSDAY) == (date(2026, 3, first), date(2026, 3, last))


@pytest.mark.parametrize(
    ("typed", "code"),
    [("3/5/2025", "ambiguous_date"), ("1m", "ambiguous_date"), ("2026-13-01", "bad_date"), ("soonish", "bad_date")],
)
def test_what_is_not_one_date_is_refused(typed, code):
    with pytest.raises(SeehearError) as caught:
        parse_days("since", typed, THURSDAY)
    assert caught.value.code == code
