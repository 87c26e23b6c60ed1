"""The builders, and the order among them that is the learner's bias."""

from itertools import chain

from feedvault.wrappers.builders.base import Both, Builder, Inside
from feedvault.wrappers.builders.bracket import BracketBuilder
from feedvault.wrappers.builders.formatting import FormattingBuilder
from feedvault.wrappers.builders.label import AfterBuilder, HeadingBuilder, LabelBuilder
from feedvault.wrappers.builders.link import LinkBuilder
from feedvault.wrappers.builders.separator import SeparatorBuilder
from feedvault.wrappers.builders.table import (
    ColumnHeaderBuilder,
    CoordinateBuilder,
    CutInBuilder,
    RowHeaderBuilder,
)
from feedvault.wrappers.builders.tagpath import TagPathBuilder

__all__ = [
    "CUTTERS",
    "DEFAULT_BIAS",
    "FINDERS",
    "AfterBuilder",
    "Both",
    "BracketBuilder",
    "Builder",
    "ColumnHeaderBuilder",
    "CoordinateBuilder",
    "CutInBuilder",
    "FormattingBuilder",
    "HeadingBuilder",
    "Inside",
    "LabelBuilder",
    "LinkBuilder",
    "RowHeaderBuilder",
    "SeparatorBuilder",
    "TagPathBuilder",
    "bias_of",
]

_IN_CELL = TagPathBuilder("cell", names="none")

FINDERS: tuple[Builder, ...] = (
    Both(_IN_CELL, ColumnHeaderBuilder()),
    Both(TagPathBuilder("parent"), LabelBuilder()),
    Both(TagPathBuilder("cell", names="none", positioned=True), ColumnHeaderBuilder()),
    FormattingBuilder(),
    TagPathBuilder("root"),
    TagPathBuilder("name"),
    Both(TagPathBuilder("root"), CoordinateBuilder()),
    Both(TagPathBuilder("name"), CutInBuilder()),
    Both(TagPathBuilder("parent"), HeadingBuilder()),
    Both(TagPathBuilder("name"), LinkBuilder()),
    Both(_IN_CELL, RowHeaderBuilder()),
    Both(_IN_CELL, CutInBuilder(exact=False)),
    Both(TagPathBuilder("node"), AfterBuilder()),
    TagPathBuilder("root", names="ancestors"),
    TagPathBuilder("root", names="none"),
    TagPathBuilder("parent", names="none"),
)
"""Builders that find whole elements, lines or runs of text. What a reader goes by comes first."""

CUTTERS: tuple[Builder, ...] = (
    BracketBuilder(reach=1, form=True),
    BracketBuilder(reach=1),
    BracketBuilder(reach=3),
    BracketBuilder(sides="left", form=True),
    BracketBuilder(sides="right", form=True),
    SeparatorBuilder(),
    BracketBuilder(sides="none", form=True),
)
"""Builders that cut a value out of a longer text."""


def bias_of(finders: tuple[Builder, ...], cutters: tuple[Builder, ...]) -> tuple[Builder, ...]:
    """Each finder alone and with each cutter inside it, and last a bracket on the whole page."""
    families = ((finder, *(Inside(finder, cutter) for cutter in cutters)) for finder in finders)
    return (*chain.from_iterable(families), BracketBuilder(reach=4, within="page"))


DEFAULT_BIAS = bias_of(FINDERS, CUTTERS)
