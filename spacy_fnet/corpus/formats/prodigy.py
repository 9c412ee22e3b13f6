"""Prodigy: a text a line, as JSON with "text" and "spans" in character offsets."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...io.typed import Mention, Record
from .json_lines import field, parse_lines


def read_prodigy(path: Path) -> Iterator[Record]:
    return parse_lines(path, _parse)


def _parse(record: Any, line: int) -> Record:
    text = field(record, "text", str)
    mentions = [
        Mention(field(span, "start", int), field(span, "end", int), [field(span, "label", str)])
        for span in (field(record, "spans", list) if record.get("spans") else [])
    ]
    answer = record.get("answer")
    refusal = f'answered "{answer}"' if answer in ("reject", "ignore") else ""
    return Record(text, mentions, line, refusal)
