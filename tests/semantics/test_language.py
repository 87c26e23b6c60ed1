import pytest

from feedvault.semantics.language import detect_language, primary_language

TEXTS = {
    "en": "The crane turned on Saturday for the first time, and a crowd came to watch it.",
    "de": "Der Kran hat sich am Samstag zum ersten Mal gedreht, und das ist nicht wenig.",
    "fr": "La grue a tourné samedi pour la première fois, et les voisins sont venus sur le quai.",
    "es": "La grúa giró el sábado por primera vez, y los vecinos se acercaron con sus niños.",
    "pt": "O guindaste girou no sábado pela primeira vez, e os vizinhos não ficaram em casa.",
    "pl": "Żuraw obrócił się w sobotę po raz pierwszy, a mieszkańcy przyszli na nabrzeże.",
    "ru": "В субботу кран повернулся впервые, и это было так громко, что все вышли на улицу.",
    "uk": "У суботу кран повернувся вперше, і це було так гучно, що всі вийшли до його підніжжя.",
    "ja": "土曜日、港の蒸気クレーンが初めて動いた。",
    "zh": "星期六，码头的蒸汽起重机第一次转动。",
    "ko": "토요일에 항구의 기중기가 처음으로 움직였다.",
    "th": "ปั้นจั่นไอน้ำที่ท่าเรือหมุนได้เป็นครั้งแรก",
}


@pytest.mark.parametrize("declared", [None, "en-US"])
@pytest.mark.parametrize("language", TEXTS)
def test_common_languages_need_no_model_and_overrule_a_themes_default(language, declared):
    assert detect_language(TEXTS[language], declared, quick=True) == language


def test_other_languages_are_left_to_the_model():
    finnish = (
        "Sataman vanha höyrynosturi kääntyi lauantaina ensimmäistä kertaa tulvan jälkeen, "
        "vaikka kukaan ei enää uskonut sen liikkuvan."
    )
    assert detect_language(finnish) == "fi"
    assert detect_language(finnish, "fi-FI", quick=True) == "fi"


def test_a_text_too_short_to_tell_keeps_what_is_declared():
    assert detect_language("Ahoi!", "de") == "de"
    assert detect_language("12:30") is None


@pytest.mark.parametrize(
    ("tag", "code"), [("PT_br", "pt"), (" en, fr", "en"), ("und", None), ("{{lang}}", None)]
)
def test_a_tag_gives_its_primary_language(tag, code):
    assert primary_language(tag) == code
