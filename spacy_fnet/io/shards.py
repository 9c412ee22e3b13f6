"""Corpora on disk: one DocBin file or, for a large corpus, a folder of them."""

import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..errors import UserError
from .files import atomic_output
from .packing import Shard
from .typed import TypedText
from .unpacking import Unpacker

SUFFIX = ".spacy"
SHARD_TOKENS = 5_000_000
SHARD_NAME = re.compile(r"shard-\d{5,}\.spacy")


class CorpusWriter:
    """Takes docs one at a time, and holds one shard in memory."""

    def __init__(self, draft: Path) -> None:
        self.count = 0
        self._draft = draft
        self._shard = Shard()
        self._shards_written = 0

    def add(self, doc: Doc | TypedText) -> None:
        if self._shard.token_count >= SHARD_TOKENS:
            self._write_shard()
        self._shard.add(doc)
        self.count += 1

    def finish(self) -> None:
        if self._shards_written:
            self._write_shard()
        else:
            self._draft.write_bytes(self._shard.to_bytes())

    def _write_shard(self) -> None:
        self._draft.mkdir(exist_ok=True)
        file = self._draft / f"shard-{self._shards_written:05}{SUFFIX}"
        file.write_bytes(self._shard.to_bytes())
        self._shards_written += 1
        self._shard = Shard()


@contextmanager
def corpus_writer(output: Path) -> Iterator[CorpusWriter]:
    """Yield a writer whose docs replace `output` if the block ends without an error."""
    if output.suffix != SUFFIX:
        raise UserError(f"spaCy reads a corpus only if its name ends in {SUFFIX}.", output)
    if output.is_dir():
        for entry in output.iterdir():
            if not (entry.is_file() and SHARD_NAME.fullmatch(entry.name)):
                message = f"this folder holds {entry.name}, which would be lost. Use another name."
                raise UserError(message, output)
    with atomic_output(output) as draft:
        writer = CorpusWriter(draft)
        yield writer
        writer.finish()


def write_docs(docs: Iterable[Doc], output: Path) -> int:
    """Write the docs as a corpus, and return how many there were."""
    with corpus_writer(Path(output)) as writer:
        for doc in docs:
            writer.add(doc)
    return writer.count


def read_shards(path: Path) -> Iterator[DocBin]:
    """The DocBin at `path`, or each one under that folder, in the order that spaCy reads them."""
    if not path.exists():
        raise UserError("no such corpus. Make one with `spacy-fnet convert`.", path)
    files = [path]
    if path.is_dir():
        files = sorted(
            file
            for file in path.glob(f"**/*{SUFFIX}")
            if file.is_file() and not any(part[0] == "." for part in file.relative_to(path).parts)
        )
        if not files:
            raise UserError(f"this folder holds no {SUFFIX} file.", path)
    for file in files:
        try:
            shard = DocBin().from_disk(file)
        except (ValueError, KeyError, TypeError, zlib.error) as error:
            message = (
                "this is not a spaCy corpus, or is damaged. Make it with `spacy-fnet convert`."
            )
            raise UserError(message, file) from error
        yield shard


def read_docs(path: Path, vocab: Vocab) -> Iterator[Doc]:
    unpacker = Unpacker(vocab)
    for shard in read_shards(Path(path)):
        yield from map(unpacker.unpack, unpacker.packed_docs(shard))
