"""Corpora on disk: one DocBin file or, for a large corpus, a folder of them."""

import marshal
import weakref
import zlib
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile, gettempdir

from spacy.tokens import Doc, DocBin
from spacy.util import minibatch
from spacy.vocab import Vocab
from tqdm import tqdm

from ..errors import UserError
from .inputs import STANDARD_INPUT, open_bytes, source_name
from .outputs import NO_ROOM, atomic_output, check_outputs
from .packing import GOLD_KEY, PackedDoc, Packer, TypedText, Unpacker
from .parts import resumable_output

SUFFIX = ".spacy"
SHARD_TOKENS = 5_000_000
MANIFEST = ".corpus.json"


class CorpusWriter:
    """Takes docs one at a time, and holds one shard in memory."""

    def __init__(self, draft: Path) -> None:
        self.count = 0
        self._draft = draft
        self._shard = Packer()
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
        self._shard = Packer()


def check_corpora(outputs: Sequence[Path], inputs: Iterable[Path | None]) -> None:
    """The overwrite guard, for outputs that are corpora."""
    check_outputs(outputs, inputs, MANIFEST)
    for output in outputs:
        _check_name(output)


@contextmanager
def corpus_writer(output: Path) -> Iterator[CorpusWriter]:
    """Yield a writer whose docs replace `output` if the block ends without an error."""
    _check_name(output)
    with atomic_output(output, MANIFEST) as draft:
        writer = CorpusWriter(draft)
        yield writer
        writer.finish()


def write_docs(docs: Iterable[Doc], output: Path) -> int:
    """Write the docs as a corpus, and return how many there were."""
    with corpus_writer(Path(output)) as writer:
        for doc in docs:
            writer.add(doc)
    return writer.count


def write_resumably(
    docs: Iterable[Doc],
    process: Callable[[Sequence[Doc]], Sequence[Doc]],
    output: Path,
    vocab: Vocab,
    *,
    job: str,
    part_size: int,
) -> int:
    """Write what `process` makes of the docs. A rerun of the same `job` skips finished parts.

    A doc keeps the `user_data` that it came with, and not what components leave there, such as a
    transformer's activations.
    """
    _check_name(output)
    with resumable_output(output, MANIFEST) as (draft, store):
        writer = CorpusWriter(draft)
        with tqdm(docs, unit="doc", disable=None) as progress:
            for number, batch in enumerate(minibatch(progress, part_size)):
                name = f"{job}-{number}{SUFFIX}"
                if part := store.find(name):
                    done: Iterable[Doc] = read_docs(part, vocab)
                else:
                    user_data = [dict(doc.user_data) for doc in batch]
                    done, packer = process(batch), Packer()
                    for doc, own in zip(done, user_data, strict=True):
                        doc.user_data = own
                        packer.add(doc)
                    store.save(name, packer.to_bytes())
                for doc in done:
                    writer.add(doc)
        if not writer.count:
            raise UserError("The input holds no text, so nothing was written here.", output)
        writer.finish()
    return writer.count


def read_shards(path: Path) -> Iterator[DocBin]:
    """The DocBin at `path`, or each one under that folder, in the order that spaCy reads them."""
    if not (path == STANDARD_INPUT or path.exists()):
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
    yield from map(_read_shard, files)


def read_docs(path: Path, vocab: Vocab) -> Iterator[Doc]:
    unpacker = Unpacker(vocab)
    for shard in read_shards(Path(path)):
        yield from map(unpacker.unpack, unpacker.packed_docs(shard))


def _read_shard(path: Path) -> DocBin:
    with open_bytes(path) as file:
        content = file.read()
    try:
        return DocBin().from_bytes(content)
    except (ValueError, KeyError, TypeError, zlib.error) as error:
        message = "this is not a spaCy corpus, or is damaged. Make it with `spacy-fnet convert`."
        raise UserError(message, source_name(path)) from error


def _check_name(output: Path) -> None:
    if output.suffix != SUFFIX:
        raise UserError(f"spaCy reads a corpus only if its name ends in {SUFFIX}.", output)


class DocStore:
    """Any doc of a corpus by its number, without holding the corpus in memory.

    A DocBin can only be read whole, so its docs are copied one by one to a temporary file. Docs
    with no token are left out, as `spacy.Corpus.v1` leaves them out.
    """

    def __init__(self, path: Path, vocab: Vocab, limit: int = 0) -> None:
        self.vocab = vocab
        self.has_gold_types = False
        self._unpacker = Unpacker(vocab)
        self._file = TemporaryFile()  # noqa: SIM115 (open for as long as the store lives)
        # Closing the buffer would flush it, which fails again on a full disk.
        weakref.finalize(self, self._file.raw.close)
        self._offsets = array("q", [0])
        docs = (doc for shard in read_shards(path) for doc in self._unpacker.packed_docs(shard))
        shown = tqdm(docs, f"Reading {path.name}", unit=" docs", delay=2, disable=None, leave=False)
        try:
            for doc in islice((doc for doc in shown if doc.tokens), limit if limit > 0 else None):
                self._append(doc)
            self._file.flush()
        except OSError as error:
            if error.errno not in NO_ROOM:
                raise
            message = f"There is no room here for a copy of {path}. Free some, or set TMPDIR."
            raise UserError(message, gettempdir()) from error
        self.token_count = self._unpacker.token_count

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, index: int) -> Doc:
        self._file.seek(self._offsets[index])
        record = self._file.read(self._offsets[index + 1] - self._offsets[index])
        return self._unpacker.unpack(PackedDoc(*marshal.loads(record)))

    def _append(self, doc: PackedDoc) -> None:
        # Only this process ever sees the file, so marshal is safe here.
        self._offsets.append(self._offsets[-1] + self._file.write(marshal.dumps(tuple(doc))))
        if not self.has_gold_types and GOLD_KEY.encode() in doc.span_groups:
            self.has_gold_types = bool(self._unpacker.unpack(doc).spans.get(GOLD_KEY))
