"""From examples to a wrapper."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice

from feedvault.errors import PageError, WrapperError
from feedvault.wrappers.builders import DEFAULT_BIAS, Builder
from feedvault.wrappers.document import Document
from feedvault.wrappers.evidence import Evidence
from feedvault.wrappers.examples import Example, Lesson, not_found, occurrences
from feedvault.wrappers.health import Profile
from feedvault.wrappers.landmarks import landmarks_of, of_the_same_kind
from feedvault.wrappers.master import learn_predicate
from feedvault.wrappers.readings import readings
from feedvault.wrappers.site import Site
from feedvault.wrappers.wrapper import Field, Wrapper

MAX_UNLABELLED = 12


def learn_wrapper(
    examples: Iterable[Example],
    *,
    attributes: Mapping[str, str] | None = None,
    unlabelled: Iterable[bytes | str | Document] = (),
    bias: Sequence[Builder] = DEFAULT_BIAS,
) -> Wrapper:
    """Learn to extract each field that the examples have values for.

    `attributes` names the fields that are an attribute, such as {"link": "href"}. `unlabelled`
    pages of the same kind help to tell the template from its content. `bias` is the ordered
    list of builders. Raises WrapperError if an example is not on its page or no rule fits.
    """
    examples, attributes = list(examples), attributes or {}
    names = list(dict.fromkeys(name for example in examples for name in example.values))
    if not names:
        raise WrapperError("A wrapper needs at least one example value")
    mentioned = {*attributes, *(name for example in examples for name in example.rejected)}
    if unknown := mentioned - set(names):
        raise WrapperError(f"{min(unknown)}: the field has no example value")
    pages = [Document.parse(example.html) for example in examples]
    site = Site([*pages, *of_the_same_kind(pages, _others(pages, unlabelled))])
    fields = []
    for name in names:
        lessons = [Lesson.of(*pair, name) for pair in zip(examples, pages, strict=True)]
        attribute = attributes[name].lower() if attributes.get(name) else None
        fields.append(learn_field(name, Evidence(lessons, site, attribute), bias))
    return Wrapper(tuple(fields), landmarks_of(site.pages))


def learn_field(name: str, evidence: Evidence, bias: Sequence[Builder]) -> Field:
    attribute = evidence.attribute
    places = []
    for lesson in evidence.lessons:
        for value in lesson.values:
            places.append(occurrences(lesson.page, value, attribute))
            if not places[-1]:
                raise not_found(lesson.page, name, value, attribute)
    if not places:
        raise WrapperError(f"{name}: the field has no example value")
    rule = learn_predicate(readings(places), evidence, bias)
    if rule is None:
        raise WrapperError(
            f"{name}: no rule finds these examples and nothing else; "
            'if they are not the first values on their page, label them "some"'
        )
    return Field(name, rule, Profile.of(evidence.execute(rule), attribute), attribute)


def _others(
    labelled: Sequence[Document], unlabelled: Iterable[bytes | str | Document]
) -> list[Document]:
    """The unlabelled pages that can be read and that repeat no labelled one."""
    pages = []
    for html in islice(unlabelled, MAX_UNLABELLED):
        with suppress(PageError):
            pages.append(Document.parse(html))
    seen = {page.text for page in labelled}
    return [page for page in pages if page.text not in seen]
