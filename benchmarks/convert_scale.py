"""Time and memory of converting and reading a large corpus: convert_scale.py DATA [MENTIONS].

The corpus is figer/train_sample over and over, up to the 2.7 million mentions of the paper's
largest. Each sentence gains a number, so that the vocabulary grows too.
"""

import gzip
import json
import os
import subprocess
import sys
from itertools import count, cycle
from pathlib import Path
from tempfile import TemporaryDirectory

READ = """
import itertools, sys, time, spacy
from spacy_fnet.corpus.examples import create_corpus
for name, corpus, wanted in [
    ("spacy_fnet.Corpus.v1, shuffled", create_corpus(sys.argv[1], shuffle=True), 20_000),
    ("spacy.Corpus.v1, in order", spacy.training.Corpus(sys.argv[1]), 20_000),
]:
    examples = corpus(spacy.blank("en"))
    start = time.process_time()
    next(examples)
    ready = time.process_time()
    read = sum(1 for _ in itertools.islice(examples, wanted))
    print(f"{name}: first example after {ready - start:.1f} s,", end=" ")
    print(f"then {read / (time.process_time() - ready):,.0f} a second")
"""


def write_corpus(data: Path, path: Path, mentions: int) -> None:
    with gzip.open(data / "figer" / "train_sample.jsonl.gz", "rt", encoding="utf-8") as lines:
        records = list(map(json.loads, lines))
    templates = [
        (len(record["mentions"]), json.dumps({**record, "tokens": [*record["tokens"], "@N@"]}))
        for record in records
    ]
    with path.open("w") as file:
        for number, (size, template) in zip(count(), cycle(templates)):
            print(template.replace("@N@", str(number // 3)), file=file)
            if (mentions := mentions - size) <= 0:
                return


def measure(name: str, *arguments: str | Path) -> None:
    process = subprocess.Popen([sys.executable, *arguments])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{name} failed")
    seconds = usage.ru_utime + usage.ru_stime
    print(f"{name}: {seconds:.0f} CPU seconds, peak {usage.ru_maxrss / 2**20:.2f} GB", flush=True)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        source, corpus = Path(folder, "large.jsonl"), Path(folder, "large.spacy")
        write_corpus(Path(sys.argv[1]), source, int(sys.argv[2]) if sys.argv[2:] else 2_700_000)
        measure("Converting", "-m", "spacy_fnet", "convert", source, corpus)
        measure("Reading", "-c", READ, corpus)
        config, dev = Path(__file__).parents[1] / "configs" / "paper.cfg", Path(folder, "dev.spacy")
        test = Path(sys.argv[1], "figer", "test.json")
        subprocess.run([sys.executable, "-m", "spacy_fnet", "convert", test, dev], check=True)
        paths = ["--paths.train", corpus, "--paths.dev", dev, "--paths.vectors", "en_core_web_lg"]
        measure("Training", "-m", "spacy", "train", config, *paths, "--training.max_steps", "100")
