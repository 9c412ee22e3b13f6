"""Hugging Face Parquet: "tokens", and tags that are strings or index the names in the schema."""

import json
from collections.abc import Iterator
from pathlib import Path

from ...errors import UserError
from ...io.parquet import ParquetReader, open_parquet
from ...io.typed import Record
from .tags import tagged_mentions

TAG_COLUMNS = ("fine_ner_tags", "ner_tags", "tags")


def read_parquet(path: Path) -> Iterator[Record]:
    with open_parquet(path) as table:
        yield from _read_rows(table, path)


def _read_rows(table: ParquetReader, path: Path) -> Iterator[Record]:
    columns = table.schema.names
    tag_column = next((name for name in TAG_COLUMNS if name in columns), None)
    if "tokens" not in columns or tag_column is None:
        message = f"expected the columns tokens and {' or '.join(TAG_COLUMNS)}, found {columns}."
        raise UserError(message, path)
    names = _tag_names(table.schema.metadata or {}, tag_column)
    for number, row in enumerate(table.rows(["tokens", tag_column]), 1):
        words, tags = row["tokens"], row[tag_column]
        if not (isinstance(words, list) and isinstance(tags, list) and len(words) == len(tags)):
            raise UserError(f"row {number} must have a list of tokens, and a tag for each.", path)
        tags = [names.get(tag, tag) for tag in tags]
        for value in (*words, *tags):
            if not isinstance(value, str):
                raise UserError(
                    f"row {number} holds {value!r}, which is neither a string nor the number of "
                    'a tag named in the schema\'s "huggingface" metadata. Save tags as strings.',
                    path,
                )
        yield Record(words, tagged_mentions(tags), number)


def _tag_names(metadata: dict[bytes, bytes], column: str) -> dict[int, str]:
    try:
        feature = json.loads(metadata[b"huggingface"])["info"]["features"][column]
        # A list of labels has been written in both of these ways.
        label = feature[0] if isinstance(feature, list) else feature["feature"]
        return dict(enumerate(label["names"]))
    except (LookupError, TypeError, ValueError):
        return {}
