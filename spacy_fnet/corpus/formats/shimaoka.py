"""Shimaoka et al. (2017): a mention a line, as start, end, tokens and types between tabs."""

import re
from collections.abc import Iterator
from pathlib import Path

from ...errors import UserError
from ...io.inputs import open_text
from ...io.typed import Mention, Record
from .merging import merge_sentences

LINE = re.compile(r" *(-?\d{1,9}) *\t *(-?\d{1,9}) *\t([^\t]*)(?:\t([^\t]*))?")


def read_shimaoka(path: Path) -> Iterator[Record]:
    return merge_sentences(_read_mentions(path))


def _read_mentions(path: Path) -> Iterator[Record]:
    with open_text(path) as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip() or line.lower().startswith("start\tend\t"):
                continue
            if not (columns := LINE.match(line.rstrip("\r\n"))):
                message = f"expected start, end, tokens and types between tabs, not {line!r:.80}."
                raise UserError(message, path, number)
            start, end, words, labels = columns.groups("")
            mention = Mention(int(start), int(end), labels.split())
            yield Record([word for word in words.split(" ") if word], [mention], number)
