"""Raw text in any format, as a stream of records."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import UserError
from .inputs import (
    FORMAT_OF_SUFFIX,
    STANDARD_INPUT,
    BadRecord,
    content_suffix,
    find_files,
    is_unicode,
    open_text,
    source_name,
    wrong_encoding,
)
from .json_lines import scan_json
from .parquet import ArrowRow, open_parquet
from .plain_text import split_documents
from .tables import scan_table

JSON_START = re.compile(r'(\[\s*)?\{\s*"|[\[{]$')
# The key in `doc.user_data` of a record's other fields.
FIELDS_KEY = "fields"


class ReadOptions(NamedTuple):
    text_field: str = "text"
    format: str | None = None
    unit: str | None = None
    encoding: str | None = None
    folder: Path = Path()  # Where relative paths start, for a reader in another process.


class TextRecord(NamedTuple):
    file: str
    line: int  # In Parquet, .spacy files and JSON arrays, the row.
    fields: dict[str, Any]
    text_field: str
    doc: bytes | None = None  # The annotations that came with the text in a .spacy file.
    row: ArrowRow | None = None  # The fields as a Parquet file has them.

    @property
    def text(self) -> str:
        return self.fields[self.text_field]

    def rejected(self, error: str) -> BadRecord:
        content = json.dumps(self.fields, ensure_ascii=False, default=str)
        return BadRecord(self.file, self.line, error, content)


def read_texts(
    paths: Sequence[Path], text_field: str = "text", encoding: str | None = None
) -> Iterator[str]:
    """The texts in files, folders and patterns, but for blank ones. A bad record raises."""
    for path in find_files(paths):
        for record in read_records(path, ReadOptions(text_field, encoding=encoding)):
            if isinstance(record, BadRecord):
                raise record.as_error()
            if record.text.strip():
                yield record.text


def read_records(path: Path, options: ReadOptions) -> Iterator[TextRecord | BadRecord]:
    """A record that can't be used is yielded as such; a file that can't be read raises."""
    source, text_field = source_name(path), options.text_field
    path = path if path == STANDARD_INPUT else options.folder / path
    format = options.format or FORMAT_OF_SUFFIX.get(content_suffix(path))
    if format == "spacy":
        yield from _read_docs(path, source, text_field)
    elif format == "parquet":
        with open_parquet(path) as table:
            for number, (fields, row) in enumerate(table.rows_with_originals(), 1):
                yield _record(source, number, fields, text_field, row)
    else:
        for item in _read_lines(path, source, format, options):
            yield item if isinstance(item, BadRecord) else _record(source, *item, text_field)


def _record(
    source: str, line: int, fields: Any, wanted: str, row: ArrowRow | None = None
) -> TextRecord | BadRecord:
    if not isinstance(fields, dict):
        error = f'A record must be an object, such as {{"{wanted}": "..."}}.'
        return BadRecord(source, line, error, json.dumps(fields))
    name = wanted
    if name not in fields:
        name = next((key for key in fields if key.strip().casefold() == wanted.casefold()), name)
    record = TextRecord(source, line, fields, name, row=row)
    if name not in fields:
        found = ", ".join(map(repr, fields)) or "none"
        return record.rejected(f"No field {name!r} (it has {found}). Name one with --text-field.")
    if not isinstance(record.text, str):
        value = json.dumps(record.text, default=str)[:40]
        return record.rejected(f"The field {name!r} holds {value}, which is not text.")
    if not is_unicode(record.text):
        return record.rejected("The text holds half of a UTF-16 surrogate pair. Remove it.")
    return record


def _read_docs(path: Path, source: str, text_field: str) -> Iterator[TextRecord]:
    # Importing spaCy takes seconds, which a reader of other formats is spared.
    from spacy.vocab import Vocab

    from .shards import read_docs

    for number, doc in enumerate(read_docs(path, Vocab()), 1):
        fields = doc.user_data.get(FIELDS_KEY)
        fields = {**(fields if isinstance(fields, dict) else {}), text_field: doc.text}
        yield TextRecord(source, number, fields, text_field, doc.to_bytes())


def _read_lines(
    path: Path, source: str, format: str | None, options: ReadOptions
) -> Iterator[tuple[int, Any] | BadRecord]:
    encoding = options.encoding
    # A cell keeps its own line ends, or the offsets that come with it would be wrong.
    newline = "" if format == "csv" else None
    # Escaping lets one bad byte spoil one record and not the rest of the file.
    with open_text(path, encoding, errors="surrogateescape", newline=newline) as file:
        head = []
        for line in file:
            head.append(line)
            if line.strip():
                break
        else:
            return
        first, lines = head[-1].strip(), chain(head, file)
        if "\0" in first and (first.count("\0") > len(first) / 4 or not is_unicode(first)):
            raise UserError(wrong_encoding(encoding), source)
        if format == "csv":
            yield from scan_table(lines, source, [options.text_field], encoding=encoding)
        elif format == "jsonl" or (format is None and JSON_START.match(first)):
            yield from scan_json(lines, source, encoding)
        else:
            for number, text in split_documents(lines, options.unit):
                place = {} if path == STANDARD_INPUT else {"file": source, "line": number}
                if is_unicode(text):
                    yield number, {**place, options.text_field: text}
                else:
                    yield BadRecord(source, number, wrong_encoding(encoding), text)
