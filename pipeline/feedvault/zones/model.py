"""The trained judge of blocks. `benchmarks/zones/train.py` makes its weights."""

from dataclasses import asdict, dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np

from feedvault.zones.features import as_matrix, first_pass, second_pass
from feedvault.zones.forest import Forest, probability
from feedvault.zones.layout import Layout, Values
from feedvault.zones.matching import Matches

WEIGHTS = Path(__file__).with_name("weights.npz")
PASSES = ("first", "second")


@dataclass(frozen=True)
class Model:
    first: Forest
    second: Forest

    def log_odds(self, layout: Layout, matches: Matches) -> Values:
        """For each block, the log-odds that it is part of the article."""
        own = as_matrix(first_pass(layout, matches))
        context = as_matrix(second_pass(layout, probability(self.first.log_odds(own))))
        return self.second.log_odds(np.concatenate([own, context]))

    def save(self, path: Path) -> None:
        arrays = {f"{p}_{k}": v for p in PASSES for k, v in asdict(getattr(self, p)).items()}
        np.savez_compressed(path, **arrays)


@cache
def shipped_model() -> Model:
    with np.load(WEIGHTS) as arrays:
        return Model(*(Forest(*(arrays[f"{p}_{f.name}"] for f in fields(Forest))) for p in PASSES))
