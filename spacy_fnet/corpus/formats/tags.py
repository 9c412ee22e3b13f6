"""Turning one tag a token into mentions."""

import re
from collections.abc import Iterable
from functools import lru_cache

from ..typed import Mention

# BIO, and its relatives BIOES and BILOU.
SCHEME = re.compile(r"([BIESLU])-(\S+)$")
FEWNERD = re.compile(r"(art|building|event|location|organization|other|person|product)-(.+)")


def tagged_mentions(tags: Iterable[str]) -> list[Mention]:
    """Tags with no B- or I- are Few-NERD's kind, where a run of equal tags is one mention."""
    mentions: list[Mention] = []
    open_labels = None
    for index, tag in enumerate(tags):
        if tag == "O":
            open_labels = None
            continue
        position, labels = _parse(tag)
        if labels == open_labels and position in "IEL":
            mentions[-1] = Mention(mentions[-1].start, index + 1, labels)
        else:
            mentions.append(Mention(index, index + 1, labels))
        open_labels = labels if position in "BI" else None
    return mentions


@lru_cache(maxsize=16384)
def _parse(tag: str) -> tuple[str, tuple[str, ...]]:
    position, labels = found.groups() if (found := SCHEME.match(tag)) else ("I", tag)
    return position, tuple(sorted(map(_dataset_label, labels.split(","))))


def _dataset_label(label: str) -> str:
    """A slash is a level only in a label that starts with one."""
    if label.startswith("/"):
        return label
    label = label.replace("/", "_")
    return "/{}/{}".format(*found.groups()) if (found := FEWNERD.fullmatch(label)) else label
