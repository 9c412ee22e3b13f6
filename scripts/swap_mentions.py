"""Write copies of a corpus in which mentions trade places with others of the same top-level type.

A teacher then labels the copies, which shows the student each name in many contexts.
"""

import random
from collections import defaultdict
from pathlib import Path

import spacy
import typer
from spacy.tokens import Doc, Span

from spacy_fnet.annotations import GOLD_KEY, gold_mentions
from spacy_fnet.io.shards import read_docs, write_docs
from spacy_fnet.taxonomy.paths import lineage

SWAP_SHARE = 0.7
# Documents call people by their surnames far more than an encyclopedia's sentences do.
SURNAME_SHARE = 0.15


def main(corpus: Path, output: Path, copies: int = 3, seed: int = 0) -> None:
    vocab, rng = spacy.blank("en").vocab, random.Random(seed)
    sentences = [
        ([token.text for token in doc], gold_mentions(doc)) for doc in read_docs(corpus, vocab)
    ]
    names = defaultdict(list)
    for words, mentions in sentences:
        for (start, end), (label, *_) in mentions.items():
            names[lineage(label)[0]].append((words[start:end], label))

    def swap(words, mentions):
        swapped, spans, position = [], [], 0
        for (start, end), (label, *_) in mentions.items():
            name, top = words[start:end], lineage(label)[0]
            if rng.random() < SWAP_SHARE:
                name, label = rng.choice(names[top])
                if top == "/person" and rng.random() < SURNAME_SHARE:
                    name = name[-1:]
            swapped += words[position:start] + name
            spans.append((len(swapped) - len(name), len(swapped), label))
            position = end
        swapped += words[position:]
        doc = Doc(vocab, words=swapped, spaces=[True] * (len(swapped) - 1) + [False])
        doc.spans[GOLD_KEY] = [Span(doc, *span) for span in spans]
        return doc

    docs = (swap(*sentence) for _ in range(copies) for sentence in sentences if sentence[1])
    print(f"Wrote {write_docs(docs, output):,} docs to {output}.")


if __name__ == "__main__":
    typer.run(main)
