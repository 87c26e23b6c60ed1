"""Train the block model, or cross-validate it by site.

    python -m benchmarks.zones.train              # writes feedvault/zones/weights.npz
    python -m benchmarks.zones.train --validate   # scores each site with a model that never saw it

The dragnet pages are AGPL and are never trained on, so they are a held-out set for every model.
"""

import argparse
from collections import Counter
from dataclasses import dataclass
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingClassifier

from benchmarks.zones.corpus import Case, articles, blogs, print_table, scores
from feedvault.markup.dom import parse
from feedvault.semantics.signifiers import Signifiers
from feedvault.semantics.tokens import words
from feedvault.zones.alignment import align
from feedvault.zones.cleaning import text_of
from feedvault.zones.features import Layout, as_matrix, first_pass, second_pass
from feedvault.zones.forest import LEAVES, Forest, probability
from feedvault.zones.model import WEIGHTS, Model
from feedvault.zones.reading import Reading
from feedvault.zones.selection import select

FOLDS = 5
INNER_FOLDS = 3
FIRST_TREES, SECOND_TREES = 60, 120
PAGES_A_SITE = 4  # a site with more pages than this counts for no more
WITHOUT_SIGNIFIERS = 6  # one page in this many is learned with none
SNIPPET_WEIGHT = 0.06
EASY_SAMPLE = 5  # of the links far from any article, one in this many is learned from


@dataclass(frozen=True)
class Lesson:
    """A page's blocks with their labels. A block of weight 0 is not learned from."""

    site: str
    layout: Layout
    features: NDArray[np.float32]
    wanted: NDArray[np.bool_]
    weight: NDArray[np.float64]


def reading_of(case: Case, signifiers: Signifiers | None = None) -> Reading:
    return Reading(parse(case.html), case.url, case.title, case.description, None, signifiers)


def lessons_of(cases: list[Case]) -> list[Lesson]:
    cases = [case for case in cases if case.set != "dragnet"]
    pages = Counter(case.site for case in cases)
    lessons = []
    for case in cases:
        blind = crc32(case.id.encode()) % WITHOUT_SIGNIFIERS == 0
        reading = reading_of(case, Signifiers() if blind else None)
        if not reading.outline.blocks:
            continue
        layout = Layout(reading.outline, reading.headline, reading.in_comments())
        label = _snippet_labels if case.set == "snippets" else _body_labels
        wanted, weight = label(case, layout)
        if reading.headline is not None:
            wanted[reading.headline] = False
        weight *= min(1, PAGES_A_SITE / pages[case.site])
        features = as_matrix(first_pass(layout, reading.anchors))
        lessons.append(Lesson(case.site, layout, features, wanted, weight))
    return lessons


def _body_labels(case: Case, layout: Layout) -> tuple[NDArray[np.bool_], NDArray[np.float64]]:
    """A block weighs what a mistake on it would cost its page, softened for the short ones."""
    blocks, body = layout.outline.blocks, words(case.labels["body"])
    wanted = np.array(align(blocks, body).covered) >= 0.6
    lines = {tuple(words(line)) for line in case.labels["body"].splitlines()}
    found = np.flatnonzero(wanted)
    for at in range(found[0], found[-1]) if len(found) else ():
        wanted[at] |= 0 < len(blocks[at].words) < 4 and tuple(blocks[at].words) in lines
    sizes = np.array([len(block.words) for block in blocks])
    weight = np.minimum((sizes + 4) / max(len(body), 150), 0.15) * (sizes > 0)
    near = np.convolve(wanted, np.ones(13))[6:-6] > 0
    easy = ~near & ((layout.linked > 0.8) | layout.in_comments)
    weight[easy] *= EASY_SAMPLE * (layout.position[easy] % EASY_SAMPLE == 0)
    return wanted, weight


def _snippet_labels(case: Case, layout: Layout) -> tuple[NDArray[np.bool_], NDArray[np.float64]]:
    """Only the blocks that hold a snippet have a label."""
    texts = [" ".join(block.text.split()) for block in layout.outline.blocks]
    wanted, weight = np.zeros(len(texts), dtype=bool), np.zeros(len(texts))
    for kind in ("without", "with"):
        for snippet in case.labels[kind]:
            holders = [at for at, text in enumerate(texts) if " ".join(snippet.split()) in text]
            if kind == "without" or len(holders) == 1:
                wanted[holders], weight[holders] = (
                    kind == "with",
                    SNIPPET_WEIGHT / max(len(holders), 1),
                )
    return wanted, weight


def fold_of(site: str, folds: int) -> int:
    return crc32(f"{folds} {site}".encode()) % folds


def train(lessons: list[Lesson]) -> Model:
    """The second pass learns from beliefs about sites that the first had not seen, as in use."""

    def first(taught: list[Lesson]) -> Forest:
        return fit(taught, [lesson.features for lesson in taught], FIRST_TREES)

    unseen = [
        first([lesson for lesson in lessons if fold_of(lesson.site, INNER_FOLDS) != fold])
        for fold in range(INNER_FOLDS)
    ]
    features = []
    for lesson in lessons:
        odds = unseen[fold_of(lesson.site, INNER_FOLDS)].log_odds(lesson.features)
        context = as_matrix(second_pass(lesson.layout, probability(odds)))
        features.append(np.concatenate([lesson.features, context]))
    return Model(first(lessons), fit(lessons, features, SECOND_TREES))


def fit(lessons: list[Lesson], features: list[NDArray[np.float32]], trees: int) -> Forest:
    weight = np.concatenate([lesson.weight for lesson in lessons])
    wanted = np.concatenate([lesson.wanted for lesson in lessons])
    used = weight > 0
    learner = HistGradientBoostingClassifier(
        max_iter=trees,
        learning_rate=8 / trees,
        max_leaf_nodes=LEAVES,
        min_samples_leaf=40,
        l2_regularization=30,
        max_features=0.2,
        max_bins=48,
        early_stopping=False,
        random_state=0,
    )
    matrix = np.concatenate(features, axis=1)[:, used]
    learner.fit(matrix.T, wanted[used], sample_weight=weight[used] / weight[used].mean())
    forest = forest_of(learner)
    sample = matrix[:, :500]
    np.testing.assert_allclose(
        forest.log_odds(sample), learner.decision_function(sample.T), atol=1e-3
    )
    return forest


def forest_of(learner: HistGradientBoostingClassifier) -> Forest:
    """scikit-learn has no public view of these trees, so `fit` checks the copy's answers."""
    trees = [predictor.nodes for (predictor,) in learner._predictors]
    tests = (LEAVES - 1, len(trees))
    forest = Forest(
        np.zeros(tests, np.intp),
        np.zeros(tests, np.float32),
        np.zeros(tests, np.uint8),
        np.zeros((LEAVES, len(trees)), np.float32),
    )

    def copy(tree: int, at: int, first_leaf: int) -> int:
        node = trees[tree][at]
        if node["is_leaf"]:
            forest.value[first_leaf, tree] = node["value"]
            return first_leaf + 1
        middle = copy(tree, node["left"], first_leaf)
        threshold = np.float32(node["num_threshold"])
        if threshold > node["num_threshold"]:
            threshold = np.nextafter(threshold, np.float32(-np.inf))
        forest.feature[middle - 1, tree] = node["feature_idx"]
        forest.threshold[middle - 1, tree] = threshold
        forest.ruled_out[middle - 1, tree] = (1 << middle) - (1 << first_leaf)
        return copy(tree, node["right"], middle)

    for tree in range(len(trees)):
        copy(tree, 0, 0)
    forest.value[:, 0] += learner._baseline_prediction.item()
    return forest


def held_out_models(lessons: list[Lesson]) -> list[Model]:
    return [
        train([lesson for lesson in lessons if fold_of(lesson.site, FOLDS) != fold])
        for fold in range(FOLDS)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--validate", action="store_true")
    cases = articles() + blogs()
    validate, lessons = parser.parse_args().validate, lessons_of(cases)
    if not validate:
        train(lessons).save(WEIGHTS)
        return
    models, texts = held_out_models(lessons), {}
    for case in cases:
        reading = reading_of(case)
        selection = select(reading, models[fold_of(case.site, FOLDS)])
        texts[case.id] = text_of(reading.outline, selection.blocks)
    print_table({"cross-validated by site": scores(cases, texts)})


if __name__ == "__main__":
    main()
