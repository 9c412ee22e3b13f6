"""A text a line, with its mentions marked in the text itself."""

import re
from collections.abc import Iterator

from ...errors import UserError
from ..labels import split_labels
from .base import CorpusFile, CorpusFormat, CorpusRecord, RawMention
from .tags import TagStyle, is_tag

# What follows the bracket in a Markdown link: an address, an anchor, a file, a folder or a title.
LINK = (
    r"(?:<?[a-zA-Z][\w+.-]*:/|mailto:|tel:|//|www\.|#|\.\.?/|/wiki/"
    r'|[^()\s]*(?:\.[a-z]{2,4}[)/]|[#?]\w|\w/\)| "))'
)
MARKED = re.compile(rf"\[([^\[\]]*)\]\((?!{LINK})([^()]*)\)")
# The remains of a mark with a bracket missing, a space in the middle or another mark inside.
BROKEN = re.compile(rf"\]\((?!{LINK})|(?<!\])\(/\w")
# A word, perhaps its part of speech, and its tag.
TAGGED_WORD = re.compile(r"(.+?)(?:\|[^|]+\||[|/])(O|[BIELSU]-.+)")


def has_mention(line: str) -> bool:
    return bool(MARKED.search(line))


def read_inline(file: CorpusFile) -> Iterator[CorpusRecord]:
    for number, line in file.lines():
        if not line.strip():
            continue
        text, *parts = MARKED.split(line.strip())
        mentions = []
        for name, labels, after in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            mentions.append(
                RawMention(len(text), len(text) + len(name), split_labels(labels), name)
            )
            text += name + after
        if broken := BROKEN.search(text):
            near = text[max(broken.start() - 20, 0) : broken.end() + 20]
            message = f"a broken mark near {near!r}. Write [Ada Lovelace](/person/scientist)."
            raise UserError(message, file.path, number)
        note = "Lines with a Markdown link, which is kept as text" if "](" in text else ""
        yield CorpusRecord(text, mentions, number, note=note)


def read_tagged_words(file: CorpusFile) -> Iterator[CorpusRecord]:
    for number, line in file.lines():
        words, tags = [], []
        for item in line.split():
            found = TAGGED_WORD.fullmatch(item)
            if not found or not is_tag(found[2]):
                message = f"expected a word and its tag, as in Ada|B-PER, not {item!r:.80}."
                raise UserError(message, file.path, number)
            words.append(found[1])
            tags.append(found[2])
        if words:
            yield CorpusRecord(words, TagStyle.POSITIONS.mentions(tags), number)


def _has_tagged_words(file: CorpusFile) -> bool:
    rows = [row for line in file.head[:100] if (row := line.split())]
    tagged = sum(bool(TAGGED_WORD.fullmatch(item)) for row in rows for item in row)
    return tagged > max(len(rows), 0.8 * sum(map(len, rows)))


INLINE = CorpusFormat(
    "a text a line, with marks such as [Ada Lovelace](/person/scientist)",
    lambda file: not file.is_json and any(map(has_mention, file.head)),
    read_inline,
)
WIKINER = CorpusFormat(
    "a sentence a line, as in Ada|B-PER wrote|O", _has_tagged_words, read_tagged_words
)
