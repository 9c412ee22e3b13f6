"""Learning a new taxonomy from words, a few examples, a gazetteer or another corpus.

python benchmarks/own_types.py DATA [words] [five] [transfer] [eight] [distant] [de] [zh] [figer]
"""

import csv
import random
from collections import defaultdict
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import spacy
import srsly
import typer
from common import CORPORA, ROOT, RUNS, corpus, evaluate, examples, row, run, train
from paper import FIGER_STEPS, figer_splits
from peers import spancat_strict, train_spancat

from spacy_fnet.annotations import GOLD_KEY, PARTIAL
from spacy_fnet.io.shards import read_docs, write_docs
from spacy_fnet.taxonomy.metrics import type_metrics

MULTICONER_TYPES = ROOT / "assets" / "multiconer_types.txt"
SEEDS = (0, 1, 2)
# MultiCoNER's top-level types, and the bundled model's names for them.
PARENT_NAMES = {
    **{"CreativeWork": "art", "Group": "organization", "Location": "location"},
    **{"Medical": "other", "Person": "person", "Product": "product"},
}
MODEL = "components.fine_types.model"
SHORT = {
    "training.max_steps": 600,
    "training.eval_frequency": 300,
    "training.optimizer.grad_clip": 0.0,
}
START = "initialize.components.fine_types.start_from"


def multiconer(data, lang, split, *options):
    hierarchy = data / "multiconer" / "hierarchy.txt"
    return corpus(
        data, f"multiconer/{lang}_{split}", "--hierarchy", hierarchy, "--lang", lang, *options
    )


def multiconer_splits(data, lang):
    """Its dev file is our test set, so checkpoints are chosen on a part of its train file."""
    dev = CORPORA / f"multiconer_{lang}_held_out.spacy"
    train_path = multiconer(data, lang, "train", "--dev", dev, "--dev-share", 0.06)
    return train_path, dev, multiconer(data, lang, "dev")


def sample(path, size, seed):
    """`size` mentions of each type. The other mentions in their sentences stay unmarked."""
    spans = defaultdict(list)
    for doc in read_docs(path, spacy.blank("en").vocab):
        for span in doc.spans[GOLD_KEY]:
            spans[span.label_].append(span)
    rng, docs = random.Random(seed), []
    for label in sorted(spans):
        for span in rng.sample(spans[label], min(size, len(spans[label]))):
            doc = span.doc.copy()
            doc.spans[GOLD_KEY] = [doc.char_span(span.start_char, span.end_char, label)]
            doc.spans[GOLD_KEY].attrs[PARTIAL] = True
            docs.append(doc)
    output = CORPORA / f"{path.stem}_{size}_{seed}.spacy"
    write_docs(docs, output)
    return output


def few_examples(name, config, paths, test, overrides, gpu_id=-1):
    """The examples are their own dev set, and the last checkpoint is the one scored."""
    runs = [
        train(f"{name}_{i}", config, path, path, overrides, gpu_id) for i, path in enumerate(paths)
    ]
    strict = [100 * evaluate(output / "model-last", test)["fine_strict"] for output, _ in runs]
    figures = ", ".join(f"{value:.1f}" for value in strict)
    print(
        f"{name}: strict {mean(strict):.1f} ({figures}), {max(run[1] for run in runs)} s",
        flush=True,
    )


def described(lines, folder):
    (hierarchy := Path(folder, "types.txt")).write_text("\n".join(lines), encoding="utf-8")
    nlp = spacy.blank("en")
    nlp.add_pipe("fine_types").initialize(list, nlp=nlp, hierarchy=hierarchy)
    return nlp


def words(data):
    test = multiconer(data, "en", "dev")
    rows = [line.split("|") for line in MULTICONER_TYPES.read_text("utf-8").splitlines()[1:]]

    def results(lines):
        with TemporaryDirectory() as folder:
            nlp = described(lines, folder)
        return nlp.get_pipe("fine_types").predict_gold(examples(nlp, test))

    def strict(lines):
        """By the last part of the path, so that the parents' names do not count."""
        leaves = ([[""] + sorted(paths, key=len) for paths in own[1:]] for own in results(lines))
        return 100 * mean(a[-1].split("/")[-1] == b[-1].split("/")[-1] for a, b in leaves)

    for columns, name in enumerate(("type names", "and descriptions", "and example names"), 1):
        lines = ["|".join(cells[:columns]) for cells in rows]
        renamed = [f"/{PARENT_NAMES[own.split('/')[1]]}/{own.split('/', 2)[2]}" for own in lines]
        print(f"{name}: strict {strict(lines):.1f}; with other parents {strict(renamed):.1f}")
    for top in PARENT_NAMES:
        untyped = {True: [], False: []}
        for own in results(["|".join(c[:2]) for c in rows if not c[0].startswith(f"/{top}/")]):
            untyped[f"/{top}" in own.gold].append(not own.predicted)
        shares = (
            f"{mean(untyped[True]):.0%} of its mentions, {mean(untyped[False]):.1%} of the rest"
        )
        print(f"Untyped without {top}: {shares}")


def five(data):
    train_path, _, test = multiconer_splits(data, "en")
    paths = [sample(train_path, 5, seed) for seed in SEEDS]
    few_examples("five", "transfer.cfg", paths, test, {})
    few_examples(
        "five_with_words", "transfer.cfg", paths, test, {"paths.hierarchy": MULTICONER_TYPES}
    )
    peer = mean(
        spancat_strict(train_spancat(path, epochs=30, batch_size=16), test) for path in paths
    )
    print(f"spancat_singlelabel on the same examples: strict {100 * peer:.1f}")


def transfer(data):
    *splits, test = multiconer_splits(data, "en")
    hinge = ROOT / "corpus" / "transfer_hinge.cfg"
    config = spacy.util.load_config(ROOT / "configs" / "transfer.cfg")
    config["components"]["fine_types"]["loss"] = {"@losses": "spacy_fnet.PartialHinge.v1"}
    config.to_disk(hinge, interpolate=False)
    for name, path in (
        ("en_fresh", "fast.cfg"),
        ("en_transfer", "transfer.cfg"),
        ("en_hinge", hinge),
    ):
        output, _ = train(name, path, *splits)
        row(f"{name}, held out of train", evaluate(output / "model-best", splits[1]))
        row(name, evaluate(output / "model-best", test))


def eight(data, encoder, gpu_id):
    paths = [sample(corpus(data, "fewnerd/train"), 8, seed) for seed in SEEDS]
    overrides = {
        f"{MODEL}.name": encoder,
        "paths.hierarchy": ROOT / "assets" / "fewnerd_types.txt",
        "training.max_steps": 150,
        "training.eval_frequency": 150,
        "training.batcher.size": 1000,
        "training.optimizer.learn_rate.warmup_steps": 15,
    }
    few_examples("eight", "transformer.cfg", paths, corpus(data, "fewnerd/test"), overrides, gpu_id)


def distant(data, encoder, gpu_id):
    vocab = spacy.blank("en").vocab
    docs = list(read_docs(corpus(data, "fewnerd/train"), vocab))
    names = {(span.text, span.label_) for doc in docs for span in doc.spans[GOLD_KEY]}
    gazetteer, texts = CORPORA / "gazetteer.csv", CORPORA / "texts.jsonl"
    with gazetteer.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("name", "types"), *sorted(names)])
    docs += read_docs(corpus(data, "fewnerd/extra", "--partial"), vocab)
    srsly.write_jsonl(texts, ({"text": doc.text} for doc in docs))
    labelled, dev = CORPORA / "distant.spacy", CORPORA / "distant_dev.spacy"
    run("spacy_fnet", "label", texts, gazetteer, labelled, "--dev", dev, "--dev-share", 0.02)

    output, _ = train(
        "distant", "transformer.cfg", labelled, dev, SHORT | {f"{MODEL}.name": encoder}, gpu_id
    )
    nlp = spacy.load(output / "model-best")
    listed = {name.lower() for name, _ in names}
    for split in ("dev", "test"):
        results = nlp.get_pipe("fine_types").predict_gold(
            examples(nlp, corpus(data, f"fewnerd/{split}"))
        )
        absent = [result for result in results if result.span.text.lower() not in listed]
        scores = type_metrics([r.gold for r in absent], [frozenset(r.predicted) for r in absent])
        row(f"{split}: {len(absent):,} mentions of unlisted names", scores)


def language(data, lang, encoder, gpu_id):
    *splits, test = multiconer_splits(data, lang)
    overrides = SHORT | {"nlp.lang": lang, f"{MODEL}.name": encoder}
    output, _ = train(lang, "transformer.cfg", *splits, overrides, gpu_id)
    row(f"MultiCoNER {lang}", evaluate(output / "model-best", test))


def figer(data):
    """The paper's two kinds of transfer, from its model trained on Few-NERD by paper.py."""
    *splits, test = figer_splits(data)
    short = {"paths.vectors": "en_core_web_lg"} | FIGER_STEPS
    source = short | {START: RUNS / "paper" / "model-best"}
    runs = {"figer_full": ("paper.cfg", short), "figer_model": ("paper.cfg", source)}
    for margin in ("constant", "hierarchy", "cooccurrence"):
        runs[f"figer_{margin}"] = (
            "features.cfg",
            source | {"components.fine_types.loss.margin": margin},
        )
    runs["figer_bundled"] = "transfer.cfg", {}
    for name, (config, overrides) in runs.items():
        output, seconds = train(name, config, *splits, overrides)
        row(f"{name}, {seconds} s", evaluate(output / "model-best", test))


def main(
    data: Path,
    parts: list[str],
    encoder: str = "FacebookAI/roberta-base",
    multilingual: str = "FacebookAI/xlm-roberta-base",
    gpu_id: int = -1,
) -> None:
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    for part in parts:
        if part in ("de", "zh"):
            language(data, part, multilingual, gpu_id)
        elif part in ("eight", "distant"):
            {"eight": eight, "distant": distant}[part](data, encoder, gpu_id)
        else:
            {"words": words, "five": five, "transfer": transfer, "figer": figer}[part](data)


if __name__ == "__main__":
    typer.run(main)
