"""The texts alone from raw input, and long ones in pieces."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from .inputs import find_files
from .lines import BadRecord
from .records import ReadOptions, read_records

# Best first. The greedy start makes each match end at the last such place.
BREAKS = [
    re.compile(f".*(?:{pattern})", re.DOTALL)
    for pattern in (r"\n[ \t\r]*\n", r"[.!?][\"'”’)]?\s(?![a-z])|[。！？]", r"\n", r"\s")
]


def read_texts(paths: Sequence[Path], text_field: str = "text") -> Iterator[str]:
    """The texts in files, folders and patterns, but for blank ones. A bad record raises."""
    for path in find_files(paths):
        for record in read_records(path, ReadOptions(text_field)):
            if isinstance(record, BadRecord):
                raise record.as_error()
            if record.text.strip():
                yield record.text


def split_text(text: str, limit: int) -> Iterator[tuple[int, str]]:
    """Yield the offset and text of pieces of at most `limit` characters that add up to `text`.

    Each ends at a paragraph where one ends in its second half, or else a sentence, line or word.
    """
    start = 0
    while len(text) - start > limit:
        end = start + limit
        matches = (pattern.match(text, start + limit // 2, end) for pattern in BREAKS)
        match = next(filter(None, matches), None) or BREAKS[-1].match(text, start, end)
        end = match.end() if match else end
        yield start, text[start:end]
        start = end
    yield start, text[start:]
