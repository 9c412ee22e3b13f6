"""What the output formats share."""

import json
from base64 import b64encode
from collections.abc import Sequence
from datetime import date, time
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

from ...io.texts import TextRecord
from ..mentions import OUTPUT_FIELD, EntityDict

if TYPE_CHECKING:
    from spacy.tokens import Doc


class TypedRecord(NamedTuple):
    record: TextRecord
    ents: list[EntityDict]
    docs: "list[Doc]"  # More than one where a long text was split.
    mentions_field: str | None  # Where the record brought the mentions that are now in `ents`.

    def as_dict(self) -> dict[str, Any]:
        return {**self.record.fields, OUTPUT_FIELD: self.ents}

    def other_fields(self) -> dict[str, Any]:
        left_out = (self.record.text_field, OUTPUT_FIELD)
        return {name: value for name, value in self.record.fields.items() if name not in left_out}


class OutputFormat:
    """Workers encode each batch as a part. At the end, parts are merged into one or more files."""

    heading = b""

    def encode(self, records: Sequence[TypedRecord]) -> bytes:
        raise NotImplementedError

    def find_layout(self, parts: Sequence[Path]) -> Any:
        """What all the files of one output must agree on, such as their columns."""
        return None

    def merge(self, parts: Sequence[Path], layout: Any, file: BinaryIO) -> None:
        file.write(self.heading)
        for part in parts:
            file.write(part.read_bytes())


def _plain(value: Any) -> str:
    """Parquet has values that JSON lacks."""
    if isinstance(value, bytes):
        return b64encode(value).decode()
    return value.isoformat() if isinstance(value, date | time) else str(value)


_STRICT_JSON = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=_plain)


def json_line(value: Any) -> bytes:
    try:
        text = _STRICT_JSON.encode(value)
    except ValueError:  # NaN and infinity, which JSON lacks too, become null.
        lenient = json.dumps(value, default=_plain)
        text = _STRICT_JSON.encode(json.loads(lenient, parse_constant=lambda _: None))
    # Some readers take these three for line ends.
    for character in "\x85\u2028\u2029":
        text = text.replace(character, f"\\u{ord(character):04x}")
    return text.encode(errors="backslashreplace") + b"\n"


def as_text(value: Any) -> str:
    """A field's value for a place that holds only text."""
    if isinstance(value, str):
        return value.encode(errors="backslashreplace").decode()
    if isinstance(value, list | tuple | dict | bool):
        return json_line(value).decode().rstrip()
    return "" if value is None else _plain(value)
