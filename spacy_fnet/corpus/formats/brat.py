"""brat's standoff format: a text in `NAME.txt`, and its mentions in `NAME.ann`."""

import re
from collections.abc import Iterator

from ...errors import UserError
from .base import CorpusFile, CorpusFormat, CorpusRecord, RawMention

TEXT_BOUND = re.compile(r"(T\w+)\s+(\S+) (\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)(?:\s(.*))?")
# Relations, events, attributes, modifiers, normalisations, notes and equivalences.
OTHER_ANNOTATION = re.compile(r"[REAMN#*]\w*\s")
EVENT_TRIGGER = re.compile(r"E\w+\s+\S+?:(T\w+)")


def read_brat(file: CorpusFile) -> Iterator[CorpusRecord]:
    source = file.sibling(".txt")
    if not source.path.is_file():
        raise UserError(f"its text, {source.path.name}, must be in the same folder.", file.path)
    text, annotations = source.text(), file.sibling(".ann")
    mentions: dict[str, RawMention] = {}
    triggers = set()
    for number, line in annotations.lines():
        if found := TEXT_BOUND.fullmatch(line.strip()):
            name, label, offsets, quoted = found.groups()
            mentions[name] = _mention(
                text, label, list(map(int, re.split("[ ;]", offsets))), quoted
            )
        elif event := EVENT_TRIGGER.match(line):
            triggers.add(event[1])
        elif line.strip() and not OTHER_ANNOTATION.match(line):
            message = f"expected a line such as 'T1<tab>PER 0 3<tab>Ada', not {line!r:.80}."
            raise UserError(message, annotations.path, number)
    entities = [mention for name, mention in mentions.items() if name not in triggers]
    note = "Texts whose event triggers are left out" if triggers else ""
    # brat makes an empty file for each text, before anyone has read it.
    yield CorpusRecord(text, entities, 1, partial=not mentions, note=note)


def _mention(text: str, label: str, offsets: list[int], quoted: str | None) -> RawMention:
    """brat also parts a mention into fragments where it crosses a line break."""
    gaps = zip(offsets[1:-1:2], offsets[2::2], strict=True)
    refusal = "with a gap" if any(text[start:end].strip() for start, end in gaps) else ""
    return RawMention(offsets[0], offsets[-1], [label], quoted, refusal)


def _recognises(file: CorpusFile) -> bool:
    if file.path.suffix.lower() == ".ann":
        return True
    return file.path.suffix == ".txt" and file.sibling(".ann").path.is_file()


BRAT = CorpusFormat("a .ann file beside its .txt file", _recognises, read_brat)
