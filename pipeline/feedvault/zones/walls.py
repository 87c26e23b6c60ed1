"""Pages that stand where an article should be: walls, stubs, parked domains and errors.

A phrase counts only on a page with little text, and not when the feed's item uses it too, since
an article may be about cookies or about error 404.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from feedvault.zones.reading import Reading

NEARBY_BLOCKS = 6
UNRELATED_MAX_CHARS = 1500
UNRELATED_MIN_CONCEPTS = 4


@dataclass(frozen=True)
class Wall:
    """`shows_article` walls keep the headline and the opening; the others replace the page."""

    reason: str
    max_chars: int
    phrases: str
    min_phrases: int = 1
    shows_article: bool = False


WALLS = (
    Wall(
        "bot check",
        1200,
        "just a moment\\.|checking (?:if the site|your browser)|verify(?:ing)? (?:that )?you are"
        " (?:a )?human|are you a (?:robot|human)|not a robot|unusual traffic|attention required"
        "|complete the (?:captcha|security check)|ddos protection|pardon our interruption",
    ),
    Wall(
        "parked domain",
        2500,
        "domain(?: name)?(?: \\S+)? (?:is|may be|might be) (?:for sale|parked|available)"
        "|buy this domain|domain (?:has |is )?expired|parked (?:free|domain|by)|domain parking"
        "|account has been suspended|welcome to nginx|apache2? \\w+ default page"
        "|domain (?:steht zum verkauf|kaufen)|domaine est (?:à vendre|en vente)"
        "|dominio está (?:en venta|a la venta)|домен прода[её]тся",
    ),
    Wall(
        "error page",
        1000,
        "(?:page|post|article|file|content|story) (?:was |is )?(?:not found|no longer (?:available"
        "|exists)|has been (?:removed|deleted))|^(?:error )?(?:40[134]|410|50[0234])\\b"
        "(?! \\w+s\\b)"
        "|^(?:not|nothing) found|error 40[34]|(?:n't|not) (?:be found|find (?:the|that|this) page)"
        "|page (?:you \\w+ (?:\\w+ for )?)?does(?:n't| not) exist|internal server error|bad gateway"
        "|(?:service|temporarily) unavailable|access denied|too many requests|^forbidden$"
        "|(?:down for|under|undergoing|scheduled) maintenance|error establishing a database"
        "|something went wrong|not available in your (?:country|region)|seite (?:wurde )?nicht"
        " gefunden|page (?:introuvable|non trouvée)|página (?:no|não) encontrada|pagina (?:non"
        " trovata|niet gevonden)|nie znaleziono strony|страница не найдена|页面不存在|页面未找到"
        "|ページが見つかりません",
    ),
    Wall(
        "consent wall",
        2500,
        "(?:we|partners|site|website) uses? cookies|accept (?:all|cookies)|reject all|your consent"
        "|before you continue|(?:value|respect|care about) your privacy"
        "|we and our (?:\\d+ )?partners"
        "|(?:cookie|privacy|manage) (?:settings|preferences|choices|options)|personali[sz]ed (?:ads"
        "|advertising|content)|access information on a device|cookie policy|(?:verwenden|nutzen"
        "|verwendet) cookies|alle akzeptieren|einwilligung|zustimm|mit werbung|utilis\\w+ des"
        " cookies|tout accepter|votre consentement|nos partenaires|(?:utilizamos|usamos) cookies"
        "|aceptar (?:todo|todas)|consentimiento|utilizziamo i cookie|accetta tutt",
        min_phrases=2,
    ),
    Wall(
        "paywall",
        1200,
        "(?:subscribe|sign in|log in|register|sign up|account|subscription|member|subscriber)"
        "(?: now| today| for free)? to (?:continue|keep|read|unlock|view)|to (?:continue|keep)"
        " reading\\b|(?:for|to) (?:our )?(?:paid |paying |premium )?(?:subscribers|members) only"
        "|(?:is|only|exclusively|reserved) (?:available )?(?:for|to) (?:our )?(?:paid |paying )?"
        "subscribers|already (?:a (?:paid )?subscriber|subscribed)|free articles? (?:limit|this)"
        "|unlock (?:this|the full) (?:article|story|post)|content is password.protected"
        "|réservée? aux abonnés|déjà abonné|nur für abonnenten|weiterlesen mit|bereits abonnent"
        "|exclusivo para (?:suscriptores|assinantes)|para seguir leyendo|riservato agli abbonati",
        shows_article=True,
    ),
    Wall(
        "needs JavaScript",
        400,
        "(?:enable|turn on|requires?) javascript|javascript (?:is )?(?:required|disabled|enabled)"
        "|^loading\\W*$",
    ),
)


def obstacle(reading: Reading, chosen: Sequence[int]) -> str | None:
    """Why this page is not the article that was asked for, or None if it seems to be."""
    blocks = reading.outline.blocks
    chars = sum(len(blocks[at].text) for at in chosen)
    if chars > max(wall.max_chars for wall in WALLS):
        return None
    is_item = _shows_item(reading, chosen)
    seen, item_text = (
        _prominent_text(reading, chosen),
        _plain(f"{reading.title}\n{reading.summary}"),
    )
    for wall in WALLS:
        if chars <= wall.max_chars and (wall.shows_article or not is_item):
            found = dict.fromkeys(re.findall(wall.phrases, seen, re.MULTILINE))
            phrases = [phrase for phrase in found if not (is_item and phrase in item_text)]
            if len(phrases) >= wall.min_phrases:
                return f'{wall.reason}: the page says "{phrases[0]}"'
    if not chosen and not is_item:
        return "no article: the page has no text"
    if chars <= UNRELATED_MAX_CHARS and _is_unrelated(reading):
        return "unrelated page: it has none of the item's words"
    return None


def _shows_item(reading: Reading, chosen: Sequence[int]) -> bool:
    """Whether the headline or the text is the item's, by evidence from outside the page."""
    if not reading.from_item:
        return False
    if sum(reading.anchors.ngrams[at] for at in chosen) >= 4:
        return True
    if reading.headline is None:
        return False
    shown = _plain(reading.outline.blocks[reading.headline].text)
    title = _plain(reading.title or "")
    return bool(title) and (title in shown or (shown in title and 2 * len(shown) > len(title)))


def _is_unrelated(reading: Reading) -> bool:
    enough = reading.from_item and len(reading.signifiers.concepts) >= UNRELATED_MIN_CONCEPTS
    return enough and not any(reading.anchors.both) and not any(reading.matches.both)


def _prominent_text(reading: Reading, chosen: Sequence[int]) -> str:
    """The title, the headline, and the chosen text with what closely follows it."""
    blocks, in_comments = reading.outline.blocks, reading.in_comments()
    start, end = (chosen[0], chosen[-1] + NEARBY_BLOCKS) if chosen else (0, 3 * NEARBY_BLOCKS)
    positions = [at for at in range(start, min(end + 1, len(blocks))) if not in_comments[at]]
    if reading.headline is not None:
        positions.insert(0, reading.headline)
    lines = [reading.root.findtext("head/title") or "", *(blocks[at].text for at in positions)]
    return _plain("\n".join(lines)[:6000])


def _plain(text: str) -> str:
    return text.lower().replace("’", "'").strip()
