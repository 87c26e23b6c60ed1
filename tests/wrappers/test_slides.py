"""The cases that Cohen, Hurst and Jensen present."""

import pytest

from feedvault import Example, learn_wrapper, read_tables
from feedvault.wrappers import Document
from feedvault.wrappers.builders.bracket import Bracket
from feedvault.wrappers.builders.tagpath import Step, TagPath
from tests.support.shop import extracted, learned


def contact_page(*offices):
    items = "".join(f"<li>{office}</li>" for office in offices)
    return f"<h1>WheezeBong.com: Contact Info</h1><p>Currently we have offices:</p><ul>{items}</ul>"


OFFICES = contact_page("<b><i>Pittsburgh</i></b>, PA", "<i><b>Provo</b></i>, UT", "Honolulu, HI")


def people_table(**sections):
    rows = []
    for heading, names in sections.items():
        rows.append(f'<tr><td colspan="4">{heading}</td></tr>')
        for name in names:
            first, _, last = name.partition(" ")
            named = f"<td>{first}</td><td>{last}</td>" if last else f'<td colspan="2">{first}</td>'
            links = (
                f'<td><a href="/{kind}/{first}">{kind}</a></td>' for kind in ("Images", "Links")
            )
            rows.append(f"<tr>{named}{''.join(links)}</tr>")
    return f"<table>{''.join(rows)}</table>"


PEOPLE = people_table(Actresses=["Ada Stage", "Bea Screen"], Singers=["Coda", "Dee Minor", "Eff"])


def test_a_predicate_can_be_executed_and_tested():
    page = Document.parse(OFFICES)
    in_items = TagPath((Step("ul"), Step("li")))
    spans = in_items.execute(page.root.span)
    assert [span.text for span in spans] == ["Pittsburgh, PA", "Provo, UT", "Honolulu, HI"]
    assert in_items.holds(page.root.span, spans[0])
    assert not in_items.holds(spans[1], spans[0])
    assert not in_items.holds(page.root.span, page.tagged("h1")[0].span)


def test_a_bracket_finds_what_lies_between_its_tokens():
    title = Document.parse("A Learning System for Wrapper Induction").root.span
    assert [span.text for span in Bracket(("for",), ("Induction",)).execute(title)] == ["Wrapper"]


@pytest.mark.parametrize("examples", [["Pittsburgh"], ["Pittsburgh", "Provo"]])
def test_offices_in_bold_are_found_whatever_the_tag_order(examples):
    wrapper = learned(OFFICES, examples)
    later = contact_page(
        "Boise, ID",
        "<strong><em>Tulsa</em></strong>, OK",
        '<span style="font-weight: 700; font-style: italic">Reno</span>, NV',
        "<i>Fargo</i>, ND",
    )
    assert wrapper.apply(OFFICES).values("value") == ["Pittsburgh", "Provo"]
    assert wrapper.apply(later).values("value") == ["Tulsa", "Reno"]


def test_a_plain_office_among_the_examples_makes_it_every_office():
    wrapper = learned(OFFICES, ["Pittsburgh", "Provo", "Honolulu"])
    later = contact_page("Boise, ID", "<b>Salt Lake City</b>, UT")
    assert wrapper.apply(later).values("value") == ["Boise", "Salt Lake City"]


@pytest.mark.parametrize("examples", [["/Links/Coda"], ["/Links/Coda", "/Links/Dee"]])
def test_links_under_the_singers_cut_in(examples):
    wrapper = learned(PEOPLE, examples, attribute="href")
    reordered = people_table(Singers=["Gee Clef", "Hum"], Dancers=["Ivy Step"], Actresses=["Jo"])
    assert wrapper.apply(PEOPLE).values("value") == ["/Links/Coda", "/Links/Dee", "/Links/Eff"]
    assert wrapper.apply(reordered).values("value") == ["/Links/Gee", "/Links/Hum"]
    assert "singers" in wrapper.describe()


def test_both_links_of_each_singer():
    found = extracted(PEOPLE, ["/Images/Coda", "/Links/Coda"], attribute="href")
    assert found == [f"/{k}/{who}" for who in ("Coda", "Dee", "Eff") for k in ("Images", "Links")]


def test_cut_ins_have_their_role_and_position():
    (table,) = read_tables(PEOPLE)
    cut_ins = [(c.text, c.row, c.colspan) for c in table.cells if c.role == "cut-in"]
    assert cut_ins == [("Actresses", 0, 4), ("Singers", 3, 4)]


TEL_AND_FAX = [
    "<tr><td>Tel:</td><td>123 456</td></tr><tr><td>Fax:</td><td>123 567</td></tr>",
    "<tr><td>Tel:<BR>Fax:</td><td>123 456<BR>123 567</td></tr>",
    "<tr><td>Tel:<BR>Fax:</td></tr><tr><td>123 456<BR>123 567</td></tr>",
]


@pytest.mark.parametrize("rows", TEL_AND_FAX)
def test_tel_and_fax_give_one_grid_from_cells_or_from_lines(rows):
    (table,) = read_tables(f"<table>{rows}</table>")
    assert table.rows == [["Tel:", "123 456"], ["Fax:", "123 567"]]
    assert table.is_data


@pytest.mark.parametrize("rows", TEL_AND_FAX)
def test_the_fax_number_is_learned_from_cells_or_from_lines(rows):
    html = f"<table>{rows}</table>"
    wrapper = learn_wrapper([Example(html, {"fax": ["123 567"]})])
    assert wrapper.apply(html.replace("123", "987")).values("fax") == ["987 567"]
