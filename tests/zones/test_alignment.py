import pytest

from feedvault import extract
from feedvault.markup.dom import parse
from feedvault.markup.text import loose_text
from feedvault.semantics.tokens import words
from feedvault.zones.alignment import align
from feedvault.zones.walk import outline_of
from tests.zones.posts import ESSAY

LINE = "the crane turned on Saturday at last"


def aligned(text, *paragraphs):
    blocks = outline_of(parse("".join(f"<p>{p}</p>" for p in paragraphs))).blocks
    alignment = align(blocks, words(text))
    return alignment.covered.tolist(), alignment.found


def test_a_teaser_cannot_claim_the_articles_words():
    assert aligned(LINE, "the crane turned on", "Menu", LINE) == ([0, 0, 1], 1)


def test_words_that_the_text_has_twice_are_covered_twice():
    covered, _ = aligned(f"{LINE} and {LINE}", LINE, "Menu", LINE, "Menu", LINE)
    assert covered == [1, 0, 1, 0, 0]


@pytest.mark.parametrize("text", ["", "last at Saturday on turned crane the", LINE * 3 + "s"])
def test_another_text_covers_nothing(text):
    assert aligned(text, "Saturday at last") == ([0], 0)


def test_only_blocks_and_line_breaks_part_the_words_of_a_fragment():
    html = "<P>one</P><p>t<b>w</b>o<br/>three<script>no</script></p>caf&eacute;"
    assert loose_text(html).split() == ["one", "two", "three", "café"]


def test_content_that_cannot_be_read_is_no_evidence():
    page = extract(ESSAY.page(), title=ESSAY.title, content="<b>" * 60_000)
    assert (page.text, page.method) == (ESSAY.text, "signifiers")
