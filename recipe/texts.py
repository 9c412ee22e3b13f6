"""Which text the teacher learns from, and which it labels for the student."""

import random
import re
from collections import Counter
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import srsly

from spacy_fnet.taxonomy.arrays import Floats

from .evidence import Memory, likelihood_ratios, prominences
from .finding import find_entities
from .marked import dialogue_passages, fewnerd_passages, tweet_passages, with_entities
from .memory import PERSON, load_table
from .passages import Passage, article_passages, news_passages, raw_passages, sample
from .taxonomy import TREE
from .templates import Filler

# Words of each source at full size. The recogniser marks the first group, the teacher the second.
RECOGNISED_WORDS = {"press_releases": 900_000, "football": 120_000, "law": 100_000}
ARTICLE_WORDS = {"core": 900_000, "recent": 250_000, "tail": 150_000, "simple": 100_000}
# Further passages that name several things besides the article's subject, as running text does.
RUNNING_WORDS = {"core": 900_000, "tail": 650_000, "recent": 250_000}
# For the teacher: passages for each type, of articles' subjects and of names in recognised text.
SUBJECT_PASSAGES = 45
RECOGNISED_PASSAGES = 60
# How far a label's other types stay possible. People are right more often than a recogniser.
LABEL_NOISE = {"fewnerd": 1e-4, "slot": 1e-6, "subject": 1e-3}
OTHER_NOISE = 0.02
# Here the memory would call a team by its country or city.
_SPORT = re.compile(r"ball\b|cricket|hockey|rugby|\bCup\b|Championship|\d–\d")


def recognised_news(data: Path, work: Path, recogniser: str, scale: float) -> list[Passage]:
    return _recognise(sample(news_passages(data), int(scale * 1e6)), work, recogniser)


def recognised_text(data: Path, work: Path, recogniser: str, scale: float) -> list[Passage]:
    return [
        passage
        for name, words in RECOGNISED_WORDS.items()
        for passage in _recognise(
            sample(raw_passages(data, name), int(scale * words)), work, recogniser
        )
    ]


def _recognise(passages: list[Passage], work: Path, recogniser: str) -> list[Passage]:
    found = find_entities(recogniser, [passage.text for passage in passages], work)
    return list(map(with_entities, passages, found))


def articles(data: Path, scale: float) -> list[Passage]:
    return [
        passage
        for part, words in ARTICLE_WORDS.items()
        for passage in sample(article_passages(data, part), int(scale * words))
    ]


def running_text(data: Path, taken: list[Passage], scale: float) -> list[Passage]:
    seen = {passage.text for passage in taken}

    def is_wanted(passage: Passage) -> bool:
        opens_article = any(mention.start < 5 for mention in passage.mentions)
        names = len(re.findall(r"[a-z,] [A-Z]", passage.text))
        return not opens_article and names > 1 and passage.text not in seen

    return [
        passage
        for part, words in RUNNING_WORDS.items()
        for passage in sample(filter(is_wanted, article_passages(data, part)), int(scale * words))
    ]


def with_subjects(passages: list[Passage], subjects: dict[str, str]) -> list[Passage]:
    """The passages with each mention of an article's subject typed, where its type is known."""
    return [
        replace(
            passage,
            mentions=[
                replace(mention, types=(subjects[mention.title],), label="subject")
                for mention in passage.mentions
                if mention.title in subjects
            ],
        )
        for passage in passages
    ]


def label_weights(passages: list[Passage]) -> Floats:
    """For each mention and type: how likely the source's label would be, given that type."""
    mentions = [mention for passage in passages for mention in passage.mentions]
    noise = [
        LABEL_NOISE.get("fewnerd" if mention.label[:1] == "/" else mention.label, OTHER_NOISE)
        for mention in mentions
    ]
    candidates = TREE.mask([mention.types or TREE.labels for mention in mentions])
    return np.where(candidates, 1, np.array(noise)[:, None]).astype(np.float32)


def teacher_corpus(
    data: Path, memory_folder: Path, recognised: list[Passage], scale: float
) -> tuple[list[Passage], list[Floats]]:
    """Passages, and for each the weights that `train_teacher` takes."""
    memory, chance = Memory(load_table(memory_folder)), random.Random(0)
    subjects: Any = srsly.read_json(memory_folder / "subjects.json")
    every = chain.from_iterable(article_passages(data, part) for part in ARTICLE_WORDS)
    openings = sample((own for own in every if own.mentions), int(scale * 4e6))
    filled = list(Filler(memory, memory_folder, knows_from=5, seed=0).passages(copies=3))
    filled = [
        replace(own, text=own.text.lower()) if own.text.isascii() and chance.random() < 0.1 else own
        for own in filled
    ]
    fewnerd = list(fewnerd_passages(data, "train"))
    recognised = [own for own in recognised if not _SPORT.search(own.text)]
    passages = [
        *fewnerd,
        *fewnerd,
        *filled[: int(scale * len(filled))],
        *sample(tweet_passages(data), int(scale * 50_000)),
        *_spread_over_types(with_subjects(openings, subjects), memory, SUBJECT_PASSAGES),
        *_spread_over_types(recognised, memory, RECOGNISED_PASSAGES),
    ]

    weights = label_weights(passages)
    entries = memory.entries(name for passage in passages for name in passage.names())
    # The memory picks among a label's candidates. It seldom overrules the label.
    ratios = likelihood_ratios(entries, strength=10, growth=1.6)
    weights *= np.where(weights == 1, ratios, np.sqrt(ratios).clip(max=5))
    # Where nothing picks, a plain person is likelier than any one calling.
    weights[prominences(entries) < 2, TREE.index[PERSON]] *= 2
    weights = (weights / weights.max(axis=1, keepdims=True)).astype(np.float32)
    return passages, np.split(weights, np.cumsum([len(own.mentions) for own in passages])[:-1])


def _spread_over_types(passages: list[Passage], memory: Memory, most: int) -> list[Passage]:
    """Passages that show a type which is still short, by a name that has not been seen much."""
    types: Counter[str] = Counter()
    names: Counter[str] = Counter()
    kept = []
    for passage in passages:
        wanted = False
        for mention, name in zip(passage.mentions, passage.names(), strict=True):
            path = mention.types[0] if len(mention.types) == 1 else memory.best(name)[0]
            if names[name] < 2 and path in mention.types and types[path] < most:
                names[name] += 1
                types[path] += 1
                wanted = True
        if wanted:
            kept.append(passage)
    return kept


def student_text(data: Path, recognised: list[Passage], scale: float) -> list[list[Passage]]:
    """The real text that the teacher labels, source by source."""
    openings = articles(data, scale)
    return [
        list(fewnerd_passages(data, "train")),
        recognised,
        list(tweet_passages(data)),
        sample(dialogue_passages(data), int(scale * 80_000)),
        list(fewnerd_passages(data, "extra")),
        openings,
        running_text(data, openings, scale),
    ]
