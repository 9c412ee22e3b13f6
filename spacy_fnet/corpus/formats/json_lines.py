"""What the JSON formats share: one object a line, with checked fields."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from ...errors import UserError
from ...io.json_lines import read_json

T = TypeVar("T")
KINDS = {str: "a string", int: "a whole number", list: "a list"}


def parse_lines(path: Path, parse: Callable[[Any, int], T]) -> Iterator[T]:
    """Call `parse` with each object and its line number, and add that place to its errors."""
    for number, record in read_json(path):
        try:
            parsed = parse(record, number)
        except UserError as error:
            raise UserError(str(error), path, number) from error
        yield parsed


def field(record: Any, name: str, kind: type[T]) -> T:
    if not isinstance(record, dict) or name not in record:
        raise UserError(f'expected an object with the field "{name}", found {record!r:.80}.')
    if type(record[name]) is not kind:
        raise UserError(f'"{name}" must be {KINDS[kind]}, not {record[name]!r:.80}.')
    return record[name]


def strings(record: Any, name: str) -> list[str]:
    values = field(record, name, list)
    if not set(map(type, values)) <= {str}:
        raise UserError(f'"{name}" must be a list of strings, not {values!r:.80}.')
    return values
