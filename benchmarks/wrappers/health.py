"""Whether wrappers know when they apply and when they are broken."""

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import deepcopy

from lxml import etree

from benchmarks.wrappers.tasks import FIELD, Task, document
from feedvault.markup.dom import Element
from feedvault.wrappers import Document, Example, Wrapper


def statuses(tasks: Sequence[Task], seen: int) -> dict[str, Counter[str]]:
    """Each task is learned from three values and its first `seen` pages, and tried on the rest."""
    fronts = {task.site: document(task.files[0]) for task in tasks}
    counts: dict[str, Counter[str]] = {}
    for task in tasks:
        known, unseen = task.pages[:seen], task.pages[seen:]
        examples = [it for it in task.first_values(3) if it.html in known]
        wrapper = task.learn(examples, _unlabelled(known, examples))
        trials = {
            "unseen pages of its site": unseen,
            "pages of other sites": [page for site, page in fronts.items() if site != task.site],
            "pages with the field cut out": _cut(wrapper, unseen) if all(task.truth) else (),
        }
        for name, pages in trials.items():
            counts.setdefault(name, Counter()).update(wrapper.apply(p).status for p in pages)
    return counts


def _unlabelled(pages: Sequence[Document], examples: Sequence[Example]) -> list[Document]:
    return [page for page in pages if all(page is not example.html for example in examples)]


def _cut(wrapper: Wrapper, pages: Sequence[Document]) -> Iterator[Document]:
    """The pages without the elements that hold the field's values."""
    for page in pages:
        if matches := wrapper.apply(page).matches[FIELD]:
            root = deepcopy(page.root.element)
            copies = dict(zip(page.root.element.iter(), root.iter(), strict=True))
            for element in {copies[match.span.node.element] for match in matches}:
                _remove(element)
            yield Document(root)


def _remove(element: Element) -> None:
    if (parent := element.getparent()) is not None:
        element.tag = "cut"
        etree.strip_elements(parent, "cut", with_tail=False)
