"""Dates as people type them, and as recorders write them into names and tags."""

import re
import unicodedata
from calendar import monthrange
from datetime import UTC, date, datetime, timedelta, timezone

from seehear.diagnostics import tolerate
from seehear.errors import ErrorCode, UsageError

_STAMP = re.compile(
    r"""(?P<before>GMT|PXL_)? (?<!\d) (?P<year>(?:19|20)\d\d)
    (?: (?P<mark>[-_./: ]|年) (?P<month>\d\d?) (?:(?P=mark)|月) (?P<day>\d\d?) 日? | (?P<packed>\d{4}) )
    (?: (?:[-_T ]|\ at\ )? (?P<hour>\d\d?) [-_.:]? (?P<minute>\d\d) (?:[-_.:]? \d\d (?:\.?\d{3,9})?)?
        (?:\ ?(?P<half>[AP]M))? \ ? (?P<zone>(?:Z|UTC)(?![a-z])|[-+]\d\d:?\d\d$)? )? (?!\d)""",
    re.VERBOSE,
)
# WeChat and iOS count from 1970, in milliseconds or seconds.
_EPOCH_STAMP = re.compile(r"(?:mmexport|wx_camera_|RPReplay_Final)(\d{10})")
# What a recorder without a clock writes is no date: 1904 or 1970.
_FIRST_YEAR = 1972
_YEAR_FIRST = re.compile(r"(\d{4})(\d\d)(\d\d)|(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)[日号]?(?:[T ]\d\d?:\d\d.*)?")
_EXAMPLES = "Give one such as 2026-03-05, 7d, yesterday or last week."


def find_stamp(text: str) -> datetime | None:
    """Return the local time that a file's name or tag holds, if it holds one that has passed."""
    if counted := _EPOCH_STAMP.search(text):
        return datetime.fromtimestamp(int(counted[1]))
    for found in _STAMP.finditer(unicodedata.normalize("NFKC", text)):
        with tolerate(ValueError, OSError):
            moment = _read_stamp(found)
            if moment.year >= _FIRST_YEAR and moment < datetime.now() + timedelta(days=1):
                return moment
    return None


def _read_stamp(found: re.Match[str]) -> datetime:
    month, day = divmod(int(found["packed"]), 100) if found["packed"] else (int(found["month"]), int(found["day"]))
    moment = datetime(int(found["year"]), month, day)
    if not found["hour"] or int(found["hour"]) > 23 or int(found["minute"]) > 59:
        return moment
    hour = int(found["hour"]) % 12 + 12 * (found["half"] == "PM") if found["half"] else int(found["hour"])
    moment = moment.replace(hour=hour, minute=int(found["minute"]))
    if not (zone := found["zone"] or found["before"]):
        return moment
    offset = timezone(timedelta(hours=int(zone[:3]), minutes=int(zone[0] + zone[-2:]))) if zone[0] in "+-" else UTC
    return moment.replace(tzinfo=offset).astimezone().replace(tzinfo=None)


def parse_days(name: str, typed: str, today: date) -> tuple[date, date]:
    """Return the first and the last day of the day, week, month or year that was typed for the argument `name`."""
    text = unicodedata.normalize("NFKC", typed).strip()
    refusal = UsageError(ErrorCode.BAD_DATE, f"{name} {typed!r:.60} is not a date. {_EXAMPLES}", typed=typed[:60])
    # The library is slow to load, and would take 2026-13-01 for 13 January.
    if plain := _YEAR_FIRST.fullmatch(text):
        with tolerate(ValueError):
            day = date(*map(int, filter(None, plain.groups())))
            return day, day
        raise refusal
    if re.fullmatch(r"\d{1,3}|.{60,}", text):
        raise refusal
    readings = {_read_days(text, today, order) for order in ("MDY", "DMY")} - {None}
    spans = sorted(filter(None, readings))
    if len(spans) > 1 or re.fullmatch(r"(?i)\d+ ?m|\d\d?([-/.])\d\d?\1\d\d", text):
        choices = f" It may be {spans[0][0]} or {spans[1][0]}." if len(spans) > 1 else ""
        message = f"{name} {typed!r} is ambiguous.{choices} {_EXAMPLES}"
        raise UsageError(ErrorCode.AMBIGUOUS_DATE, message, typed=typed)
    if not spans:
        raise refusal
    return spans[0]


def _read_days(text: str, today: date, order: str) -> tuple[date, date] | None:
    from dateparser.date import DateDataParser

    # It knows neither "2w" nor a Chinese date without its year.
    text = re.sub(r"(?i)^(\d+) ?w$", r"\1 weeks", text)
    if partial := re.fullmatch(r"(\d\d?)月(\d\d?)[日号]", text):
        text, order = f"{partial[1]}/{partial[2]}", "MDY"
    now = datetime.combine(today, datetime.max.time())
    settings = {"DATE_ORDER": order, "PREFER_DATES_FROM": "past", "RELATIVE_BASE": now}
    with tolerate(ValueError, OverflowError):
        found = DateDataParser(languages=["en", "zh"], settings=settings).get_date_data(text)
        if found.date_obj:
            # "2 weeks" counts back to a day, where "last week" names the whole of one.
            is_counted = re.match(r"(?i)\d{1,3} ?(?:w|mo|y|个|周|年)", text)
            return _widen(found.date_obj.date(), "day" if is_counted else found.period)
    return None


def _widen(day: date, period: str) -> tuple[date, date]:
    match period:
        case "week":
            return day - timedelta(day.weekday()), day + timedelta(6 - day.weekday())
        case "month":
            return day.replace(day=1), day.replace(day=monthrange(day.year, day.month)[1])
        case "year":
            return date(day.year, 1, 1), date(day.year, 12, 31)
    return day, day
