"""The 2017 model: its accuracy, its speed, and its variants on noisy labels.

python benchmarks/paper.py DATA [accuracy] [speed] [figer] [noisy]
"""

from collections import defaultdict
from pathlib import Path

import spacy
import torch
import typer
from common import CORPORA, best_times, corpus, evaluate, examples, row, train
from spacy.tokens import Span
from torch.nn.utils.rnn import pack_sequence

from spacy_fnet.annotations import GOLD_KEY
from spacy_fnet.io.shards import read_docs, write_docs
from spacy_fnet.models.paper import network_inputs
from spacy_fnet.models.torch_layer import torch_layers
from spacy_fnet.models.windows import MentionBatch, find_windows
from spacy_fnet.training.gold import Gold

FIGER_STEPS = {"training.max_steps": 400, "training.eval_frequency": 100}
VARIANTS = {
    "full": {},
    "AllC": {"components.fine_types.loss.all_clean": "true"},
    "NoM": {"components.fine_types.model.mention_width": 0},
}


def made_noisy(path):
    """Every mention gets all the types that its text has anywhere in the corpus."""
    docs = list(read_docs(path, spacy.blank("en").vocab))
    types = defaultdict(set)
    for span in (span for doc in docs for span in doc.spans[GOLD_KEY]):
        types[span.text].add(span.label_)
    for doc in docs:
        doc.spans[GOLD_KEY] = [
            Span(doc, span.start, span.end, label)
            for span in doc.spans[GOLD_KEY]
            for label in sorted(types[span.text])
        ]
    write_docs(docs, CORPORA / "fewnerd_noisy.spacy")
    return CORPORA / "fewnerd_noisy.spacy"


def figer_splits(data):
    """The training sample, and the test set with a tenth set aside as dev, as in the paper."""
    dev = CORPORA / "figer_dev.spacy"
    test = corpus(data, "figer/test.j", "--dev", dev, "--dev-share", 0.1)
    return corpus(data, "figer/train_sample"), dev, test


def report(name, output, test):
    for decoder, threshold in (("threshold 0", 0.0), ("default decoder", None)):
        row(f"{name}, {decoder}", evaluate(output / "model-best", test, threshold=threshold))


def plain_scorer(model):
    """The same weights in packed `nn.LSTM`s that read each mention's own sequences."""
    network, head = (torch_layers(model)[name].module for name in ("paper_lstms", "head"))

    def packed(*cells):
        lstm = torch.nn.LSTM(
            cells[0].input_size, cells[0].hidden_size, bidirectional=len(cells) > 1
        )
        lstm.load_state_dict(
            {
                f"{name}_l0{suffix}": value
                for cell, suffix in zip(cells, ("", "_reverse"), strict=False)
                for name, value in cell.state_dict().items()
            }
        )
        return lambda rows: lstm(pack_sequence(rows, enforce_sorted=False))[1][0].unbind()

    contexts = network.contexts
    mention, left, right = packed(network.mention), packed(*contexts[:2]), packed(*contexts[2:])

    @torch.inference_mode()
    def score(batch):
        windows = find_windows(batch)
        inputs = network_inputs(model.get_ref("encoder"), windows)
        words, ids, bounds, characters, spellings = map(torch.as_tensor, inputs)
        words, characters = words[ids], network.characters(characters)
        states = [
            *mention([characters[first : last + 1] for first, last in spellings.tolist()]),
            *left([words[opening : last + 1] for opening, _, last, _ in bounds.tolist()]),
            *right([words[first : closing + 1] for _, first, _, closing in bounds.tolist()]),
        ]
        return head(torch.cat(states, dim=1))[windows.order.argsort()].numpy()

    return score


def speed(pipeline, test):
    nlp = spacy.load(pipeline)
    model = nlp.get_pipe("fine_types").model
    docs, offsets = Gold.read(examples(nlp, test)).mentions
    batches = [
        MentionBatch(docs[i : i + 256], offsets[i : i + 256]) for i in range(0, len(docs), 256)
    ]
    plain = plain_scorer(model)
    gap = max(abs(plain(batch) - model.predict(batch)).max() for batch in batches)
    times = best_times(
        {
            "shared": lambda: [model.predict(batch) for batch in batches],
            "per mention": lambda: [plain(batch) for batch in batches],
        },
        repeats=2,
    )
    for name, seconds in times.items():
        print(f"{name}: {sum(map(len, offsets)) / seconds:,.0f} mentions a second")
    print(f"{times['per mention'] / times['shared']:.2f}x; scores differ by at most {gap:.1e}")


def main(
    data: Path,
    parts: list[str],
    variant: list[str] = list(VARIANTS),  # noqa: B006, B008
    vectors: str = "en_core_web_lg",
    gpu_id: int = -1,
) -> None:
    train_path, dev, test = (corpus(data, f"fewnerd/{name}") for name in ("train", "dev", "test"))
    common = {"paths.vectors": vectors}
    if "accuracy" in parts or "speed" in parts:
        output, seconds = train("paper", "paper.cfg", train_path, dev, common, gpu_id)
        if "accuracy" in parts:
            print(f"Trained in {seconds / 60:.1f} minutes.")
            report("Few-NERD-66", output, test)
        if "speed" in parts:
            speed(output / "model-best", test)
    for name in variant:
        overrides = common | VARIANTS[name]
        if "figer" in parts:
            *splits, figer_test = figer_splits(data)
            short = overrides | FIGER_STEPS
            report(
                f"FIGER, {name}",
                train(f"figer_{name}", "paper.cfg", *splits, short, gpu_id)[0],
                figer_test,
            )
        if "noisy" in parts:
            short = overrides | {"training.max_steps": 1000}
            output, _ = train(
                f"noisy_{name}", "paper.cfg", made_noisy(train_path), dev, short, gpu_id
            )
            report(f"Noisy Few-NERD-66, {name}", output, test)


if __name__ == "__main__":
    typer.run(main)
