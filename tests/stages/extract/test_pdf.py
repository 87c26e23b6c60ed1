from datetime import UTC, datetime
from textwrap import wrap

import pytest

from feedvault.documents import pdf
from feedvault.documents.pdf import read_pdf
from feedvault.errors import PageError
from tests.support.articles import prose
from tests.support.pdfs import pdf_of

TEXT = prose("the minutes")
LINES = [line for text in TEXT for line in (*wrap(text, 80), "")]


def test_lines_become_paragraphs_across_pages_without_their_running_heads():
    pages = [["Minutes of the board", "", *LINES[:2]], LINES[2:12], LINES[12:]]
    footed = ([*lines, "", f"Harbour board, page {n}"] for n, lines in enumerate(pages, 1))
    page = read_pdf(pdf_of(*footed), None, None)
    assert (page.title, page.text.split("\n\n"), page.language) == (pages[0][0], TEXT, "en")


def test_a_word_that_is_broken_at_the_end_of_a_line_is_whole():
    lines = ["The channel has silted up, and so the dred-", "ger is due in the spring."]
    assert "dredger is due" in read_pdf(pdf_of(lines), None, None).text


def test_the_file_gives_its_title_authors_and_date_unless_a_program_made_them_up():
    created = "D:20240305113000+01'00'"
    page = read_pdf(
        pdf_of(LINES, Title="Minutes", Author="Clerk", CreationDate=created), None, None
    )
    time = datetime(2024, 3, 5, 10, 30, tzinfo=UTC)
    assert (page.title, page.authors, page.published_at) == ("Minutes", ("Clerk",), time)
    page = read_pdf(pdf_of(["Agenda", "", "5 March 2024", "", *LINES], Title="a1.docx"), None, None)
    assert (page.title, page.published_at) == ("Agenda", datetime(2024, 3, 5, tzinfo=UTC))


def test_a_file_past_the_limit_keeps_its_start_and_says_so(monkeypatch):
    monkeypatch.setattr(pdf, "MAX_PAGES", 2)
    page = read_pdf(pdf_of(["One."], ["Two."], ["Three."]), None, None)
    assert page.text.split() == ["One.", "Two."]
    assert page.confidence < 0.5 and "2 of the PDF's 3 pages" in page.reason


@pytest.mark.parametrize(
    ("data", "cause"), [(pdf_of([]), "has no text"), (pdf_of(LINES)[:200], "cannot be read")]
)
def test_a_scan_or_a_damaged_file_is_refused_with_the_cause(data, cause):
    with pytest.raises(PageError, match=cause):
        read_pdf(data, None, None)
