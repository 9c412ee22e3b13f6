"""Open Entity (Choi et al., 2018): a mention a line, as JSON with its two contexts."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...io.typed import Mention, Record
from .json_lines import field, parse_lines, strings
from .merging import merge_sentences


def read_open_entity(path: Path) -> Iterator[Record]:
    return merge_sentences(parse_lines(path, _parse))


def _parse(record: Any, line: int) -> Record:
    left = strings(record, "left_context_token")
    words = field(record, "mention_span", str).split()
    mention = Mention(len(left), len(left) + len(words), strings(record, "y_str"))
    return Record([*left, *words, *strings(record, "right_context_token")], [mention], line)
