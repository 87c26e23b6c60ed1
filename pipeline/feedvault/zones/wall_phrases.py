"""What walls, stubs, parked domains and error pages say, as patterns in lower case."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Wall:
    """A kind of obstacle. Its phrases count on a page with up to `max_chars` of article."""

    reason: str
    max_chars: int
    phrases: tuple[str, ...]
    min_phrases: int = 1

    def phrases_in(self, text: str) -> list[str]:
        return list(dict.fromkeys(re.findall("|".join(self.phrases), text, re.MULTILINE)))

    def said_in(self, text: str, excused: str = "") -> str | None:
        """The reason to record, if the text has enough phrases that `excused` has not."""
        found = [phrase for phrase in self.phrases_in(text) if phrase not in excused]
        enough = len(found) >= self.min_phrases
        return f'{self.reason}: the page says "{found[0]}"' if enough else None


BOT_CHECK = (
    r"just a moment\.|checking (?:if the site|your browser)|attention required|unusual traffic",
    r"verify(?:ing)? (?:that )?you are (?:a )?human|are you a (?:robot|human)|not a robot",
    r"complete the (?:captcha|security check)|ddos protection|pardon our interruption",
    r"making sure you're not a bot|you have been blocked",
)
PARKED = (
    r"domain(?: name)?(?: \S+)? (?:is|may be|might be) (?:for sale|parked|available)",
    r"buy this domain|domain (?:name )?(?:has |is )?expired|parked (?:free|domain|by)",
    r"domain parking|account has been suspended|welcome to nginx|apache2? \w+ default page",
    r"domain (?:steht zum verkauf|kaufen)|domaine est (?:à vendre|en vente)",
    r"dominio está (?:en venta|a la venta)|домен прода[её]тся",
)
FAILED = (
    r"(?:page|post|article|file|content|story) (?:was |is |has been )?"
    r"(?:not found|no longer (?:available|exists)|removed|deleted)",
    r"^(?:error )?(?:40[134]|410|50[0234])\b(?! \w+s\b)|error 40[34]|^(?:not|nothing) found",
    r"(?:page|url|post|article|content)\b.{0,40}(?:n't|not) be found",
    r"(?:n't|not) (?:seem to )?find (?:(?:the|that|this) page|what you)",
    r"page (?:you.{0,25} )?does(?:n't| not) exist|^forbidden$|access denied|too many requests",
    r"internal server error|bad gateway|(?:service|temporarily) unavailable|something went wrong",
    r"(?:down for|under|undergoing|scheduled) maintenance|error establishing a database",
    r"not available in your (?:country|region)|^(?:fatal|parse|database|application) error\b",
    r"an? (?:unexpected )?error (?:has )?occurred|critical error on (?:this|your) website",
    r"we(?:'ll| will) be (?:right back|back (?:soon|shortly))|performing (?:some )?maintenance",
    r"seite (?:wurde |konnte )?(?:leider )?nicht gefunden|page (?:introuvable|non trouvée)",
    r"página (?:no|não) encontrada|pagina (?:non trovata|niet gevonden)|nie znaleziono strony",
    r"страница не найдена|页面不存在|页面未找到|ページが見つかりません|페이지를 찾을 수 없",
)
ASKS_CONSENT = (
    r"(?:we|partners|site|website) uses? cookies|accept (?:all|cookies)|reject all|your consent",
    r"before you continue|(?:value|respect|care about) your privacy|we and our (?:\d+ )?partners",
    r"(?:cookie|privacy|manage) (?:settings|preferences|choices|options)|cookie policy",
    r"personali[sz]ed? (?:ads|advertising|content)|access information on (?:a|your) device",
    r"(?:accept|agree|consent)\b.{0,40}\bto continue|similar technologies|legitimate interest",
    r"(?:verwenden|nutzen|verwendet) cookies|alle akzeptieren|einwilligung|zustimm|mit werbung",
    r"utilis\w+ des cookies|tout accepter|votre consentement|nos partenaires",
    r"(?:utilizamos|usamos) cookies|aceptar (?:todo|todas)|consentimiento|nuestros socios",
    r"utilizziamo i cookie|accetta tutt|gebruiken cookies|toestemming|plików cookie|zgod[ęy] na",
)
ASKS_PAYMENT = (
    r"(?:subscribe|sign in|log in|register|sign up|account|subscription|member|subscriber|trial)"
    r"(?: now| today| for free)? to (?:continue|keep reading|read|unlock|view)"
    r"(?! (?:receiving|future|new|our|comments|more (?:posts|stories|articles))\b)",
    r"to (?:(?:continue|keep) reading|read (?:the (?:full|rest|whole)|this))\b"
    r".{0,40}(?:subscri|sign|log in|regist|member|account)",
    r"(?:for|to) (?:our )?(?:paid |paying |premium )?(?:subscribers|members) only",
    r"(?:is|only|exclusively|reserved) (?:available )?(?:for|to) (?:our )?(?:paid |paying )?"
    r"subscribers",
    r"already (?:a (?:paid )?subscriber|subscribed)\W+(?:please )?(?:log|sign)",
    r"free articles? (?:limit|this)|reached (?:your|the) (?:\w+ ){0,2}limit",
    r"unlock (?:this|the full) (?:article|story|post)|content is password.protected",
    r"réservée? aux abonnés|déjà abonné|nur für abonnenten|weiterlesen mit|bereits abonnent",
    r"exclusivo para (?:suscriptores|assinantes)|para seguir leyendo|riservato agli abbonati",
    r"有料会員限定|только для подписчиков",
)
SCRIPTED = (
    r"(?:enable|turn on|requires?) javascript|javascript (?:is )?(?:required|disabled|enabled)",
    r"^loading\W*$",
)
PRIVACY_SUBJECT = "cookie|privacy|consent|gdpr|tracking|datenschutz|dsgvo|rgpd|privacidad"

ERROR = Wall("error page", 1000, FAILED)
CONSENT = Wall("consent wall", 2500, ASKS_CONSENT, min_phrases=2)
PAYWALL = Wall("paywall", 1200, ASKS_PAYMENT)
WALLS = (
    Wall("bot check", 1200, BOT_CHECK),
    Wall("parked domain", 2500, PARKED),
    ERROR,
    CONSENT,
    PAYWALL,
    Wall("needs JavaScript", 400, SCRIPTED),
)
