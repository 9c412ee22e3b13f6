"""What the benchmarks share: converted corpora, training runs and timing."""

import subprocess
import sys
import time
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

import spacy

from spacy_fnet.corpus.examples import create_corpus

ROOT = Path(__file__).parent.parent


def digest(paths, *values):
    """Changes with the values, and with the content of any file at or under the paths."""
    total = sha256(repr(values).encode())
    for path in paths:
        for file in filter(Path.is_file, [path, *sorted(path.rglob("*"))]):
            if file.suffix != ".pyc":
                total.update(sha256(file.read_bytes()).digest())
    return total.hexdigest()[:12]


# Corpora and runs are kept under this name, so that none outlives the code that made it.
CODE = digest(
    [ROOT / "spacy_fnet", ROOT / "configs", *sorted(ROOT.glob("benchmarks/*.py"))],
    *map(version, ("spacy", "thinc", "torch")),
)
CORPORA = ROOT / "corpus" / "benchmarks" / CODE
RUNS = ROOT / "training" / "benchmarks" / CODE


def run(module, *args):
    subprocess.run([sys.executable, "-m", module, *map(str, args)], check=True, stdout=sys.stderr)


def corpus(data, name, *options):
    """The file of the data folder whose name starts with `name`, converted once."""
    source = min(data.glob(f"{name}*"))
    stem = name.replace("/", "_").replace(".", "_")
    output = CORPORA / f"{stem}_{digest([source])}.spacy"
    if not output.exists():
        run("spacy_fnet", "convert", source, output, *options)
    return output


def train(name, config, train_path, dev_path, overrides=None, gpu_id=-1):
    """Run `spacy train`, unless the same run has finished. Returns its folder and seconds."""
    output, config = RUNS / name, ROOT / "configs" / config
    settings = {"paths.train": train_path, "paths.dev": dev_path, **(overrides or {})}
    inputs = [config, *(value for value in settings.values() if isinstance(value, Path))]
    seconds = output / f"seconds-{digest(inputs, settings, gpu_id)}"
    if not seconds.exists():
        for earlier in output.glob("seconds-*"):
            earlier.unlink()
        options = [part for key, value in settings.items() for part in (f"--{key}", value)]
        start = time.perf_counter()
        run("spacy", "train", config, "-o", output, "-g", gpu_id, *options)
        seconds.write_text(f"{time.perf_counter() - start:.0f}")
    return output, int(seconds.read_text())


def examples(nlp, path):
    return list(create_corpus(path)(nlp))


def evaluate(pipeline, path, **settings):
    nlp = spacy.load(pipeline, config={"components": {"fine_types": settings}})
    return nlp.evaluate(examples(nlp, path))


def best_times(jobs, repeats=3):
    """Each job's least seconds, after a first run that warms it. The jobs take turns."""
    times = {name: [] for name in jobs}
    for _ in range(repeats + 1):
        for name, job in jobs.items():
            start = time.perf_counter()
            job()
            times[name].append(time.perf_counter() - start)
    return {name: min(own[1:]) for name, own in times.items()}


def row(label, scores):
    keys = ("fine_strict", "fine_macro_f", "fine_micro_f", "fine_ents_f", "fine_mentions_f")
    figures = [f"{key[5:]} {100 * scores[key]:.1f}" for key in keys if key in scores]
    print(f"{label:<44} {'  '.join(figures)}", flush=True)
