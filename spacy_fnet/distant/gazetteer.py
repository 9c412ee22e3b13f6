"""A list of names with their types, from a table, JSON or EntityRuler patterns, indexed."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, product
from math import prod
from pathlib import Path
from typing import Any

from ..corpus.labels import LabelResolver, split_labels
from ..errors import UserError
from ..io.inputs import open_text
from ..io.json_lines import read_json
from ..io.tables import read_table
from ..taxonomy.paths import deepest
from .tokenising import name_parts

TYPE_COLUMNS = ("types", "type", "labels", "label")
ALIAS_COLUMNS = ("aliases", "alias", "synonyms")
ALIAS_SEPARATOR = re.compile(r"[;|\n]")
# Longer than any name, and short enough that indexing every beginning stays cheap.
MAX_NAME_CHARACTERS = 300
# The attributes by which an EntityRuler pattern gives a token's own text.
WORD_ATTRIBUTES = ("ORTH", "TEXT", "LOWER", "NORM")
MAX_NAMES_OF_PATTERN = 10_000

Types = tuple[str, ...]
Spellings = tuple[tuple[str, Types], ...]
# The line number, the name followed by its aliases, and the labels. A pattern may give no name.
Row = tuple[int, list[str], tuple[str, ...]]


class Gazetteer:
    def __init__(self, path: Path, resolve: LabelResolver, encoding: str | None = None) -> None:
        # Each spelling of a name with its types, under the name's parts joined by spaces.
        # The beginning of a longer name is a key too, so a search knows when to stop.
        self.index: dict[str, Spellings] = {}
        self.name_count = 0
        self.type_sets: set[Types] = set()
        # For names that start without a capital: the second parts, or "", under each first one.
        self.lower_case_starts: dict[str, set[str]] = {}
        self.skipped: Counter[str] = Counter()
        self._lower_case_count = 0
        for line, names, labels in read_gazetteer(path, encoding):
            if not names:
                self.skipped["patterns that are more than words"] += 1
                continue
            try:
                types = resolve(labels)
            except UserError as error:
                raise UserError(str(error), path, line) from error
            if not types or not names[0]:
                self.skipped["rows with no name" if types else "rows with no type"] += 1
                continue
            self.type_sets.add(types)
            for name in names:
                self._add(name.rstrip(" ,;:"), types)
        if not self.name_count:
            problems = [f"{count:,} {reason}" for reason, count in self.skipped.items()]
            found = "; ".join([*problems, *resolve.notes()]) or "it has no rows"
            raise UserError(f"no name with a type ({found}).", path)

    @property
    def is_lower_case(self) -> bool:
        """Whether the list keeps no case, so that lower case says nothing about a name."""
        return self._lower_case_count > 0.95 * self.name_count

    def _add(self, name: str, types: Types) -> None:
        if not 1 < len(name) <= MAX_NAME_CHARACTERS or not any(map(str.isalpha, name)):
            self.skipped[f"names with no letter, one character or over {MAX_NAME_CHARACTERS}"] += 1
            return
        index = self.index
        key, *rest = name_parts(name)
        if not name[0].isupper():
            self.lower_case_starts.setdefault(key, set()).add(rest[0] if rest else "")
        for part in rest:
            index.setdefault(key, ())
            key = f"{key} {part}"
        spellings = index.get(key, ())
        for place, (spelling, earlier) in enumerate(spellings):
            if spelling == name:
                merged = name, union(earlier, types)
                index[key] = (*spellings[:place], merged, *spellings[place + 1 :])
                return
        index[key] = (*spellings, (name, types))
        self.name_count += 1
        self._lower_case_count += name.islower()


@lru_cache(maxsize=65536)
def union(first: Types, second: Types) -> Types:
    return tuple(deepest(first + second))


def read_gazetteer(path: Path, encoding: str | None = None) -> Iterator[Row]:
    with open_text(path, encoding) as lines:
        first_line = next(filter(str.strip, lines), "").lstrip()
    if not first_line.startswith(("{", "[")):
        yield from _read_table_rows(path, encoding)
        return
    for line, record in read_json(path, encoding):
        try:
            yield parse_record(record, line)
        except UserError as error:
            raise UserError(str(error), path, line) from error


def _read_table_rows(path: Path, encoding: str | None) -> Iterator[Row]:
    rows = read_table(path, ["name"], [*TYPE_COLUMNS, *ALIAS_COLUMNS], encoding)
    if not (first := next(rows, None)):
        return
    columns = {column.lower(): column for column in first[1]}
    type_column = next((columns[name] for name in TYPE_COLUMNS if name in columns), None)
    alias_column = next((columns[name] for name in ALIAS_COLUMNS if name in columns), "")
    if type_column is None:
        raise UserError(f"no column is named 'types'. The header has {list(first[1])}.", path)
    for line, row in chain([first], rows):
        names = [row["name"]]
        if aliases := row.get(alias_column):
            names += _split_aliases(aliases)
        yield line, names, split_labels(row[type_column])


def parse_record(record: Any, line: int) -> Row:
    fields = {key.lower(): value for key, value in record.items()} if type(record) is dict else {}
    if "pattern" in fields and isinstance(fields.get("label"), str):
        return line, _pattern_names(fields["pattern"]), (fields["label"],)
    if "name" not in fields or fields.keys().isdisjoint(TYPE_COLUMNS):
        raise UserError(f'expected an object with "name" and "types", found {record!r:.80}.')
    name = fields["name"] or ""
    labels: Any = next(filter(None, map(fields.get, TYPE_COLUMNS)), [])
    aliases: Any = next(filter(None, map(fields.get, ALIAS_COLUMNS)), [])
    labels = list(split_labels(labels)) if isinstance(labels, str) else labels
    aliases = _split_aliases(aliases) if isinstance(aliases, str) else aliases
    lists = type(labels) is type(aliases) is list
    if not lists or not all(isinstance(value, str) for value in (name, *labels, *aliases)):
        raise UserError('"name" must be a string, and "types" and "aliases" lists of strings.')
    return line, [name.strip(), *filter(None, map(str.strip, aliases))], tuple(labels)


def _pattern_names(pattern: Any) -> list[str]:
    """The phrases that an EntityRuler pattern matches, or none if it tests more than words."""
    if isinstance(pattern, str):
        return [pattern.strip()]
    if not isinstance(pattern, list) or not all(isinstance(token, dict) for token in pattern):
        raise UserError(f'"pattern" must be a string or a list of objects, not {pattern!r:.80}.')
    choices = list(map(_token_choices, pattern))
    if prod(map(len, choices)) > MAX_NAMES_OF_PATTERN:
        return []
    return [name for words in product(*choices) if (name := " ".join(filter(None, words)))]


def _token_choices(token: dict[str, Any]) -> list[str]:
    tests = {key.upper(): value for key, value in token.items()}
    operator = tests.pop("OP", None)
    if len(tests) != 1 or min(tests) not in WORD_ATTRIBUTES or operator not in (None, "?"):
        return []
    (value,) = tests.values()
    words = value["IN"] if isinstance(value, dict) and list(value) == ["IN"] else [value]
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        return []
    return [*words, ""] if operator else words


def _split_aliases(cell: str) -> list[str]:
    return list(filter(None, map(str.strip, ALIAS_SEPARATOR.split(cell))))
