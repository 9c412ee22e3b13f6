"""A text a line, with its mentions marked as in `[Ada Lovelace](/person/scientist) wrote.`"""

import re
from collections.abc import Iterator
from pathlib import Path

from ...errors import UserError
from ...io.inputs import open_text
from ...io.typed import Mention, Record
from ..labels import split_labels

MARKED = re.compile(r"\[([^\[\]]*)\]\(([^()]*)\)")
# The remains of a mark with a bracket missing, a space in the middle or another mark inside.
BROKEN = re.compile(r"\]\(|\(/\w")


def read_inline(path: Path) -> Iterator[Record]:
    with open_text(path) as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            text, *parts = MARKED.split(line.strip())
            mentions = []
            for name, labels, after in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
                mentions.append(Mention(len(text), len(text) + len(name), split_labels(labels)))
                text += name + after
            if broken := BROKEN.search(text):
                near = text[max(broken.start() - 20, 0) : broken.end() + 20]
                message = f"a broken mark near {near!r}. Write [Ada Lovelace](/person/scientist)."
                raise UserError(message, path, number)
            yield Record(text, mentions, number)
