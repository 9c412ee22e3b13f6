"""Opening text files, and naming a record in one that can't be used."""

import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from gzip import BadGzipFile
from pathlib import Path
from typing import NamedTuple, TextIO

import smart_open
from smart_open.compression import get_supported_extensions

from ..errors import UserError

NOT_UTF8 = "This is not UTF-8 text. Save the file as UTF-8."


class BadRecord(NamedTuple):
    file: str
    line: int | None  # None where the whole file is at fault.
    error: str
    content: str

    def as_error(self) -> UserError:
        return UserError(self.error, self.file, self.line)


@contextmanager
def open_text(path: Path, errors: str = "strict") -> Iterator[TextIO]:
    """Read UTF-8, plain or compressed, with or without a byte-order mark, with any line ends."""
    try:
        with smart_open.open(Path(path).absolute(), encoding="utf-8-sig", errors=errors) as file:
            yield file
    except UnicodeDecodeError as error:
        raise UserError(NOT_UTF8, path) from error
    except (EOFError, BadGzipFile, zlib.error, lzma.LZMAError) as error:
        message = f"The compressed data is damaged or cut short ({error}). Fetch the file again."
        raise UserError(message, path) from error


def content_suffix(path: Path) -> str:
    """The extension under any compression, in lower case: `.csv` for `news.CSV.gz`."""
    name = Path(path.name.lower())
    return (name.with_suffix("") if name.suffix in get_supported_extensions() else name).suffix
