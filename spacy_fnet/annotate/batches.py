"""Batches of records, and what becomes of each.

The cuts depend on the input alone, so that a rerun, with any number of workers and with or without
Ray, meets the same batches and can pass over those that are finished.
"""

import json
from collections.abc import Iterator, Sequence, Sized
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import UserError
from ..io.inputs import STANDARD_INPUT, BadRecord, source_name
from ..io.parts import PartStore
from ..io.texts import ReadOptions, TextRecord, read_records

GROUP_BYTES = 2**26
# Batches start small, so that a short job uses every core, and grow to spread their fixed cost.
MIN_BATCH_SIZE, MAX_BATCH_SIZE = 2**15, 2**17
RECORD_OVERHEAD = 32


class FileGroup(NamedTuple):
    """Files that one reader takes in turn."""

    number: int
    files: list[Path]
    options: ReadOptions


class Batch(NamedTuple):
    position: tuple[int, int]  # The file group's number, and the batch's within it.
    items: list[TextRecord | BadRecord]


class Outcome(NamedTuple):
    """What became of a batch. Its output is in `part` or, if the job keeps no parts, `payload`."""

    position: tuple[int, int]
    records: int
    mentions: int
    rejected: list[BadRecord]
    payload: bytes = b""
    part: Path | None = None
    resumed: bool = False


def group_files(files: Sequence[Path], options: ReadOptions) -> list[FileGroup]:
    groups: list[FileGroup] = []
    size = GROUP_BYTES
    for file in files:
        if size >= GROUP_BYTES:
            groups.append(FileGroup(len(groups), [], options))
            size = 0
        groups[-1].files.append(file)
        size += 0 if file == STANDARD_INPUT else file.stat().st_size
    return groups


def read_batches(group: FileGroup, one_by_one: bool = False) -> Iterator[Batch]:
    batch, size, total = Batch((group.number, 0), []), 0, 0
    for file in group.files:
        for item in _read_what_can_be(file, group.options):
            batch.items.append(item)
            values = item if isinstance(item, BadRecord) else item.fields.values()
            size += RECORD_OVERHEAD + sum(len(each) for each in values if isinstance(each, Sized))
            if one_by_one or size >= min(max(total // 4, MIN_BATCH_SIZE), MAX_BATCH_SIZE):
                yield batch
                total += size
                batch, size = Batch((group.number, batch.position[1] + 1), []), 0
    if batch.items:
        yield batch


def save_outcome(store: PartStore, name: str, outcome: Outcome) -> Outcome:
    """The payload is one part. A note with the counts is another, and is written last."""
    part = store.save(name, outcome.payload)
    note = {key: getattr(outcome, key) for key in ("records", "mentions", "rejected")}
    store.save(f"{name}.json", json.dumps({**note, "bytes": len(outcome.payload)}).encode())
    return outcome._replace(payload=b"", part=part)


def load_outcome(store: PartStore, name: str, batch: Batch) -> Outcome | None:
    part = store.find(name)
    if not (part and store.find(f"{name}.json")):
        return None
    note = _read_note(part)
    if part.stat().st_size != note["bytes"]:
        return None
    rejected = load_rejected(part)
    return Outcome(batch.position, note["records"], note["mentions"], rejected, b"", part, True)


def load_rejected(part: Path) -> list[BadRecord]:
    return [BadRecord(*item) for item in _read_note(part)["rejected"]]


def _read_note(part: Path) -> dict[str, Any]:
    return json.loads(part.with_suffix(".json").read_bytes())


def _read_what_can_be(file: Path, options: ReadOptions) -> Iterator[TextRecord | BadRecord]:
    line = None
    try:
        for item in read_records(file, options):
            line = item.line
            yield item
    except (UserError, OSError) as error:
        reason = getattr(error, "strerror", None) or str(error)
        for name in (source_name(file), str(options.folder / file)):
            reason = reason.removeprefix(f"{name}: ").removeprefix(f"{name}, ")
        if line is not None:
            reason = f"Nothing after this line could be read. {reason}"
        yield BadRecord(source_name(file), line, reason, "")
