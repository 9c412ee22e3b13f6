"""Writing outputs so that a failure never leaves half of one, and noticing changed inputs."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def atomic_output(path: Path) -> Iterator[Path]:
    """Yield a path at which to build a file or folder, which replaces `path` on success.

    An existing folder is replaced whole: the caller checks that it holds nothing of the user's.
    """
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as scratch:
        draft = Path(scratch, path.name)
        yield draft
        if path.is_dir() or (draft.is_dir() and path.exists()):
            os.replace(path, Path(scratch, f"{path.name}.old"))
        os.replace(draft, path)


def file_stamps(roots: Iterable[Path]) -> Iterator[tuple[Path, int, int]]:
    """Each file at or under the roots, with its size and the time that it last changed."""
    for root in roots:
        for file in filter(Path.is_file, [root, *sorted(root.rglob("*"))]):
            status = file.stat()
            yield file, status.st_size, status.st_mtime_ns
