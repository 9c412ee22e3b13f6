"""CSV for a spreadsheet, a mention a row."""

import codecs
import csv
import io
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import BinaryIO

from ...io.tables import spreadsheet_safe
from .base import OutputFormat, TypedRecord, as_text, json_line

MENTION_COLUMNS = ["start", "end", "text", "label", "fine_type", "fine_types", "scores"]
INDUCED_COLUMN = "induced_type"
PLACE_COLUMNS = ["context", "input_file", "input_line"]
ENTITY_COLUMNS = [*MENTION_COLUMNS, INDUCED_COLUMN]
OWN_COLUMNS = [*ENTITY_COLUMNS, *PLACE_COLUMNS]
CONTEXT_CHARACTERS = 60
# A longer field, such as a list of tokens, is written only on its record's first row.
MAX_REPEATED_CHARACTERS = 1000
# Too detailed for a sheet.
OMITTED_KEYS = ("induced_types", "induced_scores")


class Csv(OutputFormat):
    """A part is a line of JSON with its column names, then one with its rows."""

    def encode(self, records: Sequence[TypedRecord]) -> bytes:
        rows = [row for record in records for row in _rows(record)]
        return json_line(list({name: None for row in rows for name in row})) + json_line(rows)

    def find_layout(self, parts: Sequence[Path]) -> list[str]:
        names: dict[str, None] = {}
        for part in parts:
            with part.open("rb") as file:
                names.update(dict.fromkeys(json.loads(file.readline())))
        induced = [INDUCED_COLUMN] if INDUCED_COLUMN in names else []
        fields = [name for name in names if name not in OWN_COLUMNS]
        return [*fields, *MENTION_COLUMNS, *induced, *PLACE_COLUMNS]

    def merge(self, parts: Sequence[Path], layout: list[str], file: BinaryIO) -> None:
        # Without the byte-order mark, Excel garbles accents.
        file.write(codecs.BOM_UTF8 + _as_csv([layout]))
        for part in parts:
            rows = json.loads(part.read_bytes().splitlines()[1])
            file.write(_as_csv([row.get(name, "") for name in layout] for row in rows))


def _rows(typed: TypedRecord) -> Iterable[dict[str, str]]:
    record = typed.record
    fields = {}
    for name, value in typed.other_fields().items():
        column = name
        while column in OWN_COLUMNS or (column != name and column in record.fields):
            column = f"record_{column}"
        if name != typed.mentions_field:
            fields[column] = as_text(value)
    short = {name: cell for name, cell in fields.items() if len(cell) <= MAX_REPEATED_CHARACTERS}
    for number, ent in enumerate(typed.ents):
        row = dict(short if number else fields)
        for key in ent:
            if key not in OMITTED_KEYS:
                column = key
                if key not in ENTITY_COLUMNS:
                    column = f"mention_{key}"
                    while column in fields:
                        column = f"mention_{column}"
                row[column] = as_text(ent[key])
        start = max(0, ent["start"] - CONTEXT_CHARACTERS)
        row["context"] = " ".join(record.text[start : ent["end"] + CONTEXT_CHARACTERS].split())
        yield row | {"input_file": record.file, "input_line": str(record.line)}


def _as_csv(rows: Iterable[list[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(spreadsheet_safe, row) for row in rows)
    return text.getvalue().encode(errors="backslashreplace")


FORMAT = Csv()
