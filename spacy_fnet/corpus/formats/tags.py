"""Turning one tag a token into mentions, in each of the ways that corpora write tags."""

import re
from collections.abc import Iterable, Sequence
from enum import Enum
from functools import lru_cache
from typing import Any

from .base import RawMention

OUTSIDE = frozenset({"O", "o", "_", "-", ""})
# Begin, Inside or Middle, End or Last, Single or Unit.
PREFIXED = re.compile(r"(?P<position>[BIMELSUbi])[-_](?P<label>\S.*)")
SUFFIXED = re.compile(r"(?P<label>\S.*)[-_](?P<position>[BIMELSU])")
TAG_SEPARATOR = re.compile(r", *|[|+;](?=[BIMELSU][-_])")
# A "label" that holds one of these is the rest of a list of tags.
INNER_TAG = re.compile(r"[ |/](?:O(?:[ |]|$)|[BI]-)")
# A position in some unknown spelling, as in `PER.B`, must not become part of a type.
BARE_LABEL = re.compile(r"(?![BI]\W|.*\W[BI]$)/?[^\W\d_][\w/ .,&-]*")
FEWNERD_TAG = re.compile(r"[a-z]+-[\w/]+")
FEWNERD_PARENT = re.compile("art|building|event|location|organization|other|person|product")
BRACKETED = re.compile(r"((?:\([^\W\d][^\s()*]*)*)(\*?)(\)*)")

# A position, such as B, and the labels that share it.
TagPart = tuple[str, tuple[str, ...]]


class TagStyle(Enum):
    """Each value is a tag of that style, for messages."""

    POSITIONS = "O or B-PER"
    # Few-NERD's, where a run of equal tags is one mention.
    BARE = "O or person-actor"
    # CoNLL-2012's: `(PERSON*` opens a mention and `*)` closes it.
    BRACKETS = "* or (PERSON)"

    def accepts(self, tag: str) -> bool:
        if self is TagStyle.BRACKETS:
            return bool(BRACKETED.fullmatch(tag))
        return tag in OUTSIDE or bool(_parse(tag, self is TagStyle.BARE))

    def mentions(self, tags: Sequence[str]) -> list[RawMention]:
        """The tags must all be accepted."""
        if self is TagStyle.BRACKETS:
            return _bracketed_mentions(tags)
        return _tagged_mentions(tags, self is TagStyle.BARE)


def has_position(tag: str) -> bool:
    return bool(_parse(tag, False))


def is_tag(cell: str) -> bool:
    """Whether the cell is O or has a position. A bare label can't be told from a word."""
    return cell == "O" or has_position(cell)


def tag_style(values: Iterable[str]) -> TagStyle | None:
    """The style that most of the values have, or None if they are not tags."""
    values = list(values)
    if any("*" in value for value in values) and all(map(TagStyle.BRACKETS.accepts, values)):
        return TagStyle.BRACKETS if any("(" in value for value in values) else None
    marked = [value for value in values if value not in OUTSIDE]
    if not marked:
        return TagStyle.POSITIONS if "O" in values else None
    if 2 * sum(map(has_position, marked)) >= len(marked):
        return TagStyle.POSITIONS
    labels = set(marked)
    # Words vary more than labels do, and B and I alone name no type.
    if len(labels) > max(len(marked) / 3, 150) or labels <= set("BIES"):
        return None
    # "O" is also a word and a part of speech, but as a tag it is common.
    is_marked_as_tags = values.count("O") >= 0.2 * len(values) or all(
        FEWNERD_TAG.fullmatch(label) or label[0] == "/" and "O" in values for label in labels
    )
    are_labels = sum(map(TagStyle.BARE.accepts, marked)) >= 0.9 * len(marked)
    return TagStyle.BARE if is_marked_as_tags and are_labels else None


def _tagged_mentions(tags: Sequence[str], bare: bool) -> list[RawMention]:
    spans: list[list[Any]] = []
    # The spans that the next token may continue, each as its start, end and labels.
    previous: list[list[Any]] = []
    for index in [index for index, tag in enumerate(tags) if tag not in OUTSIDE]:
        current = []
        for position, labels in _parse(tags[index], bare):
            for span in previous if position in "IMEL" else ():
                if span[1] == index and span[2] == labels:
                    span[1] += 1
                    break
            else:
                spans.append(span := [index, index + 1, labels])
            if position in "BIM":
                current.append(span)
        previous = current
    labels_at: dict[tuple[int, int], tuple[str, ...]] = {}
    for start, end, labels in spans:
        labels_at[start, end] = labels_at.get((start, end), ()) + labels
    return [RawMention(start, end, labels) for (start, end), labels in labels_at.items()]


@lru_cache(maxsize=16384)
def _parse(tag: str, bare: bool) -> tuple[TagPart, ...]:
    """Empty for what is no tag. `B-x,I-y` has two parts, and FIGER's `B-/a/b,/a` has one."""
    if bare and (has_position(tag) or not BARE_LABEL.fullmatch(tag)):
        return ()
    parts: list[tuple[str, list[str]]] = [("I", [])] if bare else []
    for item in TAG_SEPARATOR.split(tag):
        found = None if bare else PREFIXED.fullmatch(item) or SUFFIXED.fullmatch(item)
        if found:
            parts.append((found["position"].upper(), []))
        label = found["label"] if found else item
        if not parts or label == "O" or INNER_TAG.search(label):
            return ()
        parts[-1][1].append(_as_label(label, bare))
    return tuple((position, tuple(sorted(labels))) for position, labels in parts)


def _as_label(label: str, bare: bool) -> str:
    """A slash is a level only in a label that starts with one."""
    if label.startswith("/"):
        return label
    label = label.replace("/", "_")
    parent, hyphen, child = label.partition("-")
    # Elsewhere a hyphen may be part of a name, as in B-creative-work.
    if hyphen and (bare or FEWNERD_PARENT.fullmatch(parent)):
        return f"/{parent}/{child}"
    return label


def _bracketed_mentions(tags: Sequence[str]) -> list[RawMention]:
    mentions, opened = [], []
    for index, tag in enumerate(tags):
        opened += [(index, label) for label in tag.rstrip("*)").split("(")[1:]]
        for _ in range(min(tag.count(")"), len(opened))):
            start, label = opened.pop()
            mentions.append(RawMention(start, index + 1, [label]))
    unclosed = "whose bracket is not closed"
    return mentions + [RawMention(at, at + 1, [label], refusal=unclosed) for at, label in opened]
