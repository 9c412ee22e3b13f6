"""Gathering the mentions of each sentence, for formats that repeat the sentence for each one."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing

from ...io.typed import Mention, Record


def merge_sentences(records: Iterable[Record]) -> Iterator[Record]:
    """One record for each distinct sentence, in order of first appearance.

    Such files are often shuffled and hold millions of lines, so a temporary database groups them.
    """
    rows = (
        (record.line, json.dumps(record.content), json.dumps(mention))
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
            merged = [Mention(*mention) for mention in json.loads(f"[{mentions}]")]
            yield Record(json.loads(content), merged, line)
