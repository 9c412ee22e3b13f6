"""Parquet: a row for each record, with its `ents` as a list of structs."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any, BinaryIO

from ...errors import UserError, import_extra
from ...io.parquet import plain_values
from ..mentions import OUTPUT_FIELD
from .base import OutputFormat, TypedRecord, as_text

arrow = import_extra("pyarrow", "parquet")
parquet = import_extra("pyarrow.parquet", "parquet")

ROW_GROUP_BYTES = 2**24
ENTS_TYPE = arrow.list_(
    arrow.struct(
        {
            "start": arrow.int64(),
            "end": arrow.int64(),
            "text": arrow.string(),
            "label": arrow.string(),
            "fine_type": arrow.string(),
            "fine_types": arrow.list_(arrow.string()),
            "scores": arrow.list_(arrow.float64()),
            "name": arrow.string(),
        }
    )
)
NO_COMMON_TYPE = (arrow.ArrowException, OverflowError, UnicodeError)


class Parquet(OutputFormat):
    """A column from a Parquet file is carried over as it is. One from JSON whose values have no one
    type is written as text."""

    def encode(self, records: Sequence[TypedRecord]) -> bytes:
        tables = [_table([each for _, each in run]) for _, run in groupby(enumerate(records), _run)]
        schema = _common_schema([table.schema for table in tables])
        table = arrow.concat_tables(
            [_conform(each, schema) for each in tables or [arrow.table({})]]
        )
        sink = arrow.BufferOutputStream()
        parquet.write_table(table, sink)
        return sink.getvalue().to_pybytes()

    def find_layout(self, parts: Sequence[Path]) -> Any:
        return _common_schema(map(parquet.read_schema, parts))

    def merge(self, parts: Sequence[Path], layout: Any, file: BinaryIO) -> None:
        with parquet.ParquetWriter(file, layout) as writer:
            tables, size = [], 0
            for number, part in enumerate(parts, 1):
                table = parquet.ParquetFile(part).read(use_threads=False)
                tables.append(_conform(table, layout))
                size += table.nbytes
                if size >= ROW_GROUP_BYTES or number == len(parts):
                    writer.write_table(arrow.concat_tables(tables))
                    tables, size = [], 0


def _run(numbered: tuple[int, TypedRecord]) -> tuple[str, int] | None:
    """The same for records that follow one another in a slice of a Parquet file."""
    row = numbered[1].record.row
    return row and (row.digest, row.place - numbered[0])


def _table(records: list[TypedRecord]) -> Any:
    if first := records[0].record.row:
        table = arrow.ipc.open_stream(first.table).read_all().slice(first.place, len(records))
        table = table.select(
            [n for n, name in enumerate(table.schema.names) if name != OUTPUT_FIELD]
        )
        return table.append_column(OUTPUT_FIELD, _column([record.ents for record in records]))
    rows = [record.as_dict() for record in records]
    names = {name: None for row in rows for name in row}
    return arrow.table({as_text(name): _column([row.get(name) for row in rows]) for name in names})


def _column(values: list[Any]) -> Any:
    with suppress(*NO_COMMON_TYPE):
        column = arrow.array(values)
        if "struct<>" not in str(column.type):  # Parquet has no empty objects.
            return column
    return _text_column(values)


def _text_column(values: list[Any]) -> Any:
    return arrow.array([None if each is None else as_text(each) for each in values], arrow.string())


def _common_schema(schemas: Iterable[Any]) -> Any:
    fields = {OUTPUT_FIELD: arrow.field(OUTPUT_FIELD, ENTS_TYPE)}
    distinct = {schema.serialize().to_pybytes(): schema for schema in schemas}.values()
    for field in (field for schema in distinct for field in schema):
        earlier = fields.setdefault(field.name, field)
        if earlier != field:
            fields[field.name] = arrow.field(field.name, _common_type(earlier.type, field.type))
    fields[OUTPUT_FIELD] = fields.pop(OUTPUT_FIELD)
    for name, field in fields.items():
        if any(name not in schema.names for schema in distinct):
            fields[name] = field.with_nullable(True)
    # pandas and Hugging Face keep the meaning of columns here, such as the names of class numbers.
    notes = [schema.metadata for schema in distinct]
    shared = notes[0] if notes and notes.count(notes[0]) == len(notes) else None
    return arrow.schema(fields.values(), shared)


def _common_type(first: Any, second: Any) -> Any:
    if first == second:
        return first
    if arrow.uint64() in (first, second) and any(
        map(arrow.types.is_signed_integer, (first, second))
    ):
        return arrow.decimal128(20)  # No type of integer holds both.
    schemas = [arrow.schema({"column": first}), arrow.schema({"column": second})]
    with suppress(*NO_COMMON_TYPE):
        return arrow.unify_schemas(schemas, promote_options="permissive")[0].type
    return arrow.string()


def _conform(table: Any, schema: Any) -> Any:
    return arrow.table([_conform_column(table, field) for field in schema], schema=schema)


def _conform_column(table: Any, field: Any) -> Any:
    if field.name not in table.column_names:
        return arrow.nulls(len(table), field.type)
    column = table[field.name]
    if column.type == field.type:
        return column
    if field.type == arrow.string():
        return _text_column(plain_values(column))
    try:
        if arrow.types.is_nested(field.type):  # Older releases can't cast a struct to a wider one.
            return arrow.array(plain_values(column), field.type)
        return column.cast(field.type, safe=field.type != arrow.float64())
    except NO_COMMON_TYPE as error:
        raise UserError(
            f"The inputs' values for {field.name!r} don't all fit {field.type} ({error}). "
            "Annotate the files one by one, or write JSON Lines."
        ) from error


FORMAT = Parquet()
