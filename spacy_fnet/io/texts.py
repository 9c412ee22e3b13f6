"""The texts alone from raw input, and long ones in pieces."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from .inputs import find_files
from .lines import BadRecord
from .records import ReadOptions, read_records
from .sentences import last_sentence_end

# The greedy start makes a match end at the last white space.
TO_LAST_SPACE = re.compile(r".*\s", re.DOTALL)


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
        middle, end = start + limit // 2, start + limit
        words = TO_LAST_SPACE.match(text, start, end)
        end = (
            last_sentence_end(text, middle, end)
            or text.rfind("\n", middle, end) + 1
            or (words.end() if words else end)
        )
        yield start, text[start:end]
        start = end
    yield start, text[start:]
