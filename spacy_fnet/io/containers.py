"""Raw text in the two binary formats, Parquet and `.spacy`."""

import io
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import smart_open

from ..errors import UserError, import_extra
from .inputs import STANDARD_INPUT

# The key in `doc.user_data` of a record's other fields.
FIELDS_KEY = "fields"


def read_parquet(path: Path) -> Iterator[dict[str, Any]]:
    arrow = import_extra("pyarrow", "parquet")
    parquet = import_extra("pyarrow.parquet", "parquet")
    with _open_bytes(path) as file:
        try:
            table = parquet.ParquetFile(file, buffer_size=2**20, pre_buffer=False)
            for batch in table.iter_batches(256, use_threads=False):
                yield from batch.to_pylist()
        except (arrow.ArrowException, OSError, EOFError) as error:
            raise UserError(f"Not a whole Parquet file ({error}).", path) from error


def read_docbin(path: Path, text_field: str) -> Iterator[tuple[dict[str, Any], bytes]]:
    """Yield each doc's fields, its text among them, and the doc itself as bytes."""
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    with _open_bytes(path) as file:
        try:
            docs = DocBin().from_bytes(file.read())
        except (ValueError, KeyError, TypeError, EOFError, zlib.error) as error:
            raise UserError("Not a whole .spacy file (a saved DocBin).", path) from error
    for doc in docs.get_docs(Vocab()):
        fields = doc.user_data.get(FIELDS_KEY)
        yield {**(fields if isinstance(fields, dict) else {}), text_field: doc.text}, doc.to_bytes()


def _open_bytes(path: Path) -> BinaryIO:
    if path == STANDARD_INPUT:
        return io.BytesIO(sys.stdin.buffer.read())
    return smart_open.open(path.absolute(), "rb")
