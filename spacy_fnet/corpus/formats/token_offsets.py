"""Formats that give a sentence's tokens, and its mentions by their tokens: AFET and others."""

import json
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any

from ...errors import UserError
from .base import (
    CorpusFile,
    CorpusFormat,
    CorpusRecord,
    RawMention,
    field,
    parse_span,
    strings,
)
from .character_offsets import span_field

SHIMAOKA_LINE = re.compile(r" *(-?\d{1,9}) *\t *(-?\d{1,9}) *\t([^\t]*)(?:\t([^\t]*))?")


def read_afet(file: CorpusFile) -> Iterator[CorpusRecord]:
    name = _mentions_field(file) or "mentions"

    def parse(record: Any, line: int) -> CorpusRecord:
        mentions = list(map(parse_span, field(record, name, list)))
        return CorpusRecord(strings(record, "tokens"), mentions, line)

    return file.parse_objects(parse)


def _mentions_field(file: CorpusFile) -> str | None:
    """Beside a text, the offsets of "entities" and "spans" count its characters."""
    names = ["mentions"] if "text" in file.keys else ["mentions", "entities", "spans"]
    return span_field(file, names) if "tokens" in file.keys else None


def read_gliner(file: CorpusFile) -> Iterator[CorpusRecord]:
    def parse(record: Any, line: int) -> CorpusRecord:
        spans = map(parse_span, field(record, "ner", list))
        # GLiNER's end is the mention's last token.
        mentions = [span._replace(end=span.end + 1) for span in spans]
        return CorpusRecord(strings(record, "tokenized_text"), mentions, line)

    return file.parse_objects(parse)


def read_open_entity(file: CorpusFile) -> Iterator[CorpusRecord]:
    """Choi et al. (2018): a mention a line, with its two contexts."""

    def parse(record: Any, line: int) -> CorpusRecord:
        left, right = strings(record, "left_context_token"), strings(record, "right_context_token")
        words = field(record, "mention_span", str).split()
        mention = RawMention(len(left), len(left) + len(words), strings(record, "y_str"))
        return CorpusRecord([*left, *words, *right], [mention], line)

    return _merge_sentences(file.parse_objects(parse))


def read_shimaoka(file: CorpusFile) -> Iterator[CorpusRecord]:
    """Shimaoka et al. (2017): a mention a line, as start, end, tokens and types between tabs."""

    def parse(number: int, line: str) -> CorpusRecord:
        if not (columns := SHIMAOKA_LINE.match(line.rstrip("\r\n"))):
            message = f"expected start, end, tokens and types between tabs, not {line!r:.80}."
            raise UserError(message, file.path, number)
        start, end, words, labels = columns.groups("")
        mention = RawMention(int(start), int(end), labels.split())
        return CorpusRecord([word for word in words.split(" ") if word], [mention], number)

    return _merge_sentences(
        parse(number, line)
        for number, line in file.lines()
        if line.strip() and not line.lower().startswith("start\tend\t")
    )


def _merge_sentences(records: Iterable[CorpusRecord]) -> Iterator[CorpusRecord]:
    """One record for each distinct sentence, in order of first appearance.

    Such files are often shuffled and hold millions of lines, so a temporary database groups them.
    """
    rows = (
        (record.line, json.dumps(record.content), json.dumps(mention[:3]))
        for record in records
        for mention in record.mentions
    )
    with closing(sqlite3.connect("")) as database:
        database.execute("CREATE TABLE mentions (line, content, mention)")
        database.executemany("INSERT INTO mentions VALUES (?, ?, ?)", rows)
        for line, content, mentions in database.execute(
            "SELECT min(line), content, group_concat(mention) FROM mentions "
            "GROUP BY content ORDER BY 1"
        ):
            merged = [RawMention(*mention) for mention in json.loads(f"[{mentions}]")]
            yield CorpusRecord(json.loads(content), merged, line)


def _is_shimaoka(file: CorpusFile) -> bool:
    """A column file may start with two numbers too, but has one token and perhaps O after them."""
    rows = [found.groups("") for found in map(SHIMAOKA_LINE.match, file.head[:100]) if found]
    if any(labels == "O" or labels.startswith("B-") for *_, labels in rows):
        return False
    return any(" " in words or labels.startswith("/") for _, _, words, labels in rows)


AFET = CorpusFormat(
    'objects with "tokens" and "mentions"',
    lambda file: bool(_mentions_field(file)),
    read_afet,
)
GLINER = CorpusFormat(
    'objects with "tokenized_text" and "ner"',
    lambda file: {"tokenized_text", "ner"} <= set(file.keys),
    read_gliner,
)
OPEN_ENTITY = CorpusFormat(
    'objects with "mention_span", its two contexts and "y_str"',
    lambda file: "mention_span" in file.keys,
    read_open_entity,
)
SHIMAOKA = CorpusFormat("start, end, tokens and types between tabs", _is_shimaoka, read_shimaoka)
