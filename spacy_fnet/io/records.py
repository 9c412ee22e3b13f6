"""Raw text in any format, as a stream of records."""

import io
import json
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from ..errors import UserError
from .containers import read_docbin, read_parquet
from .inputs import FORMAT_OF_SUFFIX, STANDARD_INPUT
from .lines import NOT_UTF8, BadRecord, content_suffix, open_text
from .plain import split_documents
from .tables import scan_table

Rows = Iterator[tuple[int, Any] | BadRecord]

JSON_START = re.compile(r'(\[\s*)?\{\s*"|[\[{]$')


class ReadOptions(NamedTuple):
    text_field: str = "text"
    format: str | None = None
    unit: str | None = None
    folder: Path = Path()  # Where relative paths start, for a reader in another process.


class TextRecord(NamedTuple):
    file: str
    line: int  # In Parquet, .spacy files and JSON arrays, the row.
    fields: dict[str, Any]
    text_field: str
    doc: bytes | None = None  # The annotations that came with the text in a .spacy file.

    @property
    def text(self) -> str:
        return self.fields[self.text_field]

    def rejected(self, error: str) -> BadRecord:
        content = json.dumps(self.fields, ensure_ascii=False, default=str)
        return BadRecord(self.file, self.line, error, content)


def source_name(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


def read_records(path: Path, options: ReadOptions) -> Iterator[TextRecord | BadRecord]:
    """A record that can't be used is yielded as such; a file that can't be read raises."""
    source = source_name(path)
    path = path if path == STANDARD_INPUT else options.folder / path
    format = options.format or FORMAT_OF_SUFFIX.get(content_suffix(path))
    if format == "spacy":
        for number, (fields, doc) in enumerate(read_docbin(path, options.text_field), 1):
            yield TextRecord(source, number, fields, options.text_field, doc)
        return
    rows: Rows
    if format == "parquet":
        rows = enumerate(read_parquet(path), 1)
    else:
        rows = _read_lines(path, source, format, options)
    for row in rows:
        yield row if isinstance(row, BadRecord) else _record(source, *row, options.text_field)


def _record(source: str, line: int, fields: Any, wanted: str) -> TextRecord | BadRecord:
    if not isinstance(fields, dict):
        error = f'A record must be an object, such as {{"{wanted}": "..."}}.'
        return BadRecord(source, line, error, json.dumps(fields))
    name = wanted
    if name not in fields:
        name = next((key for key in fields if key.strip().casefold() == wanted.casefold()), name)
    record = TextRecord(source, line, fields, name)
    if name not in fields:
        found = ", ".join(map(repr, fields)) or "none"
        return record.rejected(f"No field {name!r} (it has {found}). Name one with --text-field.")
    if not isinstance(record.text, str):
        value = json.dumps(record.text, default=str)[:40]
        return record.rejected(f"The field {name!r} holds {value}, which is not text.")
    if not _is_unicode(record.text):
        return record.rejected("The text holds half of a UTF-16 surrogate pair. Remove it.")
    return record


def _read_lines(path: Path, source: str, format: str | None, options: ReadOptions) -> Rows:
    with _open(path) as file:
        head = []
        for line in file:
            head.append(line)
            if line.strip():
                break
        else:
            return
        first, lines = head[-1].strip(), chain(head, file)
        if "\0" in first and (first.count("\0") > len(first) / 4 or not _is_unicode(first)):
            raise UserError(NOT_UTF8, source)
        if format == "csv":
            for row in scan_table(lines, source, [options.text_field]):
                if isinstance(row, BadRecord):
                    yield row
                else:
                    yield _undecodable(source, row[0], ",".join(row[1].values())) or row
        elif format == "jsonl" or (format is None and JSON_START.match(first)):
            yield from _read_json(lines, first, source)
        else:
            for number, text in split_documents(lines, options.unit):
                place = {} if path == STANDARD_INPUT else {"file": source, "line": number}
                fields = {**place, options.text_field: text}
                yield _undecodable(source, number, text) or (number, fields)


def _open(path: Path) -> AbstractContextManager[TextIO]:
    # Escaping lets one bad byte spoil one record and not the rest of the file.
    if path != STANDARD_INPUT:
        return open_text(path, errors="surrogateescape")
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="surrogateescape", newline=None)
    return nullcontext(sys.stdin)


def _read_json(lines: Iterable[str], first: str, source: str) -> Rows:
    if first == "{" or first.startswith("["):
        lines = list(lines)
        with suppress(ValueError, RecursionError):
            value = json.loads("".join(lines), strict=False)
            for number, item in enumerate(value if isinstance(value, list) else [value], 1):
                content = json.dumps(item, ensure_ascii=False)
                yield _undecodable(source, number, content) or (number, item)
            return
    for number, line in split_documents(lines, "line"):
        try:
            yield _undecodable(source, number, line) or (number, json.loads(line, strict=False))
        except (ValueError, RecursionError) as error:
            message = f"Not valid JSON ({getattr(error, 'msg', error)}). Write one object a line."
            yield BadRecord(source, number, message, line)


def _undecodable(source: str, line: int, content: str) -> BadRecord | None:
    return None if _is_unicode(content) else BadRecord(source, line, NOT_UTF8, content)


def _is_unicode(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True
