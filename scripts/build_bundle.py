"""Rebuild the bundled model: teacher, soft labels, student, calibration. A rerun resumes."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import typer

from spacy_fnet import pretrained

SCRIPTS = Path(__file__).parent
CONFIGS = SCRIPTS.parent / "configs"
TEACHER = (
    "--components.fine_types.factory fine_entities "
    "--components.fine_types.model.name FacebookAI/roberta-large "
    "--training.max_steps 1200 --training.eval_frequency 400 "
    "--training.optimizer.learn_rate.initial_rate 0.000025"
)
# Only fully marked text teaches the teacher to find mentions, so beside `extra` it is repeated.
REPEATS = 4


def main(
    corpus: Path,
    work: Path,
    extra: Path | None = None,
    texts: list[Path] | None = None,
    output: Path = pretrained.FOLDER,
    teacher_options: str = "",
    student_options: str = "",
    gpu_id: int = -1,
) -> None:
    """CORPUS holds train.spacy and dev.spacy. EXTRA is a further, partly marked .spacy corpus,
    and TEXTS is raw text. Use only text that is openly licensed.
    """

    def python(*args: object) -> None:
        subprocess.run([sys.executable, *map(str, args)], check=True)

    def stage(name: str, *args: object) -> None:
        if not (done := work / f"{name}.done").exists():
            python(*args)
            done.touch()

    def train(name: str, config: str, data: Path, options: str, *more: object) -> Path:
        paths = ["--paths.train", data, "--paths.dev", corpus / "dev.spacy", *more]
        settings = ["-o", work / name, "-g", gpu_id, *paths, *shlex.split(options)]
        stage(name, "-m", "spacy", "train", CONFIGS / config, *settings)
        return work / name / "model-last"

    def distill(name: str, source: Path) -> Path:
        labelled = work / "soft" / f"{name}.spacy"
        stage(name, "-m", "spacy_fnet", "distill", teacher, source, labelled, "--gpu-id", gpu_id)
        return labelled

    marked = {"train": corpus / "train.spacy", **({"extra": extra} if extra else {})}
    for name, path in marked.items():
        for copy in range(REPEATS if extra and name == "train" else 1):
            target = work / "gold" / f"{name}-{copy}.spacy"
            target.parent.mkdir(parents=True, exist_ok=True)
            if not target.exists():
                (shutil.copytree if path.is_dir() else shutil.copy)(path, target)
    teacher = train("teacher", "transformer.cfg", work / "gold", f"{TEACHER} {teacher_options}")

    for name, path in marked.items():
        swapped = work / f"{name}-swapped.spacy"
        stage(f"swap-{name}", SCRIPTS / "swap_mentions.py", distill(name, path), swapped)
        distill(f"{name}-swapped", swapped)
    for number, path in enumerate(texts or ()):
        distill(f"texts-{number}", path)

    student = train(
        "student", "student.cfg", work / "soft", student_options, "--paths.types", marked["train"]
    )
    python(
        "-m", "spacy_fnet", "calibrate", student, corpus / "dev.spacy", "--ner", "en_core_web_sm"
    )
    python(SCRIPTS / "export_bundle.py", student, "--folder", output)


if __name__ == "__main__":
    typer.run(main)
