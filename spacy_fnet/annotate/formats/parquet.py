"""Parquet: a row for each record, with its `ents` as a list of structs."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from ...errors import import_extra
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
        }
    )
)
NO_COMMON_TYPE = (arrow.ArrowException, OverflowError, UnicodeError)


class Parquet(OutputFormat):
    """A column whose values have no one type, as JSON allows, is written as text."""

    def encode(self, records: Sequence[TypedRecord]) -> bytes:
        rows = [record.as_dict() for record in records]
        names = {name: None for row in rows for name in row}
        table = arrow.table(
            {as_text(name): _column([row.get(name) for row in rows]) for name in names}
        )
        sink = arrow.BufferOutputStream()
        parquet.write_table(table, sink)
        return sink.getvalue().to_pybytes()

    def find_layout(self, parts: Sequence[Path]) -> Any:
        types = {OUTPUT_FIELD: ENTS_TYPE}
        for part in parts:
            for field in parquet.read_schema(part):
                types[field.name] = _common_type(types.get(field.name, field.type), field.type)
        types[OUTPUT_FIELD] = types.pop(OUTPUT_FIELD)
        return arrow.schema(types)

    def merge(self, parts: Sequence[Path], layout: Any, file: BinaryIO) -> None:
        with parquet.ParquetWriter(file, layout) as writer:
            tables, size = [], 0
            for number, part in enumerate(parts, 1):
                table = parquet.ParquetFile(part).read(use_threads=False)
                columns = [_conform(table, field) for field in layout]
                tables.append(arrow.table(columns, schema=layout))
                size += table.nbytes
                if size >= ROW_GROUP_BYTES or number == len(parts):
                    writer.write_table(arrow.concat_tables(tables))
                    tables, size = [], 0


def _column(values: list[Any]) -> Any:
    with suppress(*NO_COMMON_TYPE):
        column = arrow.array(values)
        if "struct<>" not in str(column.type):  # Parquet has no empty objects.
            return column
    return _text_column(values)


def _text_column(values: list[Any]) -> Any:
    return arrow.array([None if each is None else as_text(each) for each in values], arrow.string())


def _common_type(first: Any, second: Any) -> Any:
    schemas = [arrow.schema({"column": first}), arrow.schema({"column": second})]
    with suppress(*NO_COMMON_TYPE):
        return arrow.unify_schemas(schemas, promote_options="permissive")[0].type
    return arrow.string()


def _conform(table: Any, field: Any) -> Any:
    if field.name not in table.column_names:
        return arrow.nulls(len(table), field.type)
    column = table[field.name]
    if column.type == field.type:
        return column
    if field.type == arrow.string():
        return _text_column(column.to_pylist())
    if field.type == arrow.float64():
        return column.cast(field.type, safe=False)
    return arrow.array(column.to_pylist(), field.type)


FORMAT = Parquet()
