"""Words that give away a short block's purpose, in the languages commonest on the web."""

import re

CUES = {
    "more": """related read also more next previous recommended popular latest similar continue see
        watch lesen auch mehr weiterlesen ähnliche weitere lire aussi lea leer interesar también
        relacionados saiba veja leia também leggi anche correlati czytaj dowiedz zobacz także też
        lees читайте также""",
    "invitation": """subscribe newsletter newsletters sign signup inbox follow join download click
        donate register subscription subscriber subscribers free contact email app demo get try
        visit learn support us our abonnieren anmelden registrieren jetzt folgen subskrypcji
        zapraszamy zapisz abonnez inscrivez suscríbete síguenos assine iscriviti подпишитесь""",
    "sharing": """share shares tweet facebook twitter linkedin pinterest whatsapp instagram reddit
        telegram print teilen drucken partager compartir compartilhar condividi udostępnij
        поделиться""",
    "credit": """photo photos photograph image images getty credit credits afp reuters ap
        illustration shutterstock courtesy source foto bild quelle dpa fot źródło fuente фото""",
    "byline": """by posted published updated written author min minutes ago filed tags tagged
        category categories von veröffentlicht autor kategorie schlagwörter publié par publicado
        etiquetas pubblicato tagi опубликовано""",
    "legal": """copyright rights reserved privacy cookies cookie terms policy affiliate commission
        disclaimer consent javascript browser datenschutz impressum rechte droits derechos""",
    "advert": "advertisement advert sponsored ad ads anzeige werbung publicité publicidad reklama",
    "comments": """comment comments reply replies responses kommentar kommentare commentaire
        commentaires comentarios comentários commenti komentarze комментарии""",
    "staff": """reporter editor writer journalist correspondent contributed reporting editing
        freelance covers founder redakteur redakteurin journaliste periodista""",
}
CUE_WORDS = frozenset(word for listed in CUES.values() for word in listed.split())
SENTENCE_ENDS = frozenset('.!?。！？।؟"”“’»)')
SIGNPOST = re.compile(
    r"""\W{0,4}(?:
        read\ (?:more|also|next)|also\ (?:read|see)|see\ (?:also|more)|must.read|don.t\ miss
        |related(?:\ \w+)?|more(?:\ (?:on|from|stories|coverage)\b.{0,40}?)?|recommended(?:\ \w+)?
        |you\ (?:may|might)\ (?:also\ )?like|previous(?:\ \w+)?|next(?:\ post|\ article)?|watch
        |lesen\ sie\ (?:auch|mehr|hier)|auch\ interessant|mehr\ (?:zum\ thema|themen)|lesetipp
        |(?:[àa]\ )?(?:lire|voir)\ (?:aussi|également)|sur\ le\ même\ sujet
        |le[ae]r?\ (?:también|más)|te\ puede\ interesar|(?:leia|veja|saiba)\ (?:também|mais)
        |leggi\ anche|lees\ ook|(?:czytaj|zobacz)\ (?:też|także|więcej|również)|polecamy
        |dowiedz\ się\ więcej|читайте\ также|関連記事|相关阅读
    )\s*(?:$|[:：|>»→\n]|[-–—]\ )""",
    re.IGNORECASE | re.VERBOSE,
)


def is_sentence(text: str) -> bool:
    return text[-1] in SENTENCE_ENDS


def ending_of(text: str) -> int:
    """How finished a text looks: from 0 for a teaser's dots to 3 for a full stop."""
    if text.endswith(("...", "…", "…]", "...]")):
        return 0
    return 3 if is_sentence(text) else 2 if text[-1] in ":：" else 1
