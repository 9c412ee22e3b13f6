"""A model's accuracy and calibration on Few-NERD-66, and its top-level accuracy on news.

python benchmarks/accuracy.py DATA [--pipeline training/model-best] [--ner en_core_web_sm]
"""

from pathlib import Path

import spacy
import typer
from common import corpus, examples, row

from spacy_fnet.pipeline.loading import find_typer, load_pipeline
from spacy_fnet.training.calibrating import deepest_type_error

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
    data: Path, pipeline: str | None = None, split: str = "test", ner: str = "", gpu_id: int = -1
) -> None:
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    nlp = load_pipeline(pipeline)
    pipe = find_typer(nlp)
    held_out = examples(nlp, corpus(data, f"fewnerd/{split}"))
    row(f"Few-NERD-66 {split}", nlp.evaluate(held_out))
    print(f"Calibration error of the deepest type: {deepest_type_error(pipe, held_out):.3f}")
    if split != "test":
        return

    results = pipe.predict_gold(examples(nlp, corpus(data, "figer/test.json")))
    results = [result for result in results if result.gold & FIGER_TOPS.keys()]
    answers = {"gold spans alone": [result.predicted for result in results]}
    if ner:
        finder = spacy.load(ner)
        spans = [_with_label(result.span, finder(result.span.doc.text)) for result in results]
        typed = pipe.type_spans([span.doc for span in spans], [[span] for span in spans])
        answers[f"with the labels of {ner}"] = [types for (types,) in typed]
    for name, predicted in answers.items():
        right = sum(
            next(iter(types)) in map(FIGER_TOPS.get, result.gold)
            for types, result in zip(predicted, results, strict=True)
        )
        print(f"FIGER top level, {name}: {100 * right / len(results):.1f} of {len(results)}")


def _with_label(gold, doc):
    span = doc.char_span(gold.start_char, gold.end_char, alignment_mode="expand")
    span.label_ = span[-1].ent_type_
    return span


if __name__ == "__main__":
    typer.run(main)
