"""Readers of typed corpora. A format is a function from a path to records."""

from collections.abc import Callable, Iterator
from pathlib import Path

from ...errors import UserError
from ...io.typed import Record
from .afet import read_afet
from .columns import read_columns
from .inline import read_inline
from .open_entity import read_open_entity
from .parquet import read_parquet
from .prodigy import read_prodigy
from .shimaoka import read_shimaoka

Reader = Callable[[Path], Iterator[Record]]

READERS: dict[str, Reader] = {
    "afet": read_afet,
    "conll": read_columns,
    "fewnerd": read_columns,
    "inline": read_inline,
    "openentity": read_open_entity,
    "parquet": read_parquet,
    "prodigy": read_prodigy,
    "shimaoka": read_shimaoka,
}
ALIASES = {"choi": "openentity", "bio": "conll", "iob": "conll", "huggingface": "parquet"}


def format_named(name: str) -> str:
    """The key in READERS for a name as people write it, such as Few-NERD."""
    key = "".join(filter(str.isalpha, name.lower()))
    key = ALIASES.get(key, key)
    if key not in READERS:
        raise UserError(f"Unknown format {name!r}. Choose from {', '.join(READERS)}.")
    return key
