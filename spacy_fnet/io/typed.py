"""Typed text, as it is written to a corpus."""

from typing import NamedTuple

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
