"""From bytes to text, trusting the bytes more than what is declared about them."""

import codecs
import re
from collections.abc import Iterator

from w3lib import encoding as labels

# What browsers can read, less the rare ones that a detector mistakes for the common ones.
DETECTABLE = (
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("iso8859_2", "iso8859_5", "iso8859_7", "koi8_r", "cp866"),
    *("gb18030", "big5", "cp932", "euc_jp", "cp949"),
)
WESTERN = "cp1252"
# The accented letters of the languages that each Latin encoding serves.
_WEST = ("àâçéèêëîïôùûüœ", "äöüßé", "áéíóúñüºª", "áàâãçéêíóôõúºª", "àèéìòù", "åäöæøé", "áðéíóúýþæö")
_CENTRAL = ("ąćęłńóśźż", "áčďéěíňóřšťúůýžäľô", "áéíóöőúüű", "čćđšž", "ăâîşţ")
ALPHABETS = {WESTERN: _WEST, "cp1250": _CENTRAL, "iso8859_2": _CENTRAL, "cp1254": ("çğıİöşüâî",)}
FEW_STRANGERS, MANY_STRANGERS = 0.05, 0.2
MANY_ACCENTS = 20
DECLARATION_BYTES = 16_384
PIECE_BYTES = 8192
SAMPLE_BYTES = 20_000
GARBLED_SHARE = 0.15  # of the words that have a character beyond ASCII

_SCRIPTS = "\u0370-\u052f\u0590-\u06ff"  # Greek, Cyrillic, Hebrew, Arabic
_GARBLED = re.compile(
    "[\x80-\x9f\ufffd\ue000-\uf8ff\u2500-\u259f\uff61-\uff9f]"  # controls, boxes, half-width kana
    "|[\xa1-\xff]{4}"  # another script read as Western
    "|[a-z][£¥¦§¨¯±³¶¹¼¾¿][a-z]"  # Central European read as Western
    f"|[a-z][{_SCRIPTS}]|[{_SCRIPTS}][a-z]"  # Western read as another script
    "|[а-я][А-Я]"  # one Cyrillic encoding read as another
)
_FOREIGN_WORD = re.compile(r"(?<![^\s<>])[^\s<>\x80-\U0010ffff]{0,30}[^\s\0-\x7f][^\s<>]{0,30}")
_ACCENT = re.compile(r"[^\W\d\0-\x7f]|[\x80-\x9f¥¦¨¯¶](?=[a-z])|(?<=[a-z])[±¶¿]")
_UTF8_MARKS = re.compile(b"^(?:\xef\xbb\xbf)+")
_ENCODED_TWICE = re.compile(b"\xc3[\x82-\xb4][\xc2\xc5\xc6\xcb\xe2]")
_WESTERN_AS_LATIN = {
    ord(bytes([n]).decode(WESTERN, "ignore") or chr(n)): n for n in range(128, 160)
}
_STRAY_BYTES = re.compile("[\udc80-\udcff]+")
_DECLARATION = re.compile(
    rb"""<(?:\?xml|meta)[^<>]*(?:encoding|charset)\s*=[\s"']*([\w-]+)""", re.I
)
_TEXT_RUN = re.compile(rb"[^<>]+")


def as_utf8(data: bytes, content_type: str | None = None) -> bytes:
    """The text of a body in UTF-8, at little cost for the usual body that already is."""
    usual = not data.startswith(codecs.BOM_UTF8) and b"\0" not in data[:4] and b"\x1b" not in data
    return data if usual and _is_utf8(data) else decode(data, content_type).encode(errors="replace")


def _is_utf8(data: bytes) -> bool:
    """In pieces, since one emoji makes Python widen all the text before it to four bytes."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    try:
        for start in range(0, len(data), PIECE_BYTES):
            decoder.decode(data[start : start + PIECE_BYTES], start + PIECE_BYTES >= len(data))
    except UnicodeDecodeError:
        return False
    return True


def encoded_once(data: bytes) -> bytes:
    """Mend UTF-8 that was read as Latin-1 and saved again, as with `cafÃ©`, if all of it was."""
    first = data.find(b"\xc3")
    if first < 0 or not _ENCODED_TWICE.match(data, first):
        return data
    try:
        once = data.decode().translate(_WESTERN_AS_LATIN).encode("latin-1")
    except UnicodeError:
        return data
    return once if _is_utf8(once) else data


def decode(data: bytes, content_type: str | None = None) -> str:
    """The text of a body. It never fails: a byte that means nothing becomes U+FFFD."""
    marked, mark = labels.read_bom(data)
    if marked == "utf-8":
        return decode(_UTF8_MARKS.sub(b"", data), content_type)
    if marked and mark:
        return data[len(mark) :].decode(marked, "replace")
    if wide := _unmarked_utf16(data):
        return data.decode(wide, "replace")
    if b"\x1b" in data and b"\x1b$B" in data and data.isascii():
        return data.decode("iso2022_jp_ext", "replace")
    try:
        return data.decode()  # legacy text is almost never valid UTF-8 by chance
    except UnicodeDecodeError as error:
        if error.reason == "unexpected end of data" and not data[: error.start].isascii():
            return data.decode(errors="replace")
        return _decode_invalid_utf8(data, content_type)


def _unmarked_utf16(data: bytes) -> str | None:
    if data[:1] == b"<" and data[1:4:2] == b"\0\0":
        return "utf-16-le"
    return "utf-16-be" if data[1:2] == b"<" and data[0:4:2] == b"\0\0" else None


def _decode_invalid_utf8(data: bytes, content_type: str | None) -> str:
    text = data.decode(errors="surrogateescape")
    stray = len(data) - len(text.encode(errors="ignore"))
    sound = len(text) - len(text.encode("ascii", "ignore")) - stray
    if sound >= stray:  # UTF-8 into which something pasted a few Western bytes
        return _STRAY_BYTES.sub(_as_western, text)
    return data.decode(
        _legacy_encoding(_sample(data), list(_declared(data, content_type))), "replace"
    )


def _legacy_encoding(sample: bytes, declared: list[str]) -> str:
    """The first encoding that gives sensible text, of those declared, Latin and detected."""
    believed = next((name for name in declared if _is_sensible(sample, name)), None)
    if believed and not (believed == WESTERN and _is_far_from_western(sample)):
        return believed
    for name in ALPHABETS:  # detectors often confuse these on a short text
        if _strangers(sample, name) <= FEW_STRANGERS and _is_sensible(sample, name):
            return name

    def faults(name: str) -> tuple[float, bool]:
        return max(_garbled_share(sample, name), GARBLED_SHARE), _shouts(sample, name)

    return believed or min([*_detected(sample), *declared, WESTERN], key=faults)


def _is_sensible(sample: bytes, name: str) -> bool:
    garbled = _garbled_share(sample, name)
    swapped = garbled > 0 and name.startswith(("koi8", "cp1251")) and _shouts(sample, name)
    return garbled <= GARBLED_SHARE and not swapped


def _shouts(sample: bytes, name: str) -> bool:
    """KOI8 has its capitals where other encodings have their small letters."""
    letters = _ACCENT.findall(sample.decode(name, "replace"))
    return 2 * sum(map(str.isupper, letters)) > len(letters)


def _is_far_from_western(sample: bytes) -> bool:
    """A few foreign names are no reason to doubt a declaration."""
    accents = _ACCENT.findall(sample.decode(WESTERN, "replace"))
    return len(accents) >= MANY_ACCENTS and _strangers(sample, WESTERN) >= MANY_STRANGERS


def _strangers(sample: bytes, name: str) -> float:
    """The share of the accented letters that are not in the alphabet that suits them best."""
    accents = _ACCENT.findall(sample.decode(name, "replace"))
    known = (sum(c in own or c.lower() in own for c in accents) for own in ALPHABETS[name])
    return 1 - max(known) / len(accents) if accents else 0.0


def _as_western(stray: re.Match[str]) -> str:
    return stray[0].encode(errors="surrogateescape").decode(WESTERN, "replace")


def _declared(data: bytes, content_type: str | None) -> Iterator[str]:
    """The legacy encodings that the header and the document name."""
    header = labels.http_content_type_encoding(content_type)
    own = _DECLARATION.search(data, 0, DECLARATION_BYTES)
    names = [header, labels.resolve_encoding(own[1].decode()) if own else None]
    # Servers say Latin-1 when nobody has told them anything.
    for name in reversed(names) if header == WESTERN else names:
        if name and not name.startswith("utf") and _extends_ascii(name):
            yield name


def _extends_ascii(name: str) -> bool:
    """Python also has codecs that are not character sets, such as `hex` and `idna`."""
    try:
        return b"<p>\\u0041\xe9".decode(name, "replace").startswith("<p>\\u0041")
    except (LookupError, ValueError):
        return False


def _sample(data: bytes) -> bytes:
    """The runs of text in which encodings differ. Markup only dilutes the evidence."""
    runs = (run for run in _TEXT_RUN.findall(data) if not run.isascii())
    return b" ".join(runs)[:SAMPLE_BYTES]


def _garbled_share(sample: bytes, name: str) -> float:
    words = _FOREIGN_WORD.findall(sample.decode(name, "replace"))
    return sum(bool(_GARBLED.search(word)) for word in words) / max(len(words), 1)


def _detected(sample: bytes) -> list[str]:
    from charset_normalizer import from_bytes

    matches = from_bytes(sample, cp_isolation=list(DETECTABLE), preemptive_behaviour=False)
    return [match.encoding for match in matches]
