"""Wrappers on saved sites. docs/benchmarks/wrappers.md explains each measure.

python -m benchmarks.wrappers {accuracy,corrections,health} WRAPPER_CORPUS [--more]
python -m benchmarks.wrappers taught SITES_CORPUS
python -m benchmarks.wrappers limits
"""

import argparse
import math
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, median

from benchmarks.query.measuring import print_row
from benchmarks.wrappers.corrections import BIASES, accuracies, plot
from benchmarks.wrappers.health import statuses
from benchmarks.wrappers.limits import costs
from benchmarks.wrappers.more_tasks import more_tasks
from benchmarks.wrappers.tasks import Task, corpus_tasks
from benchmarks.wrappers.taught import outcomes, scores

STATUSES = ("ok", "broken", "not_applicable")


def accuracy(options: argparse.Namespace) -> None:
    """F1 from a field's first values."""
    found: dict[int, list[float]] = {1: [], 3: []}
    for task in _tasks(options):
        for count, f1s in found.items():
            examples = task.first_values(count)
            f1s.append(task.f1(task.found_by(task.learn(examples, task.pages[len(examples) :]))))
    _header("examples", "mean F1", "exact")
    for count, f1s in found.items():
        print_row(count, f"{fmean(f1s):.3f}", f"{f1s.count(1)} of {len(f1s)}")


def corrections(options: argparse.Namespace) -> None:
    """The examples that a user who corrects the first error needs, for each bias."""
    curves: dict[str, list[list[float]]] = {name: [] for name in BIASES}
    for task in _tasks(options):
        for name, bias in BIASES.items():
            curves[name].append(list(accuracies(task, bias)))
    _header("bias", "median examples", "exact from one", "exact in the end", "most needed")
    for name, tasks in curves.items():
        needed = [len(f1s) if f1s[-1:] == [1] else math.inf for f1s in tasks]
        solved = [count for count in needed if count < math.inf]
        print_row(
            name, median(needed), needed.count(1), f"{len(solved)} of {len(tasks)}", max(solved)
        )
    if options.plot:
        plot(curves, options.plot)


def health(options: argparse.Namespace) -> None:
    """The statuses that wrappers give, having seen one page of their site or four."""
    tasks = _tasks(options)
    _header("pages seen", "applied to", "pages", *STATUSES)
    for seen in (1, 4):
        for name, counts in statuses(tasks, seen).items():
            print_row(
                seen, name, counts.total(), *(f"{counts[s] / counts.total():.1%}" for s in STATUSES)
            )


def taught(options: argparse.Namespace) -> None:
    """Pages without their items, with and without their site's taught wrapper."""
    results = list(outcomes(options.corpus))
    unaided = scores([(result.article, result.unaided) for result in results])
    aided = scores([(result.article, result.taught) for result in results])
    _header(f"{len(results)} pages", *aided)
    for name, figures in (("no wrapper", unaided), ("taught wrapper", aided)):
        print_row(name, *(f"{figure:.3f}" for figure in figures.values()))


def limits(_: argparse.Namespace) -> None:
    """Tables that are built to be enormous."""
    _header("table", "outcome", "CPU seconds", "peak MB")
    for cost in costs():
        print_row(*cost)


def _tasks(options: argparse.Namespace) -> Sequence[Task]:
    return list(more_tasks(options.corpus)) if options.more else corpus_tasks(options.corpus)


def _header(*names: str) -> None:
    print_row(*names)
    print_row(*["---"] * len(names))


def main() -> None:
    measures = {each.__name__: each for each in (accuracy, corrections, health, taught, limits)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("measure", choices=measures)
    parser.add_argument("corpus", type=Path, nargs="?")
    parser.add_argument("--more", action="store_true", help="use the tasks of more_tasks.py")
    parser.add_argument("--plot", type=Path, help="draw the corrections in this image file")
    options = parser.parse_args()
    if options.corpus is None and options.measure != "limits":
        parser.error(f"{options.measure} needs a corpus")
    measures[options.measure](options)


if __name__ == "__main__":
    main()
