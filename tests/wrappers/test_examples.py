"""What examples say, and what is said when they make no sense."""

import pytest

from feedvault import Example, learn_wrapper
from feedvault.errors import WrapperError
from tests.support.shop import PRODUCTS, extracted, learned, page, product_page

NAMES = [name for name, _, _ in PRODUCTS]
LIST = page(
    "<ol>"
    + "".join(f'<li class="item{" sold" * (n in (0, 4))}">{x}</li>' for n, x in enumerate(NAMES))
    + "</ol>"
)
UNSOLD = [NAMES[n] for n in (1, 2, 3, 5)]


def test_first_values_rule_out_what_precedes_them():
    assert extracted(LIST, NAMES[1:3]) == UNSOLD


def test_some_values_rule_out_nothing():
    assert extracted(LIST, [NAMES[3], NAMES[1]], labelled="some") == NAMES


def test_one_of_some_values_may_be_any():
    html = page("<ol>" + "".join(f"<li>{name}</li>" for name in NAMES) + "</ol>")
    assert extracted(html, [NAMES[3]], labelled="some") == NAMES


def test_all_values_rule_out_the_rest():
    assert extracted(LIST, [NAMES[0], NAMES[4]], labelled="all") == [NAMES[0], NAMES[4]]


def test_a_rejected_value_takes_its_kind_with_it():
    assert extracted(LIST, NAMES[1:3], labelled="some", rejected=[NAMES[4]]) == UNSOLD


def test_a_value_may_be_rejected_on_another_page():
    first = page("<ol><li>Anchor</li><li>Bell</li></ol>")
    second = page("<ol><li>Cleat</li><li class='ad'>Insure it</li></ol>")
    wrapper = learn_wrapper(
        [Example(first, {"item": ["Anchor"]}), Example(second, {}, rejected={"item": "Insure it"})]
    )
    assert wrapper.apply(second).values("item") == ["Cleat"]


def test_a_page_may_be_said_to_have_no_value():
    sale = page("<h1>Lantern</h1><p class='tag red'>Half price</p>")
    plain = page("<h1>Clock</h1><p class='tag'>New in</p>")
    wrapper = learn_wrapper(
        [Example(sale, {"sale": "Half price"}), Example(plain, {"sale": []}, "all")]
    )
    result = wrapper.apply(plain)
    assert (result.status, result.values("sale")) == ("ok", [])


def test_values_in_unlike_places_are_learned_as_a_set_of_rules():
    def crew(captain, *hands):
        return page(f"<p>Led by {captain} today</p><ol><li>{'<li>'.join(hands)}</ol>")

    wrapper = learned(crew("Skip", "Mate", "Cook"), ["Skip", "Mate", "Cook"], labelled="all")
    assert wrapper.apply(crew("Pilot", "Bosun")).values("value") == ["Pilot", "Bosun"]
    assert ", or " in wrapper.describe()


def test_a_value_that_repeats_is_given_once_for_each_time():
    html = page("<ol><li>Yes<li>Yes<li>No<li>Yes</ol>")
    assert extracted(html, ["Yes", "Yes", "No"]) == ["Yes", "Yes", "No", "Yes"]


@pytest.mark.parametrize(
    ("shown", "typed"),
    [
        ("Brass&nbsp;lantern", "  Brass \n lantern "),
        ("<b>Brass</b><i>lantern</i>", "Brass lantern"),
        ("Scrub &amp; Sons", "Scrub & Sons"),
        ("The keeper’s “lamp” – new", 'The keeper\'s "lamp" - new'),
        ("Cafe\u0301 noir", "Caf\u00e9 noir"),
        ("Lan&shy;tern", "Lantern"),
    ],
)
def test_an_example_need_not_have_what_a_keyboard_lacks(shown, typed):
    found = extracted(page(f"<h3>{shown}</h3><h3>Tide clock</h3>"), [typed])
    assert found[1:] == ["Tide clock"]


def test_a_number_is_not_found_inside_a_longer_one():
    html = page("<p class=a>120</p><p class=b>12</p><p class=a>340</p><p class=b>34</p>")
    assert extracted(html, ["12"]) == ["12", "34"]


def test_unlabelled_pages_of_another_kind_do_no_harm():
    lantern, clock = (product_page(*product) for product in PRODUCTS[:2])
    wrapper = learned(lantern, ["$24.50"], unlabelled=["<p>Gone</p>", b"%PDF-1.7", ""])
    assert wrapper.apply(clock).values("value") == ["$8.00"]


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        (
            ["Brass lanturn"],
            {},
            "“Brass lanturn” is not on the page; the nearest text is “Brass lantern”",
        ),
        (["/by/Lum"], {}, "it is an element's href attribute"),
        (
            ["/by/Lun"],
            {"attribute": "href"},
            "not in any href attribute; the nearest text is “/by/Lum”",
        ),
        ([], {}, "no example value"),
        ([" "], {}, "must be a text that is not empty"),
        ([24.5], {}, "must be a text"),
        (["$24.50"], {"rejected": ["$24.50"]}, "both an example and rejected"),
        (["$24.50"], {"labelled": "most"}, "labelled must be first, all or some"),
    ],
)
def test_a_faulty_example_is_explained(values, options, message):
    with pytest.raises(WrapperError, match=message):
        learned(product_page(*PRODUCTS[0]), values, **options)


def test_an_attribute_or_a_result_of_an_unknown_field_is_explained():
    example = Example(LIST, {"name": NAMES[0]})
    with pytest.raises(WrapperError, match="link: the field has no example value"):
        learn_wrapper([example], attributes={"link": "href"})
    with pytest.raises(WrapperError, match="No field is named 'nam': there are name"):
        learn_wrapper([example]).apply(LIST).values("nam")
