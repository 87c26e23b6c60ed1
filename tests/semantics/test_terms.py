import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedvault.semantics.terms import stemming_language, terms_of, word_spans, words


def share_a_term(first, second, language):
    stemmer = stemming_language(language)
    return bool(set(terms_of(first, stemmer)) & set(terms_of(second, stemmer)))


@pytest.mark.parametrize(
    ("written", "typed", "language"),
    [
        ("Sailing", "sails", "en-GB"),
        ("Café", "CAFE", "en"),
        ("cafe", "café", None),
        ("informações", "informação", "pt_BR"),
        ("informações", "informacoes", "pt"),
        ("créées", "creees", "fr"),
        ("Häuser", "haus", "de"),
        ("Straße", "STRASSE", "de"),
        ("Silben\u00adtrennung", "silbentrennung", "de"),
        ("новый", "новые", "ru"),
        ("ёлка", "елка", "ru"),
        ("Łódź", "lodz", "pl"),
        ("İstanbul", "istanbul", "tr"),
        ("ΟΔΟΣ", "οδός", "el"),
        ("bøkene", "bokene", "nb"),
        ("Ｐｙｔｈｏｎ", "python", "ja"),
        ("ｶﾞ", "ガ", "ja"),
        (unicodedata.normalize("NFD", "Việt"), "viet", "vi"),
    ],
)
def test_spellings_of_one_word_share_a_term(written, typed, language):
    assert words(written) == [written]
    assert share_a_term(written, typed, language)


@pytest.mark.parametrize(
    ("first", "second", "language"),
    [("が", "か", "ja"), ("कुल", "कल", None), ("мой", "мои", None), ("sailing", "sail", "de")],
)
def test_different_words_stay_apart(first, second, language):
    assert not share_a_term(first, second, language)


def test_unspaced_scripts_split_into_characters():
    assert words("Rust言語のデータ, 2024年") == ["Rust", *"言語のデータ", "2024", "年"]


@pytest.mark.parametrize("tag", [None, "", "zh", "x-klingon", "日本語"])
def test_a_language_without_a_stemmer_keeps_its_words(tag):
    assert terms_of("Sailing", stemming_language(tag)) == ("sailing",)


@given(st.text())
def test_spans_mark_the_words_and_every_word_has_a_term(text):
    assert [text[start:end] for start, end in word_spans(text)] == words(text)
    assert all(term.strip() == term != "" for word in words(text) for term in terms_of(word, "en"))
