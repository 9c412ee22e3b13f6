"""Cutting the lines of a column file into cells, and finding its header."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from statistics import fmean

from ...io.tables import split_rows
from .tags import has_position, is_tag

WORD_HEADING = re.compile(r"(tokens?|words?|form|text|orth)", re.IGNORECASE)
TAG_HEADING = re.compile(
    r"(?<![a-z])(tags?|labels?|ner?|bio|iob2?|types?|entity|class)(?![a-z])", re.IGNORECASE
)
MAX_LINES_ABOVE_HEADER = 20
QUOTED = re.compile(r'"(?:[^"]|"")*"')
LABEL_WORD = re.compile(r"(?:[^\W\d_]|[&/-])+")

Splitter = Callable[[str], list[str]]


def possible_splitters(lines: Sequence[str]) -> Iterator[Splitter]:
    """The ways in which these lines may be separated, likeliest first."""
    if fmean("\t" in line for line in lines) <= 0.5:
        # A comma also parts the tags of a token that has several.
        are_spaced = fmean(map(_ends_with_spaced_tag, lines)) > 0.5
        for separator in "" if are_spaced else ",;|":
            if fmean(separator in line for line in lines) > 0.5:
                yield partial(_split_quoted, separator=separator)
        yield SpaceSplitter(lines)
        return
    rows = [line.split("\t") for line in lines if "\t" in line]
    quoted = [cell for row in rows for cell in row if cell.startswith('"')]
    # Most programs write tabs with no quoting, but a spreadsheet quotes `"` and `,`.
    if all(map(QUOTED.fullmatch, quoted)) and any(
        cell in ('""""', '","') or is_tag(cell[1:-1]) for cell in quoted
    ):
        yield partial(_split_quoted, separator="\t")
    elif len({len(row) for row in rows}) > 1 == len({sum(map(bool, row)) for row in rows}):
        yield lambda line: list(filter(None, _split_tabs(line)))
    else:
        yield _split_tabs


def find_header(rows: Sequence[list[str]], named: Sequence[str]) -> int | None:
    """The index of the row that names the columns: as the user did, or by their usual names."""
    wanted = {name.casefold() for name in named if not name.isdigit()}
    for index, row in enumerate(rows[:MAX_LINES_ABOVE_HEADER]):
        if wanted and wanted <= {cell.casefold() for cell in row}:
            return index
        if any(map(is_tag, row)):
            break
        if any(map(WORD_HEADING.fullmatch, row)) and any(map(TAG_HEADING.search, row)):
            return index
    return None


class SpaceSplitter:
    """Splits at spaces, and joins again a token or label that holds one.

    The usual line shows how many columns there are, and which is the first to hold tags.
    """

    def __init__(self, lines: Sequence[str]) -> None:
        rows = [_split_tabs(line) for line in lines]
        # A line that is outside any mention has no label to hold a space.
        plain = [row for row in rows if "O" in (row[0], row[-1])]
        plain = plain or [row for row in rows if is_tag(row[-1])]
        plain = plain or [
            row[: index + 1] for row in rows for index, cell in enumerate(row) if has_position(cell)
        ]
        widths = Counter(sorted(map(len, plain)))
        self._width = max(widths, key=widths.__getitem__, default=0)
        columns = list(zip(*(row for row in plain if len(row) == self._width), strict=True))
        tagged = [i for i, cells in enumerate(columns) if fmean(map(is_tag, cells)) > 0.9]
        # The first token may just be "O".
        self._first_tag = tagged[1] if tagged[:1] == [0] and tagged[1:] else min(tagged, default=-1)
        self._word = int(self._width > 2 and all(map(str.isdigit, columns[0])))

    def __call__(self, line: str) -> list[str]:
        cells = _split_tabs(line)
        extra, last = len(cells) - self._width, self._width - 1
        if extra == -1 and line.startswith(" ") and is_tag(cells[-1]):
            return ["", *cells]
        if extra <= 0 or self._first_tag < 0 or "\t" in line or line.startswith("# "):
            return cells
        if self._first_tag == 0:
            return [*cells[:last], " ".join(cells[last:])]
        if not is_tag(cells[self._first_tag]):
            end = self._word + extra + 1
            cells[self._word : end] = [" ".join(cells[self._word : end])]
        elif has_position(cells[last]) and all(
            LABEL_WORD.fullmatch(cell) and not is_tag(cell) for cell in cells[last + 1 :]
        ):
            cells[last:] = [" ".join(cells[last:])]
        return cells


def _ends_with_spaced_tag(line: str) -> bool:
    rest, _, last = line.rpartition(" ")
    return bool(rest) and rest[-1] not in ",;|" and is_tag(last)


def _split_tabs(line: str) -> list[str]:
    """A line with no tab is split at spaces, but not at a no-break space, which tokens hold."""
    if "\t" not in line:
        return list(filter(None, line.split(" ")))
    cells = line.split("\t")
    return [cell.strip() for cell in cells] if " " in line else cells


def _split_quoted(line: str, separator: str) -> list[str]:
    cells = next(split_rows([line], separator)).cells if '"' in line else None
    return [cell.strip() for cell in cells or line.split(separator)]
