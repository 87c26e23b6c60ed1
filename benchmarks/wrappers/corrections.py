"""The paper's experiment: a user gives one example, then corrects the first error each round."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from statistics import fmean

from benchmarks.wrappers.tasks import FIELD, Task, Values
from feedvault.errors import WrapperError
from feedvault.wrappers import Builder, Example
from feedvault.wrappers.builders import (
    DEFAULT_BIAS,
    Both,
    FormattingBuilder,
    Inside,
)
from feedvault.wrappers.builders.table import TableBuilder
from feedvault.wrappers.examples import Labelling

ROUNDS = 10


def without(*kinds: type[Builder]) -> list[Builder]:
    def uses(builder: Builder) -> bool:
        if isinstance(builder, Both):
            return any(map(uses, builder.parts))
        return uses(builder.outer) if isinstance(builder, Inside) else isinstance(builder, kinds)

    return [builder for builder in DEFAULT_BIAS if not uses(builder)]


BIASES: Mapping[str, Sequence[Builder]] = {
    "all builders": DEFAULT_BIAS,
    "no formatting builder": without(FormattingBuilder),
    "no table builders": without(TableBuilder),
    "neither": without(TableBuilder, FormattingBuilder),
}


@dataclass
class Marks:
    """What the user has said of a page. Each correction vouches for the values before it."""

    confirmed: int = 0
    complete: bool = False


def accuracies(task: Task, bias: Sequence[Builder]) -> Iterator[float]:
    """F1 after each example or correction, until there is no error or the rounds are over."""
    marks = {0: Marks(confirmed=1)}
    for _ in range(ROUNDS):
        examples = [_example(task, page, mark) for page, mark in sorted(marks.items())]
        others = [page for at, page in enumerate(task.pages) if at not in marks]
        try:
            found = task.found_by(task.learn(examples, others, bias))
        except WrapperError:
            return  # the bias cannot express the task, and the last wrapper stands
        yield (f1 := task.f1(found))
        if f1 == 1:
            return
        _correct_first_error(task, found, marks)


def plot(curves: Mapping[str, Sequence[Sequence[float]]], path: Path) -> None:
    """Mean F1 and exact tasks against the number of examples, for each bias."""
    import matplotlib.pyplot as plt

    figure, (mean, exact) = plt.subplots(1, 2, figsize=(10, 3.8), layout="constrained")
    counts = range(1, ROUNDS + 1)
    for (name, tasks), style in zip(curves.items(), ("o-", "x--", "s-", "+--"), strict=True):
        rounds = [[scores[:count][-1] if scores else 0 for scores in tasks] for count in counts]
        mean.plot(counts, [fmean(scores) for scores in rounds], style, label=name)
        exact.plot(counts, [scores.count(1) for scores in rounds], style)
    for axes, label in ((mean, "mean F1"), (exact, "tasks without an error")):
        axes.set(xlabel="examples and corrections", ylabel=label, xticks=counts)
        axes.grid(alpha=0.3)
    exact.yaxis.get_major_locator().set_params(integer=True)
    mean.legend()
    figure.savefig(path, dpi=90)


def _example(task: Task, page: int, mark: Marks) -> Example:
    values = {FIELD: task.truth[page][: mark.confirmed]}
    labelled: Labelling = "all" if mark.complete else "first"
    return Example(task.pages[page], values, labelled)


def _correct_first_error(task: Task, found: Values, marks: dict[int, Marks]) -> None:
    """The user adds the value that belongs there, or says that the page has no more."""
    page = next(at for at, values in enumerate(found) if Counter(values) != Counter(task.truth[at]))
    truth, mark = task.truth[page], marks.setdefault(page, Marks())
    at = next(at for at, (a, b) in enumerate(zip_longest(truth, found[page])) if a != b)
    mark.confirmed = min(len(truth), max(at, mark.confirmed) + 1)
    mark.complete = at >= len(truth)
