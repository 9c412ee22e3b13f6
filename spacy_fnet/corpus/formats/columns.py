"""CoNLL and Few-NERD: a token a line with its tag last, and a blank line between sentences."""

import re
from collections.abc import Iterator
from pathlib import Path

from ...errors import UserError
from ...io.inputs import open_text
from ...io.typed import Record
from .tags import OUTSIDE, SCHEME, tagged_mentions

METADATA = re.compile(r"#\s*(id\s+\S+\s+\S+=|id\s+(?!O$)\S*\d|[\w.]+ =)")
HEADER = re.compile(r"(tokens?|words?)\s(.*\s)?(tags?|labels?|ner|types?)", re.IGNORECASE)


def read_columns(path: Path) -> Iterator[Record]:
    words: list[str] = []
    tags: list[str] = []
    first_line = 1
    has_scheme = False
    with open_text(path) as lines:
        for number, line in enumerate(lines, 1):
            line = line.rstrip()
            if not line or line.startswith("-DOCSTART-"):
                if words:
                    yield Record(words, tagged_mentions(tags), first_line)
                words, tags, first_line = [], [], number + 1
                continue
            word, tag = split_line(line)
            if line[0] == "#" and _is_comment(line, tag) or number == 1 and HEADER.fullmatch(line):
                continue
            if not tag:
                raise UserError(f"expected a token and its tag, not {line!r:.80}.", path, number)
            if tag not in OUTSIDE:
                is_prefixed = bool(SCHEME.match(tag))
                has_scheme = has_scheme or is_prefixed
                # The last word of a title, or of a line that lost its tag, must not become a type.
                if not is_prefixed and (has_scheme or "\t" not in line and "-" not in tag):
                    message = f"{tag!r} is not a tag. End the line with O or B-X, or remove it."
                    raise UserError(message, path, number)
            words.append(word)
            tags.append(tag)
    if words:
        yield Record(words, tagged_mentions(tags), first_line)


def split_line(line: str) -> tuple[str, str]:
    """The first column and the last, which is empty where the line has only one."""
    if "\t" in line:
        return line[: line.index("\t")].strip(), line[line.rindex("\t") + 1 :].strip()
    word, _, rest = line.lstrip(" ").partition(" ")
    return word, rest.rpartition(" ")[2]


def _is_comment(line: str, tag: str) -> bool:
    """A "#" may also be a token, or start one."""
    if METADATA.match(line):
        return True
    has_two_columns = line.count("\t") == 1 and " " not in line
    return not (tag in OUTSIDE or SCHEME.match(tag) or has_two_columns)
