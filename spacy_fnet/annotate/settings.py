"""What a worker needs to know about a job."""

from typing import NamedTuple


class Settings(NamedTuple):
    pipeline: str | None = None  # None is the bundled one.
    output_format: str = "jsonl"
    mentions_field: str | None = None
    find_mentions: bool = False
