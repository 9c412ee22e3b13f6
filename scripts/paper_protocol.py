"""The paper's protocol: five seeds of each variant, and the test scores of the best on dev."""

import subprocess
import sys
from pathlib import Path

import spacy
import srsly
import typer

from spacy_fnet.corpus.examples import create_corpus

VARIANTS = {
    "full": [],
    "AllC": ["--components.fine_types.loss.all_clean", "true"],
    "NoM": ["--components.fine_types.model.mention_width", "0"],
}
SCORES = ("fine_strict", "fine_macro_f", "fine_micro_f")


def main(corpus: Path, runs: Path, output: Path, seeds: int = 5, gpu_id: int = -1) -> None:
    """CORPUS is a folder that prepare_corpus.py wrote for the config `paper`."""
    paths = ["--paths.train", corpus / "train.spacy", "--paths.dev", corpus / "dev.spacy"]
    results = {}
    for variant, overrides in VARIANTS.items():
        on_dev = {}
        for seed in range(seeds):
            folder = runs / f"{variant}-{seed}"
            options = [
                "-o",
                folder,
                "--system.seed",
                str(seed),
                *paths,
                *overrides,
                "-g",
                str(gpu_id),
            ]
            subprocess.run(
                [sys.executable, "-m", "spacy", "train", corpus / "config.cfg", *options],
                check=True,
            )
            best = folder / "model-best"
            on_dev[best] = srsly.read_json(best / "meta.json")["performance"]["fine_strict"]
        chosen = max(on_dev, key=on_dev.get)
        nlp = spacy.load(chosen)
        scores = nlp.evaluate(create_corpus(corpus / "test.spacy")(nlp))
        results[variant] = {"pipeline": str(chosen), **{key: scores[key] for key in SCORES}}
    for variant, scores in results.items():
        print(f"{variant:<5}", *(f"{key} {100 * scores[key]:.1f}" for key in SCORES), sep="  ")
    output.parent.mkdir(parents=True, exist_ok=True)
    srsly.write_json(output, results)


if __name__ == "__main__":
    typer.run(main)
