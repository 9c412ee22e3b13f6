"""JSON Lines, and JSON files that hold their records in an array or spread over lines."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, dropwhile
from pathlib import Path
from typing import Any

from ..errors import UserError
from .inputs import BadRecord, is_unicode, open_text, source_name, wrong_encoding

# Exports often have raw tabs and line breaks inside their strings.
DECODER = json.JSONDecoder(strict=False)
INDENTED_START = re.compile(r"[\[{][\[{\s]{0,8}")
SPACE = re.compile(r"\s*")
SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


def read_json(path: Path, encoding: str | None = None) -> Iterator[tuple[int, Any]]:
    """Yield each record with its line number or, in an array, its place. A bad record raises."""
    source = source_name(path)
    with open_text(path, encoding) as lines:
        for item in _scan(lines, source):
            if isinstance(item, BadRecord):
                raise item.as_error()
            number, value, line = item
            if line is None or SURROGATE_ESCAPE.search(line):
                try:
                    json.dumps(value, ensure_ascii=False).encode()
                except UnicodeEncodeError as error:
                    message = f"{error.object[error.start]!r} is half of a character. Remove it."
                    raise UserError(message, source, number) from error
            yield number, value


def scan_json(
    lines: Iterable[str], source: str, encoding: str | None = None
) -> Iterator[tuple[int, Any] | BadRecord]:
    """Like `read_json`, but it goes on after a bad record. Undecodable bytes come escaped."""
    for item in _scan(lines, source):
        if isinstance(item, BadRecord):
            number, content = item.line, item.content
        else:
            number, content = item[0], item[2] or json.dumps(item[1], ensure_ascii=False)
        if not is_unicode(content):
            yield BadRecord(source, number, wrong_encoding(encoding), content)
        else:
            yield item if isinstance(item, BadRecord) else item[:2]


def _scan(lines: Iterable[str], source: str) -> Iterator[tuple[int, Any, str | None] | BadRecord]:
    """A record comes with its line, if it has one to itself."""
    numbered = dropwhile(lambda item: not item[1].strip(), enumerate(lines, 1))
    if not (first := next(numbered, None)):
        return
    rows: Iterable[tuple[int, str]] = chain([first], numbered)
    is_indented = INDENTED_START.fullmatch(first[1].strip())
    if is_indented or first[1].lstrip().startswith("["):
        rows = list(rows)
        text = "\n" * (first[0] - 1) + "".join(line for _, line in rows)
        values = None
        with suppress(RecursionError):
            try:
                values = _decode_all(text)
            except json.JSONDecodeError as error:
                if is_indented:
                    message = f"Not valid JSON ({error.msg}, at column {error.colno})."
                    raise UserError(message, source, error.lineno) from error
        if values and (is_indented or len(values) == 1):
            items = (item for each in values for item in (each if type(each) is list else [each]))
            yield from ((number, item, None) for number, item in enumerate(items, 1))
            return
    for number, line in rows:
        if line := line.strip():
            try:
                yield number, DECODER.decode(line), line
            except (ValueError, RecursionError) as error:
                reason = getattr(error, "msg", error)
                message = f"Not valid JSON ({reason}). Write one object a line."
                yield BadRecord(source, number, message, line)


def _decode_all(text: str) -> list[Any]:
    """`jq` writes one indented value after another."""
    values, place = [], 0
    while (space := SPACE.match(text, place)) and space.end() < len(text):
        value, place = DECODER.raw_decode(text, space.end())
        values.append(value)
    return values
