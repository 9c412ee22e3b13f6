"""The hierarchy file: one type a line, as `path | description | name; name; name`."""

import csv
import re
from dataclasses import dataclass
from pathlib import Path

from ..errors import UserError
from ..io.inputs import open_text
from ..taxonomy.paths import as_path

# No path holds one of these, so the first on a line is that line's separator.
SEPARATOR = re.compile(r"[|\t,;]")
COMMENT = re.compile(r"^\W*#.*|\s#\s.*")
HEADINGS = {"type", "types", "path", "paths", "type path", "label", "labels"}


@dataclass(frozen=True)
class TypeEntry:
    path: str
    description: str = ""
    examples: tuple[str, ...] = ()


def read_hierarchy(path: str | Path) -> list[TypeEntry]:
    """The types that the file lists, in its order. Ancestors are implied, and not added."""
    with open_text(Path(path)) as lines:
        texts = [COMMENT.sub("", line).rstrip() for line in lines]
    rows = [(number, cells) for number, cells in enumerate(map(_cells, texts), 1) if any(cells)]
    entries: dict[str, TypeEntry] = {}
    rows = _below_header(rows)
    has_slashes = any(cells[0].startswith("/") for _, cells in rows)
    for number, (label, description, *names) in rows:
        if has_slashes and " " in label and "/" not in label:
            message = f"{label!r} is not a path. Start a type with /, and a title with #."
            raise UserError(message, path, number)
        if not label.strip("/ ") or (texts[number - 1][0] == " " and not label.startswith("/")):
            message = "start each line with a whole path, such as /person/politician."
            raise UserError(message, path, number)
        earlier = entries.get(as_path(label), TypeEntry(as_path(label)))
        examples = [name.strip() for cell in names for name in cell.split(";") if name.strip()]
        entries[earlier.path] = TypeEntry(
            earlier.path,
            earlier.description or description,
            tuple(dict.fromkeys([*earlier.examples, *examples])),
        )
    if not entries:
        raise UserError("no types. Write one path a line, such as /person/politician.", path)
    return list(entries.values())


def _cells(line: str) -> list[str]:
    separator = found.group() if (found := SEPARATOR.search(line)) else "|"
    # Bars are typed by people, whose quotation marks are text; the others come from spreadsheets.
    if separator == "|":
        cells = line.split("|")
    else:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in [*cells, ""]]


def _below_header(rows: list[tuple[int, list[str]]]) -> list[tuple[int, list[str]]]:
    for index, (_, cells) in enumerate(rows):
        if cells[0].startswith("/"):
            break
        # Further down, a lone "label" is a type; above "description" there can only be a title.
        if cells[0].lower() in HEADINGS and (index == 0 or cells[1].lower() == "description"):
            return rows[index + 1 :]
    return rows
