"""Examples as users write them: FIELD=VALUE flags, or a TOML or JSON file."""

from __future__ import annotations

import json
import tomllib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from feedvault.errors import UsageError
from feedvault.markup.decoding import decode

Values = dict[str, str | list[str]]


class PageExamples(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    page: str | None = None
    """If left out, the page named on the command line."""
    values: Values = {}
    rejected: Values = {}
    labelled: Literal["first", "all", "some"] = "first"


class ExamplesFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    examples: list[PageExamples] = []
    attributes: dict[str, str] = {}


def read_examples(path: Path) -> ExamplesFile:
    """A file with no `examples` list is the values of one page. Its paths are relative to it."""
    try:
        plain = _parsed(decode(path.read_bytes()), path.suffix)
        if not isinstance(plain, dict):
            raise ValueError("it must map each field's name to its values")
        if "examples" not in plain:
            attributes = plain.pop("attributes", {})
            page = plain if isinstance(plain.get("values"), dict) else {"values": plain}
            plain = {"attributes": attributes, "examples": [page]}
        file = ExamplesFile.model_validate(plain)
    except ValidationError as error:
        fault = error.errors()[0]
        raise UsageError(f"{path}: {'.'.join(map(str, fault['loc']))}: {fault['msg']}") from None
    except (OSError, ValueError) as error:
        raise UsageError(f"{path} cannot be read as TOML or JSON: {error}") from None
    for example in file.examples:
        if example.page and "://" not in example.page and (path.parent / example.page).exists():
            example.page = str(path.parent / example.page)
    return file


def _parsed(text: str, suffix: str) -> Any:
    """Numbers stay as they are written: on a page, 24.50 is not 24.5."""
    if suffix.lower() == ".json" or text.lstrip().startswith("{"):
        return json.loads(text, parse_float=str, object_pairs_hook=_without_repeats)
    return tomllib.loads(text, parse_float=str)


def _without_repeats(members: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, count in Counter(key for key, _ in members).items():
        if count > 1:
            raise ValueError(f"{key!r} is given twice: put its values in one list")
    return dict(members)


def pairs(flag: str, given: Sequence[str] | None) -> dict[str, list[str]]:
    """The values of a repeated FIELD=VALUE flag, by field."""
    fields: dict[str, list[str]] = {}
    for pair in given or ():
        name, equals, value = pair.partition("=")
        if not (name.strip() and equals and value.strip()):
            raise UsageError(f"{flag} takes FIELD=VALUE, not {pair!r}")
        fields.setdefault(name.strip(), []).append(value)
    return fields
