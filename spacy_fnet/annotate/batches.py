"""Cutting the input into batches. The cuts depend on the input alone, so that a rerun, with any
number of workers and with or without Ray, meets the same batches."""

from collections.abc import Iterator, Sequence, Sized
from pathlib import Path
from typing import NamedTuple

from ..errors import UserError
from ..io.inputs import STANDARD_INPUT
from ..io.lines import BadRecord
from ..io.records import ReadOptions, TextRecord, read_records, source_name

SOURCE_BYTES = 2**26
# Batches start small, so that a short job uses every core, and grow to spread their fixed cost.
MIN_BATCH_SIZE, MAX_BATCH_SIZE = 2**15, 2**17
RECORD_OVERHEAD = 32


class Source(NamedTuple):
    """Files that one reader takes in turn."""

    number: int
    files: list[Path]
    options: ReadOptions


class Batch(NamedTuple):
    position: tuple[int, int]  # The source's number, and the batch's within it.
    items: list[TextRecord | BadRecord]


def group_files(files: Sequence[Path], options: ReadOptions) -> list[Source]:
    sources: list[Source] = []
    size = SOURCE_BYTES
    for file in files:
        if size >= SOURCE_BYTES:
            sources.append(Source(len(sources), [], options))
            size = 0
        sources[-1].files.append(file)
        size += 0 if file == STANDARD_INPUT else file.stat().st_size
    return sources


def read_batches(source: Source, one_by_one: bool = False) -> Iterator[Batch]:
    batch, size, total = Batch((source.number, 0), []), 0, 0
    for file in source.files:
        for item in _read_what_can_be(file, source.options):
            batch.items.append(item)
            values = item if isinstance(item, BadRecord) else item.fields.values()
            size += RECORD_OVERHEAD + sum(len(each) for each in values if isinstance(each, Sized))
            if one_by_one or size >= min(max(total // 4, MIN_BATCH_SIZE), MAX_BATCH_SIZE):
                yield batch
                total += size
                batch, size = Batch((source.number, batch.position[1] + 1), []), 0
    if batch.items:
        yield batch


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
