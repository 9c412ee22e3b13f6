"""A table for the terminal, a mention a row."""

import re
import sys
from collections.abc import Sequence
from pathlib import PurePath

from ...io.inputs import STANDARD_INPUT, source_name
from .base import OutputFormat, TypedRecord

CONTROL_CHARACTERS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
ROW = "{:<30}  {:<36}  {:>5}  {}\n"


class TerminalTable(OutputFormat):
    heading = ROW.format("MENTION", "TYPE", "SCORE", "LINE").encode()

    def encode(self, records: Sequence[TypedRecord]) -> bytes:
        rows = []
        for record, ents, *_ in records:
            is_named = record.file != source_name(STANDARD_INPUT)
            place = f"{PurePath(record.file).name}:{record.line}" if is_named else str(record.line)
            for ent in ents:
                name = ent["fine_type"] or f"({ent['label'] or 'untyped'})"
                if ent.get("induced_type"):
                    name = f"{name} ~{ent['induced_type']}"
                score = ""
                if ent["fine_type"]:
                    score = f"{ent['scores'][ent['fine_types'].index(ent['fine_type'])]:.2f}"
                rows.append(ROW.format(*map(printable, (ent["text"], name, score, place))))
        return "".join(rows).encode(sys.stdout.encoding or "utf-8", errors="replace")


def printable(text: str) -> str:
    """Keep a text from sending commands to the terminal."""
    return CONTROL_CHARACTERS.sub(" ", text)


FORMAT = TerminalTable()
