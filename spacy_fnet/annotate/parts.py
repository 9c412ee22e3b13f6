"""Finished batches on disk, which is all that resuming needs.

A part is named by a digest of its input, the settings and the pipeline. A rerun reads the input
again and passes over each batch whose part exists, so a changed file or model can't leave stale
results, and the output is built from exactly the batches that this run met.
"""

import json
import os
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from ..io.lines import BadRecord
from .batches import Batch

# Part of each digest, so no version takes another's parts for its own.
FORMAT_VERSION = 1


class Outcome(NamedTuple):
    """What became of a batch. Its output is in `part` or, if the job keeps no parts, `payload`."""

    position: tuple[int, int]
    records: int
    mentions: int
    rejected: list[BadRecord]
    payload: bytes = b""
    part: Path | None = None
    resumed: bool = False


class PartStore(NamedTuple):
    folder: Path
    fingerprint: str

    def locate(self, batch: Batch) -> Path:
        digest = blake2b(ascii((FORMAT_VERSION, self.fingerprint, batch)).encode(), digest_size=16)
        return self.folder / str(batch.position[0]) / digest.hexdigest()


def load_outcome(part: Path, batch: Batch) -> Outcome | None:
    try:
        note = json.loads(part.with_suffix(".json").read_bytes())
        if part.stat().st_size != note["bytes"]:
            return None
    except (FileNotFoundError, ValueError):
        return None
    rejected = load_rejected(part)
    return Outcome(batch.position, note["records"], note["mentions"], rejected, b"", part, True)


def load_rejected(part: Path) -> list[BadRecord]:
    note = json.loads(part.with_suffix(".json").read_bytes())
    return [BadRecord(*item) for item in note["rejected"]]


def save_outcome(part: Path, outcome: Outcome) -> Outcome:
    """The note is written last: a part without a whole one is done again."""
    part.parent.mkdir(exist_ok=True)
    # Ray may still be running a batch that it has given to another worker.
    draft = part.with_suffix(f".{uuid4().hex}")
    with draft.open("wb") as file:
        file.write(outcome.payload)
        file.flush()
        os.fsync(file.fileno())
    os.replace(draft, part)
    note = {name: getattr(outcome, name) for name in ("records", "mentions", "rejected")}
    part.with_suffix(".json").write_text(json.dumps({**note, "bytes": len(outcome.payload)}))
    return outcome._replace(payload=b"", part=part)
