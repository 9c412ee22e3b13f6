"""JSON Lines: each record with its `ents`."""

from collections.abc import Sequence

from .base import Annotated, Format, json_line


class JsonLines(Format):
    def encode(self, records: Sequence[Annotated]) -> bytes:
        return b"".join(json_line(record.as_dict()) for record in records)


FORMAT = JsonLines()
