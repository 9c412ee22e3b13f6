"""Finding the files that a user names, and opening them."""

import codecs
import io
import lzma
import os
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from glob import glob
from pathlib import Path
from typing import BinaryIO, NamedTuple, TextIO

import smart_open
from smart_open.compression import compression_wrapper, get_supported_extensions

from ..errors import UserError, import_extra

STANDARD_INPUT = Path("-")
FORMAT_OF_SUFFIX = {
    ".txt": "text",
    ".text": "text",
    ".md": "text",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".csv": "csv",
    ".tsv": "csv",
    ".parquet": "parquet",
    ".spacy": "spacy",
}
# Older releases of smart_open lack .lz4, and would take such a file for plain text.
COMPRESSIONS = {*get_supported_extensions(), ".lz4"}


class BadRecord(NamedTuple):
    file: str
    line: int | None  # None where the whole file is at fault.
    error: str
    content: str

    def as_error(self) -> UserError:
        return UserError(self.error, self.file, self.line)


def source_name(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


def content_suffix(path: Path) -> str:
    """The extension under any compression, in lower case: `.csv` for `news.CSV.gz`."""
    name = Path(path.name.lower())
    return (name.with_suffix("") if name.suffix in COMPRESSIONS else name).suffix


def compression_of(path: Path) -> str:
    """The `compression` to give smart_open. Raises if its codec is not installed."""
    suffix = path.suffix.lower()
    if suffix not in COMPRESSIONS:
        return "disable"
    try:
        compression_wrapper(io.BytesIO(), "wb", suffix).close()
    except (ImportError, ValueError) as error:
        install = f'pip install --upgrade "smart_open[{suffix[1:]}]"'
        raise UserError(f"{suffix} files need a codec. Use .gz, or run: {install}", path) from error
    return suffix


def wrong_encoding(encoding: str | None) -> str:
    """What to tell the user about bytes that can't be decoded."""
    return (
        f"This is not {encoding or 'UTF-8'} text. Save the file as UTF-8, or name its encoding "
        "with --encoding, such as cp1252 or utf-16."
    )


def is_unicode(text: str) -> bool:
    """False for text that holds an escaped, undecodable byte or half of a surrogate pair."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    """Read a file, plain or compressed, or standard input for `-`."""
    if path == STANDARD_INPUT:
        yield sys.stdin.buffer
        return
    try:
        with smart_open.open(path.absolute(), "rb", compression=compression_of(path)) as file:
            yield file
    except Exception as error:
        if not (path.suffix.lower() in COMPRESSIONS and _is_from_codec(error)):
            raise
        message = f"The compressed data is damaged or cut short ({error}). Fetch the file again."
        raise UserError(message, path) from error


@contextmanager
def open_text(
    path: Path, encoding: str | None = None, *, errors: str = "strict", newline: str | None = None
) -> Iterator[TextIO]:
    """Like `open_bytes`, for text. It is UTF-8 by default, with or without a byte-order mark."""
    path = Path(path)
    codec = encoding if encoding and codecs.lookup(encoding).name != "utf-8" else "utf-8-sig"
    with open_bytes(path) as binary, ExitStack() as stack:
        file = io.TextIOWrapper(binary, codec, errors, newline)
        stack.callback(file.detach)  # Standard input is not ours to close.
        try:
            yield file
        except UnicodeError as error:
            raise UserError(wrong_encoding(encoding), source_name(path)) from error


def find_files(paths: Sequence[Path], format: str | None = None) -> list[Path]:
    """The files in the order named, each once. Folders and patterns are read in name order.

    With a `format`, a folder's files count whatever their extension.
    """
    files: dict[Path, Path] = {}
    for path in map(Path, paths):
        if path == STANDARD_INPUT or path.exists():
            matches = [path]
        else:
            matches = sorted(map(Path, glob(str(path), recursive=True)))
        if not matches:
            raise UserError("No such file or folder, and no file matches it as a pattern.", path)
        found = [
            file
            for match in matches
            for file in (_folder_files(match, format is not None) if match.is_dir() else [match])
        ]
        if not found:
            raise UserError(f"It holds no file ending in {', '.join(FORMAT_OF_SUFFIX)}.", path)
        for file in found:
            files.setdefault(file.resolve(), file)
    # A missing package is reported now, and not hours later when its file's turn comes.
    for file in {(content_suffix(file), file.suffix): file for file in files.values()}.values():
        compression_of(file)
        if (format or FORMAT_OF_SUFFIX.get(content_suffix(file))) == "parquet":
            import_extra("pyarrow.parquet", "parquet")
    return list(files.values())


def _is_from_codec(error: Exception) -> bool:
    if isinstance(error, OSError):  # gzip's and bz2's have no number, unlike the system's.
        return error.errno is None
    # Zstandard's class is in one of several optional packages.
    known = isinstance(error, EOFError | zlib.error | lzma.LZMAError)
    return known or type(error).__name__ == "ZstdError"


def _folder_files(folder: Path, any_suffix: bool) -> list[Path]:
    def refuse(error: OSError) -> None:
        raise error

    files, unknown = [], []
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for file in (Path(parent, name) for name in names if not name.startswith(".")):
            if any_suffix or content_suffix(file) in FORMAT_OF_SUFFIX:
                files.append(file)
            else:
                unknown.append(file)
    if unknown:
        print(
            f"{folder}: passed over {len(unknown):,} file(s) with an unknown extension, "
            f"such as {min(unknown).name}.",
            file=sys.stderr,
        )
    return sorted(files)
