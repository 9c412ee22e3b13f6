"""What `correct.cfg` fixes and disturbs, and what the mentions that `review` picks are worth.

python benchmarks/correcting.py DATA [corrections] [review] [--split dev]
"""

import io
import random
from contextlib import redirect_stdout
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import spacy
import typer
from checks import read_check, typed
from common import ROOT, examples
from own_types import MULTICONER_TYPES, described, multiconer_splits
from spacy.cli.train import train
from spacy.tokens import Span

import spacy_fnet
from spacy_fnet.annotate.annotator import Annotator
from spacy_fnet.annotate.mentions import JobSettings
from spacy_fnet.annotate.review import Reviewer
from spacy_fnet.annotations import GOLD_KEY, PARTIAL
from spacy_fnet.io.shards import read_docs, write_docs
from spacy_fnet.io.texts import TextRecord
from spacy_fnet.taxonomy.paths import lineage

SEEDS = range(5)
POOL_SENTENCES = 6000


def trained(config, marked, folder, **overrides):
    """A pipeline trained on spans with their types, which are also its dev set."""
    docs = []
    for span, label in marked:
        docs.append(doc := span.doc.copy())
        doc.spans[GOLD_KEY] = [Span(doc, span.start, span.end, label)]
        doc.spans[GOLD_KEY].attrs[PARTIAL] = True
    write_docs(docs, folder / "marked.spacy")
    paths = dict.fromkeys(("paths.train", "paths.dev"), str(folder / "marked.spacy"))
    with redirect_stdout(io.StringIO()):
        train(ROOT / "configs" / config, folder / "out", overrides=paths | overrides)
    return spacy.load(folder / "out" / "model-best")


def corrections(data, folder):
    """Twenty wrong answers on `type_topics` are corrected, and the rest compared."""
    nlp = spacy_fnet.load()
    items = list(read_check(data, "type_topics", nlp.vocab))
    spans = [span for _, gold in items for span, _ in gold]
    before = typed(nlp.get_pipe("fine_types"), items)
    wrong = [i for i, (path, _, gold) in enumerate(before) if set(lineage(path)).isdisjoint(gold)]
    for seed in SEEDS:
        rows = random.Random(seed).sample(wrong, 20)
        fixed = trained("correct.cfg", [(spans[i], before[i][2][0]) for i in rows], folder)
        after = typed(fixed.get_pipe("fine_types"), items)
        right = sum(before[i][2][0] in lineage(after[i][0]) for i in rows)
        same = mean(before[i][0] == after[i][0] for i in range(len(spans)) if i not in rows)
        print(f"Seed {seed}: {right} of 20 fixed, {same:.1%} of the others unchanged", flush=True)


def review(data, folder, split):
    """A model made from descriptions is trained on 300 mentions: random ones, or its choice."""
    train_path, dev, test = multiconer_splits(data, "en")
    lines = MULTICONER_TYPES.read_text(encoding="utf-8").splitlines()
    nlp = described(["|".join(line.split("|")[:2]) for line in lines], folder)
    nlp.to_disk(start := folder / "start")
    settings = {
        "transfer.cfg": {"paths.hierarchy": str(folder / "types.txt"), "training.max_steps": 300},
        "correct.cfg": {
            "initialize.components.fine_types.start_from": str(start),
            "components.fine_types.factory": "fine_types",
        },
    }
    docs, results = list(read_docs(train_path, nlp.vocab)), {}
    for seed in SEEDS:
        pool = random.Random(seed).sample(docs, POOL_SENTENCES)
        spans = [span for doc in pool for span in doc.spans[GOLD_KEY]]
        ways = {"random": random.Random(seed).sample(spans, 300), "review": chosen(start, pool)}
        for way, own in ways.items():
            for config, overrides in settings.items():
                model = trained(config, [(s, s.label_) for s in own], folder, **overrides)
                scores = model.evaluate(examples(model, test if split == "test" else dev))
                results.setdefault((config, way), []).append(100 * scores["fine_strict"])
    for (config, way), strict in sorted(results.items()):
        print(f"{config}, {way}: {mean(strict):.1f} ({', '.join(f'{own:.1f}' for own in strict)})")


def chosen(pipeline, docs):
    """The gold spans that `review` picks, when each record brings its mentions."""
    spans = [list(doc.spans[GOLD_KEY]) for doc in docs]
    fields = (
        {"text": doc.text, "spans": [[span.start_char, span.end_char] for span in own]}
        for doc, own in zip(docs, spans, strict=True)
    )
    reviewer = Reviewer(Annotator(JobSettings(str(pipeline))), 300)
    reviewer.read(TextRecord("", row, own, "text") for row, own in enumerate(fields))
    return [
        next(s for s in spans[int(own.source[1:])] if s.text == own.text[own.start : own.end])
        for own in reviewer.choose()
    ]


def main(data: Path, parts: list[str], split: str = "test") -> None:
    spacy.util.logger.setLevel("ERROR")
    with TemporaryDirectory() as folder:
        if "corrections" in parts:
            corrections(data, Path(folder))
        if "review" in parts:
            review(data, Path(folder), split)


if __name__ == "__main__":
    typer.run(main)
