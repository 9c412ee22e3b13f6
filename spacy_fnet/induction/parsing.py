"""Parsing raw text once. Shards are named by their content, so a later run finds them again."""

from collections.abc import Iterable, Iterator
from functools import partial
from hashlib import sha256
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from tqdm import tqdm

from ..errors import UserError
from ..io.parts import PartStore, cached_parts
from .corpus import Mapper
from .parse import ATTRS

# A parser's memory grows with the text, so longer documents are read in pieces.
MAX_DOCUMENT = 100_000
SHARD_CHARACTERS = 150_000
BATCH_CHARACTERS = 20_000


def load_parser(name: str) -> Language:
    if not (spacy.util.is_package(name) or Path(name).exists()):
        raise UserError(
            f"The parser {name!r} is neither installed nor a folder. Install it with "
            f"`python -m spacy download {name}`, or name another with --parser."
        )
    nlp = spacy.load(name, exclude=["induced_types"])
    if not any("token.dep" in nlp.get_pipe_meta(pipe).assigns for pipe in nlp.pipe_names):
        raise UserError(
            f"The pipeline {name!r} has no dependency parser. Name one that has with --parser, "
            "such as en_core_web_sm."
        )
    return nlp


def parse_texts(
    texts: Iterable[str], nlp: Language, cache: Path, mapper: Mapper = map
) -> list[Path]:
    """The shards that hold the parses of the texts, in order."""
    shards = []
    jobs = plan_shards(texts, nlp, cache)
    progress = tqdm(desc="Parsing", unit=" characters", unit_scale=True, disable=None)
    with cached_parts(cache) as store, progress:
        for path, size in mapper(partial(_parse_shard, nlp, store), jobs):
            shards.append(path)
            progress.update(size)
    return shards


def plan_shards(
    texts: Iterable[str], nlp: Language, cache: Path
) -> Iterator[tuple[Path, list[str]]]:
    # The weights are in the name too: a retrained parser may keep its name and version.
    parser_digest = sha256(nlp.to_bytes(exclude=["vocab", "meta.json"]))
    for group in group_texts(texts):
        digest = parser_digest.copy()
        for text in group:
            digest.update(f"{len(text)} {text}".encode())
        yield cache / f"{digest.hexdigest()[:32]}.spacy", group


def group_texts(texts: Iterable[str]) -> Iterator[list[str]]:
    group, size = [], 0
    for text in texts:
        group.append(text)
        size += len(text)
        if size >= SHARD_CHARACTERS:
            yield group
            group, size = [], 0
    if group:
        yield group


def parse_group(nlp: Language, texts: list[str]) -> Iterator[Doc]:
    """Small batches stay in the processor's cache."""
    size = max(1, len(texts) * BATCH_CHARACTERS // max(1, sum(map(len, texts))))
    return nlp.pipe(texts, batch_size=size)


def _parse_shard(nlp: Language, store: PartStore, job: tuple[Path, list[str]]) -> tuple[Path, int]:
    path, texts = job
    if not store.find(path.name):
        store.save(path.name, DocBin([*ATTRS, "TAG"], docs=parse_group(nlp, texts)).to_bytes())
    return path, sum(map(len, texts))
