"""Turning one tag a token into mentions."""

import re
from collections.abc import Iterable
from functools import lru_cache

from ...io.typed import Mention

OUTSIDE = ("O", "o")
# BIO, and its relatives BIOES and BILOU.
SCHEME = re.compile(r"([BIESLUbi])-(\S.*)")
FEWNERD_PARENTS = {
    "art",
    "building",
    "event",
    "location",
    "organization",
    "other",
    "person",
    "product",
}


def tagged_mentions(tags: Iterable[str]) -> list[Mention]:
    """Tags with no B- or I- are Few-NERD's kind, where a run of equal tags is one mention."""
    mentions: list[Mention] = []
    open_labels = None
    for index, tag in enumerate(tags):
        if tag in OUTSIDE:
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
    found = SCHEME.match(tag)
    position, labels = (found[1].upper(), found[2]) if found else ("I", tag)
    paths = [_dataset_label(label, has_scheme=bool(found)) for label in labels.split(",")]
    return position, tuple(sorted(paths))


def _dataset_label(label: str, has_scheme: bool) -> str:
    """A slash is a level only in a label that starts with one."""
    if label.startswith("/"):
        return label
    label = label.replace("/", "_")
    parent, hyphen, child = label.partition("-")
    # Elsewhere a hyphen may be part of a name, as in B-creative-work.
    if hyphen and (not has_scheme or parent in FEWNERD_PARENTS):
        return f"/{parent}/{child}"
    return label
