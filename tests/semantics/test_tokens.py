from hypothesis import given
from hypothesis import strategies as st

from feedvault.semantics.tokens import words

WESTERN = bytes(range(256)).decode("cp1252", "ignore")


@given(st.text(WESTERN))
def test_western_text_gives_the_same_words_beside_another_script(text):
    assert [*words(text), "кран"] == words(f"{text} кран")


def test_compatibility_characters_and_soft_hyphens_are_folded():
    assert words("L’ÉTÉ – 3\xa0m², Dampf\xadkran") == ["l", "été", "3", "m2", "dampfkran"]
