"""AFET: a sentence a line, as JSON with "tokens" and "mentions"."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...io.typed import Mention, Record
from .json_lines import field, parse_lines, strings


def read_afet(path: Path) -> Iterator[Record]:
    return parse_lines(path, _parse)


def _parse(record: Any, line: int) -> Record:
    mentions = [
        Mention(field(item, "start", int), field(item, "end", int), strings(item, "labels"))
        for item in field(record, "mentions", list)
    ]
    return Record(strings(record, "tokens"), mentions, line)
