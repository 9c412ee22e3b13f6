"""CSV and TSV as spreadsheets and scripts save them.

Cells are split here and not by `csv`, whose limit on a cell's length can be raised only for the
whole program, and which doesn't tell whether a cell was quoted.
"""

import re
import sys
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from ..errors import UserError
from .inputs import BadRecord, is_unicode, open_text, source_name, wrong_encoding

# No text holds the first, so it reads a table of one column, whose commas are part of the text.
WHOLE_LINE = "\x1f"
SEPARATORS = (WHOLE_LINE, ",", "\t", ";", "|")
HEADER_SEARCH_LINES = 50
CODE_FENCE = "```"  # Round a table that was copied from Markdown.
MAX_CELL_LINES = 1_000_000
OPENING_QUOTE = re.compile(r' *"')
QUOTED_TEXT = re.compile(r'[^"]*+(?:""[^"]*+)*+')
# In a title, a comma has a space after it.
TIGHT_SEPARATOR = re.compile(r"[^\s,;|][,;|]+[^\s,;|]|\S\t+\S")
NUMBER = re.compile(r"-?[0-9]+([.,][0-9]+)?")


class TableRow(NamedTuple):
    line: int  # The first, if a cell has line breaks.
    cells: list[str] | None  # None where a quotation mark is out of place.
    text: str

    @property
    def width(self) -> int:
        """The number of cells up to the last one that is not empty."""
        cells = self.cells or []
        return next((n for n in range(len(cells), 0, -1) if cells[n - 1].strip()), 0)


def read_table(
    path: Path,
    columns: Collection[str],
    optional: Collection[str] = (),
    encoding: str | None = None,
) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield the line number and the trimmed cells of each row that is not empty.

    The header is the first row with all of `columns`, in any letter case, and may have titles
    above it. The keys of `columns` and `optional` are spelled as given, the others as in the file.
    """
    with open_text(path, encoding) as lines:
        for item in scan_table(lines, source_name(path), columns, optional, encoding):
            if isinstance(item, BadRecord):
                raise item.as_error()
            yield item[0], {name: cell.strip() for name, cell in item[1].items()}


def scan_table(
    lines: Iterable[str],
    source: str,
    columns: Collection[str],
    optional: Collection[str] = (),
    encoding: str | None = None,
) -> Iterator[tuple[int, dict[str, str]] | BadRecord]:
    """Like `read_table`, but it leaves cells as they are and goes on after a malformed row."""
    lines = iter(lines)
    sample = list(islice(lines, HEADER_SEARCH_LINES))
    separator, header = _find_header(sample, source, columns, encoding)
    names = _column_names(header, [*columns, *optional], source)
    # `id, text` shows that the space after a separator is not part of a cell.
    is_padded = header.width > 1 and all(
        cell[:1] == " " for cell in (header.cells or [])[1 : header.width]
    )
    sample = sample[header.line - 1 :]
    is_unquoted_tsv = separator == "\t" and '"' not in header.text
    quotes_are_text = _literal_quote_test(sample) if is_unquoted_tsv else None
    rows = split_rows(chain(sample, lines), separator, header.line, quotes_are_text)
    for number, cells, text in islice(rows, 1, None):
        if not is_unicode(text):
            yield BadRecord(source, number, wrong_encoding(encoding), text)
        elif cells is None:
            error = 'A quotation mark is out of place. Quote the cell, and write " in it as "".'
            yield BadRecord(source, number, error, text)
        elif any(map(str.strip, cells[len(names) :])):
            error = (
                f"The row has {len(cells)} cells and the header {len(names)}. "
                f"Put quotation marks round a cell that holds {separator!r}."
            )
            yield BadRecord(source, number, error, text)
        elif any(map(str.strip, cells)) and text != CODE_FENCE:
            if is_padded:
                cells = _unpadded(cells, text)
            cells += [""] * (len(names) - len(cells))
            named = enumerate(zip(names, cells, strict=False), 1)
            yield number, {name or f"column {i}": cell for i, (name, cell) in named if name or cell}


def split_rows(
    lines: Iterable[str],
    separator: str,
    first_line: int = 1,
    quotes_are_text: Callable[[list[str], list[str]], bool] | None = None,
) -> Iterator[TableRow]:
    """Every row, empty ones included. A malformed row costs only its first line.

    `quotes_are_text` is given a row's lines and the cells that quoting would make of them.
    """
    numbered = enumerate(lines, first_line)
    returned: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def next_line() -> str | None:
        item = returned.popleft() if returned else next(numbered, None)
        if item:
            taken.append(item)
        return item[1] if item else None

    while (line := next_line()) is not None:
        number, text = taken[0][0], line.rstrip("\r\n")
        cells: list[str] | None = text.split(separator)
        if '"' in line:
            quoted = _split_quoted(line, islice(iter(next_line, None), MAX_CELL_LINES), separator)
            texts = [each for _, each in taken]
            if quoted and not (quotes_are_text and quotes_are_text(texts, quoted)):
                cells, text = quoted, "".join(texts).rstrip("\r\n")
            else:
                returned.extendleft(reversed(taken[1:]))
                cells = cells if separator in ("\t", WHOLE_LINE) else None
        taken.clear()
        yield TableRow(number, cells, text)


def spreadsheet_safe(cell: str) -> str:
    """Keep a spreadsheet from running the cell as a formula."""
    risky = cell.startswith(("\t", "\r")) or cell.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return f"'{cell}" if risky and not NUMBER.fullmatch(cell) else cell


def _split_quoted(line: str, following: Iterator[str], separator: str) -> list[str] | None:
    cells, place = [], 0
    while True:
        pieces = []
        if opening := OPENING_QUOTE.match(line, place):
            place = opening.end()
            while (inside := QUOTED_TEXT.match(line, place)) and inside.end() == len(line):
                pieces.append(inside[0])
                line, place = next(following, ""), 0
                if not line:
                    return None
            assert inside
            pieces.append(inside[0])
            place = inside.end() + 1
        end = line.find(separator, place)
        rest = line[place:end] if end >= 0 else line[place:].rstrip("\r\n")
        if opening and rest.strip(" "):
            return None
        cells.append("".join(pieces).replace('""', '"') if opening else rest)
        if end < 0:
            return cells
        place = end + 1


def _literal_quote_test(sample: list[str]) -> Callable[[list[str], list[str]], bool]:
    """Many programs write tab-separated files with no quoting, in which `"` is a plain character.

    The others quote only a cell that needs it, unless they quote the header too.
    """
    width = sample[0].count("\t") + 1

    def is_whole_row(line: str) -> bool:
        return line.count("\t") + 1 == width and not line.startswith("\t")

    # Excel quotes every cell that has a comma, so one that is not quoted rules Excel out.
    rows = (line.split("\t") for line in filter(is_whole_row, sample))
    has_bare_comma = any("," in cell and cell[0] != '"' for row in rows for cell in row)
    needs_quotes = re.compile('"' if has_bare_comma else '[",]').search

    def quotes_are_text(lines: list[str], cells: list[str]) -> bool:
        if len(lines) == 1:
            raw = lines[0].rstrip("\r\n").split("\t")
            unquoted = (cell for cell, was in zip(cells, raw, strict=False) if cell != was)
            return len(raw) == len(cells) and not any(map(needs_quotes, unquoted))
        filled = list(filter(str.strip, lines))
        swallows_rows = len(cells) != width or any("\t" in cell for cell in cells)
        return swallows_rows and sum(map(is_whole_row, filled)) > len(filled) / 2

    return quotes_are_text


def _unpadded(cells: list[str], text: str) -> list[str]:
    """Spaces inside quotation marks are the cell's own."""
    return [cell if f'"{cell[:20]}' in text else cell.lstrip(" ") for cell in cells]


def _heading(cell: str) -> str:
    return " ".join(cell.split()).casefold()


def _find_header(
    sample: list[str], source: str, columns: Collection[str], encoding: str | None
) -> tuple[str, TableRow]:
    wanted = set(map(_heading, columns))
    tables = {separator: list(split_rows(sample, separator)) for separator in SEPARATORS}
    candidates = [
        (separator, index)
        for separator, rows in tables.items()
        for index, row in enumerate(rows)
        if wanted <= set(map(_heading, row.cells or ()))
    ]
    names = " and ".join(map(repr, columns))
    if not candidates:
        if not all(map(is_unicode, sample)):
            raise UserError(wrong_encoding(encoding), source)
        first = next(filter(None, map(str.strip, sample)), "")
        found = f"The file starts {first[:80]!r}." if first else "The file is empty."
        raise UserError(f"No header row names {names}. {found}", source)
    separator, index = min(candidates, key=lambda each: tables[each[0]][each[1]].line)
    rows = tables[separator]
    header = rows[index]
    if not is_unicode(header.text):
        raise UserError(wrong_encoding(encoding), source, header.line)
    titles = [row for row in rows[:index] if row.width and not row.text.startswith("sep=")]
    if data := next((row for row in titles if not _is_title(row, rows, index)), None):
        raise UserError(
            f"The header {data.text[:80]!r} does not name {names}, though a cell on line "
            f"{header.line} does. Name the right column or, if that line is the header, delete "
            "the rows above it.",
            source,
            data.line,
        )
    if titles:
        print(f"{source}: passed over {len(titles)} row(s) above the header.", file=sys.stderr)
    return separator, header


def _is_title(row: TableRow, rows: list[TableRow], header_index: int) -> bool:
    """Whether a row above the supposed header is a title, and not part of the table itself."""
    header = rows[header_index]
    below = rows[header_index + 1 : header_index + 2]
    is_set_apart = not rows[header_index - 1].width and all(each.width for each in below)
    is_tight = bool(TIGHT_SEPARATOR.search(row.text))
    if row.text.startswith(("# ", CODE_FENCE)):
        return True
    if header.width == 1:
        return not is_tight and (is_set_apart or " " in row.text.strip())
    if row.width < header.width or sum(bool(cell.strip()) for cell in row.cells or ()) < 2:
        return True
    if any(NUMBER.fullmatch(cell.strip()) for cell in header.cells or ()):
        return False
    return is_set_apart or (not is_tight and bool(TIGHT_SEPARATOR.search(header.text)))


def _column_names(header: TableRow, used: Collection[str], source: str) -> list[str]:
    spelled = {_heading(name): name for name in used}
    names: list[str] = []
    for cell in header.cells or ():
        name = unique = spelled.get(_heading(cell), cell.strip())
        if name in names and name in used:
            raise UserError(f"Two columns are named {name!r}. Rename one.", source, header.line)
        count = 1
        while name and unique in names:
            count += 1
            unique = f"{name} ({count})"
        names.append(unique)
    return names
