"""Train spaCy's own components on Few-NERD-66, and score them.

python benchmarks/peers.py DATA [spancat] [fast] [ner] [finders]
"""

import random
from pathlib import Path

import spacy
import typer
from common import CORPORA, RUNS, corpus, evaluate, examples, row, train
from spacy.cli.init_config import init_config
from spacy.tokens import Span
from spacy.util import fix_random_seed, minibatch

from spacy_fnet.annotations import GOLD_KEY
from spacy_fnet.io.shards import read_docs, write_docs

SPANCAT = RUNS / "spancat"


def new_spancat(labels, vectors=None):
    """`spancat_singlelabel` as spaCy configures it, on the spans in doc.spans["mentions"]."""
    nlp = spacy.blank("en")
    suggester = {"@misc": "spacy.preset_spans_suggester.v1", "spans_key": "mentions"}
    model = {"tok2vec": {"embed": {"include_static_vectors": bool(vectors)}}}
    config = {"spans_key": GOLD_KEY, "suggester": suggester, "model": model}
    pipe = nlp.add_pipe("spancat_singlelabel", config=config)
    for label in labels:
        pipe.add_label(label)
    nlp.config["initialize"]["vectors"] = vectors
    return nlp


def with_mentions(nlp, path):
    data = examples(nlp, path)
    for example in data:
        example.predicted = example.reference.copy()
        example.predicted.spans["mentions"] = list(example.predicted.spans.pop(GOLD_KEY))
    return [example for example in data if example.predicted.spans["mentions"]]


def train_spancat(path, epochs, batch_size):
    fix_random_seed(0)
    docs = read_docs(path, spacy.blank("en").vocab)
    labels = sorted({span.label_ for doc in docs for span in doc.spans[GOLD_KEY]})
    nlp = new_spancat(labels, "en_core_web_lg")
    data = with_mentions(nlp, path)
    optimizer = nlp.initialize(lambda: data)
    for _ in range(epochs):
        random.shuffle(data)
        for batch in minibatch(data, batch_size):
            nlp.update(batch, sgd=optimizer, drop=0.2)
    return nlp


def spancat_strict(nlp, path):
    # It predicts at most one type for each gold span, so its recall is strict accuracy.
    return nlp.evaluate(with_mentions(nlp, path))[f"spans_{GOLD_KEY}_r"]


def entity_corpus(data, split, label=None):
    def docs():
        for doc in read_docs(corpus(data, f"fewnerd/{split}"), spacy.blank("en").vocab):
            doc.ents = [Span(doc, s.start, s.end, label or s.label_) for s in doc.spans[GOLD_KEY]]
            yield doc

    output = CORPORA / f"entities_{label}_{split}.spacy"
    write_docs(docs(), output)
    return output


def train_ner(data, name, label=None, tok2vec=None, overrides=None):
    config = init_config(lang="en", pipeline=["ner"], optimize="efficiency")
    if tok2vec:
        config["components"]["tok2vec"]["model"] = tok2vec
        config["components"]["ner"]["model"]["tok2vec"]["width"] = 448
    RUNS.mkdir(parents=True, exist_ok=True)
    config.to_disk(RUNS / f"{name}.cfg")
    train_path, dev, test = (entity_corpus(data, part, label) for part in ("train", "dev", "test"))
    output, _ = train(name, RUNS / f"{name}.cfg", train_path, dev, overrides)
    nlp = spacy.load(output / "model-best")
    scores = nlp.evaluate(examples(nlp, test))
    print(f"{name}: F1 {100 * scores['ents_f']:.1f}, {scores['speed']:,.0f} words a second")


def main(data: Path, peers: list[str]) -> None:
    if "spancat" in peers:
        if not SPANCAT.exists():
            RUNS.mkdir(parents=True, exist_ok=True)
            train_spancat(corpus(data, "fewnerd/train"), epochs=6, batch_size=32).to_disk(SPANCAT)
        strict = spancat_strict(spacy.load(SPANCAT), corpus(data, "fewnerd/test"))
        print(f"spancat_singlelabel: strict {100 * strict:.1f}")
    if "fast" in peers:
        # Ours on the spancat's data, with no teacher and no name memory.
        splits = corpus(data, "fewnerd/train"), corpus(data, "fewnerd/dev")
        output, _ = train("fast", "fast.cfg", *splits)
        row("fast.cfg", evaluate(output / "model-best", corpus(data, "fewnerd/test")))
    if "ner" in peers:
        train_ner(data, "ner", overrides={"training.max_steps": 4000})
    if "finders" in peers:
        # The same encoder and the same text under spaCy's `ner` and under our tagger.
        pieces = {
            "@architectures": "spacy_fnet.FastTok2Vec.v1",
            "pieces": "sentence-transformers/all-MiniLM-L6-v2",
        }
        passes = {
            "training.max_epochs": 8,
            "training.batcher.size.start": 2000,
            "training.batcher.size.stop": 2000,
            "training.optimizer.learn_rate": 0.002,
        }
        train_ner(data, "ner_on_fast", "MENTION", pieces, passes)
        splits = corpus(data, "fewnerd/train"), corpus(data, "fewnerd/dev")
        output, _ = train("entities", "entities.cfg", *splits)
        scores = evaluate(output / "model-best", corpus(data, "fewnerd/test"))
        row(f"fine_entities, {scores['speed']:,.0f} words a second", scores)


if __name__ == "__main__":
    typer.run(main)
