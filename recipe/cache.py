"""Results kept under a digest of all that they depend on, so that none is ever stale."""

import ast
import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout


def digest(*inputs: Any) -> str:
    return hashlib.sha256(json.dumps(inputs, default=vars).encode()).hexdigest()[:16]


def build_once(path: Path, build: Callable[[Path], None], *, wait: bool = True) -> bool:
    """Build `path` unless it exists. Without `wait`, leave it to a run that is building it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(path.with_name(f"{path.name}.lock"), timeout=-1 if wait else 0):
            if not path.exists():
                draft = path.with_name(f"draft-{path.name}")
                build(draft)
                draft.replace(path)
    except Timeout:
        return False
    return True


def map_in_parts(
    folder: Path, key: str, function: Callable[[list], list], items: list, size: int = 2000
) -> list:
    """`function(items)`, a part at a time. Several runs at once share the parts between them."""
    parts = [items[start : start + size] for start in range(0, len(items), size)]
    paths = [folder / f"{digest(key, part)}.json" for part in parts]
    for wait in (False, True):
        for path, part in zip(paths, parts, strict=True):

            def build(draft: Path, part: list = part) -> None:
                draft.write_text(json.dumps(function(part)), encoding="utf-8")

            build_once(path, build, wait=wait)
    return [row for path in paths for row in json.loads(path.read_text(encoding="utf-8"))]


def code_digest(*files: Path) -> str:
    """Changes with what the code does, and not with its layout, comments or imports."""
    trees = [ast.parse(file.read_text(encoding="utf-8")) for file in files]
    statements = [node for tree in trees for node in tree.body[1:]]
    return digest([ast.dump(node) for node in statements if not isinstance(node, ast.ImportFrom)])


def file_digest(*files: Path) -> str:
    return digest([hashlib.sha256(file.read_bytes()).hexdigest() for file in files])
