"""JSON Lines: each record with its `ents`."""

from collections.abc import Sequence

from .base import OutputFormat, TypedRecord, json_line


class JsonLines(OutputFormat):
    def encode(self, records: Sequence[TypedRecord]) -> bytes:
        return b"".join(json_line(record.as_dict()) for record in records)


FORMAT = JsonLines()
