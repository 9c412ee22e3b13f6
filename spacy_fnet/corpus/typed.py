"""What every reader of a typed corpus yields."""

from collections.abc import Sequence
from typing import NamedTuple


class Mention(NamedTuple):
    start: int
    end: int
    labels: Sequence[str]


class Record(NamedTuple):
    """A sentence as tokens, or a passage as text. The mentions' offsets index into `content`.

    Offsets and labels are as the file gives them, and may be wrong.
    """

    content: list[str] | str
    mentions: list[Mention]
    line: int
    # Why the file itself says not to use this record, if it does.
    refusal: str = ""
