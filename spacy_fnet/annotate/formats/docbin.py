"""spaCy's `DocBin`, with the types in their extensions and the other fields in `user_data`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from spacy.tokens import Doc, DocBin

from ...io.texts import FIELDS_KEY
from .base import OutputFormat, TypedRecord, as_text, json_line


class Docs(OutputFormat):
    def encode(self, records: Sequence[TypedRecord]) -> bytes:
        docs = DocBin(store_user_data=True)
        for record in records:
            doc = record.docs[0]
            if len(record.docs) > 1:
                doc = Doc.from_docs(record.docs, ensure_whitespace=False)
            fields = record.other_fields()
            if fields:
                doc.user_data[FIELDS_KEY] = _packable(json.loads(json_line(fields)))
            docs.add(doc)
        return docs.to_bytes()

    def merge(self, parts: Sequence[Path], layout: None, file: BinaryIO) -> None:
        docs = DocBin(store_user_data=True)
        for part in parts:
            docs.merge(DocBin(store_user_data=True).from_disk(part))
        file.write(docs.to_bytes())


def _packable(value: object) -> object:
    """MessagePack has neither JSON's huge integers nor its lone surrogates."""
    if isinstance(value, dict):
        return {as_text(name): _packable(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(_packable, value))
    is_huge = isinstance(value, int) and not -(2**63) <= value < 2**64
    return as_text(value) if is_huge or isinstance(value, str) else value


FORMAT = Docs()
