"""Dates as feeds write them: in any language and nearly any shape. What is unclear is None."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from feedvault.feeds.mending import resolve_entities
from feedvault.feeds.months import WEEKDAYS, month_number
from feedvault.feeds.text import one_line
from feedvault.feeds.times import find_time
from feedvault.feeds.timezones import read_zone

LONGEST_DATE = 120
YEARS = range(1900, 2100)
BUDDHIST_ERA = 543  # Thai sites count their years from it
# Zero, as Unix and SQL Server print it, in whatever zone the publisher's server is.
ZERO_TIMES = (datetime(1970, 1, 1, tzinfo=UTC), datetime(1900, 1, 1, tzinfo=UTC))
ZERO_IN_PHP = datetime(1999, 11, 30, tzinfo=UTC)
YEAR_ONE_IN_TWO_DIGITS = datetime(2001, 1, 1, tzinfo=UTC)
DAY = timedelta(days=1)

_ISO = re.compile(r"\d{4}-?\d\d-?\d\d(?:T|$)")
_UNIX = re.compile(r"(?:/Date\()?(\d{10})(?:\d{3}|\.\d+)?(?:\)/)?")
_TIME_ELEMENT = re.compile(r'<time datetime="([^"]+)"')
_DASH = re.compile("[−–]")
_OFFSET_OF_A_DAY = re.compile(r" (?:GMT|UTC)?[+-]\d\d:?\d\d$")
# PHP's format "Y-m-dTH:i:s" prints the server's zone where the "T" was meant.
_ZONE_FOR_T = re.compile(r"^([\d-]{10})([A-Z]{3,4})([\d:]{8})")
_TOKEN = re.compile(r"\d+|[\u0e01-\u0e4e][\u0e01-\u0e4e.]*|[^\s\d.,/:;|()'،-]+")
_DAY_AND_MONTH = re.compile(r"(?<![\d/-])(\d\d?)[/-](\d\d?)[/-]\d{2,4}")


@dataclass(frozen=True)
class DateStyle:
    """What a feed tells us about how to read its dates."""

    language: str = ""
    day_first: bool | None = None
    """Whether 03/04/2024 is in April. None if nothing says."""

    @classmethod
    def of(cls, language: str | None, texts: Iterable[str]) -> "DateStyle":
        """One date that can be read only one way settles the order for its whole feed."""
        language = (language or "").lower().replace("_", "-")
        for found in filter(None, map(_DAY_AND_MONTH.search, texts)):
            if max(int(found[1]), int(found[2])) > 12:
                return cls(language, int(found[1]) > 12)
        return cls(language, None if language in ("", "en") else language != "en-us")


NO_STYLE = DateStyle()


def parse_date(text: str | None, style: DateStyle = NO_STYLE) -> datetime | None:
    """The moment in UTC. A date with no zone is taken to be in UTC already."""
    text = _tidied(text or "")
    if not text or len(text) > LONGEST_DATE:
        return None
    try:
        moment = _machine_written(text) or _spelled_out(text, style)
    except (ValueError, OverflowError):
        return None
    if moment is None or moment.year not in YEARS or _is_placeholder(moment, text):
        return None
    return moment.astimezone(UTC)


def _tidied(text: str) -> str:
    if exact := _TIME_ELEMENT.search(text):
        return exact[1]
    text = unicodedata.normalize("NFKC", one_line(resolve_entities(text)))
    return _ZONE_FOR_T.sub(r"\1 \3 \2", _DASH.sub("-", text))


def _machine_written(text: str) -> datetime | None:
    if unix := _UNIX.fullmatch(text):
        return datetime.fromtimestamp(int(unix[1]), UTC)
    if len(text) in (12, 14) and text.isdigit():
        text = f"{text[:8]}T{text[8:]}"
    if not _ISO.match(text):
        return None
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _spelled_out(text: str, style: DateStyle) -> datetime | None:
    clock = find_time(text)
    if clock is None:
        day = _day(_OFFSET_OF_A_DAY.sub("", text), style)
        return datetime.combine(day, time(), UTC) if day else None
    zone, rest = read_zone(clock.after, style.language)
    day = _day(f"{clock.before} {rest}", style)
    return datetime.combine(day, time(), zone) + clock.since_midnight if day and zone else None


def _is_placeholder(moment: datetime, text: str) -> bool:
    """Whether this is how some software prints a date that it does not have."""
    on_the_wall = moment.replace(tzinfo=UTC)
    return (
        any(abs(moment - zero) < DAY for zero in ZERO_TIMES)
        or on_the_wall == ZERO_IN_PHP
        or (on_the_wall == YEAR_ONE_IN_TWO_DIGITS and "2001" not in text)
    )


def _day(text: str, style: DateStyle) -> date | None:
    tokens = _TOKEN.findall(text)
    numbers = [token for token in tokens if token.isdecimal()]
    if len(numbers) == 3:
        day_first = style.day_first if _DAY_AND_MONTH.search(text) else True
        return _numeric_day(numbers, day_first, weekday=tokens[0].lower())
    if len(numbers) != 2:
        return None
    day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
    # A weekday can be spelled like a month (French "mar."), but it never follows the day.
    at = tokens.index(day)
    words = [word for word in tokens[at:] + tokens[:at][::-1] if not word.isdecimal()]
    month = month_number(tuple(words), style.language)
    return date(_full_year(year), month, int(day)) if month else None


def _numeric_day(numbers: list[str], day_first: bool | None, weekday: str) -> date | None:
    if len(numbers[0]) == 4:
        return date(_full_year(numbers[0]), int(numbers[1]), int(numbers[2]))
    first, second, year = int(numbers[0]), int(numbers[1]), _full_year(numbers[2])
    if max(first, second) > 12 or first == second:
        return date(year, min(first, second), max(first, second))
    readings = [date(year, second, first), date(year, first, second)]
    named = [day for day in readings if WEEKDAYS[day.weekday()].startswith(weekday)]
    if len(named) == 1 and len(weekday) >= 3:
        return named[0]
    return None if day_first is None else readings[0 if day_first else 1]


def _full_year(digits: str) -> int:
    year = int(digits)
    if len(digits) == 2:
        return year + (2000 if year < 69 else 1900)
    return year - BUDDHIST_ERA if year - BUDDHIST_ERA in YEARS else year
