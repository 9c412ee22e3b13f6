"""From the files, folders and patterns that a user names to a list of files."""

import os
import sys
from collections.abc import Sequence
from glob import glob
from pathlib import Path

from ..errors import UserError
from .lines import content_suffix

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


def find_files(paths: Sequence[Path], any_suffix: bool = False) -> list[Path]:
    """The files in the order named, each once. Folders and patterns are read in name order."""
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
            for file in (_folder_files(match, any_suffix) if match.is_dir() else [match])
        ]
        if not found:
            raise UserError(f"It holds no file ending in {', '.join(FORMAT_OF_SUFFIX)}.", path)
        for file in found:
            files.setdefault(file.resolve(), file)
    return list(files.values())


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
