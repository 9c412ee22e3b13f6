"""Writing outputs so that a failure never leaves half of one."""

import os
from collections.abc import Iterator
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
