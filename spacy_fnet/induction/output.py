"""The output folder, whose files are there to be edited: a rerun must not lose the edits."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from ..errors import UserError
from ..io.files import atomic_output

MANIFEST = ".checksums.json"


def check_replaceable(folder: Path) -> None:
    """Refuse a folder that holds anything but an earlier run's untouched output."""
    if folder.exists() and not folder.is_dir():
        raise UserError("This is a file. Name a folder for the output.", folder)
    try:
        written = json.loads((folder / MANIFEST).read_bytes())
    except (FileNotFoundError, ValueError):
        written = {}
    for name, file in _files(folder):
        if name not in written or written[name] != _checksum(file):
            raise UserError(
                f"It holds {name}, which `induce` did not write or which has been edited since. "
                "Name a new folder, or move that file away.",
                folder,
            )


@contextmanager
def output_folder(folder: Path) -> Iterator[Path]:
    with atomic_output(folder) as draft:
        draft.mkdir()
        yield draft
        checksums = {name: _checksum(file) for name, file in _files(draft)}
        (draft / MANIFEST).write_text(json.dumps(checksums, indent=1))
        check_replaceable(folder)


def _files(folder: Path) -> Iterator[tuple[str, Path]]:
    for file in folder.rglob("*"):
        if (file.is_symlink() or not file.is_dir()) and file != folder / MANIFEST:
            yield file.relative_to(folder).as_posix(), file


def _checksum(file: Path) -> str:
    return sha256(file.read_bytes()).hexdigest()
