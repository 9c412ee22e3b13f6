"""Write a trained, calibrated `fine_entities` pipeline as the package's bundled model."""

from pathlib import Path

import typer

from spacy_fnet import pretrained
from spacy_fnet.models.bundle import save_bundle
from spacy_fnet.pipeline.loading import find_typer, load_pipeline


def main(pipeline: Path, folder: Path = pretrained.FOLDER) -> None:
    pipe = find_typer(load_pipeline(pipeline))
    save_bundle(pipe.model, pipe.interpreter.to_json(), folder)
    print(f"Wrote the model to {folder}.")


if __name__ == "__main__":
    typer.run(main)
