"""The finished parts of a long job, kept on disk so that a rerun goes on where the last stopped.

A part is named by a digest of all that went into it, so a changed input, model or setting can't
bring back a stale result. A part that exists is whole.
"""

import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from .outputs import drafted, hidden_sibling, locked, put_in_place

DRAFT_SUFFIX = ".draft"


class PartStore(NamedTuple):
    folder: Path

    def find(self, name: str) -> Path | None:
        part = self.folder / name
        return part if part.exists() else None

    def save(self, name: str, content: bytes) -> Path:
        part = self.folder / name
        part.parent.mkdir(exist_ok=True)
        # Ray may still be running a batch that it has also given to another worker.
        draft = self.folder / f".{uuid4().hex}{DRAFT_SUFFIX}"
        draft.write_bytes(content)
        put_in_place(draft, part)
        return part


@contextmanager
def resumable_output(output: Path, manifest: str | None) -> Iterator[tuple[Path, PartStore]]:
    """`atomic_output`, with a store in a hidden folder that stays until the output is in place."""
    folder = hidden_sibling(output, "parts")
    with locked(output):
        try:
            with drafted(output, manifest) as draft, _opened(folder) as store:
                yield draft, store
        except BaseException:
            if any(map(Path.is_file, folder.rglob("*"))):
                note = f"Stopped. Run the same command to resume from the work kept in {folder}."
                print(note, file=sys.stderr)
            else:
                shutil.rmtree(folder, ignore_errors=True)
            raise
        shutil.rmtree(folder)


@contextmanager
def cached_parts(folder: Path) -> Iterator[PartStore]:
    """A store that outlives the job. Runs that share it take turns."""
    with locked(folder / "parts", wait=True), _opened(folder) as store:
        yield store


def digest(*facts: object) -> str:
    return blake2b(ascii(facts).encode(), digest_size=16).hexdigest()


def fingerprint(inputs: Iterable[Path], *settings: object) -> str:
    """A digest that changes when a setting does, or any file at or under the inputs."""
    stamps = [
        (str(file.resolve()), status.st_size, status.st_mtime_ns)
        for root in inputs
        for file in filter(Path.is_file, [root, *sorted(root.rglob("[!.]*"))])
        if file.suffix != ".pyc" and (status := file.stat())
    ]
    return digest(stamps, settings)


@contextmanager
def _opened(folder: Path) -> Iterator[PartStore]:
    folder.mkdir(exist_ok=True)
    try:
        yield PartStore(folder)
    finally:
        # Workers that were killed, in this run or an earlier one, leave their drafts.
        for draft in folder.glob(f".{'?' * 32}{DRAFT_SUFFIX}"):
            draft.unlink(missing_ok=True)
