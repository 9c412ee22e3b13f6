"""Induced types as a page, as tables, and as the hierarchy and gazetteer that `label` reads."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from textwrap import shorten

import srsly

from ..induction.discovery.summary import InductionSummary, TypeSummary
from ..io.tables import spreadsheet_safe
from .page import render_page

TYPICAL = 5
PAGE = "types.html"


def write_summary(summary: InductionSummary, folder: Path) -> None:
    _write_table(
        folder / "types.csv",
        ("type", "path", "names", "mentions", "typical names", "typical relations"),
        (
            (t.name, t.path, len(t.names), t.mentions, *map("; ".join, _typical(t, TYPICAL)))
            for t in summary.types
        ),
    )
    _write_table(
        folder / "relations.csv",
        ("subject", "verb", "object", "count"),
        ((*relation, count) for relation, count in summary.relations.most_common()),
    )
    _write_table(
        folder / "gazetteer.csv",
        ("name", "types", "aliases"),
        ((e.name, "; ".join(e.paths), "; ".join(e.aliases)) for e in summary.gazetteer),
    )
    lines = sorted(_hierarchy_line(type_) for type_ in summary.types)
    (folder / "hierarchy.txt").write_text("".join(lines), encoding="utf-8")
    (folder / PAGE).write_text(render_types(summary), encoding="utf-8")


def write_sentences(sentences: Iterable[str], folder: Path) -> None:
    srsly.write_jsonl(folder / "sentences.jsonl", ({"text": text} for text in sentences))


def render_types(summary: InductionSummary) -> str:
    groups: dict[str, list[TypeSummary]] = {}
    for type_ in summary.types:
        groups.setdefault(type_.path.split("/")[1], []).append(type_)
    most = max(len(type_.names) for type_ in summary.types)
    return render_page("induced.html", summary=summary, groups=groups, most=most, typical=TYPICAL)


def top_types_table(summary: InductionSummary, count: int) -> str:
    rows = [("Type", "Names", "Typical names", "Typical relations")]
    for type_ in summary.types[:count]:
        cells = (shorten(", ".join(items), 44, placeholder=" …") for items in _typical(type_, 2))
        names, relations = ("".join(filter(str.isprintable, cell)) for cell in cells)
        rows.append((type_.name, f"{len(type_.names):,}", names, relations))
    widths = [max(len(row[column]) for row in rows) for column in range(3)]
    lines = (f"{a:<{widths[0]}}  {b:>{widths[1]}}  {c:<{widths[2]}}  {d}" for a, b, c, d in rows)
    return "\n".join(line.rstrip() for line in lines)


def _typical(type_: TypeSummary, count: int) -> tuple[list[str], list[str]]:
    return type_.names[:count], [" ".join(relation) for relation in type_.relations[:count]]


def _hierarchy_line(type_: TypeSummary) -> str:
    names = [name for name in type_.names if not set(name) & set("|;#")]
    return f"{type_.path} | {type_.name} | {'; '.join(names[:TYPICAL])}\n"


def _write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    # Without the byte-order mark, Excel garbles accented names.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows([spreadsheet_safe(str(cell)) for cell in row] for row in rows)
