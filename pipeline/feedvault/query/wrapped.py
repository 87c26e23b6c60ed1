"""A view for each of the user's wrappers, with one column a field."""

import json
import re

from feedvault.query.export import distinct_names
from feedvault.store import Store
from feedvault.store.engine import literal
from feedvault.store.schema.wrapping import WRAPPERS

PREFIX = "wrapped_"
SOURCE = "wrapper_records"
_PROVENANCE = ("object_id", "url", "position", "captured_at")


def wrapped_views(store: Store) -> dict[str, str]:
    """Each view's name, and the statement that creates it."""
    revisions = sorted(store.rows(WRAPPERS, origin=["user"]), key=lambda saved: saved.revision)
    current = {saved.name: saved.definition for saved in revisions}
    fields = {
        wrapper: [field["name"] for field in json.loads(definition)["fields"]]
        for wrapper, definition in sorted(current.items())
        if definition
    }
    names = distinct_names([PREFIX + re.sub(r"\W", "_", wrapper.lower()) for wrapper in fields])
    return {
        name: _statement(name, wrapper, fields[wrapper])
        for name, wrapper in zip(names, fields, strict=True)
    }


def _statement(name: str, wrapper: str, fields: list[str]) -> str:
    taken = {field.lower() for field in fields}
    columns = [f"entry.record[{literal(field)}] AS {_quoted(field)}" for field in fields]
    columns += [f"entry.{each} AS {'page_' * (each in taken)}{each}" for each in _PROVENANCE]
    return (
        f"CREATE VIEW {_quoted(name)} AS SELECT {', '.join(columns)} "
        f"FROM {SOURCE} AS entry WHERE entry.wrapper = {literal(wrapper)}"
    )


def _quoted(name: str) -> str:
    return '"' + (name or "_").replace('"', '""') + '"'
