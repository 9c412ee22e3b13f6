"""Typed text: as every reader yields it, and as it is written."""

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


# The deepest types of each mention, by token offsets.
Mentions = dict[tuple[int, int], tuple[str, ...]]


class TypedText(NamedTuple):
    """One doc of a corpus, checked and ready to write."""

    words: list[str]
    # 1 where a space follows the word.
    spaces: bytes
    mentions: Mentions
    is_sentence: bool
    # Whether the text may hold entities that are not marked.
    partial: bool
