"""How `annotate` grows with ten times the input, and how soon the command answers.

python benchmarks/annotate_growth.py TEXTS [--pipeline P] [--words N]
"""

import argparse
import json
import os
import random
import statistics
import string
import subprocess
import sys
import tempfile
import time
from itertools import chain, islice
from pathlib import Path

from spacy_fnet.cli import build_app
from spacy_fnet.io.texts import read_texts

COMMAND = [sys.executable, "-m", "spacy_fnet"]
RECORD_WORDS = 200


def peak_megabytes(words: list[str], folder: Path, options: list[str]) -> float:
    """Every fifth word is replaced by one that has never been seen."""
    generator = random.Random(0)
    words = [
        word if number % 5 else "".join(generator.choices(string.ascii_lowercase, k=8)).title()
        for number, word in enumerate(words)
    ]
    with (folder / "new.jsonl").open("w") as file:
        for start in range(0, len(words), RECORD_WORDS):
            print(json.dumps({"text": " ".join(words[start : start + RECORD_WORDS])}), file=file)
    process = subprocess.Popen([*COMMAND, "annotate", folder / "new.jsonl", *options])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("annotate failed.")
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def document_seconds(words: list[str], folder: Path, options: list[str]) -> float:
    """Processor time, in this process so as to leave out the imports."""
    (folder / "long.jsonl").write_text(json.dumps({"text": " ".join(words)}))
    start = time.process_time()
    build_app()(["annotate", str(folder / "long.jsonl"), *options], standalone_mode=False)
    return time.process_time() - start


def command_seconds(arguments: list[str], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run([*COMMAND, *arguments], input=b"Paris", check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("texts", type=Path, nargs="+", help="raw text, in files or folders")
    parser.add_argument("--pipeline")
    parser.add_argument("--words", type=int, default=100_000, help="in the smaller input")
    args = parser.parse_args()
    pipeline = ["--pipeline", args.pipeline] if args.pipeline else []
    words = list(
        islice(chain.from_iterable(map(str.split, read_texts(args.texts))), 10 * args.words)
    )
    size = len(words) // 10

    help_time = command_seconds(["--help"], repeats=9)
    one_line = command_seconds(["annotate", *pipeline], repeats=1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        options = ["-n", "1", "-o", str(folder / "out.jsonl"), *pipeline]
        small, large = (peak_megabytes(words[:n], folder, options) for n in (size, 10 * size))
        # The first run imports, and the second is the cost of loading the pipeline.
        lengths = (10, 10, size // 2, 10 * (size // 2))
        _, loading, short, long = (document_seconds(words[:n], folder, options) for n in lengths)
    short, long = short - loading, long - loading

    print("\n| Measure | Input | Ten times that | Ratio |\n|---|---|---|---|")
    print(f"| Peak MB, {size:,} words | {small:.0f} | {large:.0f} | {large / small:.3f} |")
    print(
        f"| Seconds, one {size // 2:,}-word text | {short:.2f} | {long:.2f} | {long / short:.1f} |"
    )
    print(f"\n--help: {help_time:.2f} s. annotate on one line: {one_line:.1f} s.")


if __name__ == "__main__":
    main()
