"""Whether a wrapper applies, and whether it is broken."""

import pytest

from feedvault import Example, learn_wrapper
from tests.support.articles import article_page
from tests.support.shop import PRODUCTS, learned, page, product_page

PAGES = [product_page(*product) for product in PRODUCTS]


@pytest.fixture(scope="module")
def wrapper():
    example = Example(PAGES[0], {"name": "Brass lantern", "price": "$24.50"})
    return learn_wrapper([example], unlabelled=PAGES[1:4])


def test_an_unseen_page_of_the_same_kind_is_ok(wrapper):
    result = wrapper.apply(PAGES[4])
    assert (result.status, result.reason) == ("ok", None)
    assert result.records == [{"name": "Deck brush with long handle", "price": "$6.75"}]


@pytest.mark.parametrize("html", [article_page("Price: $3"), "", "<h1>Not found</h1>"])
def test_another_kind_of_page_is_not_applicable(wrapper, html):
    result = wrapper.apply(html)
    assert (result.status, result.records, result.values("name")) == ("not_applicable", [], [])


@pytest.mark.parametrize(
    ("price", "reason"),
    [
        (None, "price is missing"),
        ("Sign in", "price has values of another shape, such as “Sign in”"),
        ("SKU 1234", "price has values of another shape, such as “SKU 1234”"),
        (
            '</span> <span class="price">'.join(["$1.00"] * 5),
            "price has 5 values, and had at most 1",
        ),
    ],
)
def test_values_of_another_number_or_shape_are_broken_and_give_no_records(wrapper, price, reason):
    result = wrapper.apply(product_page("Bell", price, "Northerly"))
    assert (result.status, result.reason, result.records) == ("broken", reason, [])


def test_a_page_with_few_landmarks_applies_only_if_it_has_the_field():
    extras = "".join(f"<div class={name}>More</div>" for name in "abcdefghijklmn")
    wrapper = learned(PAGES[0] + extras, ["$24.50"])
    assert wrapper.apply(PAGES[1]).values("value") == ["$8.00"]
    assert wrapper.apply(product_page("Bell", None, "Northerly")).status == "not_applicable"


def test_numbered_ids_are_no_landmarks():
    notes = "".join(f"<p id=note-{number}>See</p>" for number in range(30))
    assert not any("note" in mark for mark in learned(PAGES[0] + notes, ["$24.50"]).landmarks)


def test_a_field_that_was_sometimes_missing_may_be_missing():
    unpriced = product_page("Bell", None, "Northerly")
    example = Example(PAGES[0], {"name": "Brass lantern", "price": "$24.50"})
    wrapper = learn_wrapper([example], unlabelled=[PAGES[1], unpriced])
    assert wrapper.apply(unpriced).records == [{"name": "Bell", "price": None}]


def test_a_number_in_the_one_title_seen_is_not_expected_of_others():
    wrapper = learned(
        product_page("The 12 best knots to know", "$5", "Northerly"), ["The 12 best knots to know"]
    )
    assert wrapper.apply(PAGES[1]).status == "ok"


def test_nor_is_a_number_that_a_series_of_titles_had():
    titles = [f"Notes from the workshop, part {part}" for part in range(1, 6)]
    first, *others = (product_page(title, "$5", "Northerly") for title in titles)
    assert learned(first, titles[:1], unlabelled=others).apply(PAGES[1]).status == "ok"


def test_a_column_that_slides_under_the_header_is_broken():
    def table(*columns):
        rows = ("".join(f"<td>{product[at]}" for at in columns) for product in PRODUCTS)
        return page(f"<table><tr><th>Item<th>Maker<tr>{'<tr>'.join(rows)}</table>")

    result = learned(table(0, 2), ["Brass lantern"]).apply(table(2))
    assert (result.status, result.reason) == ("broken", "value is in rows that have lost a cell")


def test_placeholders_in_a_list_are_no_fault():
    def scores(*values):
        return page(f"<ol><li>{'<li>'.join(values)}</ol>")

    assert learned(scores("1.5", "2.0"), ["1.5"]).apply(scores("N/A", "-", "3.5")).status == "ok"
