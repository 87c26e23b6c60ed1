"""Time zones as feeds name them. feedparser knows the American ones and takes the rest for UTC."""

import re
from datetime import UTC, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

NAMES_BY_OFFSET = {
    -11: "SST",
    -10: "HST HAST",
    -9: "AKST HDT HADT",
    -8: "PST AKDT",
    -7: "MST PDT",
    -6: "CST MDT",
    -5: "EST CDT COT PET ECT",
    -4: "AST EDT CLT BOT VET PYT",
    -3.5: "NST",
    -3: "ADT ART BRT CLST UYT PYST",
    -2.5: "NDT",
    -2: "BRST",
    0: "Z UT UTC GMT WET",
    1: "CET MEZ MET BST WEST WAT",
    2: "CEST CEDT MESZ MEST EET SAST CAT OEZ SELČ",
    3: "EEST EEDT OESZ MSK МСК EAT TRT IDT",
    3.5: "IRST",
    4: "GST MSD AZT GET SAMT MUT",
    4.5: "AFT IRDT",
    5: "PKT UZT YEKT MVT",
    5.5: "IST SLST",
    5.75: "NPT",
    6: "ALMT OMST BTT",
    6.5: "MMT",
    7: "ICT WIB KRAT NOVT",
    8: "HKT SGT AWST MYT PHT WITA IRKT",
    9: "JST KST WIT YAKT",
    9.5: "ACST",
    10: "AEST PGT VLAT CHST",
    10.5: "ACDT",
    11: "AEDT",
    12: "NZST FJT",
    13: "NZDT",
}
OFFSETS = {name: hours for hours, names in NAMES_BY_OFFSET.items() for name in names.split()}
# Names with another meaning where the feed's language says so. Otherwise RFC 822's holds.
LOCAL_OFFSETS = {
    ("CST", "zh"): 8,
    ("IST", "he"): 2,
    ("IST", "ga"): 1,
    ("IST", "en-ie"): 1,
    ("BST", "bn"): 6,
    ("AST", "ar"): 3,
    ("PST", "en-ph"): 8,
}
# Names that leave it to the date whether summer time applies.
REGIONS = {
    "ET": "America/New_York",
    "CT": "America/Chicago",
    "MT": "America/Denver",
    "PT": "America/Los_Angeles",
}

_OFFSET = re.compile(r"(?<!\d)([+-])(?:(\d\d?):?(\d\d)|(\d\d?))(?![\d/.-])|^ (0\d)(00|30) *$")
_REGION = re.compile(r"[A-Z][a-z]+(?:/[A-Z][A-Za-z_-]+)+")
_WORD = re.compile(r"[^\W\d_]+")


def read_zone(text: str, language: str = "") -> tuple[tzinfo | None, str]:
    """The zone in what follows a time of day, and the rest of that text.

    It is UTC if none is named, and None if one is named that we do not know.
    """
    if found := _OFFSET.search(text):
        hours, minutes = found[2] or found[4] or found[5], found[3] or found[6] or 0
        offset = timedelta(hours=int(hours), minutes=int(minutes))
        return timezone(-offset if found[1] == "-" else offset), _without(found)
    if found := _REGION.search(text):
        return _region(found[0]), _without(found)
    for found in _WORD.finditer(text):
        name = found[0].upper()
        if found[0] in REGIONS:
            return _region(REGIONS[name]), _without(found)
        if name in OFFSETS:
            return timezone(timedelta(hours=_hours(name, language))), _without(found)
    return (None if re.fullmatch(r" ?[A-Z]{2,4}T ?", text) else UTC), text


def _hours(name: str, language: str) -> float:
    local = (LOCAL_OFFSETS.get((name, tag)) for tag in (language, language.partition("-")[0]))
    return next(filter(None, local), OFFSETS[name])


def _region(name: str) -> tzinfo | None:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, OSError):
        return None


def _without(found: re.Match[str]) -> str:
    return f"{found.string[: found.start()]} {found.string[found.end() :]}"
