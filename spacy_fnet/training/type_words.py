"""Learning types from words: their names, descriptions and example names."""

import re
from collections.abc import Iterable, Iterator, Sequence

import spacy
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from ..annotations import GOLD_KEY, PARTIAL
from ..corpus.hierarchy import TypeEntry
from ..models.label_start import fit_rows
from ..models.torch_layer import shim_of
from ..models.typer import Typer
from ..taxonomy.interpreter import Interpreter
from ..taxonomy.tree import TypeTree
from .gold import Gold

MAX_EXAMPLE_NAMES = 20


def is_described(entry: TypeEntry) -> bool:
    return bool(entry.description or entry.examples)


def word_examples(vocab: Vocab, tree: TypeTree, entries: Iterable[TypeEntry]) -> list[Example]:
    """Made-up sentences for each leaf, and for any other type that has example names."""
    nlp = spacy.blank(vocab.lang or "xx", vocab=vocab)
    given = {entry.path: entry for entry in entries}
    examples = []
    for path, is_leaf in zip(tree.labels, tree.is_leaf, strict=True):
        entry = given.get(path, TypeEntry(path))
        for before, mention, after in _sentences(entry) if is_leaf or entry.examples else ():
            parts = [
                [token.text for token in nlp.make_doc(text)] for text in (before, mention, after)
            ]
            if parts[1]:
                doc = Doc(vocab, words=[word for part in parts for word in part])
                span = doc[len(parts[0]) : len(parts[0]) + len(parts[1])]
                span.label_ = path
                doc.spans[GOLD_KEY] = [span]
                doc.spans[GOLD_KEY].attrs[PARTIAL] = True
                examples.append(Example(doc, doc))
    return examples


def start_labels(
    model: Typer, interpreter: Interpreter, columns: list[int], examples: Sequence[Example]
) -> None:
    """Fit the label embeddings in `columns` to the examples."""
    gold = Gold.read(examples)
    if columns and any(gold.types):
        device = shim_of(model.get_ref("head")).device
        targets = gold.targets(interpreter.tree, device, multi_path=False)
        fit_rows(
            model, interpreter, columns, model.get_ref("encoder").predict(gold.mentions), targets
        )


def type_name(path: str) -> str:
    """`/Person/SportsManager` as "sports manager", and `/person/other` as "other person"."""
    *above, name = path.strip("/").split("/")
    if name.lower() == "other" and above:
        name = f"other {above[-1]}"
    return re.sub(r"[_\-\s]+|(?<=[a-z])(?=[A-Z])", " ", name).strip().lower()


def _sentences(entry: TypeEntry) -> Iterator[tuple[str, str, str]]:
    """The text before a mention, the mention, and the text after. None is of any one language."""
    name = type_name(entry.path)
    yield "", name, ""
    if entry.description:
        yield "", entry.description, ""
        yield "", name, f", {entry.description}"
    for example in entry.examples[:MAX_EXAMPLE_NAMES]:
        yield "", example, ""
        yield name, example, ""
        yield "", example, f", {entry.description or name}"
