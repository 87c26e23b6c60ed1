"""Dataclasses to and from plain JSON values, checked against their annotations."""

from __future__ import annotations

import json
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from feedvault.wrappers.predicates import KINDS, Predicate

MAX_DEPTH = 16
LINE_LENGTH = 90

_hints = cache(get_type_hints)


def to_plain(value: object) -> object:
    """Fields that have their default are left out, to keep the JSON short."""
    if isinstance(value, tuple):
        return [to_plain(item) for item in value]
    if not is_dataclass(value):
        return value
    plain: dict[str, object] = {"kind": value.kind} if isinstance(value, Predicate) else {}
    for field in fields(value):
        item = getattr(value, field.name)
        if field.default is MISSING or item != field.default:
            plain[field.name] = to_plain(item)
    return plain


def laid_out(plain: object, indent: str = "") -> str:
    """JSON in which whatever fits on a line stands on one."""
    line, inner = json.dumps(plain, ensure_ascii=False), indent + "  "
    if len(indent) + len(line) <= LINE_LENGTH or not isinstance(plain, dict | list):
        return line
    if isinstance(plain, dict):
        items = [f"{json.dumps(key)}: {laid_out(item, inner)}" for key, item in plain.items()]
    else:
        items = [laid_out(item, inner) for item in plain]
    return f"{line[0]}\n{inner}" + f",\n{inner}".join(items) + f"\n{indent}{line[-1]}"


def from_plain(plain: object, wanted: Any, depth: int = 0) -> Any:
    """Raises ValueError if the value is not of the wanted type."""
    origin, arguments = get_origin(wanted), get_args(wanted)
    if origin in (Union, UnionType):
        absent = plain is None and NoneType in arguments
        return None if absent else from_plain(plain, arguments[0], depth)
    if origin is tuple and isinstance(plain, list):
        types = [arguments[0]] * len(plain) if arguments[-1] is ... else arguments
        return tuple(from_plain(*pair, depth) for pair in zip(plain, types, strict=True))
    if origin is None and isinstance(plain, dict):
        return _instance(plain, wanted, depth + 1)
    if isinstance(plain, str):
        plain.encode()  # JSON can spell half a surrogate pair, which nothing can store or print
    if (origin is Literal and plain in arguments) or type(plain) is wanted:
        return plain
    raise ValueError(
        f"{str(plain)[:40]!r} is not of the type {getattr(wanted, '__name__', wanted)}"
    )


def _instance(plain: dict[str, object], wanted: type, depth: int) -> object:
    if depth > MAX_DEPTH:
        raise ValueError("its rules are nested too deeply")
    values = dict(plain)
    if issubclass(wanted, Predicate):
        kind = str(values.pop("kind", None))
        if kind not in KINDS or not issubclass(KINDS[kind], wanted):
            raise ValueError(f"there is no predicate of the kind {kind!r} that fits here")
        wanted = KINDS[kind]
    if not is_dataclass(wanted):
        raise ValueError(f"an object stands where a {wanted.__name__} belongs")
    if unknown := values.keys() - {field.name for field in fields(wanted)}:
        raise ValueError(f"a {wanted.__name__} has no {min(unknown)!r}")
    if missing := [f.name for f in fields(wanted) if f.default is MISSING and f.name not in values]:
        raise ValueError(f"a {wanted.__name__} lacks {missing[0]!r}")
    return wanted(**{k: from_plain(item, _hints(wanted)[k], depth) for k, item in values.items()})
