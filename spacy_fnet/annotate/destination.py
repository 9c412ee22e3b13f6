"""Where a job's output goes: a stream, one file, or a folder of shards."""

import os
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import smart_open

from ..errors import UserError
from ..io.inputs import compression_of, content_suffix
from ..io.outputs import check_outputs, check_standard_output
from .formats import FORMAT_OF_SUFFIX, load_format

MANIFEST = ".annotate.json"
# How each line of a file of bad records starts.
REJECTED_START = b'{"file": '


class Destination:
    """`kind` is a format, perhaps with a compression, such as `jsonl.gz`."""

    def __init__(self, output: str | None, kind: str | None, prefer_folder: bool = False) -> None:
        self.path = None if output in (None, "-", "/dev/stdout") else Path(str(output))
        # A device or a named pipe is written to, never replaced.
        self.is_stream = self.path is None or (
            self.path.exists() and not (self.path.is_file() or self.path.is_dir())
        )
        self.is_folder = False
        if self.path is None or self.is_stream:
            default = "table" if self.path is None and sys.stdout.isatty() else "jsonl"
            self.name = f"part.{kind or default}"
        elif self.path.is_dir() or (
            not self.path.exists()
            and (str(output).endswith(("/", os.sep)) or (prefer_folder and not self.path.suffix))
        ):
            self.is_folder = True
            self.name = f"part.{kind or 'jsonl'}"
        else:
            self.name = self.path.name
        suffix = content_suffix(Path(f"part.{kind}" if kind else self.name)) or ".jsonl"
        if suffix not in FORMAT_OF_SUFFIX:
            raise UserError(
                f"{kind or self.name!r} names no output format. End the name in .jsonl, .parquet, "
                ".csv, .spacy or .html, or give one of those with --output-format."
            )
        self.format = FORMAT_OF_SUFFIX[suffix]
        self.compression = compression_of(Path(self.name))
        self.manifest = MANIFEST if self.is_folder else None

    @property
    def rejected_file(self) -> Path:
        assert self.path is not None
        return Path(f"{os.path.abspath(self.path)}.rejected")

    def check(self, inputs: Sequence[Path]) -> None:
        if self.is_stream:
            if self.path is None:
                check_standard_output(inputs)
            return
        check_outputs([self.path, self.rejected_file], inputs, self.manifest)
        # The user never named this file, so it is replaced only if an earlier run wrote it.
        if self.rejected_file.exists():
            with self.rejected_file.open("rb") as file:
                if file.read(len(REJECTED_START)) not in (REJECTED_START, b""):
                    message = "Bad records are set aside under this name. Move this file away."
                    raise UserError(message, self.rejected_file)

    @contextmanager
    def open_stream(self) -> Iterator[BinaryIO]:
        if self.path is None:
            yield sys.stdout.buffer
        else:
            with self.path.open("wb") as stream:
                yield stream

    def assemble(self, parts: list[Path], draft: Path, shard_bytes: float) -> None:
        """Join the parts into a file, or a folder of shards, at `draft`."""
        format = load_format(self.format)
        layout = format.find_layout(parts)

        def merge(group: list[Path], path: Path) -> None:
            with smart_open.open(path, "wb", compression=self.compression) as file:
                format.merge(group, layout, file)

        if self.is_folder:
            draft.mkdir()
            groups = _group_parts(parts, shard_bytes)
            names = [self.name.replace("part", f"part-{n:05}", 1) for n in range(len(groups))]
            with ThreadPoolExecutor(4) as threads:
                list(threads.map(merge, groups, [draft / name for name in names]))
        else:
            merge(parts, draft)


def _group_parts(parts: list[Path], shard_bytes: float) -> list[list[Path]]:
    groups: list[list[Path]] = [[]]
    size = 0
    for part in parts:
        if size >= shard_bytes:
            groups.append([])
            size = 0
        groups[-1].append(part)
        size += part.stat().st_size
    return groups
