"""A page of the texts with their mentions highlighted."""

from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from markupsafe import Markup

from ...reports.displacy import Highlight, render_text
from ...reports.page import load_template, render_page
from .base import OutputFormat, TypedRecord, as_text

MAX_FIELD_CHARACTERS = 200


class Html(OutputFormat):
    def encode(self, records: Sequence[TypedRecord]) -> bytes:
        return "".join(map(_section, records)).encode(errors="replace")

    def merge(self, parts: Sequence[Path], layout: None, file: BinaryIO) -> None:
        marker = Markup("<!-- records -->")
        head, tail = render_page("texts.html", content=marker).split(marker)
        file.write(head.encode())
        super().merge(parts, layout, file)
        file.write(tail.encode())


def _section(typed: TypedRecord) -> str:
    highlights = [
        Highlight(ent["start"], ent["end"], ent["fine_type"], as_text(ent["label"]))
        for ent in typed.ents
    ]
    return load_template("record.html").render(
        fields={name: as_text(value) for name, value in typed.other_fields().items()},
        limit=MAX_FIELD_CHARACTERS,
        content=Markup(render_text(typed.record.text, highlights)),
    )


FORMAT = Html()
