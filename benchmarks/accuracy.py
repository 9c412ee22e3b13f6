"""A model's accuracy and calibration on Few-NERD-66, and its top-level accuracy on news.

python benchmarks/accuracy.py DATA [--pipeline training/model-best] [--ner en_core_web_sm]
"""

from itertools import groupby
from pathlib import Path

import numpy as np
import spacy
import typer
from common import corpus, examples, row

import spacy_fnet
from spacy_fnet.pipeline.loading import find_typer
from spacy_fnet.taxonomy.metrics import calibration_error

# FIGER's top-level types that have a counterpart in Few-NERD.
FIGER_TOPS = {
    "/person": "/person",
    "/location": "/location",
    "/building": "/building",
    "/event": "/event",
    **dict.fromkeys(["/art", "/written_work", "/music"], "/art"),
    **dict.fromkeys(["/product", "/software", "/food"], "/product"),
    **dict.fromkeys(
        ["/organization", "/government_agency", "/news_agency", "/military"], "/organization"
    ),
}


def main(
    data: Path,
    pipeline: str = "",
    pretrained: str = "en",
    split: str = "test",
    ner: str = "",
    gpu_id: int = -1,
) -> None:
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    nlp = (
        spacy.load(pipeline)
        if pipeline
        else spacy_fnet.load(pretrained=pretrained, scheme="fewnerd")
    )
    pipe = find_typer(nlp)
    held_out = examples(nlp, corpus(data, f"fewnerd/{split}"))
    row(f"Few-NERD-66 {split}", nlp.evaluate(held_out))
    finder = ner and spacy.load(ner, enable=["ner"])
    results = pipe.predict_gold(held_out)
    for name, predicted in _answers(pipe, results, finder).items():
        deepest = [[(None, 0), *types.items()][-1] for types in predicted]
        right = np.array(
            [path in own.gold for (path, _), own in zip(deepest, results, strict=True)]
        )
        error = calibration_error(np.array([score for _, score in deepest]), right)
        print(f"Deepest type, {name}: {right.mean():.1%} right, calibration error {error:.3f}")
    if split != "test":
        return

    results = pipe.predict_gold(examples(nlp, corpus(data, "figer/test.json")))
    results = [result for result in results if result.gold & FIGER_TOPS.keys()]
    for name, predicted in _answers(pipe, results, finder).items():
        right = sum(
            next(iter(types), "") in map(FIGER_TOPS.get, result.gold)
            for types, result in zip(predicted, results, strict=True)
        )
        print(f"FIGER top level, {name}: {100 * right / len(results):.1f} of {len(results)}")


def _answers(pipe, results, finder):
    answers = {"gold spans alone": [result.predicted for result in results]}
    if finder:
        groups = [list(own) for _, own in groupby((own.span for own in results), lambda s: s.doc)]
        docs = list(finder.pipe(own[0].doc.text for own in groups))
        spans = [[_with_label(s, doc) for s in own] for own, doc in zip(groups, docs, strict=True)]
        answers["with NER labels"] = [
            types for own in pipe.type_spans(docs, spans) for types in own
        ]
    return answers


def _with_label(gold, doc):
    span = doc.char_span(gold.start_char, gold.end_char, alignment_mode="expand")
    span.label_ = span[-1].ent_type_
    return span


if __name__ == "__main__":
    typer.run(main)
