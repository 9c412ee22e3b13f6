"""Output formats. Each is a module here with a `FORMAT`, imported when it is first used."""

from importlib import import_module

from .base import OutputFormat

FORMAT_OF_SUFFIX = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".parquet": "parquet",
    ".csv": "csv",
    ".spacy": "docbin",
    ".html": "html",
    ".htm": "html",
    ".table": "table",
}


def load_format(name: str) -> OutputFormat:
    return import_module(f"{__name__}.{name}").FORMAT
