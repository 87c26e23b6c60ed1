"""Dates as pages write them, found inside a line of text.

dateparser would read more forms, at several milliseconds each: too slow for a page with hundreds
of comments. A time with no zone is taken as UTC, and `2 days ago` is left unread.
"""

import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from feedvault.markup.dom import Element

# How each month's name begins in English, German, French, Spanish, Portuguese, Italian, Dutch,
# Polish and Russian.
MONTHS = (
    "jan jän ene gen sty янв",
    "feb fév fev lut фев",
    "mar mär mrz maa mrt мар",
    "apr avr abr kwi апр",
    "may mai mag mei maj мая май",
    "jun juin giu cze июн",
    "jul juil lug lip июл",
    "aug aoû ago sie авг",
    "sep set wrz сен",
    "oct okt out ott paź окт",
    "nov lis ноя",
    "dec dez déc dic gru дек",
)
DAY_FIRST_ENGLISH = ("GB", "IE", "AU", "NZ", "IN", "ZA")
YEARS = range(1990, 2100)

_MONTH_OF = {name: number for number, names in enumerate(MONTHS, 1) for name in names.split()}
_NAME = r"(?P<name>[^\W\d]{3,12})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?"
_FORMS = tuple(
    re.compile(form)
    for form in (
        rf"\b{_NAME} {_DAY},? (?P<year>\d{{4}})",
        rf"(?<![\d:]){_DAY}[ -](?:de |of )?{_NAME},?[ -](?:de )?(?P<year>\d{{4}})",
        r"(?P<year>\d{4}) ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)",
        r"\b(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4})",
        r"\b(?P<month>\d\d?)(?P<either_way>[/-])(?P<day>\d\d?)[/-](?P<year>\d{4})",
    )
)
_YEAR = re.compile(r"(?:19|20)\d\d")
_CLOCK = re.compile(r"(?<!\d)([01]?\d|2[0-3])[:h]([0-5]\d)(?::([0-5]\d))?(?: ?([ap])\.?m\b)?", re.I)


def writes_day_first(language: str | None, declared: str | None) -> bool:
    """English puts the month first, unless its tag names a country where it does not."""
    country = (declared or "")[3:5].upper()
    return country in DAY_FIRST_ENGLISH if language in ("en", None) else True


def date_in(element: Element) -> datetime | None:
    """The exact time behind an element that may only show `2 days ago`."""
    return read_date(element.get("datetime") or element.get("title"))


def read_date(text: str | None, day_first: bool = False) -> datetime | None:
    """The first date in a short text, with its time of day if it has one.

    `day_first` settles `05/03/2024`.
    """
    if not text or not _YEAR.search(text):
        return None
    text = " ".join(text[:300].split())
    try:
        moment = _standard(text) or _written(text, day_first)
        if moment is None or moment.year not in YEARS:
            return None
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def _standard(text: str) -> datetime | None:
    try:
        if text[0].isdigit():
            return datetime.fromisoformat(text.replace(" +", "+").replace(" -", "-"))
        return parsedate_to_datetime(text) if text[3:4] == "," and text[5:6].isdigit() else None
    except ValueError:
        return None


def _written(text: str, day_first: bool) -> datetime | None:
    for found in (found for form in _FORMS for found in form.finditer(text)):
        parts = found.groupdict()
        month = _month_named(parts["name"]) if "name" in parts else int(parts["month"])
        if month:
            day = int(parts["day"])
            if month > 12 or (day_first and "either_way" in parts and day <= 12):
                month, day = day, month
            rest = f"{text[found.end() :]} {text[: found.start()]}"
            return datetime(int(parts["year"]), month, day, *_time_of_day(rest), tzinfo=UTC)
    return None


def _month_named(name: str) -> int | None:
    """Four letters are tried first, to tell `juin` from `juillet`."""
    return _MONTH_OF.get(name[:4].lower()) or _MONTH_OF.get(name[:3].lower())


def _time_of_day(text: str) -> tuple[int, int, int]:
    clock = _CLOCK.search(text)
    if clock is None:
        return 0, 0, 0
    hour = int(clock[1])
    if clock[4]:
        hour = hour % 12 + (12 if clock[4] in "pP" else 0)
    return hour, int(clock[2]), int(clock[3] or 0)
