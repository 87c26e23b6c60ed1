"""The bias is a list that a user can reorder and extend."""

from dataclasses import dataclass

import pytest

from feedvault import Example, Wrapper, learn_wrapper
from feedvault.errors import WrapperError
from feedvault.wrappers import DEFAULT_BIAS, Builder, Document, NodePredicate
from feedvault.wrappers.builders import BracketBuilder, Inside, LabelBuilder, TagPathBuilder
from feedvault.wrappers.builders.bracket import Bracket
from feedvault.wrappers.examples import occurrences
from feedvault.wrappers.site import Site


@dataclass(frozen=True)
class InLanguage(NodePredicate, kind="language"):
    code: str

    def matches(self, node):
        return node.get("lang") == self.code

    def describe(self):
        return f"in the language {self.code}"


class LanguageBuilder(Builder):
    def lgg(self, examples, site):
        code, *others = {example.node.get("lang") for example in examples}
        return InLanguage(code) if code and not others else None


def test_a_new_builder_is_learned_with_saved_and_loaded():
    html = "<p lang=en>Rope<p lang=fr>Corde<p lang=en>Sail<p lang=de>Segel<p lang=fr>Voile"
    wrapper = learn_wrapper(
        [Example(html, {"word": "Corde"})], bias=[LanguageBuilder(), *DEFAULT_BIAS]
    )
    assert wrapper.describe() == "On each page, word is the text in the language fr."
    assert Wrapper.from_json(wrapper.to_json()).apply(html).values("word") == ["Corde", "Voile"]


def test_of_builders_that_fit_equally_the_first_wins():
    def learned_by(*bias):
        example = Example("<p>Price: <span class=cost>12</span></p>", {"price": "12"})
        return learn_wrapper([example], bias=bias).fields[0].rule.kind

    assert learned_by(LabelBuilder(), TagPathBuilder()) == "label"
    assert learned_by(TagPathBuilder(), LabelBuilder()) == "tag path"


def test_builders_compose():
    html = "<li>Cork (IE)</li><p>Kiel (DE)</p><li>Oslo (NO)</li>"
    bias = [Inside(TagPathBuilder(), BracketBuilder())]
    assert learn_wrapper([Example(html, {"x": "IE"})], bias=bias).apply(html).values("x") == [
        "IE",
        "NO",
    ]


def test_a_bias_that_cannot_express_the_examples_says_so():
    with pytest.raises(WrapperError, match="no rule finds these examples"):
        learn_wrapper([Example("<p>Cork (IE)</p>", {"x": "IE"})], bias=[TagPathBuilder()])


def test_the_lgg_of_brackets_is_the_common_suffix_and_prefix():
    page = Document.parse("<p>Now we sail from Cork at dawn</p><p>They sail from Kiel at noon</p>")
    examples = [occurrences(page, town, None)[0] for town in ("Cork", "Kiel")]
    assert BracketBuilder(9, 9).lgg(examples, Site([page])) == Bracket(("sail", "from"), ("at",))


def test_refine_offers_features_that_cover_some_examples_and_not_all():
    page = Document.parse("<ul><li class=new>Cork</li></ul><ol><li>Kiel</li></ol>")
    examples = [node.span for node in page.tagged("li")]
    features = TagPathBuilder().refine(examples, Site([page]))
    partial = (f for f in features if sum(f.holds(page.root.span, s) for s in examples) == 1)
    assert {"at li.new", "at ul > li", "at ol > li"} <= {feature.describe() for feature in partial}
