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
    from dataclasses import replace

    from ..corpus.examples import create_corpus
    from ..io.outputs import check_outputs
    from ..pipeline.held_out import score_held_out
    from ..pipeline.loading import find_typer, load_pipeline
    from ..training import calibrating

    nlp = load_pipeline(pipeline)
    pipe, recogniser = find_typer(nlp), None if ner is None else load_pipeline(ner)
    check_outputs([pipeline / pipe.name / "state.json"], [data])
    held_out = score_held_out(nlp, create_corpus(data)(nlp), recogniser)
    decoder = pipe.state.decoder
    if ner is not None:
        decoder = calibrating.learn_labels(decoder, pipe.scheme, held_out)
    decoder, fits = calibrating.calibrate(decoder, pipe.settings.rules, pipe.scheme, held_out)
    if ner is not None or any(fit.after is not None for fit in fits.values()):
        pipe.state = replace(pipe.state, decoder=decoder)
        pipe.save_state(pipeline / pipe.name)
    if ner is not None:
        found = sum(map(bool, held_out.labels))
        print(f"Learned the labels of {ner} from the {found:,} mentions that it found.")
    for kind, fit in fits.items():
        before = f"Expected calibration error of {fit.mentions:,} mentions {kind}"
        if fit.after is None:
            print(f"{before}: {fit.before:.3f}. A fit was no better, so it was not saved.")
        else:
            print(f"{before}: {fit.before:.3f} before, {fit.after:.3f} after (cross-validated).")
    if fits and (left_out := len(held_out.gold) - fits[calibrating.KINDS[0]].mentions):
        print(f"Left out {left_out:,} mentions that get no type, or have one that the model lacks.")
