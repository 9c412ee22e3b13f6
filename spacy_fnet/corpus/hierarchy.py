"""The hierarchy file: lines of `path | description | name; name`, or a sheet with a header."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..errors import UserError
from ..io.inputs import open_text
from ..io.tables import split_rows
from ..taxonomy.entries import TypeEntry
from ..taxonomy.paths import as_path

# No path holds one of these, so the first on a line is that line's separator.
SEPARATOR = re.compile(r"[|\t,;]")
# A line that starts with "#", or the rest of one whose path is followed by it.
COMMENT = re.compile(r"^\W*#(?![,;\t]\"?\w).*|^([^|\t,;]*?)\s#(\s.*|$)")
# What a column holds, by its heading. Of several columns of types, the earlier kind is read.
HEADINGS = {
    "path": r"((type|full) )?paths?",
    "level": r"(level|tier|l) ?\d|sub ?(type|category|class)|(coarse|fine)( type| label)?",
    "type": r"(entity |fine )?(types?|labels?|category|categories|class(es)?|tags?)( name)?",
    "name": r"name",
    "parent": r"parent( type| path| category)?|supertype",
    "description": r"(type )?descriptions?|desc|definition|meaning|gloss|explanation",
    "examples": r"examples?( names| mentions| entities)?|names|instances|samples",
}
TYPE_COLUMNS = ("path", "type", "level", "name")

# The indexes of each kind of column.
Columns = dict[str, list[int]]
NO_HEADER: Columns = {"path": [0], "description": [1], "examples": [*range(2, 1000)]}


def read_hierarchy(path: str | Path, encoding: str | None = None) -> list[TypeEntry]:
    """The types that the file lists, in its order. Ancestors are implied, and not added."""
    with open_text(Path(path), encoding) as file:
        lines = list(file)
    rows = list(_split_lines(lines, 0, None, path))
    columns = NO_HEADER
    if header := _find_header(rows):
        number, columns = header
        separator = SEPARATOR.search(lines[number - 1])
        rows = list(_split_lines(lines, number, separator[0] if separator else None, path))
    labels = _labels(rows, columns, path)
    has_slashes = any(label.startswith("/") for label in labels)
    entries: dict[str, TypeEntry] = {}
    for (number, cells), label in zip(rows, labels, strict=True):
        is_indented = lines[number - 1][0] == " " and not label.startswith("/")
        if not any(map(str.isalnum, label)) or is_indented and min(_type_columns(columns)) == 0:
            message = "start each line with a whole path, such as /person/politician."
            raise UserError(message, path, number)
        if "/" not in label and not header and _is_no_type(label, cells, has_slashes, not entries):
            raise UserError(
                f"{label!r} is not a path. Start a type with /, and a title with #, or name the "
                "columns path, description and examples.",
                path,
                number,
            )
        earlier = entries.get(as_path(label), TypeEntry(as_path(label)))
        listed = ";".join(_cells(cells, columns, "examples"))
        examples = filter(None, map(str.strip, re.split("[;\n]", listed)))
        entries[earlier.path] = TypeEntry(
            earlier.path,
            earlier.description
            or " ".join(" ".join(_cells(cells, columns, "description")).split()),
            tuple(dict.fromkeys([*earlier.examples, *examples])),
        )
    if not entries:
        raise UserError("no types. Write one path a line, such as /person/politician.", path)
    return list(entries.values())


def _split_lines(
    lines: list[str], index: int, separator: str | None, path: str | Path
) -> Iterator[tuple[int, list[str]]]:
    """The line number and cells of each row from `index` on that is not empty or a comment."""
    while index < len(lines):
        number, line = index + 1, COMMENT.sub(r"\1", lines[index])
        own = separator or (found[0] if (found := SEPARATOR.search(line)) else "|")
        cells: list[str] | None = line.split(own)
        # Bars are typed by people, whose quotation marks are text; the others come from sheets.
        if '"' in line and (own != "|" or line.startswith('"')):
            _, cells, text = next(split_rows(map(lines.__getitem__, range(index, len(lines))), own))
            index += text.count("\n")
        if cells is None:
            raise UserError("a quotation mark is out of place.", path, number)
        if any(map(str.strip, cells)):
            yield number, [cell.strip() for cell in cells]
        index += 1


def _find_header(rows: list[tuple[int, list[str]]]) -> tuple[int, Columns] | None:
    for index, (number, cells) in enumerate(rows):
        if any(cell.startswith("/") for cell in cells):
            break
        columns: Columns = {}
        for place, cell in enumerate(cells):
            heading = re.sub(r"[\s_-]+", " ", cell.casefold())
            kinds = [kind for kind, names in HEADINGS.items() if re.fullmatch(names, heading)]
            if kinds:
                columns.setdefault(kinds[0], []).append(place)
        below = [cells for _, cells in rows[index + 1 :]]
        with_paths = [
            place
            for place in range(len(cells))
            if below and all("".join(row[place : place + 1]).startswith("/") for row in below)
        ]
        # Further down, a lone "label" is a type, unless all that follows it are paths.
        is_header = index == 0 or len(columns) > 1 or with_paths
        if is_header and (_type_columns(columns) or with_paths and columns):
            unknown = set(range(len(cells))).difference(*columns.values())
            if own_paths := [p for p in with_paths if p not in columns.get("parent", ())]:
                columns.setdefault("path", own_paths[:1])
            if _type_columns(columns) == [0] and 1 in unknown and len(cells) <= 3:
                # The usual order of columns, under a heading that is not known here.
                is_prose = any(" " in "".join(row[1:2]) for row in below)
                columns.setdefault("description", [1] if is_prose else [])
            return number, columns
    return None


def _type_columns(columns: Columns) -> list[int]:
    """One column, or one for each level."""
    if "path" not in columns and "level" in columns:
        return sorted(columns.get("type", []) + columns["level"])
    return next((columns[kind][:1] for kind in TYPE_COLUMNS if kind in columns), [])


def _labels(rows: list[tuple[int, list[str]]], columns: Columns, path: str | Path) -> list[str]:
    levels = {"type": _type_columns(columns)}
    names = ["/".join(_cells(cells, levels, "type")) for _, cells in rows]
    parents = ["".join(_cells(cells, columns, "parent")[:1]) for _, cells in rows]
    parent_of = dict(zip(names, parents, strict=True))
    labels = []
    for (number, cells), label, parent in zip(rows, names, parents, strict=True):
        if len(levels["type"]) > 1 and not cells[levels["type"][0]]:
            raise UserError("this row has no first level. Repeat it in each row.", path, number)
        while label and parent and not label.startswith("/"):
            if parent.isdecimal() or label.count("/") > len(rows):
                message = f"{parent!r} can't be the parent. Give a type's name, or whole paths."
                raise UserError(message, path, number)
            label, parent = f"{parent}/{label}", parent_of.get(parent, "")
        labels.append(label)
    return labels


def _cells(cells: list[str], columns: Columns, kind: str) -> list[str]:
    places = columns.get(kind, [])[: len(cells)]
    return [cells[place] for place in places if place < len(cells) and cells[place]]


def _is_no_type(label: str, cells: list[str], has_slashes: bool, is_first: bool) -> bool:
    """Whether a first cell with no slash is a row number, a title or an unknown heading."""
    is_heading = is_first and any(cells[1:]) and label[0].isupper()
    has_path_later = any(re.fullmatch(r"/\S+", cell) for cell in cells[1:])
    return label.isdecimal() or has_path_later or has_slashes and (" " in label or is_heading)
