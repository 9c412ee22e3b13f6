"""Reading Parquet, with pyarrow alone."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import UserError, import_extra
from .inputs import STANDARD_INPUT, open_bytes, source_name

BATCH_ROWS = 256
# A worker is sent each slice that any of its rows is in, so slices are small.
SLICE_BYTES = 2**16


class ArrowRow(NamedTuple):
    """A row as the file has it. Python's values lose its types, and nanoseconds."""

    table: bytes  # Its slice of the file, in Arrow's IPC format.
    digest: str
    place: int

    def __repr__(self) -> str:
        """Batches are told apart by their repr, which must not repeat the slice for every row."""
        return f"ArrowRow({self.digest}, {self.place})"


class ParquetReader:
    def __init__(self, file: Any) -> None:
        self._file = file
        self.schema = file.schema_arrow

    def rows(self, columns: Sequence[str] | None = None) -> Iterator[dict[str, Any]]:
        """Plain Python values. A time that Python can't hold comes as text."""
        for batch in self._file.iter_batches(BATCH_ROWS, columns=columns, use_threads=False):
            yield from plain_rows(batch)

    def rows_with_originals(self) -> Iterator[tuple[dict[str, Any], ArrowRow]]:
        ipc = import_extra("pyarrow.ipc", "parquet")
        for batch in self._file.iter_batches(BATCH_ROWS, use_threads=False):
            step = max(1, len(batch) * SLICE_BYTES // max(1, batch.nbytes))
            for start in range(0, len(batch), step):
                rows, sink = batch.slice(start, step), io.BytesIO()
                with ipc.new_stream(sink, batch.schema) as writer:
                    writer.write_batch(rows)
                table = sink.getvalue()
                digest = blake2b(table, digest_size=16).hexdigest()
                for place, row in enumerate(plain_rows(rows)):
                    yield row, ArrowRow(table, digest, place)


@contextmanager
def open_parquet(path: Path) -> Iterator[ParquetReader]:
    arrow = import_extra("pyarrow", "parquet")
    parquet = import_extra("pyarrow.parquet", "parquet")
    with open_bytes(path) as file:
        # A Parquet file is read from its end, which a pipe doesn't allow.
        source = io.BytesIO(file.read()) if path == STANDARD_INPUT else file
        try:
            yield ParquetReader(parquet.ParquetFile(source, buffer_size=2**20, pre_buffer=False))
        except (arrow.ArrowException, OSError, UnicodeDecodeError) as error:
            message = f"Not a whole Parquet file, or a damaged one ({error})."
            raise UserError(message, source_name(path)) from error


def plain_rows(batch: Any) -> list[dict[str, Any]]:
    names = batch.schema.names
    columns = map(plain_values, batch.columns)
    return [dict(zip(names, values, strict=True)) for values in zip(*columns, strict=True)]


def plain_values(column: Any) -> list[Any]:
    # For nanoseconds, pyarrow would turn to pandas, and fail without it.
    if "[ns" not in str(column.type):
        with suppress(OverflowError, ValueError):
            return column.to_pylist()
    return list(map(_plain_value, column))


def _plain_value(scalar: Any) -> Any:
    arrow = import_extra("pyarrow", "parquet")
    if not scalar.is_valid:
        return None
    if isinstance(scalar, arrow.StructScalar):
        return {name: _plain_value(value) for name, value in scalar.items()}
    if isinstance(scalar, arrow.MapScalar):
        return [tuple(_plain_value(pair).values()) for pair in scalar.values]
    if isinstance(scalar, arrow.ListScalar):
        return list(map(_plain_value, scalar.values))
    if isinstance(scalar, arrow.DictionaryScalar | arrow.ExtensionScalar):
        return _plain_value(scalar.value)
    try:
        is_nano = getattr(scalar.type, "unit", None) == "ns"
        return _from_nanoseconds(scalar, arrow) if is_nano else scalar.as_py()
    except (OverflowError, ValueError):  # A year beyond 9999, or an unknown time zone.
        return scalar.cast(arrow.string()).as_py()


def _from_nanoseconds(scalar: Any, arrow: Any) -> Any:
    microseconds, rest = divmod(scalar.value, 1000)
    if isinstance(scalar, arrow.DurationScalar):
        seconds, fraction = divmod(scalar.value, 10**9)
        return str(timedelta(seconds=seconds)) + (f".{fraction:09}" if fraction else "")
    is_date = isinstance(scalar, arrow.TimestampScalar)
    kind = arrow.timestamp("us", scalar.type.tz) if is_date else arrow.time64("us")
    value = arrow.scalar(microseconds, kind).as_py()
    if not rest:
        return value
    text = value.isoformat(timespec="microseconds")
    end = text.index(".") + 7
    return f"{text[:end]}{rest:03}{text[end:]}"
