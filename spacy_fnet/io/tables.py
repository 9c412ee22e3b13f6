"""CSV and TSV as spreadsheets save them."""

import csv
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path

from ..errors import UserError
from .lines import BadRecord, open_text

# No text holds the first, so it reads a table of one column, whose commas are part of the text.
WHOLE_LINE = "\x1f"
SEPARATORS = (WHOLE_LINE, ",", "\t", ";", "|")
MAX_LINES_ABOVE_HEADER = 50
MAX_CELL_CHARACTERS = 2**28
PLAIN_NUMBER = re.compile(r"-[0-9]+([.,][0-9]+)?")


def read_table(path: Path, columns: Collection[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield the line number and the trimmed cells of each row that is not empty.

    The header is the first row with all of `columns`, in any letter case. Their keys are spelled
    as in `columns`, the others as in the file.
    """
    with open_text(path) as lines:
        for item in scan_table(lines, str(path), columns):
            if isinstance(item, BadRecord):
                raise item.as_error()
            yield item[0], {name: cell.strip() for name, cell in item[1].items()}


def scan_table(
    lines: Iterable[str], source: str, columns: Collection[str]
) -> Iterator[tuple[int, dict[str, str]] | BadRecord]:
    """Like `read_table`, but it leaves cells as they are and goes on after a malformed row."""
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    numbered = enumerate(lines, 1)
    separator, names = _find_header(numbered, source, columns)
    for number, cells, content in _split_rows(numbered, separator):
        if cells is None:
            error = 'A quotation mark is out of place. Quote the cell, and write " in it as "".'
            yield BadRecord(source, number, error, content)
        elif any(cell.strip() for cell in cells[len(names) :]):
            error = (
                f"The row has {len(cells)} cells and the header {len(names)}. "
                f"Put quotation marks round a cell that holds {separator!r}."
            )
            yield BadRecord(source, number, error, content)
        elif any(cell.strip() for cell in cells):
            cells += [""] * (len(names) - len(cells))
            named = enumerate(zip(names, cells, strict=False), 1)
            yield number, {name or f"column {i}": cell for i, (name, cell) in named if name or cell}


def spreadsheet_safe(cell: str) -> str:
    """Keep a spreadsheet from running the cell as a formula."""
    risky = cell.startswith(("\t", "\r")) or cell.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return f"'{cell}" if risky and not PLAIN_NUMBER.fullmatch(cell) else cell


def _find_header(
    numbered: Iterator[tuple[int, str]], source: str, columns: Collection[str]
) -> tuple[str, list[str]]:
    wanted = {name.casefold(): name for name in columns}
    first_line = ""
    for number, line in islice(numbered, MAX_LINES_ABOVE_HEADER):
        first_line = first_line or line.strip()
        for separator in SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            names = [wanted.get(cell.strip().casefold(), cell.strip()) for cell in cells]
            if set(columns) <= set(names):
                if repeated := [name for name in names if name and names.count(name) > 1]:
                    message = f"Two columns are named {repeated[0]!r}. Rename one."
                    raise UserError(message, source, number)
                return separator, names
    found = f"The file starts {first_line[:80]!r}." if first_line else "The file is empty."
    raise UserError(f"No header row names {' and '.join(map(repr, columns))}. {found}", source)


def _split_rows(
    numbered: Iterator[tuple[int, str]], separator: str
) -> Iterator[tuple[int, list[str] | None, str]]:
    """Yield each row's first line number, its cells (None if malformed) and its text."""
    taken: list[tuple[int, str]] = []
    returned: deque[tuple[int, str]] = deque()

    def next_line() -> str | None:
        item = returned.popleft() if returned else next(numbered, None)
        if item is None:
            return None
        taken.append(item)
        return item[1]

    while True:
        rows = csv.reader(
            iter(next_line, None), delimiter=separator, skipinitialspace=True, strict=True
        )
        try:
            for cells in rows:
                yield taken[0][0], cells, "".join(line for _, line in taken).rstrip("\n")
                taken.clear()
            return
        except csv.Error:
            # An unclosed quotation mark swallowed the rows below it: read those again.
            returned.extendleft(reversed(taken[1:]))
            number, line = taken[0][0], taken[0][1].rstrip("\n")
            taken.clear()
            # Many programs write tab-separated files with no quoting at all.
            yield number, line.split(separator) if separator in ("\t", WHOLE_LINE) else None, line
