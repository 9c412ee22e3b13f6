"""Writing an output without losing anything: the overwrite guard, the lock and the atomic write.

An output that is a folder holds a manifest, a hidden JSON file with the checksum of each file that
was written. Each kind of folder has its own name for it, so no command replaces another's work.
"""

import errno
import json
import os
import re
import shutil
import stat
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from hashlib import file_digest
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import UserError
from .inputs import STANDARD_INPUT, source_name

# What file managers, editors and Git put in a folder. These stay when the rest is replaced.
SYSTEM_FILE = re.compile(
    r"\.DS_Store|\._.*|\.localized|Icon\r|Thumbs\.db|desktop\.ini|\.directory"
    r"|~\$.*|\.~lock\..*#|\.ipynb_checkpoints|\.git(keep|ignore)",
    re.IGNORECASE,
)
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def check_outputs(
    outputs: Iterable[Path | None], inputs: Iterable[Path | None], manifest: str | None = None
) -> None:
    """Refuse an output that overlaps an input or another output, or that can't be replaced.

    `inputs` are the folders that the user named as well as the files found. An output may be a
    folder only if there is a `manifest` for it. None stands for an option that was not given.
    """
    targets = list(filter(None, outputs))
    check_apart(targets, inputs)
    for output in targets:
        _check_replaceable(output, manifest)


def check_apart(outputs: Iterable[Path], inputs: Iterable[Path | None]) -> None:
    """Refuse an output that is, holds or lies inside an input or another output, by any name."""
    identify = cache(_identity)
    others = [(f"the input {source_name(p)}", _lineage(p, identify)) for p in inputs if p]
    for output in outputs:
        lineage = _lineage(output, identify)
        for name, other in others:
            if lineage[0] in other:
                raise UserError(f"Writing here would overwrite {name}. Use another name.", output)
            if other[0] in lineage:
                raise UserError(f"This must lie outside {name}. Write it somewhere else.", output)
        others.append((f"the other output {output}", lineage))


def check_standard_output(inputs: Iterable[Path]) -> None:
    """Refuse a redirection such as `>> input.jsonl`, with which a job would read its own output."""
    if written := _redirected_file("stdout"):
        for path in inputs:
            if _lineage(path, _identity)[0] == written:
                message = "This input is also the output. Write to another file."
                raise UserError(message, source_name(path))


def pipeline_files(name: str | Path | None) -> list[Path]:
    """What spaCy loads from a pipeline's folder. Other files, such as scores, may be kept there."""
    if not name:
        return []
    try:
        components = json.loads(Path(name, "meta.json").read_bytes())["components"]
    except (OSError, ValueError, LookupError, TypeError):
        components = []
    entries = ["meta.json", "config.cfg", "tokenizer", "vocab", *components]
    return [path for entry in entries if (path := Path(name, entry)).exists()]


@contextmanager
def atomic_output(path: Path, manifest: str | None = None) -> Iterator[Path]:
    """Yield a path at which to build a file or, with a `manifest`, a folder.

    It replaces `path` if the block ends without an error. Until then, no other run may write there.
    """
    with locked(path), drafted(path, manifest) as draft:
        yield draft


@contextmanager
def drafted(path: Path, manifest: str | None) -> Iterator[Path]:
    """`atomic_output` for a caller that holds the lock. If no draft is made, nothing changes."""
    # Drafts must be on the file system of what they replace, even where the output is a link.
    target = path.resolve()
    scratch = hidden_sibling(path, "draft")
    draft, earlier = scratch / "new" / target.name, scratch / "old"

    def clear_scratch() -> None:
        if earlier.exists() and not target.exists():  # A run stopped between its two renames.
            os.replace(earlier, target)
        shutil.rmtree(scratch, ignore_errors=True)

    try:
        clear_scratch()
        _check_replaceable(path, manifest)
        draft.parent.mkdir(parents=True)
        yield draft
        if not draft.exists():
            return
        _check_replaceable(path, manifest)  # A long job leaves time to put other files there.
        if manifest and draft.is_dir():
            _finish_folder(draft, target, manifest)
        if target.exists() and target.is_dir() == draft.is_dir():
            shutil.copymode(target, draft)
        if target.is_dir() or (draft.is_dir() and target.exists()):
            os.replace(target, earlier)
        put_in_place(draft, target)
    except OSError as error:
        if error.errno not in NO_ROOM:
            raise
        message = f"This could not be written ({error.strerror}). Free some space, and run again."
        raise UserError(message, path) from error
    finally:
        clear_scratch()


def put_in_place(draft: Path, target: Path) -> None:
    """Rename a finished draft. It is synced first, so that a power cut can't leave it empty."""
    for file in filter(Path.is_file, [draft, *draft.rglob("*")]):
        with suppress(PermissionError), file.open("r+b") as opened:
            os.fsync(opened.fileno())
    os.replace(draft, target)


@contextmanager
def locked(path: Path, wait: bool = False) -> Iterator[None]:
    """Keep other runs from writing `path`. The system frees the lock of a run that is killed."""
    file = hidden_sibling(path, "lock")
    lock = FileLock(file)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=0)
    except Timeout:
        if not wait:
            message = "Another run is writing this. Wait for it to end, or use another name."
            raise UserError(message, path) from None
        print(f"Waiting for another run that is writing to {file.parent}.", file=sys.stderr)
        lock.acquire()
    except OSError as error:
        message = f"Nothing can be written in {file.parent} ({error.strerror}). Use another folder."
        raise UserError(message, path) from error
    try:
        yield
    finally:
        with suppress(OSError):  # On Windows, it is `release` that can remove the file.
            file.unlink()
        lock.release()


def hidden_sibling(path: Path, purpose: str) -> Path:
    """The same in every run, so that the next one finds what a killed one left."""
    target = path.resolve()
    return target.parent / f".{target.name}.{purpose}"


def _check_replaceable(path: Path, manifest: str | None) -> None:
    if not path.exists():
        return
    if not (path.is_file() or (manifest and path.is_dir())):
        raise UserError("This is not a file. Name a file to write.", path)
    if not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise UserError("This is read-only. Make it writable, or use another name.", path)
    if not (manifest and path.is_dir()):
        return
    written = {}
    with suppress(FileNotFoundError, ValueError, TypeError):
        written = dict(json.loads((path / manifest).read_bytes()))
    for name, file in _files(path):
        if name == manifest or _is_system_file(name):
            continue
        if name not in written or file.is_symlink() or written[name] != _checksum(file):
            raise UserError(
                f"This folder holds {name}, which is not listed as this command's output or has "
                "been edited since. Name a new folder, or move that file away.",
                path,
            )
        _check_replaceable(file, None)
    if os.path.ismount(path.resolve()) or path.samefile("."):
        message = "A mount point or the current folder can't be replaced. Name a folder inside it."
        raise UserError(message, path)


def _finish_folder(draft: Path, earlier: Path, manifest: str) -> None:
    checksums = {name: _checksum(file) for name, file in _files(draft)}
    (draft / manifest).write_text(json.dumps(checksums, indent=1))
    for name, file in _files(earlier):
        if _is_system_file(name):
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(file, draft / name, follow_symlinks=False)


def _files(folder: Path) -> Iterator[tuple[str, Path]]:
    for file in sorted(folder.rglob("*"), key=lambda file: (file.name[0] == ".", file)):
        if file.is_symlink() or not file.is_dir():
            yield file.relative_to(folder).as_posix(), file


def _is_system_file(name: str) -> bool:
    return any(map(SYSTEM_FILE.fullmatch, name.split("/")))


def _checksum(file: Path) -> str:
    with file.open("rb") as opened:
        return file_digest(opened, "sha256").hexdigest()


def _lineage(path: Path, identify: Callable[[Path], object]) -> list[object]:
    """The identity of the path, then of each folder above it."""
    if path == STANDARD_INPUT:
        return [_redirected_file("stdin")]
    resolved = path.resolve()
    return list(map(identify, (resolved, *resolved.parents)))


def _identity(path: Path) -> object:
    """The same for every name of one file: links, and other spellings where case is ignored."""
    with suppress(OSError):
        if (status := path.stat()).st_ino:  # Some network drives give every file the number 0.
            return status.st_dev, status.st_ino
    return path


def _redirected_file(stream: str) -> tuple[int, int] | None:
    with suppress(OSError, ValueError, AttributeError):
        status = os.fstat(getattr(sys, stream).fileno())
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None
