"""`spacy-fnet calibrate`."""

from pathlib import Path
from typing import Annotated

import typer


def calibrate(
    pipeline: Annotated[
        Path, typer.Argument(exists=True, file_okay=False, help="A trained pipeline's folder.")
    ],
    data: Annotated[Path, typer.Argument(help="A .spacy corpus that it was not trained on.")],
    ner: Annotated[
        str | None,
        typer.Option(help="Also learn what this pipeline's entity labels say about the types."),
    ] = None,
) -> None:
    """Make a trained pipeline's scores match how often it is right."""
    from ..corpus.examples import create_corpus
    from ..pipeline.loading import find_typer, load_pipeline
    from ..training import calibrating

    nlp = load_pipeline(pipeline)
    pipe = find_typer(nlp)
    examples = list(create_corpus(data)(nlp))
    # A listener needs its upstream's output, and the scorer sees the docs after the pipeline too.
    docs = nlp.pipe(example.predicted for example in examples)
    for example, doc in zip(examples, docs, strict=True):
        example.predicted = doc
    before = calibrating.deepest_type_error(pipe, examples)
    calibrating.calibrate(pipe, examples)
    after = calibrating.deepest_type_error(pipe, examples)
    print(f"Expected calibration error on {data}: {before:.3f} before, {after:.3f} after.")
    if ner is not None:
        found = calibrating.learn_labels(pipe, examples, load_pipeline(ner))
        print(f"Learned the labels of {ner} from the {found:,} mentions that it found.")
    pipe.save_state(pipeline / pipe.name)
