"""Short stretches of real text, drawn from each source in the data folder."""

import random
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import srsly

# Longer paragraphs are cut at a sentence's end.
PASSAGE_WORDS = 45
MAX_WORDS = 110
_SENTENCE_END = re.compile(r'(?<=[a-z0-9)]{4}[.!?])\s+(?=[A-Z"“])|(?<=[.!?]["”])\s+(?=[A-Z"“])')
_LINK = re.compile(r'\[([^\[\]]*)\]\(https?://\S+?(?: "((?:[^"\\]|\\.)*)")?\)(?![\w%)/.-]*\))')


@dataclass
class MarkedName:
    """Character offsets. `types` are candidates, of which one is right."""

    start: int
    end: int
    types: tuple[str, ...] = ()
    label: str = ""  # the source's own, such as an NER's
    title: str = ""  # of the Wikipedia article that it refers to


@dataclass
class Passage:
    source: str
    text: str
    mentions: list[MarkedName] = field(default_factory=list)
    complete: bool = False  # whether every name in it is marked

    def names(self) -> list[str]:
        return [self.text[mention.start : mention.end] for mention in self.mentions]


def read_records(path: Path) -> Iterator[Any]:
    return srsly.read_gzip_jsonl(path)  # type: ignore[return-value]


def cut(paragraph: str) -> Iterator[str]:
    held: list[str] = []
    for sentence in _SENTENCE_END.split(paragraph):
        words = sentence.split()
        if held and len(held) + len(words) > PASSAGE_WORDS:
            yield " ".join(held)
            held = []
        if len(words) <= MAX_WORDS:
            held += words
    if held:
        yield " ".join(held)


def sample(passages: Iterable[Passage], words: int) -> list[Passage]:
    """Distinct passages, in a seeded random order, up to a number of words."""
    distinct = list({passage.text: passage for passage in passages}.values())
    random.Random(0).shuffle(distinct)
    kept = []
    for passage in distinct:
        words -= passage.text.count(" ") + 1
        if words < 0:
            break
        kept.append(passage)
    return kept


def raw_passages(data: Path, name: str) -> Iterator[Passage]:
    """Passages with few capitals are thinned out, since they have few names to teach."""
    chance = random.Random(0)
    for record in read_records(data / "raw" / f"{name}.jsonl.gz"):
        for paragraph in record["text"].splitlines():
            for text in cut(paragraph):
                if len(re.findall(r"[a-z,] [A-Z]", text)) > 1 or chance.random() < 0.3:
                    yield Passage(name, text)


def news_passages(data: Path) -> Iterator[Passage]:
    """Wikipedia's news summaries without their Markdown. Each link becomes a mention."""
    for record in read_records(data / "raw" / "current_events.jsonl.gz"):
        for line in record["text"].splitlines():
            line = re.sub(r"\*|\\(?=[^\w\s\"])", "", line).strip(" #-")
            text, mentions, position = "", [], 0
            for link in _LINK.finditer(line):
                text += line[position : link.start()]
                if link[2]:
                    title = link[2].replace('\\"', '"')
                    mentions.append(MarkedName(len(text), len(text) + len(link[1]), title=title))
                text += link[1]
                position = link.end()
            text += line[position:]
            if text and "http" not in text and text.count(" ") < MAX_WORDS:
                yield Passage("current_events", text, mentions)


def article_passages(data: Path, part: str) -> Iterator[Passage]:
    """The openings of Wikipedia articles, with the subject as a mention wherever it is named."""
    for record in read_records(data / "wikipedia" / f"{part}.jsonl.gz"):
        title = record["title"]
        subject = re.compile(rf"(?<!\w){re.escape(bare_title(title))}(?!\w)")
        for paragraph in record["text"].splitlines():
            if paragraph.count(" ") < 5:
                continue
            # Pronunciations were stripped from the text, and left their brackets behind.
            for text in cut(re.sub(r" \([ ;,]*\)|(?<=\()[ ;,]+", "", paragraph)):
                found = subject.finditer(text)
                yield Passage(
                    part, text, [MarkedName(*match.span(), title=title) for match in found]
                )


def bare_title(title: str) -> str:
    """ "Paris" for "Paris (mythology)" and for "Paris, Texas"."""
    return re.sub(r" \(.*\)$|, [A-Z][\w .,]+$", "", title)
