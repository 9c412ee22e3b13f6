"""Writing a corpus whose docs are slow to make, so that a rerun goes on where the last stopped."""

import shutil
from collections.abc import Callable, Iterable, Sequence
from hashlib import blake2b
from pathlib import Path

from spacy.tokens import Doc
from spacy.util import minibatch
from spacy.vocab import Vocab
from tqdm import tqdm

from .files import file_stamps
from .shards import SUFFIX, corpus_writer, read_docs, write_docs


def fingerprint(inputs: Iterable[Path], *settings: object) -> str:
    """Changes when a setting does, or any file at or under the inputs."""
    facts = [(str(file.resolve()), size, time) for file, size, time in file_stamps(inputs)]
    return blake2b(repr((facts, settings)).encode(), digest_size=8).hexdigest()


def write_resumably(
    docs: Iterable[Doc],
    process: Callable[[Sequence[Doc]], Sequence[Doc]],
    output: Path,
    vocab: Vocab,
    *,
    job: str,
    part_size: int,
) -> int:
    """Finished parts wait in a hidden folder beside `output`. Those of another job are not used."""
    folder = output.with_name(f".{output.name}.parts")
    with corpus_writer(output) as writer:
        for number, batch in enumerate(minibatch(tqdm(docs, unit="doc", disable=None), part_size)):
            part = folder / f"{job}-{number}{SUFFIX}"
            if part.exists():
                done: Iterable[Doc] = read_docs(part, vocab)
            else:
                done = process(batch)
                write_docs(done, part)
            for doc in done:
                writer.add(doc)
    shutil.rmtree(folder, ignore_errors=True)
    return writer.count
