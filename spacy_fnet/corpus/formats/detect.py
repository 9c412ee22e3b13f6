"""Recognising a corpus's format by its content."""

import re
from itertools import islice
from pathlib import Path

from ...errors import UserError
from ...io.inputs import open_text
from . import READERS
from .columns import split_line
from .inline import MARKED
from .shimaoka import LINE
from .tags import SCHEME

JSON_FIELDS = {"afet": "mentions", "openentity": "mention_span", "prodigy": "text"}
FEWNERD_TAG = re.compile(r"[a-z]+-[\w/]+")
LINES_TO_READ = 5000


def detect_format(path: Path) -> str:
    with open_text(path, errors="replace") as file:
        if file.read(4) == "PAR1":
            return "parquet"
    with open_text(path) as text:
        lines = [line.rstrip() for line in islice(filter(str.strip, text), LINES_TO_READ)]
    if not lines:
        raise UserError("the file is empty.", path)
    if lines[0].replace(" ", "").startswith('{"'):
        for name, field in JSON_FIELDS.items():
            if f'"{field}"' in lines[0]:
                return name
    elif any(LINE.match(line) for line in lines[:5]):
        return "shimaoka"
    else:
        tags = [split_line(line)[1] for line in lines]
        if any(SCHEME.match(tag) for tag in tags) and not MARKED.search(lines[0]):
            return "conll"
        if any(MARKED.search(line) for line in lines):
            return "inline"
        if "O" in tags or all(FEWNERD_TAG.fullmatch(tag) for tag in tags):
            return "fewnerd"
    raise UserError(
        f"this looks like none of the formats {', '.join(READERS)}. JSON must have one record "
        "a line. Name the format with --format to see what is amiss.",
        path,
    )
