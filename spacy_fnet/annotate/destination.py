"""Where a job's output goes: a stream, one file, or a folder of shards."""

import os
import re
import shutil
import stat
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import smart_open

from ..errors import UserError
from ..io.inputs import STANDARD_INPUT
from ..io.lines import content_suffix
from ..io.records import source_name
from .formats import FORMAT_OF_SUFFIX, load_format

SHARD_NAME = re.compile(r"part-\d{5,}\.\w+(\.\w+)?")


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

    @property
    def work_folder(self) -> Path:
        assert self.path is not None
        # On the same file system as what it will replace, even where the output is a link.
        target = self.path.resolve()
        return target.with_name(f".{target.name}.parts")

    @property
    def rejected_file(self) -> Path:
        assert self.path is not None
        return Path(f"{os.path.abspath(self.path)}.rejected")

    def check(self, inputs: Sequence[Path]) -> None:
        """Refuse to overwrite an input, or a folder that holds anything but earlier shards."""
        targets: list[Path | None] = [self.path]
        if self.path and not self.is_stream:
            targets.append(self.rejected_file)
        if self.path and self.path.is_dir():
            for entry in self.path.iterdir():
                if not (entry.is_file() and SHARD_NAME.fullmatch(entry.name)):
                    message = f"This folder holds {entry.name}, which would be lost."
                    raise UserError(f"{message} Name a new folder or a file.", self.path)
                targets.append(entry)
        written = {_identity(target, "stdout") for target in targets} - {None}
        for file in inputs:
            if _identity(None if file == STANDARD_INPUT else file, "stdin") in written:
                message = "This input is also the output. Write to a file outside the input."
                raise UserError(message, source_name(file))

    @contextmanager
    def open_stream(self) -> Iterator[BinaryIO]:
        if self.path is None:
            yield sys.stdout.buffer
        else:
            with self.path.open("wb") as stream:
                yield stream

    def assemble(self, parts: list[Path], folder: Path, shard_bytes: float) -> None:
        """Build the output from the parts inside `folder`, then put it in place in one step."""
        format = load_format(self.format)
        layout = format.find_layout(parts)

        def merge(group: list[Path], path: Path) -> None:
            with smart_open.open(path, "wb") as file:
                format.merge(group, layout, file)

        drafts = folder / "drafts"
        shutil.rmtree(drafts, ignore_errors=True)
        drafts.mkdir()
        draft = drafts / self.name
        if self.is_folder:
            draft.mkdir()
            groups = _group_parts(parts, shard_bytes)
            names = [self.name.replace("part", f"part-{n:05}", 1) for n in range(len(groups))]
            with ThreadPoolExecutor(4) as threads:
                list(threads.map(merge, groups, [draft / name for name in names]))
        else:
            merge(parts, draft)

        if self.path is None or self.is_stream:
            with draft.open("rb") as file, self.open_stream() as stream:
                shutil.copyfileobj(file, stream)
            return
        target = self.path.resolve()
        if target.exists():
            shutil.copymode(target, draft)
        if target.is_dir():
            self.check([])  # A long job leaves time to put other files there.
            os.replace(target, drafts / "replaced")
        os.replace(draft, target)


def _identity(path: Path | None, standard_stream: str) -> tuple[int, int] | None:
    """The same for every name of one regular file, a redirected standard stream included."""
    with suppress(OSError):
        status = os.stat(path or getattr(sys, standard_stream).fileno())
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None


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
