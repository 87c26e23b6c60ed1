"""Words that give away a short block's purpose, in the languages commonest on the web."""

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
CUE_OF_WORD = {word: row for row, listed in enumerate(CUES.values()) for word in listed.split()}
CUE_WORDS = frozenset(CUE_OF_WORD)
SENTENCE_ENDS = frozenset('.!?。！？।؟"”“’»)')
