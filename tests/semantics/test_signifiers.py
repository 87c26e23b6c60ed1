from hypothesis import given
from hypothesis import strategies as st

from feedvault.semantics.signifiers import MAX_CONCEPTS, MAX_NGRAMS, signifiers_of
from feedvault.semantics.tokens import words


def test_concepts_are_stems_by_frequency_without_stop_words():
    found = signifiers_of("The boiler of the crane", "Cranes rust, and a crane is rusting in 2024.")
    assert found.concepts == ("crane", "rust", "boiler")


def test_ngrams_are_three_words_as_they_appear_and_do_not_span_title_and_description():
    found = signifiers_of("Being a pilot", "It is of the harbour.", "en")
    assert found.ngrams == ("being a pilot", "of the harbour")


def test_each_language_has_its_own_stems_and_stop_words():
    assert signifiers_of("Die Häfen und der Hafen", None, "de-AT").concepts == ("häfen",)
    assert signifiers_of("Кран и краны на причале", None, "ru").concepts == ("кран", "причале")


def test_a_language_without_a_stemmer_keeps_its_words():
    assert signifiers_of("Bandari bandarini", None, "sw").concepts == ("bandari", "bandarini")


def test_unspaced_scripts_give_runs_of_characters():
    found = signifiers_of("蒸汽起重机", None)
    assert found.concepts == ("蒸汽", "汽起", "起重", "重机")
    assert found.ngrams == ("蒸 汽 起", "汽 起 重", "起 重 机")
    assert "クレ" in signifiers_of("港のクレーン", None).concepts
    assert "기중" in signifiers_of("기중기가 움직였다", None).concepts
    assert "เร" in signifiers_of("ท่าเรือ", None).concepts


def test_words_keep_their_marks_and_lose_case_width_and_soft_hyphens():
    assert words("हिन्दी ＣＲＡＮＥ Dampf\xadkran—2台") == ["हिन्दी", "crane", "dampfkran", "2", "台"]


def test_an_item_that_says_nothing_has_no_signifiers():
    assert not signifiers_of(None, None)
    assert not signifiers_of("…", "it is so", "en")


@given(st.text(), st.text(), st.none() | st.text(max_size=5))
def test_any_item_gives_a_bounded_number_of_distinct_signifiers(title, description, language):
    found = signifiers_of(title, description * 50, language)
    assert len(set(found.concepts)) == len(found.concepts) <= MAX_CONCEPTS
    assert len(set(found.ngrams)) == len(found.ngrams) <= MAX_NGRAMS
