"""Parsing raw text once into shards on disk, and passes over them.

A shard is named by its content, so a later run finds it again.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar
from zlib import crc32

import spacy
from spacy.attrs import IDS
from spacy.language import Language
from spacy.strings import StringStore
from spacy.tokens import Doc, DocBin
from tqdm import tqdm

from ...errors import UserError
from ...io.parts import PartStore, cached_parts
from ...io.plain_text import split_text
from ...io.texts import read_texts
from .parse import ATTRS, Parse, StringCache

# A parser's memory grows with the text, so longer documents are split.
MAX_DOCUMENT_CHARACTERS = 100_000
SHARD_CHARACTERS = 150_000
BATCH_CHARACTERS = 20_000
FOLDS = 10

T = TypeVar("T")
Mapper = Callable[..., Iterable[Any]]  # `map`, or one that runs on several processes


def read_documents(
    files: Sequence[Path], text_field: str = "text", encoding: str | None = None
) -> Iterator[str]:
    for text in read_texts(files, text_field, encoding):
        yield from (part for _, part in split_text(text, MAX_DOCUMENT_CHARACTERS))


def load_parser(name: str) -> Language:
    if not (spacy.util.is_package(name) or Path(name).exists()):
        raise UserError(
            f"The parser {name!r} is neither installed nor a folder. Install it with "
            f"`python -m spacy download {name}`, or name another with --parser."
        )
    nlp = spacy.load(name, exclude=["induced_types"])
    if not _parsers(nlp):
        raise UserError(
            f"The pipeline {name!r} has no dependency parser. Name one that has with --parser, "
            "such as en_core_web_sm."
        )
    return nlp


def dependency_labels(nlp: Language) -> set[str]:
    return {label for name in _parsers(nlp) for label in nlp.pipe_labels.get(name, ())}


def _parsers(nlp: Language) -> list[str]:
    return [name for name in nlp.pipe_names if "token.dep" in nlp.get_pipe_meta(name).assigns]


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


def fold_of(parse: Parse) -> int:
    """A document's evaluation fold. It depends on the opening, so that copies share a fold."""
    return crc32(" ".join(parse.lowers[:30]).encode()) % FOLDS


@dataclass(frozen=True)
class ParsedCorpus:
    shards: Sequence[Path]
    folds: frozenset[int] = frozenset(range(FOLDS))
    mapper: Mapper = map

    def __iter__(self) -> Iterator[Parse]:
        for shard in self.shards:
            yield from _read_shard(shard, self.folds)

    def map(self, function: Callable[[Iterable[Parse]], T]) -> Iterable[T]:
        """The function's result for each shard, in order."""
        return self.mapper(partial(_apply, function, self.folds), self.shards)


def _read_shard(path: Path, folds: frozenset[int]) -> Iterator[Parse]:
    """Read a DocBin's arrays directly: building its Docs would cost more than the analysis."""
    try:
        docs = DocBin().from_disk(path)
    except ValueError as error:
        raise UserError("These kept parses are damaged. Delete the file.", path) from error
    strings = StringCache(StringStore(docs.strings))
    columns = [docs.attrs.index(IDS[name]) for name in ATTRS]
    for rows, spaces in zip(docs.tokens, docs.spaces, strict=True):
        if fold_of(parse := Parse(rows[:, columns], spaces, strings)) in folds:
            yield parse


def _apply(function: Callable[[Iterable[Parse]], T], folds: frozenset[int], shard: Path) -> T:
    return function(_read_shard(shard, folds))
