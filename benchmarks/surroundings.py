"""Whether a revisit that is not extracted could have held an edit.

python benchmarks/surroundings.py CORPUS [--show]

Each page's surroundings are changed as if they were the article's: they get other figures, names
and addresses, and a correction. None of that should reach what the extractor finds.
"""

import argparse
import gzip
import json
import re
from collections import Counter
from pathlib import Path

from feedvault.edits.surroundings import UNSEEN, KnownArticle, differ_around, surroundings
from feedvault.markup.dom import Element, body_of, html_of, parse
from feedvault.zones import GOOD_CONFIDENCE, Page, extract

MARK = "qz"
CORRECTION = f"Correction{MARK}: an earlier version of this article gave the wrong year."
NEXT_DIGIT = str.maketrans("1234578", "2345687")
UTF_8 = "text/html; charset=utf-8"


def change(box: Element) -> None:
    def marked(text: str | None) -> str | None:
        return text and re.sub(r"(?<=[a-z]{4})\b", MARK, text, count=1).translate(NEXT_DIGIT)

    box.text = marked(box.text)
    for element in box.iterdescendants():
        element.text, element.tail = marked(element.text), marked(element.tail)
        for name in {"src", "href"}.intersection(element.keys()):
            element.set(name, f"{element.get(name)}?{MARK}")
        if time := element.get("datetime"):
            element.set("datetime", time.translate(NEXT_DIGIT))
    if box.tag in ("div", "aside", "section", "footer", "nav"):
        box.append(note := box.makeelement("p"))
        note.text = CORRECTION


def edited(before: Page, after: Page) -> list[str]:
    """The fields that took up a change. A paragraph that the extractor now drops is no edit."""
    fields = ("text", "headline", "authors", "links", "images", "comments")
    marks = {n: [str(getattr(page, n)).count(MARK) for page in (before, after)] for n in fields}
    redated = ["published_at"] * (before.published_at != after.published_at)
    return [name for name, (old, new) in marks.items() if new > old] + redated


def letters(element: Element) -> int:
    return len("".join(element.node.remove(UNSEEN).text.split()))


def score(html: bytes, told: dict[str, str | None], counts: Counter[str]) -> list[str]:
    root = parse(html)
    before = extract(old := html_of(root), **told)
    if before.confidence < GOOD_CONFIDENCE or before.method == "state":
        return []
    zones = tuple(zone.xpath for zone in before.zones if zone.kind != "related")
    facts = tuple(filter(None, (before.headline, *before.authors)))
    known = KnownArticle(zones, facts, before.published_at)
    kept = len("".join(f"{before.text}{before.comments_text}".split()))
    counts["pages"] += 1
    counts["letters beside their articles"] += max(0, letters(body_of(parse(old))) - kept)
    for box in (boxes := list(surroundings(root, known))):
        counts["of those, in the surroundings"] += letters(box)
        change(box)
    new = html_of(root)
    if not boxes or not differ_around(old.encode(), new.encode(), UTF_8, known):
        return []
    counts["pages not extracted again"] += 1
    lost = edited(before, extract(new, **told))
    counts["of those, with an edit that is missed"] += bool(lost)
    return lost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--show", action="store_true", help="the pages whose edit is missed")
    options, counts = parser.parse_args(), Counter[str]()
    cases = options.corpus / "cases.jsonl"
    cases = cases if cases.exists() else options.corpus / "truth.jsonl"
    for case in map(json.loads, cases.read_bytes().splitlines()):
        html = gzip.decompress((options.corpus / f"pages/{case['id']}.html.gz").read_bytes())
        told = {name: case.get(name) for name in ("url", "title", "description")}
        if (lost := score(html, told, counts)) and options.show:
            print(case["id"], *lost)
    for name, count in counts.items():
        print(f"{name}: {count:,}")


if __name__ == "__main__":
    main()
