from hypothesis import given
from hypothesis import strategies as st

from feedvault.query.differences import abridged, as_text, differences


def test_marks_whole_words_and_leaves_punctuation():
    changes = differences("Twelve people were hurt, police said.", "Twenty people were hurt.")
    assert as_text(changes) == "[-Twelve-]{+Twenty+} people were hurt[-, police said-]."


def test_neighbouring_words_make_one_change():
    assert (
        as_text(differences("a big red bus", "a small blue bus"))
        == "a [-big red-]{+small blue+} bus"
    )


def test_compares_unspaced_text_by_character():
    assert as_text(differences("明日は雨です", "明日は雪です")) == "明日は[-雨-]{+雪+}です"


def test_abridging_keeps_the_words_around_an_edit():
    old = "one two three four five six seven eight nine"
    changes = abridged(differences(old, old.replace("five", "5")), context=7)
    assert as_text(changes) == "… four [-five-]{+5+} six …"
    assert abridged(differences(old, old)) == []


@given(*[st.text(alphabet="ab .\n語")] * 2)
def test_both_texts_can_be_rebuilt(old, new):
    changes = differences(old, new)
    assert "".join(change.text for change in changes if change.kind != "added") == old
    assert "".join(change.text for change in changes if change.kind != "removed") == new
